//! Matches arguments to parameters, which may be cut short. Names here are in lower case.

use std::collections::HashMap;

use super::value::Value;
use crate::world::World;

const COMMON_VALUES: &str = "erroraction|ea warningaction|wa informationaction|infa \
    errorvariable|ev outvariable|ov warningvariable|wv progressaction pipelinevariable|pv";
const COMMON_SWITCHES: &str = "whatif|wi confirm|cf verbose|vb debug|db";

#[derive(Clone)]
pub enum Argument {
    /// A parameter's name as it was spelled, with the value that a colon or a splat gave it.
    Named(String, Option<Value>),
    Plain(Value),
}

#[derive(Default)]
pub struct Bound {
    pub named: HashMap<String, Value>,
    pub rest: Vec<Value>,
    /// A name fits no parameter that was listed, or several.
    pub has_stray: bool,
}

impl Bound {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.named.get(name)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name)
            .is_some_and(|value| !matches!(value, Value::Bool(false) | Value::Null))
    }

    pub fn text(&self, name: &str, world: &World) -> Option<String> {
        self.get(name).map(|value| value.text(world))
    }
}

/// The full name of the one parameter among `listed` that `given` spells or begins.
fn resolve<'a>(given: &str, listed: &[&'a str]) -> Option<&'a str> {
    let all = || {
        listed
            .iter()
            .flat_map(|names| names.split_ascii_whitespace())
    };
    let mut begun =
        all().filter(|spellings| spellings.split('|').any(|name| name.starts_with(given)));
    let exact = all().find(|spellings| spellings.split('|').any(|name| name == given));
    exact
        .or(begun.next().filter(|_| begun.next().is_none()))?
        .split('|')
        .next()
}

/// `positional` and `values` name the parameters that take a value; `a|b` spells one in two ways.
pub fn bind(positional: &str, values: &str, switches: &str, arguments: Vec<Argument>) -> Bound {
    let (mut bound, mut plain) = (Bound::default(), Vec::new());
    let mut arguments = arguments.into_iter().peekable();
    while let Some(argument) = arguments.next() {
        let (given, value) = match argument {
            Argument::Named(name, value) => (name.to_lowercase(), value),
            Argument::Plain(value) => {
                plain.push(value);
                continue;
            }
        };
        let name = resolve(&given, &[positional, values, switches])
            .or_else(|| resolve(&given, &[COMMON_VALUES, COMMON_SWITCHES]));
        bound.has_stray |= name.is_none();
        let name = name.unwrap_or(&given);
        let is_switch = [switches, COMMON_SWITCHES]
            .iter()
            .flat_map(|names| names.split([' ', '|']))
            .any(|switch| switch == name);
        let following =
            || match arguments.next_if(|next| !is_switch && matches!(next, Argument::Plain(_))) {
                Some(Argument::Plain(value)) => value,
                _ => Value::Bool(true),
            };
        bound
            .named
            .insert(name.to_owned(), value.unwrap_or_else(following));
    }
    let mut plain = plain.into_iter();
    for name in positional
        .split_ascii_whitespace()
        .filter_map(|spellings| spellings.split('|').next())
    {
        let is_taken = bound.named.contains_key(name)
            || (name == "path" && bound.named.contains_key("literalpath"));
        if !is_taken && let Some(value) = plain.next() {
            bound.named.insert(name.to_owned(), value);
        }
    }
    bound.rest = plain.collect();
    bound
}

pub struct Cmdlet {
    /// Its name, and then its aliases.
    pub names: &'static str,
    /// Aliases on Windows, where other systems have a program of that name.
    pub windows_aliases: &'static str,
    pub positional: &'static str,
    pub values: &'static str,
    pub switches: &'static str,
}

const fn cmdlet(
    names: &'static str,
    windows_aliases: &'static str,
    positional: &'static str,
    values: &'static str,
    switches: &'static str,
) -> Cmdlet {
    Cmdlet {
        names,
        windows_aliases,
        positional,
        values,
        switches,
    }
}

const PATHS: &str = "literalpath|lp|pspath filter include exclude credential";
const WRITING: &str = "literalpath|lp|pspath encoding width inputobject variable delimiter";

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet(
        "remove-item ri del erase rd",
        "rm rmdir",
        "path",
        PATHS,
        "recurse force",
    ),
    cmdlet(
        "get-childitem gci dir",
        "ls",
        "path filter",
        "literalpath|lp include exclude depth attributes",
        "recurse|s force file|af directory|ad hidden|h name followsymlink",
    ),
    cmdlet(
        "get-item gi resolve-path rvpa convert-path",
        "",
        "path",
        PATHS,
        "force relative",
    ),
    cmdlet(
        "test-path",
        "",
        "path",
        "literalpath|lp pathtype|type",
        "isvalid",
    ),
    cmdlet(
        "join-path",
        "",
        "path childpath",
        "additionalchildpath",
        "resolve",
    ),
    cmdlet(
        "split-path",
        "",
        "path",
        "literalpath|lp",
        "parent leaf leafbase extension resolve",
    ),
    cmdlet(
        "get-content gc type import-csv format-hex",
        "cat",
        "path",
        "literalpath|lp totalcount|first|head tail|last encoding readcount delimiter",
        "raw force wait asbytestream",
    ),
    cmdlet(
        "set-content",
        "",
        "path value",
        WRITING,
        "force nonewline passthru asbytestream",
    ),
    cmdlet(
        "add-content",
        "ac",
        "path value",
        WRITING,
        "force nonewline passthru asbytestream",
    ),
    cmdlet("clear-content clc", "", "path", PATHS, "force"),
    cmdlet(
        "out-file export-csv export-clixml",
        "",
        "path|filepath",
        WRITING,
        "append force noclobber nonewline notypeinformation",
    ),
    cmdlet("tee-object", "tee", "path|filepath", WRITING, "append"),
    cmdlet(
        "new-item ni md",
        "",
        "path",
        "itemtype|type name value|target",
        "force",
    ),
    cmdlet(
        "copy-item copy cpi",
        "cp",
        "path destination",
        PATHS,
        "recurse force container passthru",
    ),
    cmdlet(
        "move-item move mi",
        "mv",
        "path destination",
        PATHS,
        "force passthru",
    ),
    cmdlet(
        "rename-item ren rni",
        "",
        "path newname",
        "literalpath|lp",
        "force passthru",
    ),
    cmdlet(
        "set-location cd chdir sl",
        "",
        "path",
        "literalpath|lp",
        "passthru",
    ),
    cmdlet(
        "push-location pushd",
        "",
        "path",
        "literalpath|lp stackname",
        "passthru",
    ),
    cmdlet("pop-location popd", "", "", "stackname", "passthru"),
    cmdlet("get-location gl pwd", "", "", "", ""),
    cmdlet(
        "set-alias sal new-alias nal",
        "",
        "name value",
        "scope option",
        "force",
    ),
    cmdlet(
        "set-variable sv new-variable nv",
        "",
        "name value",
        "scope option",
        "force",
    ),
    cmdlet(
        "foreach-object foreach %",
        "",
        "process|membername|parallel",
        "begin end throttlelimit",
        "",
    ),
    cmdlet("where-object where ?", "", "filterscript|property", "", ""),
    cmdlet(
        "select-object select",
        "",
        "property",
        "expandproperty excludeproperty first last skip skiplast index",
        "unique",
    ),
    cmdlet(
        "select-string sls",
        "",
        "pattern path",
        "literalpath|lp context include exclude encoding",
        "quiet simplematch notmatch list raw allmatches casesensitive",
    ),
    cmdlet(
        "write-output echo",
        "write",
        "inputobject",
        "",
        "noenumerate",
    ),
    cmdlet(
        "write-host write-warning write-error write-information",
        "",
        "object|message",
        "foregroundcolor backgroundcolor separator",
        "nonewline",
    ),
    cmdlet(
        "convertto-json",
        "",
        "inputobject",
        "depth",
        "compress asarray",
    ),
    cmdlet(
        "convertfrom-json",
        "",
        "inputobject",
        "depth",
        "ashashtable",
    ),
    cmdlet(
        "add-member",
        "",
        "name|notepropertyname value|notepropertyvalue",
        "membertype",
        "force passthru",
    ),
    cmdlet("invoke-expression iex", "", "command", "", ""),
    cmdlet(
        "invoke-command icm measure-command start-job start-threadjob",
        "",
        "scriptblock|expression",
        "computername|hostname argumentlist",
        "",
    ),
    cmdlet(
        "start-process saps",
        "start",
        "filepath argumentlist|args",
        "workingdirectory verb windowstyle",
        "wait nonewwindow passthru",
    ),
    cmdlet(
        "invoke-restmethod irm invoke-webrequest iwr",
        "",
        "uri",
        "method body infile outfile headers form contenttype timeoutsec",
        "usebasicparsing skipcertificatecheck",
    ),
    cmdlet(
        "invoke-sqlcmd",
        "",
        "query",
        "serverinstance database inputfile connectionstring username password",
        "trustservercertificate",
    ),
    cmdlet(
        "stop-process spps",
        "kill",
        "id",
        "name|processname",
        "force passthru",
    ),
    cmdlet("get-process gps", "", "name|processname", "id", ""),
];

pub fn find(name: &str) -> Option<&'static Cmdlet> {
    CMDLETS.iter().find(|cmdlet| {
        [cmdlet.names, cmdlet.windows_aliases]
            .iter()
            .any(|names| crate::world::text::among(name, names))
    })
}
