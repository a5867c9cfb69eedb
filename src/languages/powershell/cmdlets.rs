//! Finds a cmdlet in `tables/cmdlets.toml`, and follows it.

use super::binding::{self, Argument, Bound};
use super::cmdlet::Does::{self, Files, Objects, Services};
use super::cmdlet::{Cmdlet, FileAction, ObjectAction, ServiceAction};
use super::session::Session;
use super::value::Value;
use crate::base::table::Words;
use crate::base::text::among;
use crate::base::wildcard::any_of;
use crate::effects::Effect;
use crate::process::Status;

pub static CMDLETS: &[Cmdlet] = include!(concat!(env!("OUT_DIR"), "/cmdlets.rs"));

/// A command that starts with one of these and a dash is taken for a cmdlet.
const VERBS: &str = "add clear compare compress connect convert convertfrom convertto copy \
    disable disconnect enable expand export find format get grant group import initialize \
    install invoke measure move new out publish read register remove rename reset resolve \
    restart restore resume revoke save select send set sort start stop suspend switch test \
    uninstall unregister update wait write";

/// The row that spells out `name`.
pub fn named(name: &str, arguments: &[Argument]) -> Option<&'static Cmdlet> {
    CMDLETS
        .iter()
        .find(|cmdlet| cmdlet.is_named(name, arguments))
}

pub fn of_family(name: &str) -> Option<&'static Cmdlet> {
    let (verb, _) = name.split_once('-')?;
    if !among(verb, VERBS) || name.contains(['/', '.']) {
        return None;
    }
    CMDLETS
        .iter()
        .find(|cmdlet| any_of(cmdlet.families.0, name))
}

impl Cmdlet {
    fn bind(&self, arguments: Vec<Argument>) -> Bound {
        let switches = format!(
            "{} {}",
            self.switches.0,
            self.only_with.unwrap_or_default().0
        );
        binding::bind(self.positional.0, self.values.0, &switches, arguments)
    }

    fn is_named(&self, name: &str, arguments: &[Argument]) -> bool {
        let bound = || self.bind(arguments.to_vec());
        if among(name, self.windows_aliases.0) {
            // Arguments that the cmdlet would refuse are meant for the program of that name.
            let bound = bound();
            return !bound.has_stray && bound.rest.is_empty();
        }
        among(name, self.names.0) && self.only_with.is_none_or(|switch| bound().is_on(switch.0))
    }
}

impl Session<'_, '_> {
    pub fn cmdlet(
        &mut self,
        cmdlet: &Cmdlet,
        spelled: &str,
        arguments: Vec<Argument>,
        input: &[Value],
    ) -> Vec<Value> {
        self.announce(spelled, &arguments);
        self.process.status = Status::Expected;
        let bound = cmdlet.bind(arguments);
        if self.is_rehearsal(cmdlet.does, &bound) {
            return Vec::new();
        }
        match cmdlet.does {
            Files(action) => self.file_cmdlet(action, &bound, input),
            Objects(action) => self.object_cmdlet(action, &bound, input),
            Services(action) => self.service_cmdlet(action, &spelled.to_lowercase(), &bound, input),
        }
    }

    fn is_rehearsal(&self, does: Does, bound: &Bound) -> bool {
        if bound.get("whatif").is_some() {
            return bound.is_on("whatif");
        }
        does == Files(FileAction::Remove) && self.variable("whatifpreference") == Value::Bool(true)
    }

    /// Lets a team's rules see a cmdlet as they see a program.
    fn announce(&mut self, name: &str, arguments: &[Argument]) {
        let shown = |argument: &Argument| match argument {
            Argument::Named(name, _) => Some(format!("-{name}")),
            Argument::Plain(Value::Text(text)) => Some(text.text.clone()),
            Argument::Plain(_) => None,
        };
        let words = [name.to_owned()]
            .into_iter()
            .chain(arguments.iter().filter_map(shown))
            .collect();
        self.process.emit(Effect::Run { words, spec: None });
    }
}
