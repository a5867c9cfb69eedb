//! Modifiers, as in `$file:h` and `${file:t:r}`.

use crate::base::bounds::MAX_TRIMMED;
use crate::base::{Arg, text};
use crate::languages::bash::Bash;

impl Bash<'_, '_> {
    /// `modifiers` are spelled without their first colon.
    pub(super) fn apply_modifiers(&self, modifiers: &str, value: &mut Arg) {
        let mut rest = modifiers;
        while !rest.is_empty() {
            let Some((modified, after)) = self.first_modifier(rest, value) else {
                value.text = Arg::unknown().text;
                return;
            };
            value.text = modified;
            rest = after.strip_prefix(':').unwrap_or(after);
        }
    }

    /// What the first of `modifiers` makes of `value`, and the others.
    fn first_modifier<'m>(&self, modifiers: &'m str, value: &str) -> Option<(String, &'m str)> {
        if value.len() > MAX_TRIMMED {
            return None;
        }
        if let Some(rule) = modifiers.strip_prefix("gs") {
            return substitute(rule, value, usize::MAX);
        }
        let mut letters = modifiers.chars();
        let (letter, rest) = (letters.next()?, letters.as_str());
        let name = value.trim_end_matches('/').rsplit('/').next()?;
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        let modified = match letter {
            's' => return substitute(rest, value, 1),
            'l' => self.in_other_case(value, str::to_lowercase),
            'u' => self.in_other_case(value, str::to_uppercase),
            'q' => text::quote(value),
            'Q' => shlex::split(value)?.join(" "),
            _ if value.is_empty() => String::new(),
            _ if !text::is_known(name) => return None,
            'h' => match value.trim_end_matches('/').rsplit_once('/') {
                Some(("", _)) => "/".to_owned(),
                Some((head, _)) => head.to_owned(),
                None if value.starts_with('/') => "/".to_owned(),
                None => ".".to_owned(),
            },
            't' => name.to_owned(),
            'e' => extension.unwrap_or_default().to_owned(),
            'r' => extension
                .and_then(|extension| value.strip_suffix(extension)?.strip_suffix('.'))
                .unwrap_or(value)
                .to_owned(),
            'a' => self
                .process
                .world
                .style
                .spell(self.process.link_path(value)?),
            'A' | 'P' => self.process.world.style.spell(self.process.path(value)?),
            _ => return None,
        };
        Some((modified, rest))
    }
}

/// `rule` is `/old/new/`, with any delimiter, of which the last may be left out.
fn substitute<'m>(rule: &'m str, value: &str, times: usize) -> Option<(String, &'m str)> {
    let mut characters = rule.chars();
    let delimiter = characters.next()?;
    let (old, rest) = characters.as_str().split_once(delimiter)?;
    let (new, rest) = rest.split_once(delimiter).unwrap_or((rest, ""));
    let is_bounded = !old.is_empty() && old.len().saturating_mul(new.len()) <= MAX_TRIMMED;
    is_bounded.then(|| (value.replacen(old, &new.replace('&', old), times), rest))
}
