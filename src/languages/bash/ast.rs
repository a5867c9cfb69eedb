//! The syntax tree of bash and zsh.

use std::cell::OnceCell;
use std::rc::Rc;

pub use crate::process::Joint;

pub type Script = Vec<Chain>;
pub type Word = Vec<Part>;

/// Pipelines joined by `&&` and `||`.
pub struct Chain {
    pub links: Vec<(Joint, Pipeline)>,
    pub background: bool,
}

pub struct Pipeline {
    pub negated: bool,
    pub commands: Vec<Command>,
}

pub struct Command {
    pub form: Form,
    pub redirects: Vec<Redirect>,
}

pub enum Form {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Subshell(Script),
    Group(Script),
    If {
        condition: Script,
        then: Script,
        otherwise: Script,
    },
    While {
        until: bool,
        condition: Script,
        body: Script,
    },
    /// `for ((…; …; …))`.
    Count {
        header: Word,
        body: Script,
    },
    /// Without `words`, it loops over the positional parameters. In zsh, a round takes a word for each name.
    For {
        names: Vec<String>,
        words: Option<Vec<Word>>,
        body: Script,
    },
    Case {
        subject: Word,
        arms: Vec<(Vec<Word>, Script)>,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    Test(Vec<Word>),
    Arithmetic(Word),
}

pub struct Assignment {
    pub name: String,
    pub append: bool,
    pub value: Assigned,
}

pub enum Assigned {
    Scalar(Word),
    Array(Vec<Word>),
}

pub enum Redirect {
    /// `descriptor` is `None` for `&>`.
    Write {
        descriptor: Option<u32>,
        append: bool,
        target: Word,
    },
    Duplicate {
        descriptor: u32,
        target: Word,
    },
    Read(Word),
    /// The output goes into a pipe besides, as it does in zsh whatever else is said.
    Pipe,
    HereString(Word),
    /// Filled in when the parser reaches the end of the line.
    HereDoc(Rc<OnceCell<Word>>),
}

pub enum Part {
    Bare(String),
    Quoted(String),
    Parameter {
        parameter: Box<Parameter>,
        quoted: bool,
    },
    Substitution {
        script: Script,
        quoted: bool,
    },
    /// `<(…)` and `>(…)`.
    Process(Script),
    Arithmetic(Word),
    /// What zsh has in brackets at the end of a pattern, as in `*(.om)`.
    Qualifiers(Word),
}

/// One of zsh's, as in `${(s:,:)list}` or `${=words}`.
pub struct Flag {
    pub letter: char,
    pub argument: String,
}

#[derive(Default)]
pub struct Parameter {
    pub name: String,
    /// What stands in the name's place in zsh's `${${file:t}%.*}` and `${(f)"$(ls)"}`.
    pub inner: Option<Word>,
    pub flags: Vec<Flag>,
    /// `#` for its length, `!` for indirection.
    pub prefix: Option<u8>,
    pub index: Option<Word>,
    pub operator: &'static str,
    pub operand: Word,
}

impl Parameter {
    pub fn flag(&self, letter: char) -> Option<&Flag> {
        self.flags.iter().find(|flag| flag.letter == letter)
    }

    pub fn has_flag(&self, letter: char) -> bool {
        self.flag(letter).is_some()
    }
}

pub fn script_of(form: Form) -> Script {
    let pipeline = Pipeline {
        negated: false,
        commands: vec![Command {
            form,
            redirects: Vec::new(),
        }],
    };
    vec![Chain {
        links: vec![(Joint::First, pipeline)],
        background: false,
    }]
}
