//! Imports point one way, between folders and between files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::repository_file;

/// Each may import those before it.
const ORDER: &str = "platform base secrets spec disk git worth world effects action process languages programs \
    tools agents state policy guards net judge hook setup ci cli";

fn sources(dir: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(dir)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| {
        if path.is_dir() {
            sources(&path)
        } else {
            vec![path]
        }
    });
    all.filter(|path| path.extension() == Some("rs".as_ref()))
        .collect()
}

/// Each module's path, with the paths that it names through `crate::` or `super::`.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let root = repository_file("src");
    let import = Regex::new(r"\b(crate|super)::((?:\w+::)*)(?:\{([^;]*)\};|(\w+))").unwrap();
    let mut found = BTreeMap::new();
    for file in sources(&root) {
        let module = file
            .strip_prefix(&root)
            .unwrap()
            .with_extension("")
            .to_str()
            .unwrap()
            .replace('/', "::");
        let module = module.trim_end_matches("::mod").to_owned();
        let parent = module
            .rsplit_once("::")
            .map_or(String::new(), |(parent, _)| format!("{parent}::"));
        let source = std::fs::read_to_string(&file).unwrap();
        let mut named = BTreeSet::new();
        for parts in import.captures_iter(source.split("#[cfg(test)]").next().unwrap()) {
            let base = if &parts[1] == "super" {
                parent.as_str()
            } else {
                ""
            };
            let names = parts.get(3).or(parts.get(4)).unwrap().as_str().split(',');
            named.extend(names.map(|name| format!("{base}{}{}", &parts[2], name.trim())));
        }
        found.insert(module, named);
    }
    found
}

#[test]
fn folders_import_only_those_below_them() {
    let rank = |path: &str| {
        ORDER
            .split(' ')
            .position(|folder| path.split("::").next() == Some(folder))
    };
    for (module, named) in imports()
        .iter()
        .filter(|(module, _)| !["lib", "main"].contains(&module.as_str()))
    {
        assert!(rank(module).is_some(), "{module} has no place in the order");
        for path in named {
            assert!(rank(path) <= rank(module), "{module} imports {path}");
        }
    }
}

/// A folder's own `mod.rs` names its files and they name its types, so it is left out. Only `use` lines and
/// paths are seen: the files of one interpreter call each other's methods in circles, as its grammar does.
#[test]
fn no_files_name_each_other_in_a_circle() {
    let imports = imports();
    let is_file = |module: &&String| {
        !imports
            .keys()
            .any(|other| other.starts_with(&format!("{module}::")))
    };
    let mut left: Vec<_> = imports.keys().filter(is_file).collect();
    let names = |from: &String, to: &String| {
        from != to
            && imports[from]
                .iter()
                .any(|path| path == to || path.starts_with(&format!("{to}::")))
    };
    while let Some(leaf) = left
        .iter()
        .position(|from| !left.iter().any(|to| names(from, to)))
    {
        left.remove(leaf);
    }
    assert!(
        left.is_empty(),
        "these files are in, or import, a circle: {left:?}"
    );
}

/// These follow a call for any platform, so they take the path style from the world.
#[test]
fn interpreters_and_guards_never_ask_for_this_machines_path_style() {
    let native = Regex::new(r"PathStyle::native|text::(from_os|to_path)\b").unwrap();
    for folder in [
        "disk",
        "process",
        "languages",
        "programs",
        "tools",
        "guards",
    ] {
        for file in sources(&repository_file(&format!("src/{folder}"))) {
            let source = std::fs::read_to_string(&file).unwrap();
            let code = source.split("#[cfg(test)]").next().unwrap();
            assert!(!native.is_match(code), "{}", file.display());
        }
    }
}
