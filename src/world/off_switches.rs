//! What switches hooks off in an agent's settings, or sends them to another policy or store.

use serde_json::Value;

use super::off_switch::OffSwitch;
use crate::base::documents::{fields, items};
use crate::base::table::Words;
use crate::base::text::among;
use crate::spec;

/// These decide which policy, limits and store hookgate uses.
pub const HOOKGATES_VARIABLES: &str =
    "HOOKGATE_PROFILE HOOKGATE_POLICY HOOKGATE_PLAN HOME XDG_CONFIG_HOME XDG_STATE_HOME";
static SWITCHES: &[OffSwitch] = include!(concat!(env!("OUT_DIR"), "/off_switches.rs"));

/// Whether a variable's value turns anything on.
pub fn is_set(value: &str) -> bool {
    !value.is_empty() && !among(value, "0 false")
}

/// Whether some client or hookgate itself takes its hooks or its policy from this variable.
pub fn is_hook_variable(name: &str) -> bool {
    let mut clients = spec::all_built_in().iter();
    name.starts_with("HOOKGATE_")
        || among(name, HOOKGATES_VARIABLES)
        || clients.any(|client| among(name, client.hook_variables.0))
}

/// Whether a line of a start-up file, for any shell, sets such a variable or has a client start without hooks.
pub fn is_thrown_by_shell_line(line: &str) -> bool {
    let code = line.split('#').next().unwrap_or_default();
    code.split([';', '&', '|']).any(is_thrown_by_statement)
}

fn is_thrown_by_statement(statement: &str) -> bool {
    let words: Vec<_> = statement
        .split(|letter: char| letter.is_whitespace() || "=\"'".contains(letter))
        .map(|word| word.trim_start_matches("$env:"))
        .filter(|word| !word.is_empty())
        .take_while(|word| *word != "unset")
        .collect();
    let sets_a_variable = words.windows(2).enumerate().any(|(at, pair)| {
        let is_removed_by_env = at > 0 && among(words[at - 1], "-u --unset");
        // These are set for the sake of every other program too.
        let is_general = pair[0] == "HOME" || pair[0].starts_with("XDG_");
        !is_general && !is_removed_by_env && is_hook_variable(pair[0]) && is_set(pair[1])
    });
    let mut named = spec::all_built_in().iter().filter(|client| {
        !client.hook_variables.0.is_empty() && client.names().any(|name| words.contains(&name))
    });
    let drops_hooks =
        |case: &spec::Case| {
            case.does == Some(spec::Does::StartUnguarded)
                && case.flags.parts.0.iter().any(|condition| {
                    condition.values.0.is_empty() && words.contains(&condition.flag)
                })
        };
    sets_a_variable || named.any(|client| client.when.0.iter().any(drops_hooks))
}

/// The switches that `settings` throw, each as `name=value`.
pub fn set_in(settings: &Value) -> Vec<String> {
    let mut found = Vec::new();
    // Codex keeps further settings in its profiles.
    let profiles = fields(&settings["profiles"]).map(|(_, profile)| profile);
    for table in std::iter::once(settings).chain(profiles) {
        let thrown = SWITCHES.iter().filter(|switch| {
            table
                .pointer(switch.at.0)
                .is_some_and(|value| *value == switch.off)
        });
        found.extend(thrown.map(spelled));
    }
    let variables = fields(&settings["env"])
        .filter(|(name, value)| is_hook_variable(name) && value.as_str().is_none_or(is_set));
    let plugins = fields(&settings["enabledPlugins"])
        .filter(|(name, is_on)| name.starts_with("hookgate") && **is_on == false);
    found.extend(
        variables
            .chain(plugins)
            .map(|(name, value)| format!("{name}={value}")),
    );
    let disabled = items(&settings["hooksConfig"]["disabled"])
        .iter()
        .map(Value::to_string);
    found.extend(disabled.filter(|hook| hook.contains("hookgate")));
    found
}

/// Like `set_in`, for settings that cannot be parsed whole.
pub fn spelled_in(source: &str) -> Vec<String> {
    let compact = source
        .replace(|letter: char| letter.is_whitespace() || letter == '"', "")
        .replace(':', "=");
    let is_spelled = |OffSwitch { at, off }: &&OffSwitch| {
        let (table, key) = at.0.rsplit_once('/').unwrap_or_default();
        compact.contains(&format!("{key}={off}")) && compact.contains(table.trim_start_matches('/'))
    };
    SWITCHES.iter().filter(is_spelled).map(spelled).collect()
}

fn spelled(switch: &OffSwitch) -> String {
    format!("{}={}", switch.at.0, switch.off)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_switch_is_thrown_only_by_its_own_value() {
        for switch in SWITCHES {
            let keys = || switch.at.0.rsplit('/').filter(|key| !key.is_empty());
            let with = |value: bool| {
                keys().fold(
                    Value::from(value),
                    |inner, key| serde_json::json!({ key: inner }),
                )
            };
            assert_eq!(set_in(&with(switch.off)), [spelled(switch)]);
            assert!(spelled_in(&with(switch.off).to_string()).contains(&spelled(switch)));
            assert!(set_in(&with(!switch.off)).is_empty());
        }
    }
}
