//! The agents that have been seen to run hookgate on this machine. An empty file stands for each.

use crate::base::dirs;

const FOLDER: &str = "agents";

pub fn note_run(agent: &str) {
    if !has_run(agent) {
        let _ = super::private_dir(FOLDER).and_then(|dir| std::fs::write(dir.join(agent), ""));
    }
}

pub fn has_run(agent: &str) -> bool {
    dirs::state().join(FOLDER).join(agent).exists()
}
