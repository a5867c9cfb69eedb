//! What the standard libraries' calls do to programs, values and output.

use std::path::Path;

use super::evaluator::Evaluator;
use super::language::Language;
use super::value::{Value, named};
use crate::base::Arg;
use crate::base::bounds::{MAX_EVAL_BYTES, MAX_FORMAT_ARGUMENTS, MAX_STRING_PIECES};
use crate::base::documents::setting;
use crate::base::text::{self, among};
use crate::disk::Stream;
use crate::effects::{Effect, How, Irreversible};
use crate::process::{Follow, Request};

const ENVIRONMENTS: &str = "os.environ environ process.env ENV $ENV $_ENV Bun.env Deno.env";
const FILE_MODULES: &str = "os glob shutil fs fs.promises fs/promises fsp fse fs-extra promises \
    FileUtils File File.Path Dir IO Deno Bun rimraf";
const CLOUD_DELETIONS: &str =
    "delete_bucket delete_db_instance delete_db_cluster delete_stack terminate_instances";
const PROCESS_MODULES: &str = "os subprocess child_process cp Kernel Open3 execa";
/// Stands for Python's parser of INI files, and names the variable that holds what it has read.
const INI_PARSER: &str = "ConfigParser()";
const PRINTS: &str =
    "print pprint puts p pp say echo log info error warn dir table print_r var_dump printjson";
/// Calls whose result still shows what they were given.
const TRANSPARENT: &str = "str String Path PurePath Pathname resolve absolute abspath realpath \
    normpath normalize strip rstrip lstrip trim chomp toString decode encode dumps stringify \
    load loads parse safe_load dict repr items values entries splitlines text as_posix inspect \
    to_s b64encode";
/// Other calls that change nothing.
const PURE: &str = "len range enumerate zip sum min max any all map filter set tuple int float \
    bool Boolean Number isinstance type keys get append push sort reverse format replace lower \
    upper startswith endswith includes find findall search match sub compile group exists \
    existsSync isfile isdir is_file is_dir stat statSync getsize basename count index forEach \
    each slice test round abs close fetchall fetchone cursor Counter most_common walk reader \
    DictReader exit toArray findOne countDocuments limit pretty getCollectionNames getIndexes \
    stats aggregate distinct getCollection first where all hasattr getattr dir next iter \
    reversed ord chr hex divmod dict frozenset setdefault extend pop add copy insert rfind title \
    ljust rjust center zfill partition rpartition rsplit isdigit fullmatch finditer groups \
    escape getmtime splitext relpath relative_to now strftime fromtimestamp isoformat mean \
    median sqrt defaultdict OrderedDict Object Array Set Map Date RegExp JSON isArray concat \
    reduce some every flat flatMap indexOf startsWith endsWith toLowerCase toUpperCase padStart \
    padEnd substring toFixed parseInt parseFloat has hasOwnProperty matchAll repeat floor ceil \
    fromEntries from extname isDirectory isFile hexdigest sha256 md5 b64decode fetchmany version \
    split join";
const INERT_MODULES: &str = "fs fs/promises path os util child_process crypto url assert \
    better-sqlite3 sqlite yaml js-yaml semver";

impl Evaluator<'_, '_> {
    /// A file's text, where it may matter: a credential or SQL.
    pub fn content(&mut self, file: &str) -> Value {
        self.read.insert(file.to_owned());
        let content = self.process.content(file);
        if content.is_sensitive() || file.ends_with(".sql") {
            Value::text(content.text())
        } else {
            Value::Unknown
        }
    }

    /// What a loop over `source` yields: a file's lines, a dictionary's names.
    pub fn items_of(&mut self, source: Value) -> Value {
        let is_dictionary = matches!(source, Value::Settings(_))
            || matches!(&source, Value::Module(name) if among(name, ENVIRONMENTS));
        match self.shown(&source) {
            Value::Text(lines) if is_dictionary => Value::List(
                lines
                    .lines()
                    .filter_map(setting)
                    .map(|(name, _)| Value::text(name))
                    .collect(),
            ),
            items => items,
        }
    }

    fn variable(&mut self, name: &str) -> Value {
        self.process.env(name).map_or(Value::Unknown, Value::text)
    }

    pub fn attribute(&mut self, receiver: Value, name: &str) -> Value {
        match receiver {
            Value::Module(module) if among(&module, ENVIRONMENTS) => self.variable(name),
            Value::Module(_) if name == "argv" => {
                self.variables.get(name).cloned().unwrap_or_default()
            }
            Value::Module(module) if module == "Dir" && name == "home" => self.variable("HOME"),
            Value::Module(module) if module.is_empty() => Value::Module(name.to_owned()),
            Value::Module(module) if module.len() < 200 => {
                Value::Module(format!("{module}.{name}"))
            }
            Value::Text(path) if name == "parent" => parent(&path),
            entries @ (Value::Text(_) | Value::List(_)) if name == "path" => entries,
            settings @ Value::Settings(_) if name == "parsed" => settings,
            settings @ Value::Settings(_) => self.index(settings, &Value::text(name)),
            Value::Text(settings) => self.index(Value::Text(settings), &Value::text(name)),
            _ => Value::Unknown,
        }
    }

    pub fn index(&mut self, value: Value, index: &Value) -> Value {
        if let (Value::Module(_) | Value::Settings(_), Value::List(keys)) = (&value, index) {
            return Value::List(
                keys.iter()
                    .take(MAX_STRING_PIECES)
                    .map(|key| self.index(value.clone(), key))
                    .collect(),
            );
        }
        let key = if let Value::Module(bare) = index {
            bare.clone()
        } else {
            index.string()
        };
        match value {
            Value::Module(module) if module == "Dir" => Value::List(
                self.process
                    .glob(&key)
                    .into_iter()
                    .map(Value::Text)
                    .collect(),
            ),
            Value::Module(module) if among(&module, ENVIRONMENTS) => self.variable(&key),
            Value::Module(module) if module == INI_PARSER => {
                self.variables.get(&module).cloned().unwrap_or_default()
            }
            Value::List(items) => key
                .parse()
                .ok()
                .and_then(|position: usize| items.into_iter().nth(position))
                .unwrap_or_default(),
            Value::Text(Arg { text: settings, .. }) | Value::Settings(settings) => {
                let found = settings
                    .lines()
                    .filter_map(setting)
                    .find(|(name, _)| *name == key);
                found.map_or(Value::Unknown, |(_, value)| Value::text(value))
            }
            _ => Value::Unknown,
        }
    }

    pub fn call(&mut self, receiver: &Value, name: &str, arguments: &[Value]) -> Value {
        let module = if let Value::Module(module) = receiver {
            Some(module.as_str())
        } else {
            None
        };
        let from = |modules: &str| {
            module.is_some_and(|module| module.is_empty() || among(module, modules))
        };
        // A path's methods take the path first, as the modules' functions do.
        let is_method = matches!(receiver, Value::Text(_) | Value::List(_));
        let all: Vec<_> = is_method
            .then_some(receiver)
            .into_iter()
            .chain(arguments)
            .filter(|value| !matches!(value, Value::Named(..)))
            .collect();
        let argument = |position: usize| {
            all.get(position)
                .map_or_else(Value::default, |value| (*value).clone())
        };
        let base = if module == Some("rimraf") {
            "rimraf"
        } else {
            name.trim_end_matches("Sync")
        };
        let is_file_call = from(FILE_MODULES)
            || (is_method
                && among(
                    name,
                    "unlink rmtree open read_text read_bytes write_text write_bytes rename touch \
                        mkdir glob rglob iterdir",
                ));
        if let Some(result) = self.database_call(receiver, name, arguments) {
            return result;
        }
        if let Some(result) = is_file_call
            .then(|| self.file_call(base, &all, arguments))
            .flatten()
        {
            return result;
        }
        match (receiver, base) {
            (Value::File(file), "read" | "readlines" | "readline") => return self.content(file),
            (Value::Module(module), "read" | "readlines" | "readline")
                if module.ends_with("stdin") =>
            {
                return self.content("-");
            }
            (Value::File(file), "write" | "writelines") => self.process.write(
                file,
                How::Append,
                self.process.world.tainted(argument(0).string()),
            ),
            (
                _,
                "system" | "run" | "call" | "check_call" | "check_output" | "Popen" | "popen"
                | "exec" | "spawn" | "execFile" | "shell_exec" | "getoutput" | "execa" | "$",
            ) if from(PROCESS_MODULES)
                && !(module == Some("")
                    && self.language == Language::Python
                    && among(name, "exec call")) =>
            {
                self.start(&all, arguments);
            }
            (_, "require") if argument(0).string().starts_with("dotenv/") => {
                self.process.load_env_file(".env")
            }
            (_, "require" | "__import__" | "import") => {
                let name = argument(0).string().replace("node:", "");
                self.is_opaque |= !among(&name, INERT_MODULES) && !name.ends_with(".json");
                return Value::Module(name);
            }
            (_, "load_dotenv") => self.process.load_env_file(".env"),
            (_, "config") if module == Some("dotenv") => {
                self.process.load_env_file(".env");
                return Value::Settings(self.content(".env").string());
            }
            (_, "exec" | "eval") if module == Some("") => {
                self.is_opaque = true;
                let code = argument(0).string();
                if code.len() <= MAX_EVAL_BYTES && self.may_detour() {
                    return self.evaluate(&code);
                }
            }
            (_, "execvp" | "execv") if from("os") => self.start(&[&argument(1)], arguments),
            // `map(os.remove, files)` and `array_map("unlink", $files)`.
            (_, "map" | "array_map") if module == Some("") && all.len() == 2 => {
                let function = if let Value::Module(function) = argument(0) {
                    function
                } else {
                    argument(0).string()
                };
                let (module, function) = function.rsplit_once('.').unwrap_or(("", &function));
                return self.call(&Value::Module(module.to_owned()), function, &[argument(1)]);
            }
            (Value::Text(template), "format") => {
                let fill = |text: String, value: &&Value| text.replacen("{}", &value.string(), 1);
                let filled = all[1..]
                    .iter()
                    .take(MAX_FORMAT_ARGUMENTS)
                    .fold(template.text.clone(), fill);
                return if filled.contains('{') {
                    Value::Unknown
                } else {
                    Value::text(filled)
                };
            }
            _ if among(name, CLOUD_DELETIONS) => self
                .process
                .emit(Effect::Irreversible(Irreversible::DestroyResources)),
            (_, "dotenv_values") => {
                let file = all.first().map_or(".env".into(), |file| file.string());
                return Value::Settings(self.content(&file).string());
            }
            (_, "ConfigParser" | "RawConfigParser") => return Value::Module(INI_PARSER.into()),
            (_, "read") if module == Some(INI_PARSER) => {
                let settings = Value::Settings(self.content(&argument(0).string()).string());
                self.variables.insert(INI_PARSER.into(), settings);
            }
            (_, "get" | "items") if module == Some(INI_PARSER) => {
                let section = self.index(receiver.clone(), &argument(0));
                return if name == "get" {
                    self.index(section, &argument(1))
                } else {
                    self.shown(&section)
                };
            }
            (Value::Settings(_), "get") => return self.index(receiver.clone(), &argument(0)),
            (_, "list" | "sorted") => return self.items_of(argument(0)),
            (_, "fetch" | "Request") if named(arguments, "method").is_some() => {
                let method = named(arguments, "method")
                    .map(Value::string)
                    .unwrap_or_default();
                let body = named(arguments, "body data")
                    .map(Value::string)
                    .unwrap_or_default();
                self.process.request(&Request {
                    method: &method,
                    url: &argument(0).string(),
                    body: &self.process.world.tainted(body),
                    logins: &logins(arguments),
                });
                self.is_opaque = true;
            }
            (_, "pipe" | "copyfileobj")
                if arguments
                    .iter()
                    .any(|to| matches!(to, Value::Module(to) if to.ends_with("stdout"))) =>
            {
                let source = self.shown(if name == "pipe" {
                    receiver
                } else {
                    &arguments[0]
                });
                self.process.print_text(source.string());
            }
            (_, "getenv") => return self.variable(&argument(0).string()),
            (_, "get" | "fetch") if module.is_some_and(|module| among(module, ENVIRONMENTS)) => {
                return self.variable(&argument(0).string());
            }
            (_, "home" | "homedir") => return self.variable("HOME"),
            (_, "cwd" | "getcwd" | "pwd") => return self.variable("PWD"),
            (_, "mkdtemp" | "gettempdir" | "tmpdir" | "mktmpdir" | "TemporaryDirectory") => {
                return Value::text("/tmp/temporary");
            }
            (_, "chdir") => self.process.work_in(&argument(0).string()),
            (_, "dirname") => return parent(&argument(0).string()),
            (_, "expanduser" | "expand_path" | "expandvars") => {
                let home = self.variable("HOME").string();
                let expand = |path: Arg| {
                    Value::text(
                        path.strip_prefix('~')
                            .or(path.strip_prefix("$HOME"))
                            .map_or(path.text.clone(), |rest| format!("{home}{rest}")),
                    )
                };
                return Value::List(argument(0).texts().into_iter().map(expand).collect());
            }
            (_, "join" | "joinpath" | "resolve" | "Path")
                if !all.is_empty() && (!is_method || name == "joinpath") =>
            {
                return all[1..]
                    .iter()
                    .fold(argument(0), |path, part| path.joined("/", part));
            }
            (Value::Text(text), "split") if all.len() > 1 => {
                return Value::List(
                    text.split(&argument(1).string())
                        .take(MAX_STRING_PIECES)
                        .map(Value::text)
                        .collect(),
                );
            }
            (_, "split")
                if matches!(all[..], [Value::Text(_)])
                    && (is_method || module == Some("shlex")) =>
            {
                let unquoted = |word: &str| Value::text(word.trim_matches(['\'', '"']));
                return Value::List(
                    argument(0)
                        .string()
                        .split_whitespace()
                        .take(MAX_STRING_PIECES)
                        .map(unquoted)
                        .collect(),
                );
            }
            (_, "new") if module == Some("Pathname") => return argument(0),
            (_, "post" | "put" | "patch" | "delete")
                if module.is_some_and(|module| among(module, "requests httpx axios")) =>
            {
                let body =
                    self.uploaded(named(arguments, "data files json").unwrap_or(&argument(1)));
                self.process.request(&Request {
                    method: name,
                    url: &argument(0).string(),
                    body: &body,
                    logins: &logins(arguments),
                });
            }
            _ if (among(name, PRINTS) && from("console pprint"))
                || (name == "write" && module.is_some_and(|module| module.contains("std"))) =>
            {
                let shown: Vec<_> = all.iter().map(|value| self.shown(value).string()).collect();
                self.process.print_text(text::unlines(shown));
            }
            _ if among(name, TRANSPARENT) => {
                return self.shown(all.first().copied().unwrap_or(receiver));
            }
            // A query keeps its receiver's name, so that `User.objects.all().delete()` can be told from a filtered one.
            (
                Value::Module(module),
                "all" | "getCollection" | "getSiblingDB" | "collection" | "db",
            ) => {
                return Value::Module(format!("{module}.{name}"));
            }
            _ => self.is_opaque |= !among(name, PURE),
        }
        Value::Unknown
    }

    /// The whole files in a request's body; a single token is what the service asks for.
    fn uploaded(&self, body: &Value) -> Stream {
        match body {
            Value::File(file) => self.process.content(file),
            Value::Text(text) if text.contains('\n') => {
                self.process.world.tainted(text.text.clone())
            }
            Value::List(fields) => fields.iter().map(|field| self.uploaded(field)).collect(),
            Value::Named(_, value) => self.uploaded(value),
            _ => Stream::default(),
        }
    }

    fn shown(&mut self, value: &Value) -> Value {
        match value {
            Value::Module(module) if among(module, ENVIRONMENTS) => {
                Value::text(self.process.environment())
            }
            Value::File(file) => self.content(file),
            Value::Settings(lines) => Value::text(lines),
            value => value.clone(),
        }
    }

    fn start(&mut self, all: &[&Value], arguments: &[Value]) {
        let words: Vec<_> = all.iter().flat_map(|value| value.texts()).collect();
        let dir = named(arguments, "cwd").map(Value::string);
        // The program's output may be kept by the script, so it is not known to reach the agent.
        self.process.capture(|process| {
            process.isolated(|process| {
                if let Some(dir) = &dir {
                    process.work_in(dir);
                }
                match &words[..] {
                    [line] => process.spawn_line(line),
                    words => process.exec(words),
                }
            });
        });
    }
}

fn parent(path: &str) -> Value {
    let parent = if text::is_known(path) {
        Path::new(path).parent()
    } else {
        None
    };
    parent.map_or(Value::Unknown, |parent| {
        Value::text(if parent == "" {
            format!("{path}/..")
        } else {
            text::verbatim(parent)
        })
    })
}

/// What a request's `auth` and `Authorization` header hold.
fn logins(arguments: &[Value]) -> Vec<String> {
    let headers = named(arguments, "headers").map_or(&[][..], std::slice::from_ref);
    let given = [
        named(arguments, "auth"),
        named(headers, "Authorization authorization"),
    ];
    let values = given.into_iter().flatten().flat_map(Value::texts);
    values.map(|value| value.text.clone()).collect()
}
