//! Finds known secrets and providers' tokens in what a program has printed, and puts a mask in their place.

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use aho_corasick::MatchKind;
use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::noncontiguous::NFA;

use super::files::{is_common, is_secret};
use super::names::{Secrecy, ends_in_a_secret_word, secrecy_of};
use super::redaction::{SHORTEST_HIDDEN, is_no_secret, looks_made_up};
use super::{encodings, tokens};
use crate::base::text;

const OPENING: &str = "[masked by hookgate: ";
/// A value of this length does not turn up by chance, even within a word or encoded.
const UNMISTAKABLE: usize = 12;
/// The same for a whole word that has digits, or letters in both cases.
const SHORTEST_MIXED: usize = 8;
/// Under a name such as `AUTH_STRATEGY`, a shorter value is a setting.
const SHORTEST_UNDER_A_VAGUE_NAME: usize = 16;
/// What may stand between a name and its value.
const BETWEEN: [char; 8] = [' ', '\t', '=', ':', '>', '"', '\'', '\\'];

pub struct Secret {
    /// The variable's, or the file's where that is a key.
    pub name: String,
    pub value: String,
    /// `None` for a variable of the environment.
    pub file: Option<PathBuf>,
    /// It could be a word, so it is masked only after its name, or as the password in a URL.
    is_weak: bool,
}

impl Secret {
    /// `None` for a value that is no secret, or that everybody's development setup has.
    pub fn of_variable(name: &str, value: &str, file: Option<&PathBuf>) -> Option<Self> {
        if value.len() < SHORTEST_HIDDEN || !is_secret(name, value) || is_common(value) {
            return None;
        }
        let password = tokens::url_password(value);
        let (value, is_named_so) = (password.unwrap_or(value), ends_in_a_secret_word(name));
        let is_sure =
            password.is_some() || (is_named_so && matches!(secrecy_of(name), Secrecy::Always));
        let is_mixed = looks_made_up(value) && value.contains(char::is_alphabetic);
        let is_random = is_mixed && !tokens::is_identifier(value);
        let is_strong = match (is_sure, is_named_so) {
            (true, _) => {
                is_random
                    || value.len()
                        >= if is_mixed {
                            SHORTEST_MIXED
                        } else {
                            UNMISTAKABLE
                        }
            }
            (false, true) => is_random && value.len() >= SHORTEST_MIXED,
            (false, false) => is_random && value.len() >= SHORTEST_UNDER_A_VAGUE_NAME,
        };
        ((is_strong || is_sure) && !is_a_path(value) && !is_no_secret(value)).then(|| Self {
            name: name.to_owned(),
            value: value.to_owned(),
            file: file.cloned(),
            is_weak: !is_strong,
        })
    }

    /// The words of a file that is secret from its first line to its last. It may be code, with ordinary words too.
    pub fn in_key(content: &str, file: &PathBuf) -> Vec<Self> {
        let words =
            content.split(|letter: char| letter.is_whitespace() || "\"':,()@".contains(letter));
        let words = words.filter(|word| {
            word.len() >= UNMISTAKABLE && looks_made_up(word) && !tokens::is_identifier(word)
        });
        let secret = |word: &str| Self {
            name: crate::base::file_names::name_of(file).to_owned(),
            value: word.to_owned(),
            file: Some(file.clone()),
            is_weak: false,
        };
        words
            .take(crate::base::bounds::MAX_SECRETS_PER_FILE)
            .map(secret)
            .collect()
    }

    /// As it is, each of its lines, as JSON has it, and encoded.
    fn forms(&self) -> Vec<String> {
        let mut forms = vec![self.value.clone()];
        if !self.value.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            let lines = self
                .value
                .lines()
                .filter(|line| line.len() >= UNMISTAKABLE && !line.starts_with("-----"));
            forms.extend(lines.map(str::to_owned));
            let quoted = serde_json::Value::from(&*self.value).to_string();
            forms.push(quoted[1..quoted.len() - 1].to_owned());
            forms.push(
                percent_encoding::percent_decode_str(&self.value)
                    .decode_utf8_lossy()
                    .into_owned(),
            );
        }
        if !self.is_weak {
            forms.extend(encodings::of(&self.value));
        }
        forms.dedup();
        forms
    }

    fn stands_at(&self, text: &str, range: &Range<usize>) -> bool {
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let is_within_a_word =
            before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
        match self.is_weak {
            false => range.len() >= UNMISTAKABLE || !is_within_a_word,
            true if before.ends_with(':') && after.starts_with('@') => true,
            true => !is_within_a_word && before.trim_end_matches(BETWEEN).ends_with(&self.name),
        }
    }
}

/// As in `GOOGLE_APPLICATION_CREDENTIALS`. A key in base64 may begin with a slash too.
fn is_a_path(value: &str) -> bool {
    let has_a_folder = || {
        text::to_path(value)
            .ancestors()
            .any(|dir| dir.parent().is_some() && dir.is_dir())
    };
    value.starts_with("./")
        || value.starts_with("~/")
        || value.ends_with(".json")
        || (value.starts_with('/') && has_a_folder())
}

pub struct Find {
    pub range: Range<usize>,
    pub what: What,
}

#[derive(Clone)]
pub enum What {
    Known(Rc<Secret>),
    /// A kind of provider's token, as in "a GitHub token".
    Token(&'static str),
}

impl What {
    pub fn name(&self) -> &str {
        match self {
            What::Known(secret) => &secret.name,
            What::Token(kind) => kind,
        }
    }
}

pub struct Finder {
    /// The secret that each of the automaton's patterns is a form of.
    owners: Vec<Rc<Secret>>,
    automaton: Option<NFA>,
}

impl Finder {
    pub fn new(secrets: Vec<Secret>) -> Self {
        let (mut owners, mut patterns) = (Vec::new(), Vec::new());
        for secret in secrets.into_iter().map(Rc::new) {
            patterns.extend(secret.forms());
            owners.resize(patterns.len(), secret);
        }
        let mut builder = NFA::builder();
        builder
            .match_kind(MatchKind::LeftmostLongest)
            .prefilter(false);
        let automaton = (!patterns.is_empty()).then(|| builder.build(patterns).ok());
        Self {
            owners,
            automaton: automaton.flatten(),
        }
    }

    /// In their order, and none within another.
    pub fn find_in(&self, text: &str) -> Vec<Find> {
        let matches = self
            .automaton
            .iter()
            .flat_map(|it| it.try_find_iter(text.into()))
            .flatten();
        let known = matches.filter_map(|found| {
            let secret = &self.owners[found.pattern()];
            secret.stands_at(text, &found.range()).then(|| Find {
                range: found.range(),
                what: What::Known(secret.clone()),
            })
        });
        let tokens = tokens::all(text).into_iter().map(|token| Find {
            // A full stop after it ends the sentence.
            range: token.range.start
                ..token.range.start + text[token.range].trim_end_matches('.').len(),
            what: What::Token(token.what),
        });
        let mut all: Vec<_> = known.chain(tokens).collect();
        all.sort_by_key(|find| find.range.start);
        all.dedup_by(|later, earlier| {
            let overlaps = later.range.start < earlier.range.end;
            if overlaps {
                earlier.range.end = earlier.range.end.max(later.range.end);
            }
            overlaps
        });
        all
    }
}

pub fn apply(text: &str, finds: &[Find]) -> String {
    let (mut masked, mut end) = (String::with_capacity(text.len()), 0);
    for find in finds {
        let name = text::excerpt(find.what.name(), 60).replace([']', '"', '\\'], "");
        masked.extend([&text[end..find.range.start], OPENING, &name, "]"]);
        end = find.range.end;
    }
    masked + &text[end..]
}

/// How many masks `text` has.
pub fn count_in(text: &str) -> usize {
    memchr::memmem::find_iter(text.as_bytes(), OPENING).count()
}
