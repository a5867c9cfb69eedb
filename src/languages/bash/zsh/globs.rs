//! zsh's patterns for file names.

use super::qualifiers::Qualifiers;
use crate::base::{Arg, wildcard};
use crate::disk::Hidden;
use crate::languages::bash::Bash;

impl Bash<'_, '_> {
    /// The paths that a field matches; `None` if it is no pattern.
    pub(in crate::languages::bash) fn zsh_matches(
        &mut self,
        field: &Arg,
        glob: Option<String>,
        qualifiers: Option<String>,
    ) -> Option<Vec<Arg>> {
        let is_extended = self.scope.options.extended_glob && field.contains(['^', '~']);
        if glob.is_none() && qualifiers.is_none() && !is_extended {
            return None;
        }
        let mut glob = glob
            .unwrap_or_else(|| wildcard::escape(field))
            .replace("***/", "**/");
        let mut exclusions = Vec::new();
        if is_extended {
            exclusions = glob.split('~').map(with_negations).collect();
            glob = exclusions.remove(0);
        }
        if !wildcard::has_wildcard(&glob) && qualifiers.is_none() {
            return None;
        }
        let as_typed = qualifiers
            .as_ref()
            .map(|qualifiers| format!("{}({qualifiers})", field.text));
        let qualifiers = qualifiers.as_deref().map(Qualifiers::parse);
        let hidden = match &qualifiers {
            Some(qualifiers) if qualifiers.matches_hidden => Hidden::Matched,
            _ => self.scope.options.hidden,
        };
        let mut matches = self.process.glob_with(&glob, hidden);
        let found = matches.len();
        matches.retain(|path| {
            !exclusions
                .iter()
                .any(|left_out| wildcard::matches(left_out, path))
        });
        if let Some(qualifiers) = &qualifiers {
            matches = self.qualify(matches, qualifiers);
        }
        if matches.len() < found {
            for path in &mut matches {
                path.with_all_siblings = false;
            }
        }
        // zsh does not run a command whose pattern matches nothing. Claude Code switches qualifiers off, so that
        // there a pattern which has them matches nothing either.
        self.has_doubtful_pattern |= matches.is_empty() || qualifiers.is_some();
        if matches.is_empty() {
            // Without its qualifiers the word might name a file that they have ruled out.
            matches.extend(as_typed.map(Arg::from));
        }
        Some(matches)
    }
}

/// Spells `^name` as bash does.
fn with_negations(glob: &str) -> String {
    let steps = glob.split('/').map(|step| match step.strip_prefix('^') {
        Some(group) if group.starts_with("@(") => format!("!{}", &group[1..]),
        Some(name) => format!("!({})", name.trim_start_matches('(').trim_end_matches(')')),
        None => step.to_owned(),
    });
    steps.collect::<Vec<_>>().join("/")
}
