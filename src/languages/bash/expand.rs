//! Word expansion: braces, tildes, substitutions, field splitting and globs.

use std::borrow::Borrow;
use std::rc::Rc;

use super::Bash;
use super::ast::{Form, Part, Redirect, Script, Word};
use super::braces;
use super::fields::{Fields, Handling};
use crate::base::bounds::{MAX_PARTS, MAX_TEXT};
use crate::base::{Arg, joined, wildcard};
use crate::effects::{Bookkeeping, Effect};
use crate::process::{Follow, Limit};

impl Bash<'_, '_> {
    /// The arguments that `words` become, and any unset variable that left none.
    pub(super) fn expand_all(&mut self, words: &[Word]) -> (Vec<Arg>, Option<Rc<str>>) {
        let (mut args, mut vanished, mut bytes) = (Vec::with_capacity(words.len()), None, 0);
        for word in words {
            for mut fields in self.expand_braces(word) {
                fields.next_field();
                vanished = vanished.or(fields.current.blind);
                bytes += fields.bytes;
                let last = fields.done.len().saturating_sub(1);
                for (position, (arg, glob)) in fields.done.into_iter().enumerate() {
                    let qualifiers = fields.qualifiers.take_if(|_| position == last);
                    match self
                        .matches_of(&arg, glob, qualifiers)
                        .filter(|matches| !matches.is_empty())
                    {
                        Some(matches) => args.extend(matches.into_iter().map(|path| Arg {
                            blind: arg.blind.clone(),
                            ..path
                        })),
                        None => args.push(arg),
                    }
                    if !self.check_size(args.len(), bytes) {
                        return Default::default();
                    }
                }
            }
        }
        (args, vanished)
    }

    /// `None` for a field that is no pattern.
    fn matches_of(
        &mut self,
        field: &Arg,
        glob: Option<String>,
        qualifiers: Option<String>,
    ) -> Option<Vec<Arg>> {
        if self.scope.options.noglob || !field.is_known() {
            return None;
        }
        if self.is_zsh() {
            return self.zsh_matches(field, glob, qualifiers);
        }
        let glob = glob.filter(|glob| wildcard::has_wildcard(glob))?;
        Some(self.process.glob_with(&glob, self.scope.options.hidden))
    }

    pub(super) fn check_size(&mut self, words: usize, bytes: usize) -> bool {
        if words > MAX_PARTS || bytes > MAX_TEXT {
            self.process.budget.exceed(Limit::Words);
        }
        !self.process.budget.is_spent()
    }

    /// `IFS`, if the script has set it.
    pub(super) fn separators(&self) -> Option<String> {
        self.process.context.variables.get("IFS")?;
        self.values_of("IFS").map(|values| joined(&values))
    }

    fn expand_braces(&mut self, word: &Word) -> Vec<Fields> {
        if !word
            .iter()
            .any(|part| matches!(part, Part::Bare(text) if text.contains('{')))
        {
            return self.expand_parts(word);
        }
        let words = braces::expand(word, |part| self.range_bound(part)).unwrap_or_else(|| {
            self.process.budget.exceed(Limit::Words);
            Vec::new()
        });
        let (mut all, mut bytes) = (Vec::new(), 0);
        for pieces in &words {
            let expanded = self.expand_parts(&braces::parts_of(pieces));
            bytes += expanded.iter().map(|fields| fields.bytes).sum::<usize>();
            all.extend(expanded.into_iter().enumerate());
            if !self.check_size(all.len(), bytes) {
                break;
            }
        }
        // zsh distributes an array over the word before it expands the braces.
        all.sort_by_key(|(element, _)| *element);
        all.into_iter().map(|(_, fields)| fields).collect()
    }

    fn expand_parts(&mut self, parts: &[impl Borrow<Part>]) -> Vec<Fields> {
        self.distribute(parts).unwrap_or_else(|| {
            let mut fields = Fields::splitting(self.separators());
            for (index, part) in parts.iter().enumerate() {
                self.expand_part(part.borrow(), index == 0, &mut fields);
            }
            vec![fields]
        })
    }

    fn expand_unsplit(&mut self, word: &Word) -> Fields {
        let mut fields = Fields::default();
        self.expand_into(word, &mut fields);
        self.check_size(0, fields.bytes);
        fields
    }

    /// One value, with no splitting and no globs, as in an assignment.
    pub(super) fn expand_whole(&mut self, word: &Word) -> Arg {
        self.expand_unsplit(word).current
    }

    pub(super) fn expand_pattern(&mut self, word: &Word) -> String {
        let fields = self.expand_unsplit(word);
        fields
            .pattern
            .unwrap_or_else(|| wildcard::escape(&fields.current))
    }

    pub(super) fn expand_into(&mut self, word: &Word, fields: &mut Fields) {
        for (index, part) in word.iter().enumerate() {
            self.expand_part(part, index == 0, fields);
        }
    }

    pub(super) fn expand_part(&mut self, part: &Part, is_first: bool, fields: &mut Fields) {
        match part {
            Part::Bare(bare) => {
                let name = bare
                    .split_once("=~")
                    .map(|(name, _)| name)
                    .filter(|name| name.bytes().all(|b| b.is_ascii_alphabetic()));
                let (before, rest) = bare.split_at(name.map_or(0, |name| name.len() + 1));
                fields.push(before, false);
                match is_first.then(|| self.tilde(rest)).flatten() {
                    Some((home, rest)) => {
                        fields.push(&home, true);
                        fields.push(rest, false);
                    }
                    None => fields.push(rest, false),
                }
            }
            Part::Quoted(quoted) => fields.push(quoted, true),
            Part::Qualifiers(qualifiers) => {
                let qualifiers = self.expand_whole(qualifiers).text;
                if fields.splits {
                    fields.qualifiers = Some(qualifiers);
                } else {
                    fields.push(&format!("({qualifiers})"), false);
                }
            }
            Part::Parameter { parameter, quoted } if self.is_zsh() => {
                self.expand_zsh_parameter(parameter, *quoted, fields)
            }
            Part::Parameter { parameter, quoted } => {
                self.expand_parameter(parameter, *quoted, fields)
            }
            Part::Substitution { script, quoted } => {
                let output = self.substitute(script);
                let text = output.text();
                fields.push_as(
                    &Arg::swept(text.trim_end_matches('\n'), output.swept),
                    Handling {
                        is_quoted: *quoted,
                        splits: !quoted,
                        globs: self.scope.options.globs_values,
                    },
                );
            }
            Part::Process(script) => {
                let output = self.substitute(script);
                let descriptor = self.process.budget.steps + 2;
                self.process
                    .emit(Effect::Bookkeeping(Bookkeeping::Pipe(descriptor, output)));
                fields.push(&format!("/dev/fd/{descriptor}"), true);
            }
            Part::Arithmetic(expression) => {
                let expression = self.expand_whole(expression);
                let value = match self.arithmetic(&expression) {
                    Some(number) => number.to_string().into(),
                    None => Arg::unknown(),
                };
                fields.push(&value, true);
            }
        }
    }

    fn substitute(&mut self, script: &Script) -> crate::disk::Stream {
        // `$(< file)` is the file's content.
        if let [chain] = script.as_slice()
            && let [command] = chain.links[0].1.commands.as_slice()
            && let (Form::Simple { words, .. }, [Redirect::Read(file)]) =
                (&command.form, command.redirects.as_slice())
            && words.is_empty()
        {
            let file = self.expand_whole(file);
            return self.process.content(&file);
        }
        self.capture(|bash| bash.deeper(|bash| bash.subshell(|bash| bash.script(script))))
    }

    /// The directory that a leading tilde names, and the text after it.
    pub(super) fn tilde<'t>(&mut self, bare: &'t str) -> Option<(String, &'t str)> {
        let after = bare.strip_prefix('~')?;
        let (user, rest) = after.split_at(after.find(['/', ':']).unwrap_or(after.len()));
        let variable = match user {
            "" => "HOME",
            "+" => "PWD",
            "-" => "OLDPWD",
            _ if self.process.env("USER").as_deref() == Some(user) => "HOME",
            "root" => return Some(("/root".into(), rest)),
            _ => {
                return Some((
                    self.process
                        .world
                        .style
                        .spell(self.process.world.home.with_file_name(user)),
                    rest,
                ));
            }
        };
        let value = self
            .values_of(variable)
            .and_then(|values| values.into_iter().next());
        Some((
            value.map_or_else(
                || self.process.world.style.spell(&self.process.world.home),
                |value| value.text,
            ),
            rest,
        ))
    }
}
