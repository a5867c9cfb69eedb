//! Redirections and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Parser;
use crate::languages::bash::ast::{Part, Redirect, Word};

const OPERATORS: [&str; 13] = [
    "&>>", "&>", "<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">! ", ">&", ">",
];

pub struct PendingHereDoc {
    delimiter: String,
    strip_tabs: bool,
    expands: bool,
    body: Rc<OnceCell<Word>>,
}

impl Parser<'_> {
    /// Reads one redirection, if one comes next.
    pub(super) fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        self.skip_blanks();
        let start = self.at;
        let descriptor = self.take_while(|byte| byte.is_ascii_digit()).parse().ok();
        let may_start = matches!(self.peek(), Some(b'<' | b'>')) || self.at == start;
        let operator = OPERATORS.into_iter().find(|operator| {
            may_start && !self.at_process() && !self.at_number_range() && self.eat(operator)
        });
        let Some(operator) = operator else {
            self.at = start;
            return false;
        };
        if self.is_zsh() && operator.contains('>') && !self.eat("!") {
            self.eat("|");
        }
        self.skip_blanks();
        if !self.at_word() {
            self.fail("a redirection has no target");
            return true;
        }
        let start = self.at;
        let target = self.word();
        let spelled = &self.source[start..self.at];
        let append = operator.ends_with(">>");
        redirects.push(match operator {
            "<<" | "<<-" => {
                let body = Rc::new(OnceCell::new());
                let delimiter = spelled.replace(['"', '\'', '\\'], "");
                let expands = delimiter == spelled;
                self.here_docs.push(PendingHereDoc {
                    delimiter,
                    strip_tabs: operator == "<<-",
                    expands,
                    body: body.clone(),
                });
                Redirect::HereDoc(body)
            }
            "<<<" => Redirect::HereString(target),
            "<" | "<>" => Redirect::Read(target),
            "<&" => return true,
            ">&" if spelled
                .starts_with(|first: char| first.is_ascii_digit() || "-$".contains(first)) =>
            {
                Redirect::Duplicate {
                    descriptor: descriptor.unwrap_or(1),
                    target,
                }
            }
            "&>" | "&>>" | ">&" => Redirect::Write {
                descriptor: None,
                append,
                target,
            },
            _ => Redirect::Write {
                descriptor: descriptor.or(Some(1)),
                append,
                target,
            },
        });
        true
    }

    pub(super) fn read_here_docs(&mut self) {
        for pending in std::mem::take(&mut self.here_docs) {
            let mut body = String::new();
            while self.peek().is_some() {
                let rest = self.rest();
                let whole = &rest
                    [..memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |end| end + 1)];
                let line = if pending.strip_tabs {
                    whole.trim_start_matches('\t')
                } else {
                    whole
                };
                self.at += whole.len();
                match line.strip_prefix(&pending.delimiter) {
                    Some("" | "\n" | "\r\n") => break,
                    // Inside `$(…)` the bracket may follow the delimiter on its line.
                    Some(after) if after.starts_with(')') && self.depth > 0 => {
                        self.at -= after.len();
                        break;
                    }
                    _ => body.push_str(line),
                }
            }
            let word = if pending.expands {
                self.apart(&body, |parser| parser.here_doc_text())
            } else {
                vec![Part::Quoted(body)]
            };
            pending.body.get_or_init(|| word);
        }
    }
}
