//! What the effects on files carry.

use std::path::PathBuf;
use std::rc::Rc;

use super::How;
use crate::disk::{Fidelity, Stream};
use crate::git::Repo;
use crate::git::steps::Step;

/// What an effect puts at a path, whether it writes, copies, links or packs.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub path: &'a PathBuf,
    pub how: How,
    pub content: &'a Stream,
}

/// What a copy is made of.
#[derive(Debug)]
pub enum Original {
    /// A file, or a folder with all below it.
    Path(PathBuf, Fidelity),
    /// The copy is an archive or a dump that holds each of these whole.
    Packed(Vec<PathBuf>),
}

#[derive(Debug)]
pub enum LinkTarget {
    /// As it is spelled, which may be relative to the link.
    Symbolic(PathBuf),
    Hard(PathBuf),
}

/// Something that only later steps of the same call can notice, so that no guard is asked about it.
#[derive(Debug)]
pub enum Bookkeeping {
    /// A tool remembers a setting, such as the current kube context.
    Setting {
        name: String,
        value: String,
    },
    Git(Rc<Repo>, Step),
    /// A shell offers a command's output under a number in `/dev/fd`, as in `<(…)`.
    Pipe(usize, Stream),
}
