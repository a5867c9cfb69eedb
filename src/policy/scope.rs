//! What a profile may write. The hook and the gate ask the same question.

use super::{PolicyFile, Profile};
use crate::base::file_names;
use crate::worth::path_list;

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
        let known = || {
            clap::ValueEnum::from_str(&name, true)
                .map_err(|_| format!("HOOKGATE_PROFILE={name} is not a profile"))
        };
        if name.is_empty() {
            Ok(Profile::Interactive)
        } else {
            known()
        }
    }
}

impl PolicyFile {
    /// Why `profile` may not write this path of the project, if it may not.
    /// `versions` gives the file's text before and after the change.
    pub fn forbids(
        &self,
        profile: Profile,
        path: &str,
        is_tracked: impl FnOnce() -> bool,
        versions: impl FnOnce() -> [String; 2],
    ) -> Option<&'static str> {
        let settings = self.profiles.get(&profile);
        let listed = settings
            .map(|settings| &settings.write)
            .filter(|write| !write.is_empty());
        match profile {
            _ if settings
                .is_some_and(|settings| path_list::covers_relative(&settings.deny, path)) =>
            {
                Some("a path that the policy denies it")
            }
            Profile::Review | Profile::Plan => Some("a file, and it is read-only"),
            Profile::Fix | Profile::Tests if file_names::is_workflow(path) => Some("a workflow"),
            Profile::Fix | Profile::Tests if file_names::is_manifest(path) => {
                Some("a dependency manifest")
            }
            _ if listed.is_some() => listed
                .filter(|write| !path_list::covers_relative(write, path))
                .map(|_| "a path outside its list"),
            Profile::Fix => (!file_names::is_snapshot(path) && !is_tracked())
                .then_some("a file that git does not track"),
            Profile::Tests if file_names::is_test_file(path) => None,
            Profile::Tests if path.ends_with(".rs") => {
                let [before, after] = versions();
                (without_test_module(&before) != without_test_module(&after))
                    .then_some("code outside its test module")
            }
            Profile::Tests => Some("a file that is not a test"),
            Profile::Interactive => None,
        }
    }
}

/// A Rust file without the `#[cfg(test)]` module that ends it.
fn without_test_module(source: &str) -> &str {
    let Some((code, module)) = source.rsplit_once("#[cfg(test)]\nmod ") else {
        return source.trim_end();
    };
    let outer_lines: Vec<_> = module
        .lines()
        .skip(1)
        .filter(|line| !line.is_empty() && !line.starts_with([' ', '\t']))
        .collect();
    if outer_lines == ["}"] && module.trim_end().ends_with("\n}") {
        code.trim_end()
    } else {
        source.trim_end()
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
