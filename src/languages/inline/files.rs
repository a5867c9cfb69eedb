//! What the standard libraries' calls do to files.

use super::evaluator::Evaluator;
use super::language::Language;
use super::value::{Value, named};
use crate::base::Arg;
use crate::base::bounds::MAX_INLINE_WALK;
use crate::base::text::{self, among};
use crate::disk::Stream;
use crate::effects::{How, Recursion};
use crate::process::{Copying, Destination};

const TREE_REMOVALS: &str =
    "rmtree rm_rf rm_r remove_tree remove_dir remove_entry remove_entry_secure rimraf emptyDir";

impl Evaluator<'_, '_> {
    pub fn file_call(&mut self, name: &str, all: &[&Value], arguments: &[Value]) -> Option<Value> {
        let first = all.first().copied().or(named(arguments, "path file"));
        let paths = first.map_or_else(|| vec![Arg::unknown()], Value::texts);
        let (path, second) = (
            paths.first().cloned().unwrap_or_else(Arg::unknown),
            all.get(1).map(|second| second.string()),
        );
        let content = || {
            self.process
                .world
                .tainted(second.clone().unwrap_or_default())
        };
        match name {
            _ if among(name, TREE_REMOVALS) => self.delete_all(&paths, Recursion::Yes),
            "unlink" | "remove" | "rm" | "rm_f" | "rmdir" | "delete" => {
                let is_recursive = named(arguments, "recursive").is_some()
                    || (name == "remove" && self.language == Language::JavaScript);
                let paths = if matches!(self.language, Language::Perl | Language::Ruby) {
                    all.iter().flat_map(|value| value.texts()).collect()
                } else {
                    paths
                };
                self.delete_all(
                    &paths,
                    if is_recursive {
                        Recursion::Yes
                    } else {
                        Recursion::No
                    },
                );
            }
            "open" | "fopen" => {
                let mut texts = all.iter().map(|value| value.string());
                let perl_mode =
                    texts.find(|text| self.language == Language::Perl && text.starts_with('>'));
                let path = if self.language == Language::Perl {
                    all.last()?
                        .string()
                        .trim_start_matches(['>', '<', ' '])
                        .to_owned()
                } else {
                    path.text
                };
                match perl_mode
                    .or(named(arguments, "mode").map(Value::string))
                    .or(second)
                    .unwrap_or_default()
                {
                    mode if mode.starts_with('a')
                        || mode.starts_with(">>")
                        || mode.starts_with("r+") =>
                    {
                        self.process.write(&path, How::Append, Stream::default())
                    }
                    mode if mode.starts_with(['w', 'x', '>']) => {
                        self.overwrite(&path, Stream::unknown())
                    }
                    _ => drop(self.read.insert(path.clone())),
                }
                return Some(Value::File(path));
            }
            "read" | "read_text" | "read_bytes" | "readFile" | "readTextFile" | "readlines"
            | "file_get_contents" => {
                return Some(self.content(&path));
            }
            "write" | "write_text" | "write_bytes" | "writeFile" | "writeTextFile"
            | "file_put_contents" | "truncate" => self.overwrite(&path, content()),
            "createReadStream" => return Some(Value::File(path.text)),
            "appendFile" => self.process.write(&path, How::Append, content()),
            "mkdir" | "makedirs" | "mkdir_p" => {
                self.process.write(&path, How::MakeDir, Stream::default())
            }
            "touch" => self.process.write(&path, How::Touch, Stream::default()),
            "rename" | "move" | "mv" | "replace" => {
                self.process.rename(&path, Destination::new(&second?))
            }
            "copy" | "copy2" | "copyfile" | "copyFile" | "copytree" | "cp" | "cp_r" => {
                let is_recursive = among(name, "copytree cp_r")
                    || named(arguments, "recursive").is_some()
                    || (name == "copy" && self.language == Language::JavaScript);
                let has_filter = named(arguments, "ignore filter").is_some();
                // These put a folder's contents at the name, and not the folder inside it.
                let is_the_name =
                    name == "copytree" || (is_recursive && self.language == Language::JavaScript);
                let spelled = second?;
                let destination = Destination {
                    is_the_name,
                    ..Destination::new(&spelled)
                };
                self.process.copy(
                    &path,
                    destination,
                    Copying::new(is_recursive.into(), has_filter),
                )
            }
            "listdir" | "readdir" => {
                let children = self
                    .process
                    .path(if all.is_empty() { "." } else { &path })
                    .map(|dir| self.process.world.disk().children(&dir))?;
                return Some(Value::List(
                    children
                        .into_iter()
                        .map(|(name, _)| Value::Text(Arg::swept(name, true)))
                        .collect(),
                ));
            }
            // Whole paths stand for the names, since joining one to its directory gives the same path.
            "walk" if self.language == Language::Python => {
                let dir = self.process.path(&path)?;
                let files = self
                    .process
                    .world
                    .disk()
                    .listing_below(&dir, MAX_INLINE_WALK, |_| true);
                let found = files.iter().map(|file| match file {
                    Some(file) => {
                        Value::Text(Arg::swept(self.process.world.style.spell(file), true))
                    }
                    None => Value::Text(Arg::unknown()),
                });
                return Some(Value::List(found.collect()));
            }
            "glob" | "rglob" | "iterdir" | "scandir"
                if name != "scandir" || self.language == Language::Python =>
            {
                let glob = match (name, second) {
                    ("glob", None) if self.language == Language::Perl && path.starts_with("~/") => {
                        self.process.world.style.spell(&self.process.world.home) + &path[1..]
                    }
                    ("glob", None) => path.text,
                    ("rglob", Some(glob)) => format!("{}/**/{glob}", path.text),
                    (_, glob) => format!("{}/{}", path.text, glob.as_deref().unwrap_or("*")),
                };
                return Some(Value::List(
                    self.process
                        .glob(&glob)
                        .into_iter()
                        .map(Value::Text)
                        .collect(),
                ));
            }
            _ => return None,
        }
        Some(Value::Unknown)
    }

    fn delete_all(&mut self, paths: &[Arg], recursion: Recursion) {
        for path in paths {
            self.process.delete(path, recursion);
        }
    }

    fn overwrite(&mut self, path: &str, mut content: Stream) {
        if path.ends_with(".json") && !text::is_known(&content.text()) {
            let edits = self.json_edits.clone();
            content = self
                .process
                .content(path)
                .through(move |json| edits.applied_to(json));
        }
        self.process.write(
            path,
            if self.read.contains(path) {
                How::Edit
            } else {
                How::Replace
            },
            content,
        );
    }
}
