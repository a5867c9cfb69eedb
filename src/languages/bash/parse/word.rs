//! Words: quoting, parameters and substitutions.

use super::Parser;
use crate::base::bounds::{MAX_ARITHMETIC_BYTES, MAX_UNCLOSED_QUOTES};
use crate::base::text;
use crate::languages::bash::ast::{Parameter, Part, Script, Word};

const OPERATORS: [&str; 19] = [
    ":-", ":=", ":?", ":+", "##", "%%", "//", "^^", ",,", "-", "=", "?", "+", "#", "%", "/", "^",
    ",", ":",
];
const ZSH_OPERATORS: [&str; 3] = [":#", ":|", ":*"];

pub fn ends_word(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>'
    )
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub(super) fn push_text(word: &mut Word, text: &str, quoted: bool) {
    match (word.last_mut(), quoted) {
        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => word.push(Part::Quoted(text.to_owned())),
        (_, false) => word.push(Part::Bare(text.to_owned())),
    }
}

impl<'a> Parser<'a> {
    pub(super) fn at_process(&self) -> bool {
        self.rest().starts_with("<(") || self.rest().starts_with(">(")
    }

    pub(super) fn at_word(&self) -> bool {
        self.peek().is_some_and(|byte| !ends_word(byte))
            || self.at_process()
            || self.at_number_range()
    }

    pub(super) fn take_char(&mut self) -> &'a str {
        let rest = self.rest();
        let length = rest.chars().next().map_or(0, char::len_utf8);
        self.at += length;
        &rest[..length]
    }

    pub(super) fn word(&mut self) -> Word {
        let mut word = Vec::with_capacity(1);
        if self.is_zsh() && self.eat("=(") {
            word.push(Part::Process(self.substitution()));
        }
        loop {
            self.parts_until(&mut word, ends_word, false);
            let is_glob = matches!(word.last(), Some(Part::Bare(text)) if text.ends_with(['!', '@', '+']) || text.contains(['*', '?']));
            if self.at_process() {
                self.at += 2;
                word.push(Part::Process(self.substitution()));
            } else if self.at_group() {
                self.group_or_qualifiers(&mut word);
            } else if self.at_number_range() {
                self.number_range(&mut word);
            } else if is_glob && self.eat("(") {
                // An extended pattern. What bash would not take, such as `*(N)`, only narrows the match in zsh.
                let inside = self.take_while(|byte| !b")\n".contains(&byte));
                self.eat(")");
                if matches!(word.last(), Some(Part::Bare(text)) if text.ends_with(['!', '@', '+']))
                {
                    push_text(&mut word, &format!("({inside})"), false);
                }
            } else {
                return word;
            }
        }
    }

    /// Unquoted text, in which quotes may open, up to a byte that `ends` it.
    pub(super) fn parts_until(&mut self, word: &mut Word, ends: impl Fn(u8) -> bool, quoted: bool) {
        while let Some(byte) = self.peek().filter(|&byte| !ends(byte)) {
            match byte {
                b'\\' => {
                    self.at += 1;
                    match self.take_char() {
                        "\n" => {}
                        escaped => push_text(word, escaped, true),
                    }
                }
                b'\'' => self.single_quoted(word),
                b'"' => self.double_quoted(word),
                b'$' => self.dollar(word, quoted),
                b'`' => self.backticks(word, quoted),
                _ => push_text(
                    word,
                    self.take_while(|byte| !ends(byte) && !b"\\'\"$`".contains(&byte)),
                    quoted,
                ),
            }
            self.count_part();
        }
    }

    fn single_quoted(&mut self, word: &mut Word) {
        self.at += 1;
        match self.rest().split_once('\'') {
            Some((inside, _)) => {
                push_text(word, inside, true);
                self.at += inside.len() + 1;
            }
            None => self.fail("a quote is not closed"),
        }
    }

    pub(super) fn double_quoted(&mut self, word: &mut Word) {
        self.at += 1;
        let start = self.at;
        let mut inside = Vec::new();
        self.quoted_text(&mut inside, Some(b'"'));
        if !self.eat("\"") {
            self.fail("a quote is not closed");
            if self.retries < MAX_UNCLOSED_QUOTES && self.exceeded.is_none() {
                self.retries += 1;
                self.at = start;
                return;
            }
        }
        if inside.is_empty() {
            push_text(word, "", true);
        }
        word.extend(inside);
    }

    pub(super) fn here_doc_text(&mut self) -> Word {
        let mut word = Vec::new();
        self.quoted_text(&mut word, None);
        word
    }

    fn quoted_text(&mut self, word: &mut Word, closer: Option<u8>) {
        while let Some(byte) = self.peek().filter(|&byte| Some(byte) != closer) {
            match byte {
                b'\\' => {
                    self.at += 1;
                    match self.peek() {
                        Some(b'\n') => self.at += 1,
                        Some(next) if b"$`\\".contains(&next) || Some(next) == closer => {
                            push_text(word, self.take_char(), true)
                        }
                        _ => push_text(word, "\\", true),
                    }
                }
                b'$' => self.dollar(word, true),
                b'`' => self.backticks(word, true),
                _ => push_text(
                    word,
                    self.take_while(|byte| !b"\\$`".contains(&byte) && Some(byte) != closer),
                    true,
                ),
            }
        }
    }

    /// The text up to an unescaped `closer`, which is consumed; `None`, with nothing consumed, if there is none.
    fn until_unescaped(&mut self, closer: u8) -> Option<&'a str> {
        let rest = self.rest();
        let mut escaped = false;
        let end = rest.bytes().position(|byte| {
            !std::mem::replace(&mut escaped, false) && {
                escaped = byte == b'\\';
                byte == closer
            }
        });
        if end.is_none() {
            self.fail("a quote is not closed");
        }
        self.at += end? + 1;
        Some(&rest[..end?])
    }

    fn backticks(&mut self, word: &mut Word, quoted: bool) {
        self.at += 1;
        self.count_part();
        let Some(inside) = self.until_unescaped(b'`') else {
            return;
        };
        let mut source = inside
            .replace("\\`", "`")
            .replace("\\$", "$")
            .replace("\\\\", "\\");
        if quoted {
            source = source.replace("\\\"", "\"");
        }
        word.push(Part::Substitution {
            script: self.apart(&source, |parser| parser.whole_script()),
            quoted,
        });
    }

    fn substitution(&mut self) -> Script {
        let outer_here_docs = std::mem::take(&mut self.here_docs);
        let script = self.script();
        self.expect(")");
        self.here_docs.splice(0..0, outer_here_docs);
        script
    }

    /// Reads `((…))` after `opener`, unless the brackets turn out to be two subshells.
    pub(super) fn arithmetic(&mut self, opener: &str) -> Option<Word> {
        let inside = self.rest().strip_prefix(opener)?;
        let mut open = 1;
        let end = inside.bytes().take(MAX_ARITHMETIC_BYTES).position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        })?;
        inside[end..].starts_with("))").then(|| {
            self.at += opener.len() + end + 2;
            self.apart(&inside[..end], |parser| {
                parser.nested(Parser::here_doc_text)
            })
        })
    }

    pub(super) fn dollar(&mut self, word: &mut Word, quoted: bool) {
        self.count_part();
        if let Some(expression) = self.arithmetic("$((") {
            return word.push(Part::Arithmetic(expression));
        }
        self.eat("$");
        let parameter = match self.peek() {
            Some(b'(') => {
                self.at += 1;
                return word.push(Part::Substitution {
                    script: self.substitution(),
                    quoted,
                });
            }
            Some(b'\'') if !quoted => {
                self.at += 1;
                return push_text(
                    word,
                    &text::unescape(self.until_unescaped(b'\'').unwrap_or_default()),
                    true,
                );
            }
            Some(b'"') if !quoted => return,
            Some(b'{') => self.nested(|parser| Some(parser.braced_parameter(quoted))),
            Some(_) if self.is_zsh() => self.unbraced_zsh_parameter(),
            Some(byte) if byte.is_ascii_digit() || b"@*#?$!-".contains(&byte) => {
                Some(plain(self.take_char()))
            }
            Some(byte) if is_name_byte(byte) => Some(plain(self.take_while(is_name_byte))),
            _ => None,
        };
        match parameter {
            Some(parameter) => word.push(Part::Parameter {
                parameter: Box::new(parameter),
                quoted,
            }),
            None => push_text(word, "$", quoted),
        }
    }

    fn braced_parameter(&mut self, quoted: bool) -> Parameter {
        self.at += 1;
        let flags = self.parameter_flags();
        let prefix = self
            .peek()
            .filter(|byte| b"#!+".contains(byte) && !self.rest()[1..].starts_with('}'));
        self.at += usize::from(prefix.is_some());
        let mut parameter = match self.peek() {
            Some(byte) if b"@*#?!-".contains(&byte) => plain(self.take_char()),
            Some(b'$' | b'"') if self.is_zsh() && !self.rest().starts_with("$}") => {
                self.nested_parameter(quoted)
            }
            _ => plain(self.take_while(is_name_byte)),
        };
        parameter.prefix = prefix;
        if self.is_zsh() {
            parameter.flags = flags;
        }
        parameter.index = self.subscript();
        let of_zsh = if self.is_zsh() {
            &ZSH_OPERATORS[..]
        } else {
            &[]
        };
        parameter.operator = of_zsh
            .iter()
            .copied()
            .chain(OPERATORS)
            .find(|operator| self.eat(operator))
            .unwrap_or_default();
        let is_pattern =
            parameter.operator.starts_with(['#', '%', '/']) || parameter.operator == ":#";
        self.parts_until(
            &mut parameter.operand,
            |byte| byte == b'}',
            quoted && !is_pattern,
        );
        if !self.eat("}") {
            self.fail("`}` is missing");
        }
        parameter
    }

    pub(super) fn subscript(&mut self) -> Option<Word> {
        self.eat("[").then(|| {
            let mut index = Vec::new();
            self.parts_until(&mut index, |byte| b"]}".contains(&byte), true);
            self.eat("]");
            index
        })
    }
}

pub(super) fn plain(name: &str) -> Parameter {
    Parameter {
        name: name.to_owned(),
        ..Parameter::default()
    }
}
