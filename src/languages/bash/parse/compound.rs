//! Groups, conditionals, loops and function definitions.

use std::rc::Rc;

use super::Parser;
use super::zsh::Condition;
use crate::languages::bash::ast::{Form, Part, Script, Word, script_of};

impl Parser<'_> {
    pub(super) fn compound(&mut self) -> Option<Form> {
        if let Some(expression) = self.arithmetic("((") {
            return Some(Form::Arithmetic(expression));
        }
        if self.is_zsh()
            && let Some(form) = self.zsh_compound()
        {
            return Some(form);
        }
        Some(if self.eat("(") {
            Form::Subshell(self.block(")"))
        } else if self.eat_brace() {
            let mut script = self.block("}");
            if self.is_zsh() && self.eat_keyword("always") {
                script.extend(self.body());
            }
            Form::Group(script)
        } else if self.eat_keyword("if") {
            self.conditional()
        } else if self.eat_keyword("while") {
            Form::While {
                until: false,
                condition: self.condition().script,
                body: self.body(),
            }
        } else if self.eat_keyword("until") {
            Form::While {
                until: true,
                condition: self.condition().script,
                body: self.body(),
            }
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.for_loop()
        } else if self.eat_keyword("case") {
            self.case()
        } else if self.eat_keyword("[[") {
            self.test()
        } else {
            return self.function();
        })
    }

    /// zsh needs no space after it.
    fn eat_brace(&mut self) -> bool {
        self.eat_keyword("{") || (self.is_zsh() && self.eat("{"))
    }

    pub(super) fn block(&mut self, closer: &str) -> Script {
        let script = self.script();
        if script.is_empty() {
            self.fail("a block is empty");
        }
        self.expect(closer);
        script
    }

    pub(super) fn body(&mut self) -> Script {
        self.skip_lines();
        if self.eat_keyword("do") {
            self.block("done")
        } else if self.eat_brace() {
            self.block("}")
        } else {
            // zsh's short loop.
            self.fail("`do` is missing");
            self.nested(|parser| vec![parser.chain()])
        }
    }

    pub(super) fn conditional(&mut self) -> Form {
        let Condition {
            script: condition,
            has_short_body,
        } = self.condition();
        if has_short_body {
            return self.short_conditional(condition);
        }
        self.expect("then");
        let then = self.script();
        let otherwise = if self.eat_keyword("elif") {
            self.nested(|parser| script_of(parser.conditional()))
        } else if self.eat_keyword("else") {
            self.block("fi")
        } else {
            self.expect("fi");
            Vec::new()
        };
        Form::If {
            condition,
            then,
            otherwise,
        }
    }

    fn for_loop(&mut self) -> Form {
        self.skip_blanks();
        if let Some(expression) = self.arithmetic("((") {
            self.skip_blanks();
            self.eat(";");
            return Form::Count {
                header: expression,
                body: self.body(),
            };
        }
        let names = self.loop_names();
        self.skip_lines();
        let words = if self.eat("(") {
            Some(self.words_in_brackets())
        } else {
            self.eat_keyword("in").then(|| {
                std::iter::from_fn(|| {
                    self.skip_blanks();
                    (self.at_word() || self.at_group()).then(|| self.word())
                })
                .collect()
            })
        };
        self.skip_blanks();
        self.eat(";");
        Form::For {
            names,
            words,
            body: self.body(),
        }
    }

    /// Only zsh takes more than one.
    pub(super) fn loop_names(&mut self) -> Vec<String> {
        let mut names = Vec::new();
        loop {
            self.skip_blanks();
            let is_over = !self.is_zsh() || self.at_keyword("in") || self.at_keyword("do");
            if is_over && !names.is_empty() {
                return names;
            }
            match self.take_while(super::word::is_name_byte) {
                "" => return names,
                name => names.push(name.to_owned()),
            }
            self.count_part();
        }
    }

    fn case(&mut self) -> Form {
        self.skip_blanks();
        let subject = self.word();
        self.skip_lines();
        self.expect("in");
        let mut arms = Vec::new();
        loop {
            self.skip_lines();
            self.eat("(");
            self.skip_blanks();
            if self.at_keyword("esac") || !self.at_word() {
                break;
            }
            let mut patterns = Vec::new();
            while patterns.is_empty() || self.eat("|") {
                self.skip_blanks();
                patterns.push(self.word());
                self.skip_blanks();
            }
            self.expect(")");
            arms.push((patterns, self.script()));
            if !(self.eat(";;&") || self.eat(";;") || self.eat(";&")) {
                break;
            }
        }
        self.expect("esac");
        Form::Case { subject, arms }
    }

    fn test(&mut self) -> Form {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines();
            if self.eat_keyword("]]") {
                break;
            }
            let follows_comparison = matches!(words.last().map(Vec::as_slice), Some([Part::Bare(last)]) if last.ends_with('='));
            if self.at_word() || (follows_comparison && self.at_group()) {
                words.push(self.word());
                continue;
            }
            let operator = self.take_while(|byte| b"&|()<>".contains(&byte));
            if operator.is_empty() {
                self.fail("`]]` is missing");
                break;
            }
            self.count_part();
            words.push(vec![Part::Quoted(operator.to_owned())]);
        }
        Form::Test(words)
    }

    fn function(&mut self) -> Option<Form> {
        let start = self.at;
        let has_keyword = self.eat_keyword("function");
        self.skip_blanks();
        let name = self
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte))
            .to_owned();
        self.take_while(|byte| byte == b' ');
        let has_brackets = self.eat("()") || self.eat("( )");
        if name.is_empty() || !(has_keyword || has_brackets) {
            self.at = start;
            return None;
        }
        self.skip_lines();
        let body = self.nested(|parser| Some(parser.command()))?;
        Some(Form::Function {
            name,
            body: Rc::new(body),
        })
    }
}
