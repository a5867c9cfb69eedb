//! grep and its kin. They are followed closely enough to tell which lines they would print.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use once_cell::unsync::Lazy;
use regex::{Regex, RegexBuilder};

use super::Program;
use super::filters::unlines;
use super::options::Options;
use crate::process::{Arg, Invocation, Process};
use crate::world::{Kind, Stream, kinds, pattern, text};

pub const PROGRAMS: &[Program] = &[("grep egrep fgrep zgrep ggrep rg ag ack", grep)];

/// Credential files lie near the top of a tree, and a search of a large one must stay cheap.
const MAX_WALK: usize = 300;
const VALUED: &str = "-e --regexp -f --file -A -B -C --context --after-context --before-context -m --max-count \
    --include --exclude --exclude-dir -g --glob --iglob -t --type --type-not --max-depth --replace --pre";

/// A basic regular expression in the syntax of an extended one.
pub fn from_basic(basic: &str) -> String {
    let mut extended = String::new();
    let mut characters = basic.chars();
    while let Some(character) = characters.next() {
        match (character, (character == '\\').then(|| characters.next()).flatten()) {
            (_, Some(special)) if "|(){}+?".contains(special) => extended.push(special),
            (_, Some(escaped)) => extended.extend(['\\', escaped]),
            (literal, None) if "|(){}+?".contains(literal) => extended.extend(['\\', literal]),
            (other, None) => extended.push(other),
        }
    }
    extended
}

pub fn compile(pattern: &str, ignore_case: bool) -> Option<Regex> {
    RegexBuilder::new(pattern)
        .case_insensitive(ignore_case)
        .size_limit(1 << 20)
        .build()
        .ok()
        .filter(|_| text::is_known(pattern))
}

#[derive(Clone, Default)]
pub struct Search {
    pub pattern: String,
    pub ignore_case: bool,
    pub inverted: bool,
    pub only_matching: bool,
    pub context: usize,
    /// Hidden and ignored files are searched too.
    pub everything: bool,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

impl Search {
    /// The lines that it would print from `targets`. Below a directory, only credential files are looked at.
    pub fn lines(&self, process: &Process, targets: &[Arg]) -> Stream {
        let search = self.clone();
        let regex = Rc::new(Lazy::new({
            let (pattern, ignore_case) = (self.pattern.clone(), self.ignore_case);
            move || compile(&pattern, ignore_case)
        }));
        let filter = move |text: &str| {
            if text.is_empty() { Some(String::new()) } else { search.select(Lazy::force(&regex).as_ref()?, text) }
        };
        let of_target = |target: &Arg| match process.path(target).filter(|path| process.world.is_dir(path)) {
            Some(dir) => {
                let credentials = self.credential_files(process, &dir).into_iter().map(|file| process.world.content(&file));
                credentials.map(|content| content.through(filter.clone())).chain([Stream::unknown()]).collect()
            }
            None => process.content(target).through(filter.clone()),
        };
        targets.iter().map(of_target).collect()
    }

    fn select(&self, regex: &Regex, text: &str) -> Option<String> {
        let lines: Vec<_> = text.lines().collect();
        if self.only_matching {
            return Some(unlines(lines.iter().flat_map(|line| regex.find_iter(line)).map(|found| found.as_str())));
        }
        let hits: Vec<_> =
            lines.iter().map(|line| !text::is_known(line) || regex.is_match(line) != self.inverted).collect();
        let context = self.context.min(100);
        let is_near_hit =
            |at: usize| hits[at.saturating_sub(context)..hits.len().min(at + context + 1)].contains(&true);
        Some(unlines(lines.iter().enumerate().filter(|(at, _)| is_near_hit(*at)).map(|(_, line)| line)))
    }

    fn admits(&self, path: &Path, is_dir: bool) -> bool {
        let name = kinds::name_of(path);
        let listed = |globs: &[String]| globs.iter().any(|glob| pattern::covers(glob.trim_start_matches("**/"), name));
        let is_visible = self.everything || !name.starts_with('.') || listed(&self.include);
        is_visible && !listed(&self.exclude) && (is_dir || self.include.is_empty() || listed(&self.include))
    }

    fn files(&self, process: &Process, dir: &Path, budget: usize) -> Vec<PathBuf> {
        let enter = |dir: &Path| self.admits(dir, true) && !kinds::is_output_dir(dir) && !dir.ends_with(".git");
        let mut files = process.world.files_below(dir, budget, enter);
        files.retain(|file| self.admits(file, false));
        files
    }

    fn credential_files(&self, process: &Process, dir: &Path) -> Vec<PathBuf> {
        let world = process.world;
        let is_ignored = |file: &Path| world.repo_at(file).is_some_and(|repo| world.or_report(repo.is_ignored(file)));
        let mut files = self.files(process, dir, MAX_WALK);
        files.retain(|file| {
            world.credential_kind(file).is_some() && (self.everything || !self.include.is_empty() || !is_ignored(file))
        });
        files
    }

    /// The names of the files that match, as `grep -l` prints them.
    fn names(&self, process: &Process, targets: &[Arg]) -> Stream {
        let roots: Vec<_> = targets.iter().filter_map(|target| process.path(target)).collect();
        let search = self.clone();
        Stream::listing(move |world| {
            let Some(regex) = compile(&search.pattern, search.ignore_case) else { return text::UNKNOWN.to_string() };
            let enter = |dir: &Path| search.admits(dir, true) && !kinds::is_tool_output(dir) && !dir.ends_with(".git");
            let files = roots.iter().flat_map(|root| match world.kind(root) {
                Some(Kind::Dir) => world.files_below(root, 2000, enter),
                _ => vec![root.clone()],
            });
            let is_small = |file: &PathBuf| file.metadata().is_ok_and(|metadata| metadata.len() < 1 << 18);
            let matches =
                |file: &PathBuf| world.read(file).is_some_and(|text| text.lines().any(|line| regex.is_match(line)));
            unlines(
                files.filter(|file| search.admits(file, false) && is_small(file) && matches(file)).map(text::from_os),
            )
        })
    }
}

fn grep(process: &mut Process, invocation: &Invocation) {
    let is_grep = invocation.name.ends_with("grep");
    let options = Options::gnu(invocation.args, VALUED);
    if options.has("--pre") {
        process.emit(crate::effects::Effect::Unknown);
    }
    let mut patterns: Vec<_> = options.values("-e --regexp").collect();
    let targets = options.from(usize::from(patterns.is_empty() && !options.has("-f --file --files")));
    patterns.extend(options.operands.first().filter(|_| patterns.is_empty()));
    let translated = patterns.iter().map(|pattern| match () {
        _ if options.has("-F --fixed-strings") || invocation.name == "fgrep" => regex::escape(pattern),
        _ if is_grep && invocation.name != "egrep" && !options.has("-E -P --extended-regexp") => from_basic(pattern),
        _ => pattern.text.clone(),
    });
    let pattern = translated.collect::<Vec<_>>().join("|");
    let globs = || options.values("-g --glob --iglob");
    let types = options.values("-t --type").map(|kind| format!("*.{}", &**kind));
    let search = Search {
        pattern: if options.has("-x") { format!("^(?:{pattern})$") } else { pattern },
        ignore_case: options.has("-i --ignore-case -S"),
        inverted: options.has("-v --invert-match"),
        only_matching: options.has("-o --only-matching"),
        context: options
            .values("-A -B -C --context --after-context --before-context")
            .filter_map(|n| n.parse().ok())
            .max()
            .unwrap_or(0),
        everything: is_grep
            || options.flags.iter().filter(|(flag, _)| flag == "-u").count() > 1
            || (options.has("--hidden -.") && options.has("--no-ignore --no-ignore-vcs -u")),
        include: options
            .values("--include")
            .chain(globs().filter(|glob| !glob.starts_with('!')))
            .map(|glob| glob.text.clone())
            .chain(types)
            .collect(),
        exclude: options
            .values("--exclude --exclude-dir")
            .map(|glob| &**glob)
            .chain(globs().filter_map(|glob| glob.strip_prefix('!')))
            .map(str::to_owned)
            .collect(),
    };
    let recurses = !is_grep || options.has("-r -R --recursive");
    let default = if recurses && (is_grep || process.stdin().is_absent()) { "." } else { "-" };
    let mut targets = if targets.is_empty() { vec![default.into()] } else { targets.to_vec() };
    targets.retain(|target| recurses || process.kind(target) != Some(Kind::Dir));
    let output = match () {
        _ if options.has("-q --quiet --silent") => Stream::default(),
        _ if options.has("-c --count -L --files-without-match --files") => Stream::unknown(),
        _ if options.has("-l --files-with-matches") => search.names(process, &targets),
        _ => search.lines(process, &targets),
    };
    process.print(output);
}
