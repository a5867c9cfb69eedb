//! Properties and methods of .NET objects. Names here are in lower case.

use super::files::{leaf, parent};
use super::session::Session;
use super::value::{Value, as_shown};
use crate::base::Arg;
use crate::base::text::among;
use crate::disk::{Kind, Stream};
use crate::effects::{Cause, Coverage, Gap, How, Recursion};
use crate::process::{Copying, Destination, Follow};

/// Types whose static methods only compute.
const PURE_TYPES: &str = "math string datetime guid convert regex text.encoding int char \
    timespan uri io.path environment version";
const PURE_METHODS: &str =
    "to* get* substring indexof lastindexof pad* trim* add* equals contains* where compareto";

impl Session<'_, '_> {
    pub fn property(&mut self, owner: Value, name: &str) -> Value {
        match (owner, name) {
            (Value::Null, _) => Value::Null,
            (Value::Table(fields), "keys") => {
                Value::List(fields.into_iter().map(|(key, _)| Value::of(key)).collect())
            }
            (Value::Table(fields), _) => fields
                .into_iter()
                .find(|(key, _)| key.eq_ignore_ascii_case(name))
                .map_or_else(Value::unknown, |(_, value)| value),
            (_, "count" | "length" | "linenumber" | "filename") => Value::unknown(),
            (Value::List(items), _) => Value::collect(
                items
                    .into_iter()
                    .flat_map(|item| self.property(item, name).unrolled())
                    .collect(),
            ),
            (Value::Item(path), _) => self.property_of_item(path, name),
            (line, "line") => line,
            (other, _) => Value::derived(&[other], self.world),
        }
    }

    fn property_of_item(&self, path: Arg, name: &str) -> Value {
        let part = |text: &str| Value::Text(Arg::swept(text, path.swept));
        let (stem, extension) =
            leaf(&path).split_at(leaf(&path).rfind('.').unwrap_or(leaf(&path).len()));
        match name {
            "fullname" | "path" | "pspath" | "providerpath" => {
                Value::Text(as_shown(path, self.world))
            }
            "name" => part(leaf(&path)),
            "basename" => part(stem),
            "extension" => part(extension),
            "directoryname" => part(&as_shown(parent(&path).into(), self.world)),
            "directory" | "parent" => Value::Item(parent(&path).into()),
            "psiscontainer" => {
                Value::decided(self.process.kind(&path).map(|kind| kind == Kind::Dir))
            }
            _ => Value::unknown(),
        }
    }

    /// `spelled` is the whole call, for a refusal to show.
    pub fn method(
        &mut self,
        spelled: &str,
        owner: Value,
        name: &str,
        is_static: bool,
        arguments: &[Value],
    ) -> Value {
        let mut result = None;
        self.attributed(Cause::LibraryCall, vec![Arg::from(spelled)], |session| {
            result = match &owner {
                _ if is_static => session.static_method(
                    owner
                        .text(session.world)
                        .to_lowercase()
                        .trim_start_matches("system."),
                    name,
                    arguments,
                ),
                Value::Item(path) if among(name, "delete moveto copyto") => session.file_method(
                    name.trim_end_matches("to"),
                    &[&[Value::Text(path.clone())], arguments].concat(),
                ),
                _ => session.text_method(&owner, name, arguments),
            };
            if result.is_none() {
                session.process.report(Coverage::Partial(Gap::Code));
            }
        });
        result.unwrap_or_else(|| Value::derived(&[&[owner], arguments].concat(), self.world))
    }

    fn text_method(&self, owner: &Value, name: &str, arguments: &[Value]) -> Option<Value> {
        let world = self.world;
        let text = owner.arg(world);
        let [first, second] = [0, 1].map(|position| {
            arguments
                .get(position)
                .map(|argument| argument.text(world))
                .unwrap_or_default()
        });
        let test = |truth: bool| Value::decided(text.is_known().then_some(truth));
        Some(match name {
            "tostring" => Value::Text(text),
            "trim" | "trimend" | "trimstart" if arguments.is_empty() => Value::of(text.trim()),
            "replace" if !first.is_empty() => Value::of(text.replace(&first, &second)),
            "split" if !first.is_empty() => Value::List(
                text.splitn(second.parse().unwrap_or(usize::MAX), &first)
                    .map(Value::of)
                    .collect(),
            ),
            "startswith" => test(text.starts_with(&first)),
            "endswith" => test(text.ends_with(&first)),
            "contains" => test(text.contains(&first)),
            _ if crate::base::wildcard::any_of(PURE_METHODS, name) => {
                Value::derived(std::slice::from_ref(owner), world)
            }
            _ => return None,
        })
    }

    fn static_method(&mut self, type_name: &str, name: &str, arguments: &[Value]) -> Option<Value> {
        let first = arguments
            .first()
            .map(|first| first.text(self.world))
            .unwrap_or_default();
        Some(match (type_name, name) {
            ("io.file" | "io.directory", _) => return self.file_method(name, arguments),
            ("io.path", "gettemppath") => {
                Value::of(self.process.env("TMPDIR").unwrap_or_else(|| "/tmp".into()) + "/")
            }
            ("io.path", "gettempfilename") => Value::of("/tmp/new.tmp"),
            ("io.path", "getrandomfilename") | ("guid", "newguid") => Value::of("new-name"),
            ("io.path", "getfullpath") => Value::of(first),
            ("io.path", "combine" | "join") => Value::of(
                arguments
                    .iter()
                    .map(|part| part.text(self.world))
                    .collect::<Vec<_>>()
                    .join("/"),
            ),
            ("environment", "getenvironmentvariable") => self.variable(&format!("env:{first}")),
            ("environment", "getfolderpath") if first.eq_ignore_ascii_case("userprofile") => {
                Value::of(self.home())
            }
            ("environment", "getfolderpath") if first.eq_ignore_ascii_case("mydocuments") => {
                Value::of(self.home() + "/Documents")
            }
            ("environment", "setenvironmentvariable") => {
                self.set_variable(&format!("env:{first}"), arguments.get(1)?.clone());
                Value::Null
            }
            _ if among(type_name, PURE_TYPES) => Value::derived(arguments, self.world),
            _ => return None,
        })
    }

    fn file_method(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let path_at = |position: usize| {
            let mut path = self.native_path(arguments.get(position)?.arg(self.world));
            if !path.starts_with('/') && path.is_known() {
                path.text = format!("{}/{}", self.first_directory, path.text);
            }
            Some(path)
        };
        let is_true = |position: usize| matches!(arguments.get(position), Some(Value::Bool(true)));
        let content = || {
            arguments
                .get(1)
                .map(|content| content.stream(self.world))
                .unwrap_or_default()
        };
        let path = path_at(0)?;
        match name {
            "exists" => return Some(Value::decided(self.exists(&path))),
            "readalltext" | "readalllines" | "readallbytes" | "readlines" => {
                return Some(Value::Lines(self.process.content(&path)));
            }
            "delete" => self.process.delete(
                &path,
                if is_true(1) {
                    Recursion::Yes
                } else {
                    Recursion::No
                },
            ),
            "writealltext" | "writealllines" | "writeallbytes" | "create" => {
                self.process.write(&path, How::Replace, content())
            }
            "appendalltext" | "appendalllines" => self.process.write(&path, How::Append, content()),
            "createdirectory" => self.process.write(&path, How::MakeDir, Stream::default()),
            "move" | "copy" => {
                let to = path_at(1)?;
                let destination = Destination::new(&to).keeping_existing(!is_true(2));
                if name == "move" {
                    self.process.rename(&path, destination);
                } else {
                    self.process
                        .copy(&path, destination, Copying::new(Recursion::No, false));
                }
            }
            _ if name.starts_with("get") || name.starts_with("enumerate") => {
                return Some(Value::unknown());
            }
            _ => return None,
        }
        Some(Value::Null)
    }
}
