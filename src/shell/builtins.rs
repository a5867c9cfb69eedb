//! Commands that act on the shell itself.

use super::control::Flow;
use super::{Arg, Invocation, Shell, Status, joined, printf};
use crate::effects::Effect;
use crate::world::text;

impl Shell<'_> {
    /// Follows a builtin; `false` if the program is none.
    pub(super) fn builtin(&mut self, invocation: &Invocation) -> bool {
        let args = invocation.args;
        let operands: Vec<_> = args.iter().filter(|arg| !arg.starts_with('-') || arg.text == "-").collect();
        self.status = Status::Success;
        match invocation.name {
            ":" | "true" | "wait" | "umask" | "ulimit" | "hash" | "unalias" | "alias" | "unsetopt" | "disown"
            | "jobs" => {}
            "false" => self.status = Status::Failure,
            "echo" | "print" => self.print_listing(printf::echo(args), args),
            "printf" if args.len() > 2 && args[0].text == "-v" => {
                self.scope.set(&args[1], Some(vec![printf::printf(&args[2..]).into()]))
            }
            "printf" => self.print_listing(printf::printf(args), args),
            "pwd" => {
                let pwd = self.values_of("PWD").unwrap_or_default();
                self.print_text(joined(&pwd) + "\n");
            }
            "test" => self.status = self.test(args, false),
            "[" => self.status = self.test(&args[..args.len().saturating_sub(1)], false),
            "cd" | "chdir" | "pushd" | "popd" => self.change_directory(invocation.name, operands.first().copied()),
            "exit" | "return" => {
                self.flow = if invocation.name == "exit" { Flow::Exit } else { Flow::Return };
                self.status = args
                    .first()
                    .and_then(|code| code.parse::<u8>().ok())
                    .map_or(Status::Unknown, |code| (code == 0).into());
            }
            "break" => self.flow = Flow::Break,
            "continue" => self.flow = Flow::Continue,
            "export" | "declare" | "typeset" | "local" | "readonly" => self.declare(invocation, &operands),
            "unset" => operands.iter().for_each(|name| self.scope.set(name, None)),
            "set" => self.set_options(args),
            "shopt" | "setopt" => {
                self.scope.dotglob |= invocation.mentions("dotglob globdots glob_dots") && !invocation.mentions("-u")
            }
            "shift" => {
                let count = args.first().and_then(|count| count.parse().ok()).unwrap_or(1);
                if let Some(rest) = self.scope.positional.get(count..).filter(|_| count > 0) {
                    self.scope.positional = rest.into();
                    self.progress += 1;
                }
            }
            "read" | "mapfile" | "readarray" => self.read_input(invocation),
            "getopts" | "let" => {
                let name = args.get(usize::from(invocation.name == "getopts")).and_then(|arg| arg.split('=').next());
                name.into_iter().chain(["OPTARG"]).for_each(|name| self.scope.set(name, Some(vec![Arg::unknown()])));
                self.status = Status::Unknown;
            }
            "eval" => self.follow_here(&joined(args), "eval".to_owned() + &joined(args)),
            "source" | "." => self.source(args),
            "trap" => match operands.as_slice() {
                [action, signals @ ..] if signals.iter().any(|signal| text::among(signal, "EXIT 0")) => {
                    self.isolated(Self::run_exit_trap);
                    self.scope.exit_trap = Some(action.text.as_str().into()).filter(|_| action.text != "-");
                }
                [action, _, ..] if action.text != "-" => {
                    self.isolated(|shell| shell.deeper(|shell| shell.eval(action)))
                }
                _ => {}
            },
            _ => return false,
        }
        true
    }

    fn print_listing(&mut self, text: String, args: &[Arg]) {
        let mut output = self.world.tainted(text);
        output.swept = args.iter().any(|arg| arg.swept);
        self.print(output);
    }

    fn change_directory(&mut self, name: &str, operand: Option<&Arg>) {
        let mut variable = |name| joined(&self.values_of(name).unwrap_or_default());
        let (current, previous, home) = (variable("PWD"), variable("OLDPWD"), variable("HOME"));
        let target = match (name, operand) {
            ("popd", _) => self.scope.dir_stack.pop().unwrap_or_default(),
            (_, Some(dir)) if dir.text == "-" => previous,
            (_, Some(dir)) => dir.text.clone(),
            (_, None) => home,
        };
        if name == "pushd" {
            self.scope.dir_stack.push(current);
        }
        self.enter(&target);
    }

    fn declare(&mut self, invocation: &Invocation, operands: &[&Arg]) {
        if operands.is_empty() && invocation.name != "local" && !invocation.mentions("-f -F") {
            let variables = if invocation.name == "export" { self.environment() } else { self.all_variables() };
            return self.print_text(variables);
        }
        for operand in operands {
            let (name, value) =
                operand.split_once('=').map_or((&***operand, None), |(name, value)| (name, Some(value)));
            if let Some(value) = value {
                self.scope.set(name, Some(vec![value.into()]));
            }
            if invocation.mentions("-p") {
                let values = self.values_of(name).unwrap_or_default();
                self.print_text(joined(&values));
            } else if invocation.name == "export" || invocation.mentions("-x -gx") {
                self.scope.export(name);
            }
        }
    }

    fn set_options(&mut self, args: &[Arg]) {
        if args.is_empty() {
            let variables = self.all_variables();
            self.print_text(variables);
        }
        let mut rest = args;
        while let Some((flags, after)) = rest.split_first() {
            if flags.text == "--" || !flags.starts_with(['-', '+']) {
                self.scope.positional = if flags.text == "--" { after } else { rest }.into();
                return;
            }
            let named = after.first().filter(|_| flags.ends_with('o'));
            rest = &after[usize::from(named.is_some())..];
            let scope = &mut self.scope;
            let options = [
                ('e', "errexit", &mut scope.errexit),
                ('u', "nounset", &mut scope.nounset),
                ('a', "allexport", &mut scope.allexport),
                ('f', "noglob", &mut scope.noglob),
                ('x', "xtrace", &mut scope.xtrace),
            ];
            for (letter, name, option) in options {
                if flags.contains(letter) || named.is_some_and(|named| named.text == name) {
                    *option = flags.starts_with('-');
                }
            }
        }
    }

    fn read_input(&mut self, invocation: &Invocation) {
        let mut names = Vec::new();
        let mut args = invocation.args.iter();
        while let Some(arg) = args.next() {
            match () {
                _ if !arg.starts_with('-') => names.push(&**arg),
                _ if invocation.name == "read" && arg.ends_with(['d', 'p', 't', 'n', 'u']) => drop(args.next()),
                _ => {}
            }
        }
        let (world, stream) = (self.world, &self.input.stream);
        let swept = stream.swept;
        let lines = self.input.lines.get_or_insert_with(|| {
            let text = if stream.is_absent() { Arg::unknown().text } else { stream.text(world) };
            text.split_terminator(['\n', '\0']).map(str::to_owned).collect()
        });
        if invocation.name != "read" {
            let lines = lines.drain(..).map(|line| Arg::swept(line, swept)).collect();
            return self.scope.set(names.last().unwrap_or(&"MAPFILE"), Some(lines));
        }
        let Some(line) = lines.pop_front() else {
            self.status = Status::Failure;
            return;
        };
        self.progress += 1;
        let separators = self.values_of("IFS").map_or(" \t".to_owned(), |values| joined(&values));
        let mut fields = line
            .trim_matches(|c| c == ' ' && separators.contains(c))
            .splitn(names.len().max(1), |c| separators.contains(c));
        for name in if names.is_empty() { vec!["REPLY"] } else { names } {
            let field = fields.next().unwrap_or(if text::is_known(&line) { "" } else { &line });
            self.scope.set(name, Some(vec![Arg::swept(field, swept)]));
        }
        self.status = if text::is_known(&line) { Status::Success } else { Status::Unknown };
    }

    fn source(&mut self, args: &[Arg]) {
        let Some((file, arguments)) = args.split_first() else { return };
        // An activation script only sets up the environment.
        if file.ends_with("bin/activate") || file.ends_with("/nvm.sh") || file.ends_with(".cargo/env") {
            return;
        }
        let source = if file.text == "/dev/stdin" { Some(self.stdin().text(self.world)) } else { self.read(file) };
        let Some(source) = source else {
            self.status = Status::Unknown;
            return self.emit(Effect::Unknown);
        };
        let positional = self.scope.positional.clone();
        if !arguments.is_empty() {
            self.scope.positional = arguments.into();
        }
        let outer = self.values_of("BASH_SOURCE");
        self.scope.set("BASH_SOURCE", Some(vec![file.clone()]));
        self.follow_here(&source, file.text.clone());
        self.scope.set("BASH_SOURCE", outer);
        self.scope.positional = positional;
        if self.flow == Flow::Return {
            self.flow = Flow::Next;
        }
    }

    fn follow_here(&mut self, source: &str, key: String) {
        self.once(key, |shell| shell.deeper(|shell| shell.eval(source)));
    }
}
