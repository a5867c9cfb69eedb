//! The dependencies that a Cargo, npm, Python or Go manifest names.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::base::file_names::name_of;
use crate::base::text;
use crate::base::wildcard::any_of;

pub fn is_manifest(path: &str) -> bool {
    any_of(
        "Cargo.toml package.json pyproject.toml Pipfile go.mod requirements*.txt requirements*.in",
        name_of(Path::new(path)),
    ) || any_of("*requirements/*.txt", path)
}

pub fn added(path: &str, before: &str, after: &str) -> Result<Vec<String>> {
    let known = names(path, before).unwrap_or_default();
    Ok(names(path, after)?.difference(&known).cloned().collect())
}

fn names(path: &str, source: &str) -> Result<BTreeSet<String>> {
    let source = text::without_bom(source);
    let mut found = BTreeSet::new();
    match name_of(Path::new(path)) {
        "package.json" => collect(&serde_json::from_str(source)?, false, &mut found),
        "Cargo.toml" | "pyproject.toml" | "Pipfile" => {
            collect(&toml::from_str(source)?, false, &mut found)
        }
        "go.mod" => {
            let words: Vec<_> = source
                .lines()
                .flat_map(|line| {
                    line.split("//")
                        .next()
                        .unwrap_or_default()
                        .split_whitespace()
                })
                .collect();
            let is_version = |word: &str| {
                word.strip_prefix('v')
                    .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
            };
            found.extend(
                words
                    .windows(2)
                    .filter(|pair| is_version(pair[1]) && pair[0].contains('.'))
                    .map(|pair| pair[0].to_owned()),
            );
        }
        _ => found.extend(source.lines().filter_map(requirement)),
    }
    Ok(found)
}

/// The package of a Python requirement, with its source where that is not the registry.
fn requirement(line: &str) -> Option<String> {
    let line = line.split(" #").next()?.trim();
    let name = line
        .split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))
        .next()?;
    if line.contains("://") && !line.starts_with('#') {
        Some(line.to_owned())
    } else {
        name.starts_with(char::is_alphanumeric)
            .then(|| name.to_lowercase().replace(['_', '.'], "-"))
    }
}

fn collect(value: &Value, is_list: bool, found: &mut BTreeSet<String>) {
    for (key, entry) in value.as_object().into_iter().flatten() {
        let holds_dependencies = any_of(
            "*ependencies dependency-groups requires packages dev-packages overrides resolutions",
            key,
        ) || (is_list && entry.is_array());
        match entry {
            Value::Array(items) if holds_dependencies && key != "packages" => {
                found.extend(items.iter().filter_map(|item| requirement(item.as_str()?)))
            }
            _ if is_list
                && key != "python"
                && entry["path"].is_null()
                && entry["workspace"].is_null() =>
            {
                // A rename or another source brings in other code under a known name.
                let source = entry["git"].as_str().or(entry.as_str().filter(|version| {
                    version.contains([':', '/']) && !any_of("workspace:* catalog:* file:*", version)
                }));
                let name = entry["package"].as_str().unwrap_or(key);
                found.insert(source.map_or(name.to_owned(), |source| format!("{name} ({source})")));
            }
            _ if !is_list && key != "setuptools" => collect(entry, holds_dependencies, found),
            _ => {}
        }
    }
}
