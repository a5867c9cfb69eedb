//! What a profile may write. The hook and the gate ask the same question.

use super::{PolicyFile, Profile};
use crate::world::{kinds, path_list};

impl Profile {
    pub fn is_read_only(self) -> bool {
        matches!(self, Profile::Review | Profile::Plan)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The profile that `HOOKGATE_PROFILE` names. A misspelt one must not mean "unrestricted", so it is an error.
    pub fn from_env() -> Result<Self, String> {
        let name = std::env::var("HOOKGATE_PROFILE").unwrap_or_default();
        let known =
            || clap::ValueEnum::from_str(&name, true).map_err(|_| format!("HOOKGATE_PROFILE={name} is not a profile"));
        if name.is_empty() { Ok(Profile::Interactive) } else { known() }
    }
}

impl PolicyFile {
    /// Why `profile` may not write this path of the project, if it may not.
    pub fn forbids(&self, profile: Profile, path: &str, is_tracked: impl FnOnce() -> bool) -> Option<&'static str> {
        let settings = self.profiles.get(&profile);
        let listed = settings.map(|settings| &settings.write).filter(|write| !write.is_empty());
        match profile {
            _ if settings.is_some_and(|settings| path_list::covers_relative(&settings.deny, path)) => {
                Some("a path that the policy denies it")
            }
            Profile::Review | Profile::Plan => Some("a file, and it is read-only"),
            Profile::Fix | Profile::Tests if kinds::is_workflow(path) => Some("a workflow"),
            Profile::Fix | Profile::Tests if kinds::is_manifest(path) => Some("a dependency manifest"),
            _ if listed.is_some() => {
                listed.filter(|write| !path_list::covers_relative(write, path)).map(|_| "a path outside its list")
            }
            Profile::Fix => (!kinds::is_snapshot(path) && !is_tracked()).then_some("a file that git does not track"),
            Profile::Tests => (!kinds::is_test_file(path)).then_some("a file that is not a test"),
            Profile::Interactive => None,
        }
    }
}

/// Whether two versions of a test file differ only in layout, quoting, comments and imports.
pub fn same_logic(before: &str, after: &str) -> bool {
    let logic = |source: &str| -> String {
        let is_inert = |line: &&str| {
            ["import ", "from ", "use ", "//", "# ", "require "]
                .iter()
                .any(|start| line.trim_start().starts_with(start))
        };
        source
            .lines()
            .filter(|line| !is_inert(line))
            .flat_map(str::chars)
            .filter(|c| !c.is_whitespace() && !"\"'`,;()".contains(*c))
            .collect()
    };
    logic(before) == logic(after)
}
