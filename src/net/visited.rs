//! Another repository, work tree or folder that a session has reached.

use std::path::Path;

use crate::policy::PolicyFile;
use crate::policy::layers::Stack;
use crate::world::{Scene, World};

/// The policy and the world of the tree at `root`, in which its history is kept as its own sessions would keep it. Paths
/// are shown as from `cwd`.
pub fn open(root: &Path, cwd: &Path) -> (PolicyFile, World) {
    let policy = Stack::load(root).merged;
    let world = World::new(Scene {
        project_dir: root,
        rules: policy.path_rules(),
        ..Scene::at(cwd)
    });
    (policy, world)
}
