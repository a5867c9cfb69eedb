//! What flows through a pipe or lies in a file, worked out only when something needs to know.

use std::rc::Rc;

use once_cell::unsync::OnceCell;

use super::{Source, World};
use crate::base::bounds::{MAX_FILTERS, MAX_TEXT};
use crate::base::text::{SECRET, UNKNOWN};

const MAX_PIECES: usize = 20_000;

type Producer = Box<dyn Fn(&World) -> String>;

enum Piece {
    Text(String),
    Later(Producer, OnceCell<String>),
}

#[derive(Clone, Default)]
pub struct Stream {
    pieces: Vec<Rc<Piece>>,
    depth: usize,
    /// A secret may be in it, so it is worth working out before it is shown or sent.
    pub sensitive: bool,
    /// It lists files that a search found, as opposed to files that someone named.
    pub swept: bool,
    /// It only passes on what ordinary files on disk already hold.
    pub copied: bool,
    /// It is a file as git has it, so writing it over one is a checkout.
    pub committed: bool,
    /// The credential file that it was read from.
    pub origin: Option<Rc<std::path::Path>>,
    /// It has been through a file of this call's making, so writing it back to `origin` is an edit.
    pub reworked: bool,
    /// It comes from a search that only happened on credential files, and would pass over them if given this.
    pub exclusion: Option<Rc<str>>,
}

impl Stream {
    pub fn unknown() -> Self {
        UNKNOWN.to_string().into()
    }

    pub fn later(produce: impl Fn(&World) -> String + 'static) -> Self {
        Self {
            pieces: vec![Rc::new(Piece::Later(Box::new(produce), OnceCell::new()))],
            ..Self::default()
        }
    }

    pub fn from_git() -> Self {
        Self {
            committed: true,
            ..Self::unknown()
        }
    }

    pub fn listing(produce: impl Fn(&World) -> String + 'static) -> Self {
        Self {
            swept: true,
            ..Self::later(produce)
        }
    }

    /// Nothing is connected: no pipe, file or here-document.
    pub fn is_absent(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn sensitive_if(self, sensitive: bool) -> Self {
        Self {
            sensitive: self.sensitive || sensitive,
            ..self
        }
    }

    pub fn reworked_if_sensitive(self) -> Self {
        Self {
            reworked: self.sensitive,
            ..self
        }
    }

    pub fn with_origin(self, origin: Option<Rc<std::path::Path>>) -> Self {
        Self { origin, ..self }
    }

    pub fn copied_if(self, copied: bool) -> Self {
        Self { copied, ..self }
    }

    /// The stream after a filter. Where `filter` gives up, the output is unknown but keeps any secret.
    pub fn through(&self, filter: impl Fn(&str) -> Option<String> + 'static) -> Self {
        if self.depth >= MAX_FILTERS {
            return Self::from(if self.sensitive { SECRET } else { UNKNOWN }.to_string())
                .sensitive_if(self.sensitive);
        }
        let input = self.clone();
        let output = Self::later(move |world| {
            let text = input.text(world);
            filter(&text).unwrap_or_else(|| {
                if input.sensitive && world.secret_in(&text).is_some() {
                    SECRET
                } else {
                    UNKNOWN
                }
                .to_string()
            })
        });
        Self {
            depth: self.depth + 1,
            sensitive: self.sensitive,
            swept: self.swept,
            origin: self.origin.clone(),
            exclusion: self.exclusion.clone(),
            ..output
        }
    }

    pub fn scrambled(&self) -> Self {
        if self.sensitive {
            self.through(|_| None)
        } else {
            Self::unknown()
        }
    }

    pub fn append(&mut self, mut other: Stream) {
        // A stream appended to itself doubles each time.
        if other.pieces.len() > 1 && self.pieces.len() + other.pieces.len() > MAX_PIECES {
            other = other.through(|text| Some(text.to_owned()));
        }
        self.copied = other.copied && (self.copied || self.is_absent());
        self.committed = other.committed && self.is_absent();
        self.reworked |= other.reworked;
        self.origin = self.origin.take().or(other.origin);
        self.exclusion = self.exclusion.take().or(other.exclusion);
        self.pieces.extend(other.pieces);
        self.depth = self.depth.max(other.depth);
        self.sensitive |= other.sensitive;
        self.swept |= other.swept;
    }

    pub fn text(&self, world: &World) -> String {
        let mut text = String::new();
        for piece in &self.pieces {
            let piece = match &**piece {
                Piece::Text(piece) => piece,
                Piece::Later(produce, cell) => cell.get_or_init(|| produce(world)),
            };
            if text.len() + piece.len() > MAX_TEXT {
                text.push(UNKNOWN);
                break;
            }
            text.push_str(piece);
        }
        text
    }

    /// Where the secret in this stream comes from, if it holds one.
    pub fn secret(&self, world: &World) -> Option<Source> {
        self.sensitive.then(|| world.secret_in(&self.text(world)))?
    }
}

impl From<String> for Stream {
    fn from(text: String) -> Self {
        Self {
            pieces: vec![Rc::new(Piece::Text(text))],
            ..Self::default()
        }
    }
}

impl FromIterator<Stream> for Stream {
    fn from_iter<I: IntoIterator<Item = Stream>>(streams: I) -> Self {
        let mut all = Self::default();
        for stream in streams {
            all.append(stream);
        }
        all
    }
}

impl std::fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("…")
    }
}
