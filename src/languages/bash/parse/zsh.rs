//! The syntax that only zsh has.

use std::rc::Rc;

use super::Parser;
use super::word::{ends_word, is_name_byte, plain, push_text};
use crate::base::Dialect;
use crate::base::bounds::MAX_CLASS_BYTES;
use crate::languages::bash::ast::{Flag, Form, Parameter, Part, Script, Word, script_of};

const ANONYMOUS: &str = "(anon)";
/// Where a range such as `<1->` ends. A time in milliseconds is below it.
const LARGEST_NUMBER: u64 = 99_999_999_999_999;

/// What follows `if` or `while`.
pub struct Condition {
    pub script: Script,
    /// The body comes at once, as in `if [[ -e x ]] { … }`.
    pub has_short_body: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn is_zsh(&self) -> bool {
        self.dialect == Dialect::Zsh
    }

    pub(super) fn zsh_compound(&mut self) -> Option<Form> {
        if self.eat_keyword("foreach") {
            let names = self.loop_names();
            self.eat("(");
            let words = Some(self.words_in_brackets());
            self.skip_blanks();
            self.eat(";");
            return Some(Form::For {
                names,
                words,
                body: self.block("end"),
            });
        }
        if self.eat_keyword("repeat") {
            self.skip_blanks();
            let count = self.word();
            self.skip_blanks();
            self.eat(";");
            return Some(Form::For {
                names: Vec::new(),
                words: Some(vec![count]),
                body: self.body(),
            });
        }
        let is_anonymous =
            self.eat("()") || (self.rest().starts_with("function {") && self.eat("function"));
        is_anonymous.then(|| self.anonymous_function())?
    }

    /// It is defined and called at once, with the words after it.
    fn anonymous_function(&mut self) -> Option<Form> {
        self.skip_lines();
        let body = Rc::new(self.nested(|parser| Some(parser.command()))?);
        let mut words = vec![vec![Part::Quoted(ANONYMOUS.into())]];
        while self.at_word() && !self.at_closer() {
            words.push(self.word());
            self.skip_blanks();
        }
        let mut script = script_of(Form::Function {
            name: ANONYMOUS.into(),
            body,
        });
        script.extend(script_of(Form::Simple {
            assignments: Vec::new(),
            words,
        }));
        Some(Form::Group(script))
    }

    pub(super) fn condition(&mut self) -> Condition {
        let (mut script, mut has_short_body) = (Vec::new(), false);
        if self.is_zsh() {
            self.skip_lines();
            script = self.nested(|parser| vec![parser.chain()]);
            let is_closed = self.source[..self.at]
                .trim_end_matches(' ')
                .ends_with([']', ')']);
            has_short_body = is_closed && self.at_word() && !self.at_closer();
        }
        if !has_short_body {
            script.extend(self.script());
        }
        Condition {
            script,
            has_short_body,
        }
    }

    pub(super) fn short_conditional(&mut self, condition: Script) -> Form {
        let then = self.body();
        let otherwise = if self.eat_keyword("elif") {
            self.nested(|parser| script_of(parser.conditional()))
        } else if self.eat_keyword("else") {
            self.body()
        } else {
            Vec::new()
        };
        Form::If {
            condition,
            then,
            otherwise,
        }
    }

    /// In `{rm x}`, the brace that ends the last word closes the group.
    pub(super) fn give_back_closing_brace(&mut self, word: &mut Word) {
        if !self.is_zsh() || !self.source[..self.at].ends_with('}') {
            return;
        }
        let count = |brace| -> usize {
            word.iter()
                .map(|part| {
                    if let Part::Bare(text) = part {
                        text.matches(brace).count()
                    } else {
                        0
                    }
                })
                .sum()
        };
        if count('}') > count('{')
            && let Some(Part::Bare(last)) = word.last_mut()
            && last.ends_with('}')
        {
            last.pop();
            self.at -= 1;
        }
    }

    /// A bracket that belongs to a word.
    pub(super) fn at_group(&self) -> bool {
        self.peek() == Some(b'(') && self.is_zsh() && !self.rest().starts_with("()")
    }

    /// Brackets that end a word and hold no `|` are qualifiers. A group is stored as bash would spell it.
    pub(super) fn group_or_qualifiers(&mut self, word: &mut Word) {
        self.at += 1;
        let (mut inside, mut open) = (Vec::new(), 1);
        while open > 0 {
            self.parts_until(&mut inside, |byte| b"()\n".contains(&byte), false);
            self.count_part();
            match self.peek() {
                Some(b'(') => open += 1,
                Some(b')') => open -= 1,
                _ => {
                    self.fail("a closing word or bracket is missing");
                    break;
                }
            }
            match self.take_char() {
                "(" => push_text(&mut inside, "@(", false),
                bracket if open > 0 => push_text(&mut inside, bracket, false),
                _ => {}
            }
        }
        let has_choices = inside
            .iter()
            .any(|part| matches!(part, Part::Bare(text) if text.contains('|')));
        let has_operator =
            matches!(word.last(), Some(Part::Bare(text)) if text.ends_with(['!', '@', '+']));
        let is_negated = matches!(word.last(), Some(Part::Bare(text)) if text.ends_with('^'));
        if !has_choices && !has_operator && !is_negated && self.peek().is_none_or(ends_word) {
            return word.push(Part::Qualifiers(inside));
        }
        push_text(word, if has_operator { "(" } else { "@(" }, false);
        word.extend(inside);
        push_text(word, ")", false);
    }

    /// The two bounds of a `<1-5>` that comes next. Either may be empty.
    fn number_bounds(&self) -> Option<(&'a str, &'a str)> {
        let rest = self.rest().strip_prefix('<').filter(|_| self.is_zsh())?;
        let length = rest
            .bytes()
            .take(MAX_CLASS_BYTES)
            .position(|byte| !byte.is_ascii_digit() && byte != b'-')?;
        let (range, after) = rest.split_at(length);
        range.split_once('-').filter(|_| after.starts_with('>'))
    }

    pub(super) fn at_number_range(&self) -> bool {
        self.number_bounds().is_some()
    }

    pub(super) fn number_range(&mut self, word: &mut Word) {
        let (low, high) = self.number_bounds().unwrap_or_default();
        self.at += low.len() + high.len() + "<->".len();
        self.count_part();
        let patterns = number_patterns(
            low.parse().unwrap_or(0),
            high.parse().unwrap_or(u64::MAX).min(LARGEST_NUMBER),
        );
        self.parts += patterns.len() * 3;
        let padded = patterns
            .iter()
            .map(|digits| format!("{digits}|0{digits}|00{digits}"));
        let pattern = format!("@({})", padded.collect::<Vec<_>>().join("|"));
        push_text(word, &pattern, false);
    }

    /// `(s:,:U)` and then any of `=`, `~` and `^`.
    pub(super) fn parameter_flags(&mut self) -> Vec<Flag> {
        let mut flags = Vec::new();
        if self.eat("(") {
            while self.peek().is_some_and(|byte| byte != b'}') && !self.eat(")") {
                let letter = self.take_char().chars().next().unwrap_or_default();
                let argument = if "sjlr".contains(letter) {
                    self.flag_argument()
                } else {
                    String::new()
                };
                // `p` only says that an argument has escapes.
                flags.extend((letter != 'p').then_some(Flag { letter, argument }));
                self.count_part();
            }
        }
        let signs = self.take_while(|byte| b"=~^".contains(&byte));
        // A doubled sign switches its flag off.
        let single = ['=', '~', '^']
            .into_iter()
            .filter(|sign| signs.matches(*sign).count() == 1);
        flags.extend(single.map(|letter| Flag {
            letter,
            argument: String::new(),
        }));
        flags
    }

    fn flag_argument(&mut self) -> String {
        let closer = match self.take_char().bytes().next() {
            Some(b'(') => b')',
            Some(b'[') => b']',
            Some(b'{') => b'}',
            opener => opener.filter(u8::is_ascii).unwrap_or(b')'),
        };
        let argument = self.take_while(|byte| byte != closer && byte != b'\n');
        self.take_char();
        crate::base::text::unescape(argument)
    }

    pub(super) fn nested_parameter(&mut self, quoted: bool) -> Parameter {
        let mut inner = Vec::new();
        if self.peek() == Some(b'"') {
            self.double_quoted(&mut inner);
        } else {
            self.dollar(&mut inner, quoted);
        }
        Parameter {
            inner: Some(inner),
            ..Parameter::default()
        }
    }

    /// What follows a `$`. Flags, a subscript and modifiers need no braces: `$=words`, `$#list`, `$list[1]:t`.
    pub(super) fn unbraced_zsh_parameter(&mut self) -> Option<Parameter> {
        let starts_name = |text: &str| {
            text.bytes()
                .next()
                .is_some_and(|byte| is_name_byte(byte) || byte == b'@')
        };
        let has_sign = |signs: &[char]| self.rest().strip_prefix(signs).is_some_and(starts_name);
        let (has_flag, has_prefix) = (has_sign(&['=', '~', '^']), has_sign(&['#', '+']));
        let flags = if has_flag {
            self.parameter_flags()
        } else {
            Vec::new()
        };
        let prefix = self.peek().filter(|_| has_prefix);
        self.at += usize::from(has_prefix);
        let name = match self.peek()? {
            b'0'..=b'9' => self.take_while(|byte| byte.is_ascii_digit()),
            byte if is_name_byte(byte) => self.take_while(is_name_byte),
            byte if b"@*#?$!-".contains(&byte) => self.take_char(),
            _ => return None,
        };
        let mut ahead = self
            .rest()
            .bytes()
            .take(MAX_CLASS_BYTES)
            .take_while(|byte| !b" \n\"'".contains(byte));
        let has_subscript = self.peek() == Some(b'[') && ahead.any(|byte| byte == b']');
        let index = has_subscript
            .then(|| self.nested(Parser::subscript))
            .flatten();
        let modifiers = self.unbraced_modifiers();
        Some(Parameter {
            flags,
            prefix,
            index,
            operator: if modifiers.is_empty() { "" } else { ":" },
            operand: vec![Part::Quoted(modifiers.trim_start_matches(':').to_owned())],
            ..plain(name)
        })
    }

    fn unbraced_modifiers(&mut self) -> &'a str {
        let start = self.at;
        loop {
            match self.rest().as_bytes() {
                [b':', letter, ..] if b"htreluaAPq".contains(letter) => self.at += 2,
                [b':', b's', b'/', ..] | [b':', b'g', b's', b'/', ..] => {
                    for _ in 0..3 {
                        self.take_while(|byte| !ends_word(byte) && !b"/\"".contains(&byte));
                        self.eat("/");
                    }
                }
                _ => return &self.source[start..self.at],
            }
        }
    }
}

/// Patterns for the digits of the numbers from `low` to `high`, such as `8`, `9` and `1[0-9]`.
fn number_patterns(mut low: u64, high: u64) -> Vec<String> {
    let mut patterns = Vec::new();
    while low <= high {
        let fits = |span: u64| low >= span && low.is_multiple_of(span) && low + span - 1 <= high;
        let free_digits = (1..).take_while(|digits| fits(10u64.pow(*digits))).count();
        let span = 10u64.pow(free_digits as u32);
        patterns.push(format!("{}{}", low / span, "[0-9]".repeat(free_digits)));
        low += span;
    }
    patterns
}
