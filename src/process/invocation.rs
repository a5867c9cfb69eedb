//! One run of a program.

use std::rc::Rc;

use crate::base::{Arg, text};

pub struct Invocation<'a> {
    /// The program as it was spelled.
    pub program: &'a Arg,
    /// Its name without the directory.
    pub name: &'a str,
    pub args: &'a [Arg],
    /// An unquoted, unset variable that stood among the arguments and left no word behind.
    pub vanished: Option<Rc<str>>,
}

impl<'a> Invocation<'a> {
    /// The run that these words, the program first, stand for.
    pub fn of(words: &'a [Arg]) -> Option<Self> {
        let (program, args) = words.split_first()?;
        let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
        Some(Self {
            program,
            name: name.trim_end_matches(".exe").trim_end_matches(".cmd"),
            args,
            vanished: None,
        })
    }

    /// Whether any argument is one of the space-separated `words`.
    pub fn mentions(&self, words: &str) -> bool {
        self.args.iter().any(|arg| text::among(arg, words))
    }
}
