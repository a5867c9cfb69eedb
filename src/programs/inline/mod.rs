//! Python, Node, Ruby, Perl and PHP, followed far enough to see the files, programs and databases that they touch.

mod calls;
mod cursor;
mod data;
mod evaluate;
mod files;
mod filter;
mod lexer;
mod names;
mod value;

use super::Program;
use super::options::Options;
use super::scripts::script_text;
use super::wrappers::load_env_file;
use crate::effects::{Database, Effect, How};
use crate::process::Follow;
use crate::process::{Arg, Invocation, Process};
use crate::world::text::among;
use evaluate::Evaluator;

pub const PROGRAMS: &[Program] =
    &[("python python3 python2 pypy3 node nodejs tsx ts-node deno ruby perl php", run_interpreter)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Ruby,
    Perl,
    Php,
}

impl Language {
    pub fn of_interpreter(name: &str) -> Option<Self> {
        Some(match name {
            _ if name.starts_with("py") || name == "uv" => Language::Python,
            _ if among(name, "node nodejs tsx ts-node deno bun") => Language::JavaScript,
            "ruby" => Language::Ruby,
            "perl" => Language::Perl,
            "php" => Language::Php,
            _ => return None,
        })
    }
}

pub fn run_interpreter(process: &mut Process, invocation: &Invocation) {
    let Some(language) = Language::of_interpreter(invocation.name) else { return };
    let (code_flags, others) = match language {
        Language::Python => ("-c", "-W -X"),
        Language::JavaScript => ("-e --eval -p --print", "-r --require --import --loader --env-file"),
        Language::Ruby | Language::Perl => ("-e -E", "-r -I -M"),
        Language::Php => ("-r", "-d"),
    };
    let options = Options::leading(invocation.args, &format!("{code_flags} {others}"));
    let mut code = options.values(code_flags).map(|code| &**code).collect::<Vec<_>>().join("\n");
    if options.has("-p --print") && language == Language::JavaScript {
        code = format!("console.log({code})");
    }
    let operands = options.from(usize::from(invocation.name == "deno"));
    process.isolated(|process| {
        options.values("--env-file").for_each(|file| load_env_file(process, file));
        if options.values("-r --require --import").any(|module| module.text == "dotenv/config") {
            load_env_file(process, ".env");
        }
        match operands {
            _ if options.has("-v -V") && invocation.args.len() == 1 => {}
            files if language != Language::Python && options.has("-i") => {
                files.iter().for_each(|file| process.write(file, How::Edit, process.content(file).scrambled()));
            }
            files if matches!(language, Language::Perl | Language::Ruby) && options.has("-n -p") => {
                let (one_liner, quiet) = (code.clone(), options.has("-n"));
                let filter = move |text: &str| super::editors::run_one_liner(&one_liner, text, quiet);
                process.print(super::filters::input(process, files).through(filter));
                follow(process, language, &code, files, None);
            }
            [module, files @ ..] if options.has("-m") && module.text == "json.tool" => {
                process.print(super::filters::input(process, files))
            }
            [module, rest @ ..] if options.has("-m") => process.exec(
                &[&[if module.text == "django" { "django-admin".into() } else { module.clone() }], rest].concat(),
            ),
            [code, arguments @ ..] if options.word(0) == "eval" => follow(process, language, code, arguments, None),
            arguments if !code.is_empty() => follow(process, language, &code, arguments, None),
            [file, arguments @ ..] if file.text != "-" => follow_file(process, language, file, arguments),
            _ => {
                let source = process.stdin().text(process.world);
                process.with_input(Default::default(), |process| follow(process, language, &source, options.from(1), None));
            }
        }
    });
}

pub fn follow_file(process: &mut Process, language: Language, file: &str, arguments: &[Arg]) {
    let name = file.rsplit('/').next().unwrap_or(file);
    if among(name, "manage.py artisan console ace rails") {
        return process.exec(&[&[name.into()], arguments].concat());
    }
    process.emit(Effect::Unknown);
    if let Some(source) = script_text(process, file) {
        process.once(format!("{:?}", process.path(file)), |process| {
            process.isolated(|process| Evaluator::new(process, language, file, arguments, None).run(&source));
        });
    }
}

fn follow(process: &mut Process, language: Language, code: &str, arguments: &[Arg], database: Option<Database>) {
    process.isolated(|process| Evaluator::new(process, language, "-", arguments, database).run(code));
}

/// Code that runs with a database at hand, as in `mongosh` or `rails runner`.
pub fn follow_connected(process: &mut Process, language: Language, code: &str, database: Database) {
    follow(process, language, code, &[], Some(database));
}
