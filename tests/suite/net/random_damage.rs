//! A seeded property: after any damage to any tree, undo brings back every byte.

use std::fs;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;

use super::{play_with, prompt};
use crate::hook::properties::runner;
use crate::support::Sandbox;

#[derive(Clone, Debug)]
enum Damage {
    Spared,
    Deleted,
    FolderDeleted,
    Overwritten(Vec<u8>),
    CutInHalf,
    ReplacedByLink,
}

/// What git knows of the tree.
#[derive(Clone, Copy, Debug)]
enum Versioning {
    NoGit,
    Untracked,
    Ignored,
    Edited,
}

fn damage() -> impl Strategy<Value = Damage> {
    let plain = vec![
        Damage::Spared,
        Damage::Deleted,
        Damage::FolderDeleted,
        Damage::CutInHalf,
        Damage::ReplacedByLink,
    ];
    prop_oneof![4 => select(plain), 2 => vec(any::<u8>(), 0..300).prop_map(Damage::Overwritten)]
}

fn inflict(damage: &Damage, file: &std::path::Path, content: &[u8]) -> std::io::Result<()> {
    match damage {
        Damage::Spared => Ok(()),
        Damage::Deleted => fs::remove_file(file),
        Damage::FolderDeleted => fs::remove_dir_all(file.parent().unwrap()),
        Damage::Overwritten(bytes) => fs::write(file, bytes),
        Damage::CutInHalf => fs::write(file, &content[..content.len() / 2]),
        Damage::ReplacedByLink => {
            fs::remove_file(file).and_then(|()| std::os::unix::fs::symlink("nowhere", file))
        }
    }
}

#[test]
fn undo_brings_back_every_byte() {
    let file = (
        vec(any::<u8>(), 1..3000),
        select(vec![0o600, 0o644, 0o755]),
        damage(),
    );
    let tree = btree_map(
        "tree(/[ab é]x){0,3}/[a-z \n\"*-]{1,6}\\.(md|csv|png)",
        file,
        1..12,
    );
    let versioning = select(vec![
        Versioning::NoGit,
        Versioning::Untracked,
        Versioning::Ignored,
        Versioning::Edited,
    ]);
    let result = runner(40).run(&(tree, versioning), |(tree, versioning)| {
        let sandbox = Sandbox::new();
        sandbox.write("tree/canary.md", "Always lost.");
        for name in tree.keys() {
            sandbox.write(name, "as committed");
        }
        sandbox.sh(match versioning {
            Versioning::NoGit => "true",
            Versioning::Untracked => "git init -q",
            Versioning::Ignored => "git init -q; echo tree > .git/info/exclude",
            Versioning::Edited => {
                "git init -q; git add -A; git reset -q tree/canary.md; git commit -qm Start"
            }
        });
        for (name, (content, mode, _)) in &tree {
            sandbox.write(name, content);
            sandbox.chmod(name, *mode);
        }
        sandbox.start_session();
        prompt(&sandbox);
        play_with(&sandbox, "acme-tool", || {
            fs::remove_file(sandbox.path("tree/canary.md")).unwrap();
            for (name, (content, _, damage)) in &tree {
                if sandbox.exists(name) {
                    inflict(damage, &sandbox.path(name), content).unwrap();
                }
            }
        });
        sandbox.run("undo").success();
        for (name, (content, mode, _)) in &tree {
            prop_assert_eq!(&fs::read(sandbox.path(name)).unwrap(), content, "{}", name);
            prop_assert_eq!(sandbox.mode_of(name), *mode, "{}", name);
        }
        Ok(())
    });
    result.unwrap();
}
