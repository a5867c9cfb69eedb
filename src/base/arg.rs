//! The words that a program would receive.

use std::ops::Deref;
use std::rc::Rc;

use super::text;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arg {
    pub text: String,
    /// A glob or a search produced it.
    pub swept: bool,
    /// A bare `*` produced it, along with everything else in its directory.
    pub with_all_siblings: bool,
    /// It starts with this variable, which is unset or cannot be known.
    pub blind: Option<Rc<str>>,
}

impl Arg {
    pub fn unknown() -> Self {
        text::UNKNOWN.to_string().into()
    }

    pub fn swept(text: impl Into<String>, swept: bool) -> Self {
        Self {
            text: text.into(),
            swept,
            ..Self::default()
        }
    }

    pub fn is_known(&self) -> bool {
        text::is_known(&self.text)
    }
}

impl Deref for Arg {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl<T: Into<String>> From<T> for Arg {
    fn from(text: T) -> Self {
        Self::swept(text, false)
    }
}

pub fn joined<'a>(args: impl IntoIterator<Item = &'a Arg>) -> String {
    args.into_iter()
        .map(|arg| arg.text.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}
