//! Matches arguments to parameters, which may be cut short. Names here are in lower case.

use std::collections::HashMap;

use super::value::Value;
use crate::world::World;

const COMMON_VALUES: &str = "erroraction|ea warningaction|wa informationaction|infa \
    errorvariable|ev outvariable|ov outbuffer|ob informationvariable|iv \
    warningvariable|wv progressaction|proga pipelinevariable|pv";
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

fn parameters<'a>(listed: &[&'a str]) -> impl Iterator<Item = &'a str> {
    listed
        .iter()
        .flat_map(|names| names.split_ascii_whitespace())
}

/// The full name of the parameter among `listed` that `given` spells out.
fn spelled<'a>(given: &str, listed: &[&'a str]) -> Option<&'a str> {
    let spellings =
        parameters(listed).find(|spellings| spellings.split('|').any(|name| name == given))?;
    spellings.split('|').next()
}

/// Like `spelled`, or else the only one that `given` begins.
fn resolve<'a>(given: &str, listed: &[&'a str]) -> Option<&'a str> {
    let mut begun = parameters(listed)
        .filter(|spellings| spellings.split('|').any(|name| name.starts_with(given)));
    let only = begun.next().filter(|_| begun.next().is_none());
    spelled(given, listed).or_else(|| only?.split('|').next())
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
        let common = [COMMON_VALUES, COMMON_SWITCHES];
        let name = spelled(&given, &common)
            .or_else(|| resolve(&given, &[positional, values, switches]))
            .or_else(|| resolve(&given, &common));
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
const CONTENT: &str = "literalpath|lp|pspath encoding filter include exclude credential";
const WRITING: &str = "literalpath|lp|pspath encoding width inputobject";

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
        "literalpath|lp|pspath include exclude depth attributes",
        "recurse|s|r|re force file|af directory|ad hidden|h|ah readonly|ar system|as name followsymlink",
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
        "literalpath|lp|pspath pathtype|type filter include exclude credential olderthan newerthan",
        "isvalid",
    ),
    cmdlet(
        "join-path",
        "",
        "path|pspath childpath",
        "additionalchildpath credential",
        "resolve",
    ),
    cmdlet(
        "split-path",
        "",
        "path",
        "literalpath|lp|pspath credential",
        "parent leaf leafbase extension resolve qualifier noqualifier isabsolute",
    ),
    cmdlet(
        "get-content gc type import-csv format-hex",
        "cat",
        "path",
        "literalpath|lp|pspath totalcount|first|head tail|last encoding readcount delimiter filter include exclude credential",
        "raw force wait asbytestream",
    ),
    cmdlet(
        "set-content",
        "",
        "path value",
        CONTENT,
        "force nonewline passthru asbytestream",
    ),
    cmdlet(
        "add-content",
        "ac",
        "path value",
        CONTENT,
        "force nonewline passthru asbytestream",
    ),
    cmdlet("clear-content clc", "", "path", PATHS, "force"),
    cmdlet(
        "out-file export-csv export-clixml",
        "",
        "path|filepath",
        WRITING,
        "append force noclobber|nooverwrite nonewline notypeinformation",
    ),
    cmdlet(
        "tee-object",
        "tee",
        "path|filepath",
        "literalpath|lp|pspath encoding inputobject variable",
        "append",
    ),
    cmdlet(
        "new-item ni md",
        "",
        "path",
        "itemtype|type name value|target credential",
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
        "literalpath|lp|pspath credential",
        "force passthru",
    ),
    cmdlet(
        "set-location cd chdir sl",
        "",
        "path",
        "literalpath|lp|pspath credential",
        "passthru",
    ),
    cmdlet(
        "push-location pushd",
        "",
        "path",
        "literalpath|lp|pspath stackname",
        "passthru",
    ),
    cmdlet("pop-location popd", "", "", "stackname", "passthru"),
    cmdlet("get-location gl pwd", "", "", "stackname", "stack"),
    cmdlet(
        "set-alias sal new-alias nal",
        "",
        "name value",
        "scope option description",
        "force passthru",
    ),
    cmdlet(
        "set-variable sv new-variable nv",
        "",
        "name value",
        "scope option description include exclude visibility",
        "force passthru append",
    ),
    cmdlet(
        "foreach-object foreach %",
        "",
        "process|membername|parallel",
        "begin end throttlelimit inputobject",
        "asjob usenewrunspace",
    ),
    cmdlet("where-object where ?", "", "filterscript|property", "", ""),
    cmdlet(
        "select-object select",
        "",
        "property",
        "expandproperty excludeproperty first last skip skiplast index",
        "unique caseinsensitive wait",
    ),
    cmdlet(
        "select-string sls",
        "",
        "pattern path",
        "literalpath|lp|pspath context include exclude encoding",
        "quiet simplematch notmatch list raw allmatches casesensitive noemphasis",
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
        "object|message|msg",
        "foregroundcolor backgroundcolor separator",
        "nonewline",
    ),
    cmdlet(
        "convertto-json",
        "",
        "inputobject",
        "depth",
        "compress asarray enumsasstrings",
    ),
    cmdlet(
        "convertfrom-json",
        "",
        "inputobject",
        "depth",
        "ashashtable noenumerate",
    ),
    cmdlet(
        "add-member",
        "",
        "name|notepropertyname value|notepropertyvalue",
        "membertype|type inputobject",
        "force passthru",
    ),
    cmdlet("invoke-expression iex", "", "command", "", ""),
    cmdlet(
        "measure-command",
        "",
        "scriptblock|expression",
        "inputobject",
        "",
    ),
    cmdlet(
        "invoke-command icm start-job start-threadjob",
        "",
        "scriptblock|command",
        "computername|hostname|cn argumentlist|args configurationname options",
        "usessl asjob indisconnectedsession|disconnected hidecomputername|hcn nonewscope allowredirection \
            enablenetworkaccess runasadministrator sshtransport remotedebug",
    ),
    cmdlet(
        "start-process saps",
        "start",
        "filepath|pspath|path argumentlist|args",
        "workingdirectory verb windowstyle credential|runas",
        "wait nonewwindow|nnw passthru loaduserprofile|lup usenewenvironment",
    ),
    cmdlet(
        "invoke-restmethod irm invoke-webrequest iwr",
        "",
        "uri",
        "method body infile outfile headers form contenttype proxy timeoutsec|connectiontimeoutseconds",
        "usebasicparsing skipcertificatecheck followrellink|fl allowunencryptedauthentication \
            usedefaultcredentials disablekeepalive skipheadervalidation allowinsecureredirect \
            preserveauthorizationonredirect preservehttpmethodonredirect noproxy \
            proxyusedefaultcredentials passthru resume skiphttperrorcheck",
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
        "name|processname inputobject",
        "force passthru",
    ),
    cmdlet(
        "get-process gps",
        "",
        "name|processname",
        "id|pid inputobject",
        "includeusername module fileversioninfo|fv|fvi",
    ),
];

pub fn find(name: &str) -> Option<&'static Cmdlet> {
    CMDLETS.iter().find(|cmdlet| {
        [cmdlet.names, cmdlet.windows_aliases]
            .iter()
            .any(|names| crate::base::text::among(name, names))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each cmdlet in the variable, prints every spelling that pwsh accepts for a parameter. It runs none of them.
    const SPELLINGS: &str = r#"foreach ($name in $env:CMDLETS.Split(' ')) {
        $cmdlet = Get-Command $name -ErrorAction Ignore
        foreach ($parameter in $cmdlet.Parameters.Values) {
            $prefixes = 1..$parameter.Name.Length | % { $parameter.Name.Substring(0, $_) }
            foreach ($given in @($prefixes) + $parameter.Aliases) {
                $resolved = try { $cmdlet.ResolveParameter($given).Name } catch {}
                if ($resolved -eq $parameter.Name) { "$name $given $resolved $($parameter.SwitchParameter)".ToLower() }
            }
        }
    }"#;

    #[test]
    #[ignore = "needs pwsh"]
    fn parameters_bind_as_in_pwsh() {
        let home = tempfile::tempdir().unwrap();
        let names: Vec<_> = CMDLETS
            .iter()
            .filter_map(|cmdlet| cmdlet.names.split(' ').next())
            .collect();
        let listing = std::process::Command::new("pwsh")
            .args(["-NoProfile", "-NonInteractive", "-Command", SPELLINGS])
            .env("HOME", home.path())
            .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
            .env("CMDLETS", names.join(" "))
            .output()
            .unwrap();
        let listing = String::from_utf8(listing.stdout).unwrap();
        assert!(listing.lines().count() > 1000);
        let mut wrong = Vec::new();
        for line in listing.lines() {
            let [name, given, parameter, is_switch] = line.split(' ').collect::<Vec<_>>()[..]
            else {
                panic!("{line}");
            };
            // Its operators are switches, but are bound here to the value that follows them.
            if name == "where-object" {
                continue;
            }
            let cmdlet = find(name).unwrap();
            let arguments = vec![
                Argument::Named(given.into(), None),
                Argument::Plain(Value::Null),
            ];
            let bound = bind(
                "",
                &format!("{} {}", cmdlet.positional, cmdlet.values),
                cmdlet.switches,
                arguments,
            );
            let lists = [
                cmdlet.positional,
                cmdlet.values,
                cmdlet.switches,
                COMMON_VALUES,
                COMMON_SWITCHES,
            ];
            let mut listed = lists.iter().flat_map(|list| list.split_ascii_whitespace());
            let ours =
                listed.find(|spellings| spellings.split('|').any(|spelling| spelling == parameter));
            let is_named_rightly = match ours.and_then(|spellings| spellings.split('|').next()) {
                Some(ours) => bound.named.contains_key(ours),
                None => bound.has_stray,
            };
            if !is_named_rightly || bound.rest.is_empty() == (is_switch == "true") {
                wrong.push(line);
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}
