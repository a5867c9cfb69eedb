//! Compiles `specs/*.toml` into the tables that `src/spec` includes. A mistake in a spec fails the build.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use crate::check;
use crate::schema::{Spec, Words, Written};

pub fn compile() {
    let entries = fs::read_dir("specs").expect("specs/ is readable");
    let mut files: Vec<_> = entries
        .map(|entry| entry.expect("specs/ is readable").path())
        .collect();
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "toml")
    });
    files.sort();

    let mut specs: Vec<Spec> = Vec::new();
    let mut positions = BTreeMap::new();
    for file in files {
        let origin: &str = file.display().to_string().replace('\\', "/").leak();
        let source = fs::read_to_string(&file).unwrap_or_else(|error| panic!("{origin}: {error}"));
        let tables: BTreeMap<String, Written> =
            toml::from_str(&source).unwrap_or_else(|error| panic!("{origin}: {error}"));
        for (name, written) in tables {
            assert!(
                !written.examples.is_empty(),
                "{origin}: {name} has no examples"
            );
            let spec = Spec {
                name: Words(name.leak()),
                origin: Words(origin),
                ..written.spec
            };
            for name in spec.names() {
                assert!(
                    positions.insert(name, specs.len()).is_none(),
                    "{origin}: {name} has a spec already"
                );
            }
            specs.push(spec);
        }
    }

    let faults_of = |spec: &Spec| {
        let place = format!("{}: {}", spec.origin.0, spec.name.0);
        check::faults(spec, &specs)
            .into_iter()
            .map(move |fault| format!("{place}: {fault}"))
    };
    let faults: Vec<_> = specs.iter().flat_map(faults_of).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));

    let names = Vec::from_iter(positions);
    let code = format!(
        "static SPECS: &[Spec] = &{specs:?};\nstatic NAMES: &[(&str, usize)] = &{names:?};\n"
    );
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("specs.rs"), code).expect("OUT_DIR is writable");
}
