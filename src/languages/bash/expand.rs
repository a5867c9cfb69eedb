//! Word expansion: braces, tildes, substitutions, field splitting and globs.

use std::rc::Rc;

use super::Bash;
use super::ast::{Form, Part, Redirect, Script, Word};
use super::braces::{self, Piece};
use crate::base::bounds::{MAX_PARTS, MAX_TEXT};
use crate::base::{Arg, joined, wildcard};
use crate::effects::{Bookkeeping, Effect};
use crate::process::{Follow, Limit};

/// The fields of a word, as it is being expanded.
#[derive(Default)]
pub struct Fields {
    splits: bool,
    separators: Option<String>,
    done: Vec<(Arg, Option<String>)>,
    current: Arg,
    /// The current field as a pattern, from its first unquoted wildcard on.
    pattern: Option<String>,
    /// The current field exists even if it is empty.
    started: bool,
    bytes: usize,
    /// zsh's, which apply to the last field.
    qualifiers: Option<String>,
}

/// What becomes of an expansion's result.
#[derive(Clone, Copy)]
pub struct Handling {
    /// It makes a word even if it is empty.
    pub is_quoted: bool,
    pub splits: bool,
    pub globs: bool,
}

impl Fields {
    pub fn splitting(separators: Option<String>) -> Self {
        Self {
            splits: true,
            separators,
            ..Self::default()
        }
    }

    /// The fields as they stand, with no pattern expanded.
    pub fn into_values(mut self) -> Vec<Arg> {
        self.next_field();
        if self.done.is_empty() {
            return vec![self.current];
        }
        self.done.into_iter().map(|(value, _)| value).collect()
    }

    pub fn push(&mut self, piece: &str, quoted: bool) {
        self.bytes += piece.len();
        if self.bytes > MAX_TEXT {
            return;
        }
        if self.pattern.is_none() && !quoted && piece.contains(['*', '?', '[', '(']) {
            self.pattern = Some(wildcard::escape(&self.current.text));
        }
        if let Some(glob) = &mut self.pattern {
            glob.push_str(&if quoted {
                wildcard::escape(piece)
            } else {
                piece.to_owned()
            });
        }
        self.current.text.push_str(piece);
        self.started |= quoted || !piece.is_empty();
    }

    /// Adds the result of an expansion, which splits into fields unless it is quoted.
    pub fn push_value(&mut self, value: &Arg, is_quoted: bool) {
        let (splits, globs) = (!is_quoted, !is_quoted);
        self.push_as(
            value,
            Handling {
                is_quoted,
                splits,
                globs,
            },
        );
    }

    pub fn push_as(&mut self, value: &Arg, handling: Handling) {
        let is_literal = |piece: &str| handling.is_quoted || (!handling.globs && !piece.is_empty());
        if self.current.is_empty() && self.current.blind.is_none() {
            self.current.blind.clone_from(&value.blind);
        }
        self.current.swept |= value.swept;
        if !handling.splits || !self.splits {
            return self.push(value, is_literal(value));
        }
        let separators = self.separators.clone().unwrap_or_else(|| " \t\n".into());
        for (index, piece) in value
            .split(|c| separators.contains(c))
            .enumerate()
            .take(MAX_PARTS + 2)
        {
            if index > 0 {
                self.next_field();
                self.current.swept = value.swept;
            }
            self.push(piece, is_literal(piece));
        }
    }

    pub fn next_field(&mut self) {
        if !self.splits {
            self.push(" ", true);
        } else if std::mem::take(&mut self.started) {
            self.done
                .push((std::mem::take(&mut self.current), self.pattern.take()));
        }
    }
}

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
        let separators = self.separators();
        let new_fields = || Fields::splitting(separators.clone());
        if let Some(distributed) = self.distribute(word, new_fields) {
            return distributed;
        }
        if !word
            .iter()
            .any(|part| matches!(part, Part::Bare(text) if text.contains('{')))
        {
            let mut fields = new_fields();
            self.expand_into(word, &mut fields);
            return vec![fields];
        }
        let words = braces::expand(word, |part| self.range_bound(part)).unwrap_or_else(|| {
            self.process.budget.exceed(Limit::Words);
            Vec::new()
        });
        let mut bytes = 0;
        let expanded = words.iter().map_while(|pieces| {
            let mut fields = new_fields();
            for (index, run) in pieces
                .chunk_by(|a, b| matches!((a, b), (Piece::Bare(_), Piece::Bare(_))))
                .enumerate()
            {
                let bare = run.iter().filter_map(|piece| {
                    if let Piece::Bare(c) = piece {
                        Some(c)
                    } else {
                        None
                    }
                });
                match run[0] {
                    Piece::Other(part) => self.expand_part(part, index == 0, &mut fields),
                    Piece::Bare(_) => {
                        self.expand_part(&Part::Bare(bare.collect()), index == 0, &mut fields)
                    }
                }
            }
            bytes += fields.bytes;
            self.check_size(0, bytes).then_some(fields)
        });
        expanded.collect()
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
