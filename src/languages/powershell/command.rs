//! One command: a function, a cmdlet, a script or a program.

use super::binding::Argument;
use super::cmdlets;
use super::session::Session;
use super::value::Value;
use super::words::{self, Token};
use crate::base::{Arg, path_style, text, wildcard};
use crate::effects::{Cause, Coverage, Gap};
use crate::process::{Branching, Flow, Follow};

struct Redirection {
    operator: String,
    target: Arg,
}

impl Session<'_, '_> {
    pub fn command(&mut self, source: &str, input: Vec<Value>) -> Vec<Value> {
        let after_operator = source.strip_prefix('&').or(source.strip_prefix(". "));
        let (mut arguments, redirections) = self.arguments(after_operator.unwrap_or(source));
        let mut output = input;
        self.attributed(
            Cause::Cmdlet,
            source.split_whitespace().map(Arg::from).collect::<Vec<_>>(),
            |session| {
                match (!arguments.is_empty()).then(|| arguments.remove(0)) {
                    Some(Argument::Plain(Value::Block(block))) => {
                        output = session.call(&block, arguments)
                    }
                    Some(Argument::Plain(name)) => {
                        output = session.invoke(
                            name.arg(session.world),
                            arguments,
                            std::mem::take(&mut output),
                        )
                    }
                    _ => {}
                }
                for Redirection { operator, target } in redirections {
                    let takes_output = operator.starts_with(['>', '1', '*']);
                    let content = Value::List(if takes_output {
                        std::mem::take(&mut output)
                    } else {
                        Vec::new()
                    });
                    if !target.is_empty() {
                        session.process.redirect(
                            &operator,
                            &session.native_path(target),
                            content.stream(session.world),
                        );
                    }
                }
            },
        );
        output
    }

    fn arguments(&mut self, source: &str) -> (Vec<Argument>, Vec<Redirection>) {
        let (mut arguments, mut redirections) = (Vec::new(), Vec::new());
        let (mut list, mut waiting) = (Vec::new(), None);
        for token in words::tokens(source) {
            match token {
                Token::Word(word) => {
                    list.push(self.word(&word));
                    if word.continues {
                        continue;
                    }
                    let value = Value::collect(std::mem::take(&mut list));
                    match waiting.take() {
                        Some(Token::Redirection(operator)) => redirections.push(Redirection {
                            operator: operator.into(),
                            target: value.arg(self.world),
                        }),
                        Some(Token::Parameter { name, .. }) => {
                            arguments.push(Argument::Named(name.into(), Some(value)))
                        }
                        _ => arguments.push(Argument::Plain(value)),
                    }
                }
                Token::Splat(name) => match self.variable(name) {
                    Value::Table(fields) => arguments.extend(
                        fields
                            .into_iter()
                            .map(|(name, value)| Argument::Named(name, Some(value))),
                    ),
                    other => arguments.extend(other.unrolled().into_iter().map(Argument::Plain)),
                },
                Token::Parameter {
                    name,
                    has_colon: false,
                } => arguments.push(Argument::Named(name.into(), None)),
                Token::Redirection(operator) if operator.ends_with("&1") => {}
                Token::Parameter { .. } | Token::Redirection(_) => waiting = Some(token),
            }
        }
        (arguments, redirections)
    }

    fn invoke(&mut self, name: Arg, arguments: Vec<Argument>, input: Vec<Value>) -> Vec<Value> {
        let lowercase = name.to_lowercase();
        // A cmdlet may be spelled with its module.
        let own = lowercase
            .strip_prefix("microsoft.powershell.")
            .and_then(|rest| rest.split_once('\\'));
        let lowercase = own.map_or(lowercase.clone(), |(_, cmdlet)| cmdlet.to_owned());
        let alias = self.locals.aliases.get(&lowercase, &self.process.choice);
        let lowercase = alias.cloned().unwrap_or(lowercase);
        if let Some(cmdlet) = cmdlets::named(&lowercase, &arguments) {
            return self.cmdlet(cmdlet, &name, arguments, &input);
        }
        let function = self.locals.functions.get(&lowercase, &self.process.choice);
        if let Some(definition) = function.cloned() {
            let mut output = Vec::new();
            self.once(format!("function {lowercase}"), |session| {
                output = session.call(&definition, arguments)
            });
            return output;
        }
        let program = self.native_path(name.clone());
        if lowercase.ends_with(".ps1") {
            return self.script(&program, arguments);
        }
        if let Some(cmdlet) = cmdlets::of_family(&lowercase) {
            return self.cmdlet(cmdlet, &name, arguments, &input);
        }
        self.native(program, arguments, input)
    }

    fn script(&mut self, file: &str, arguments: Vec<Argument>) -> Vec<Value> {
        let (Some(source), Some(path)) = (self.process.script_text(file), self.process.path(file))
        else {
            self.process.report(Coverage::Partial(Gap::Code));
            return vec![Value::unknown()];
        };
        let outer = self.variable("psscriptroot");
        self.set_variable(
            "psscriptroot",
            Value::of(self.world.style.spell(path.parent().unwrap_or(&path))),
        );
        let mut output = Vec::new();
        self.once(self.world.style.spell(path), |session| {
            session.landing(Flow::Exit, |session| {
                output = session.call(text::without_bom(&source), arguments)
            })
        });

        self.set_variable("psscriptroot", outer);
        output
    }

    pub fn native(
        &mut self,
        mut program: Arg,
        arguments: Vec<Argument>,
        input: Vec<Value>,
    ) -> Vec<Value> {
        if let Some((stem, _)) = program
            .rsplit_once('.')
            .filter(|(_, extension)| text::among(&extension.to_lowercase(), "exe cmd"))
        {
            program = stem.rsplit('/').next().unwrap_or(stem).into();
        }
        let keeps_backslashes = program.eq_ignore_ascii_case("cmd");
        let mut argv = vec![program];
        for argument in arguments {
            match argument {
                Argument::Named(name, None) => argv.push(format!("-{name}").into()),
                Argument::Named(name, Some(value)) => {
                    argv.push(format!("-{name}:{}", value.text(self.world)).into())
                }
                Argument::Plain(value) => {
                    for item in value.items() {
                        argv.extend(self.native_words(item.arg(self.world), keeps_backslashes));
                    }
                }
            }
        }
        let input = Value::List(input).stream(self.world);
        let output = self
            .capture(|session| session.with_input(input, |session| session.process.exec(&argv)));
        vec![Value::Lines(output)]
    }

    /// A program gets `~` and globs expanded, except on Windows.
    fn native_words(&mut self, word: Arg, keeps_backslashes: bool) -> Vec<Arg> {
        if self.world.style.is_windows() {
            let is_full_path =
                path_style::split_drive(&word).is_some_and(|(_, rest)| rest.starts_with('\\'));
            let is_path = is_full_path || word.starts_with(".\\") || word.starts_with("..\\");
            return vec![if is_path && !keeps_backslashes {
                self.native_path(word)
            } else {
                word
            }];
        }
        let is_path = !keeps_backslashes
            && (word.starts_with('~')
                || word.starts_with(".\\")
                || word.starts_with("..\\")
                || word.starts_with('/'));
        let word = if is_path {
            self.native_path(word)
        } else {
            word
        };
        let is_glob = !keeps_backslashes
            && word.contains('*')
            && wildcard::has_wildcard(&word)
            && !word.contains(' ')
            && word.blind.is_none();
        let matches = if is_glob {
            self.process.glob(&word)
        } else {
            Vec::new()
        };
        if matches.is_empty() {
            vec![word]
        } else {
            matches
        }
    }
}
