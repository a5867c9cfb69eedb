//! A person at a terminal: a tmux server of the sandbox's own.

use std::time::{Duration, Instant};

use super::{Sandbox, stdout};

pub struct Terminal<'a>(&'a Sandbox);

impl<'a> Terminal<'a> {
    pub fn start(sandbox: &'a Sandbox, line: &str) -> Self {
        let terminal = Self(sandbox);
        terminal.tmux(&[
            "new-session",
            "-d",
            "-x",
            "200",
            "-y",
            "100",
            &format!("{line}; echo ended $?; sleep 600"),
        ]);
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = assert_cmd::Command::from(self.0.unprivileged("tmux"));
        stdout(
            &tmux
                .env("SHELL", "/bin/sh")
                .arg("-S")
                .arg(self.0.path("~/tmux"))
                .args(arguments)
                .assert(),
        )
    }

    pub fn type_line(&self, line: &str) {
        self.tmux(&["send-keys", "-l", line]);
        // Keys that arrive together are taken for a paste.
        std::thread::sleep(Duration::from_millis(500));
        self.tmux(&["send-keys", "Enter"]);
    }

    pub fn press(&self, key: &str) {
        // The client ignores keys that arrive as a question appears.
        std::thread::sleep(Duration::from_secs(1));
        self.tmux(&["send-keys", key]);
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-J"])
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        let started = Instant::now();
        loop {
            let screen = self.screen();
            if screen.contains(text) {
                return;
            }
            assert!(
                started.elapsed() < Duration::from_secs(90),
                "`{text}` never showed:\n{screen}"
            );
            std::thread::sleep(Duration::from_millis(200));
        }
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}
