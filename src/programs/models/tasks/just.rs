//! `just`: the recipes that are asked for, with their arguments and dependencies.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::justfile::{Justfile, Recipe, Token, take_value, tokens};
use crate::base::Arg;
use crate::base::bounds::{MAX_MAKE_EXPANSION_DEPTH, MAX_MAKE_EXPANSIONS, MAX_MAKE_LINE_BYTES};
use crate::base::text::{self, UNKNOWN, among};
use crate::effects::{Coverage, Gap};
use crate::process::{Follow, Process};
use crate::programs::call::Call;

const FILE_NAMES: [&str; 4] = ["justfile", "Justfile", "JUSTFILE", ".justfile"];

/// Variables from the command line, or a recipe's parameters. They hide the file's variables.
type Values = HashMap<String, String>;

struct Runner<'j> {
    file: &'j Justfile,
    /// Those that have been worked out or overridden.
    variables: Values,
    invocation_directory: String,
    justfile_directory: String,
    follows_dependencies: bool,
    /// Each recipe runs once with the same arguments.
    started: HashSet<String>,
    expansions: usize,
}

pub fn just(process: &mut Process, call: &Call) -> Coverage {
    let style = process.world.style;
    let here = process.path(".");
    // `just folder/recipe` looks for the justfile from that folder.
    let mut words = call.options.operands.clone();
    if let Some(first) = words.iter_mut().find(|word| !word.contains('='))
        && let Some((folder, recipe)) = first.text.clone().rsplit_once('/')
    {
        process.work_in(folder);
        *first = recipe.into();
    }
    words.retain(|word| !word.is_empty() || call.options.operands.len() > 1);
    let found = match call.options.value("--justfile") {
        Some(file) => process.path(file),
        None => process
            .path(".")
            .and_then(|start| nearest_justfile(process, &start)),
    };
    if let (Some(here), Some(found)) = (here, found) {
        let source = process.read(&style.spell(&found)).unwrap_or_default();
        let justfile_directory = style.spell(found.parent().unwrap_or(&here));
        if !call.options.has("--working-directory") {
            process.work_in(&justfile_directory);
        }
        let mut file = Justfile::default();
        file.read(process, &source, 0);
        let runner = Runner {
            file: &file,
            variables: Values::new(),
            invocation_directory: style.spell(here),
            justfile_directory,
            follows_dependencies: !call.options.has("--no-deps"),
            started: HashSet::new(),
            expansions: 0,
        };
        runner.run(process, call, &words);
    }
    // Modules, conditions and most functions are not followed.
    Coverage::Partial(Gap::Code)
}

fn nearest_justfile(process: &Process, start: &Path) -> Option<std::path::PathBuf> {
    let mut candidates = start
        .ancestors()
        .flat_map(|folder| FILE_NAMES.map(|name| folder.join(name)));
    candidates.find(|file| process.world.kind(file).is_some())
}

impl Runner<'_> {
    fn run(mut self, process: &mut Process, call: &Call, mut words: &[Arg]) {
        for flag in call
            .options
            .flags
            .iter()
            .filter(|flag| flag.is_one_of("--set"))
        {
            if let (Some(name), Some(value)) =
                (&flag.value, call.invocation.args.get(flag.position + 1))
            {
                self.variables.insert(name.text.clone(), value.text.clone());
            }
        }
        while let Some((name, value)) = words.first().and_then(|word| word.split_once('=')) {
            self.variables.insert(name.to_owned(), value.to_owned());
            words = &words[1..];
        }
        self.set_the_scene(process);
        if words.is_empty() {
            let recipes = &self.file.recipes;
            let marked = recipes
                .iter()
                .find(|(_, recipe)| recipe.attributes.contains_key("default"));
            if let Some(name) = marked
                .map(|(name, _)| name)
                .or(self.file.first_recipe.as_ref())
            {
                self.run_recipe(process, name, &[]);
            }
        }
        while let Some(name) = words.split_off_first() {
            let name = self.file.aliases.get(&name.text).unwrap_or(&name.text);
            let Some((_, recipe)) = self.file.recipes.iter().find(|(own, _)| own == name) else {
                return;
            };
            let takes_all = recipe
                .parameters
                .iter()
                .any(|parameter| parameter.is_variadic);
            let count = if takes_all {
                words.len()
            } else {
                words.len().min(recipe.parameters.len())
            };
            self.run_recipe(process, name, &words[..count]);
            words = &words[count..];
        }
    }

    fn set_the_scene(&mut self, process: &mut Process) {
        let settings = &self.file.settings;
        if settings.keys().any(|name| name.starts_with("dotenv-")) {
            let named = settings
                .get("dotenv-path")
                .or(settings.get("dotenv-filename"));
            process.load_env_file(named.map_or(".env", String::as_str));
        }
        if let Some(directory) = settings.get("working-directory") {
            process.work_in(directory);
        }
        for variable in &self.file.variables {
            let value = self.variable(process, &variable.name, 0);
            if variable.is_exported || settings.contains_key("export") {
                process.set_env(&variable.name, Some(value.into()));
            }
        }
    }

    fn run_recipe(&mut self, process: &mut Process, name: &str, arguments: &[Arg]) {
        let file = self.file;
        let run = format!("just {name} {arguments:?} {}", self.justfile_directory);
        if !self.started.insert(run.clone()) {
            return;
        }
        process.once(run, |process| {
            let variants: Vec<_> = file.recipes.iter().filter(|(own, _)| own == name).collect();
            let before = process.world.checkpoint();
            for (_, recipe) in &variants {
                let parameters = self.bind(process, recipe, arguments);
                self.run_dependencies(process, recipe, &parameters, false);
                process.isolated(|process| self.run_body(process, recipe, &parameters));
                self.run_dependencies(process, recipe, &parameters, true);
                if variants.len() > 1 {
                    process.doubt_all_since(&before);
                }
            }
        });
    }

    fn bind(&mut self, process: &mut Process, recipe: &Recipe, arguments: &[Arg]) -> Values {
        let mut values = Values::new();
        for (at, parameter) in recipe.parameters.iter().enumerate() {
            let value = match (arguments.get(at), &parameter.default) {
                (Some(_), _) if parameter.is_variadic => crate::base::joined(&arguments[at..]),
                (Some(argument), _) => argument.text.clone(),
                (None, Some(default)) => self.expression(process, &mut &default[..], &values, 0),
                (None, None) if parameter.is_variadic => String::new(),
                (None, None) => UNKNOWN.into(),
            };
            values.insert(parameter.name.clone(), value);
        }
        values
    }

    fn run_dependencies(
        &mut self,
        process: &mut Process,
        recipe: &Recipe,
        parameters: &Values,
        afterwards: bool,
    ) {
        for dependency in &recipe.dependencies {
            if self.follows_dependencies && dependency.runs_afterwards == afterwards {
                let (mut tokens, mut arguments) = (&dependency.arguments[..], Vec::new());
                while !tokens.is_empty() {
                    arguments.push(self.expression(process, &mut tokens, parameters, 0).into());
                }
                process.deeper(|process| self.run_recipe(process, &dependency.recipe, &arguments));
            }
        }
    }

    fn run_body(&mut self, process: &mut Process, recipe: &Recipe, parameters: &Values) {
        let is_set = |name: &str| {
            self.file.settings.contains_key(name) || recipe.attributes.contains_key(name)
        };
        if recipe.attributes.contains_key("no-cd") {
            process.work_in(&self.invocation_directory);
        } else if let Some(directory) = recipe.attributes.get("working-directory") {
            process.work_in(directory);
        }
        let mut positional = Vec::new();
        for parameter in &recipe.parameters {
            let value = parameters[&parameter.name].as_str();
            if parameter.is_exported || is_set("export") {
                process.set_env(&parameter.name, Some(value.into()));
            }
            match (is_set("positional-arguments"), parameter.is_variadic) {
                (true, true) => positional.extend(value.split_whitespace().map(Arg::from)),
                (true, false) => positional.push(value.into()),
                (false, _) => {}
            }
        }
        let indent = recipe
            .lines
            .first()
            .map_or(0, |line| line.len() - line.trim_start().len());
        let lines = recipe
            .lines
            .iter()
            .map(|line| line.get(indent..).unwrap_or(line));
        let lines: Vec<_> = lines
            .map(|line| self.interpolate(process, line, parameters))
            .collect();
        let shebang = lines.first().and_then(|first| first.strip_prefix("#!"));
        let script = recipe.attributes.get("script").map(String::as_str);
        let is_a_shell = |line: &&str| {
            line.split([' ', '/'])
                .any(|word| among(word, "sh bash zsh dash ksh"))
        };
        let named = shebang
            .or(script)
            .filter(|interpreter| !interpreter.is_empty());
        if let Some(interpreter) = named.filter(|interpreter| !is_a_shell(interpreter)) {
            let words: Vec<_> = interpreter.split_whitespace().map(Arg::from).collect();
            let script = process.world.tainted(lines.join("\n"));
            process.with_input(script, |process| process.exec(&words));
        } else if shebang.or(script).is_some() {
            run_in_shell(process, &lines.join("\n"), &positional);
        } else {
            for line in &lines {
                run_in_shell(process, line.trim_start_matches(['@', '-']), &positional);
            }
        }
    }

    fn interpolate(&mut self, process: &mut Process, line: &str, parameters: &Values) -> String {
        let (mut expanded, mut rest) = (String::new(), line);
        while let Some((before, after)) = rest.split_once("{{") {
            expanded.push_str(before);
            if let Some(after_escape) = after.strip_prefix("{{") {
                expanded.push_str("{{");
                rest = after_escape;
            } else {
                let (code, after_code) = after.split_once("}}").unwrap_or((after, ""));
                expanded.push_str(&self.whole_expression(process, &tokens(code), parameters, 0));
                rest = after_code;
            }
            if expanded.len() > MAX_MAKE_LINE_BYTES {
                return UNKNOWN.into();
            }
        }
        expanded + rest
    }

    fn variable(&mut self, process: &mut Process, name: &str, depth: usize) -> String {
        if let Some(value) = self.variables.get(name) {
            return value.clone();
        }
        let defined = self
            .file
            .variables
            .iter()
            .rfind(|variable| variable.name == name);
        let tokens = defined.map_or(&[][..], |variable| &variable.value);
        let value = self.whole_expression(process, tokens, &Values::new(), depth + 1);
        self.variables.insert(name.to_owned(), value.clone());
        value
    }

    fn whole_expression(
        &mut self,
        process: &mut Process,
        mut tokens: &[Token],
        parameters: &Values,
        depth: usize,
    ) -> String {
        let value = self.expression(process, &mut tokens, parameters, depth);
        if tokens.is_empty() {
            value
        } else {
            UNKNOWN.into()
        }
    }

    /// Values that are joined by `+` and `/`.
    fn expression(
        &mut self,
        process: &mut Process,
        tokens: &mut &[Token],
        parameters: &Values,
        depth: usize,
    ) -> String {
        let mut text = match tokens.first() {
            Some(Token::Symbol('/')) => String::new(),
            _ => self.value(process, take_value(tokens), parameters, depth),
        };
        while let [Token::Symbol(operator @ ('+' | '/')), rest @ ..] = *tokens {
            *tokens = rest;
            text.extend((*operator == '/').then_some('/'));
            text.push_str(&self.value(process, take_value(tokens), parameters, depth));
            if text.len() > MAX_MAKE_LINE_BYTES {
                text = UNKNOWN.into();
            }
        }
        text
    }

    fn value(
        &mut self,
        process: &mut Process,
        tokens: &[Token],
        parameters: &Values,
        depth: usize,
    ) -> String {
        self.expansions += 1;
        match tokens {
            _ if depth > MAX_MAKE_EXPANSION_DEPTH || self.expansions > MAX_MAKE_EXPANSIONS => {
                UNKNOWN.into()
            }
            [Token::Text(text)] => text.clone(),
            [Token::Command(line)] => process
                .capture(|process| process.spawn_line(line))
                .text()
                .trim_end()
                .to_owned(),
            [Token::Name(name)] => parameters
                .get(name)
                .cloned()
                .unwrap_or_else(|| self.variable(process, name, depth)),
            [Token::Symbol('('), inside @ .., _] => {
                self.whole_expression(process, inside, parameters, depth + 1)
            }
            [Token::Name(function), _, inside @ .., _] => {
                let (mut tokens, mut arguments) = (inside, Vec::new());
                while !tokens.is_empty() {
                    arguments.push(self.expression(process, &mut tokens, parameters, depth + 1));
                    tokens = tokens.strip_prefix(&[Token::Symbol(',')]).unwrap_or(tokens);
                }
                self.function(process, function, &arguments)
                    .unwrap_or_else(|| UNKNOWN.into())
            }
            _ => UNKNOWN.into(),
        }
    }

    fn function(&self, process: &Process, name: &str, arguments: &[String]) -> Option<String> {
        match (name.replace("_directory", "_dir").as_str(), arguments) {
            ("justfile_dir", []) => Some(self.justfile_directory.clone()),
            ("invocation_dir", []) => Some(self.invocation_directory.clone()),
            ("just_executable", []) => Some("just".into()),
            ("home_dir", []) => process.env("HOME"),
            ("quote", [value]) => Some(text::quote(value)),
            (name, [variable, default @ ..]) if among(name, "env env_var env_var_or_default") => {
                process.env(variable).or(default.first().cloned())
            }
            _ => None,
        }
    }
}

fn run_in_shell(process: &mut Process, source: &str, positional: &[Arg]) {
    if positional.is_empty() {
        return process.spawn_line(source);
    }
    let words: Vec<_> = positional.iter().map(|word| text::quote(word)).collect();
    process.spawn_line(&format!("set -- {}\n{source}", words.join(" ")));
}
