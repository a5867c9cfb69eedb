//! Cmdlets that reach beyond files. Most are handed to the spec of a program that does the same.

use super::binding::Bound;
use super::session::Session;
use super::value::Value;
use crate::base::Arg;
use crate::base::wildcard::any_of;
use crate::effects::{
    Coverage, Effect, Gap, Irreversible, MachineHarm, Outward, Target, TargetKind,
};
use crate::process::Follow;

/// A command that starts with one of these and a dash is taken for a cmdlet.
pub const VERBS: &str = "add clear compare compress connect convert convertfrom convertto copy \
    disable disconnect enable expand export find format get grant group import initialize \
    install invoke measure move new out publish read register remove rename reset resolve \
    restart restore resume revoke save select send set sort start stop suspend switch test \
    uninstall unregister update wait write";
/// Short names of the cmdlets that only read or pass their input on.
pub const ALIASES: &str = "sort ft fl fw group oh measure gcm gm gal gv";
const PASS_THROUGH: &str = "sort-object format-table format-list format-wide out-string out-host \
    out-default get-unique group-object compare-object sort ft fl fw group oh convertto-csv \
    convertfrom-csv convertfrom-stringdata";
const SILENT: &str = "out-null start-sleep set-strictmode write-verbose write-debug \
    write-progress clear-host import-module";
const READS: &str = "get-* test-* measure-* find-* resolve-* convert* select-* wait-* new-guid \
    new-timespan new-object measure gcm gm gal gv";
const DESTROYS: &str = "remove-azresourcegroup remove-azvm remove-azdisk remove-azsnapshot \
    remove-azsql* remove-azstorageaccount remove-azstoragecontainer remove-azstorageshare \
    remove-azkeyvault* remove-azaks* remove-azcosmosdb* remove-azpostgresql* remove-azmysql* \
    remove-azrediscache remove-azcontainerregistry remove-azrecoveryservices* remove-s3bucket \
    remove-ec2instance remove-ec2volume remove-ec2snapshot remove-rdsdb* remove-ddbtable \
    remove-cfnstack";
const REVEALS: &str = "get-azaccesstoken get-az*key get-az*keys get-az*credential \
    get-azwebapppublishingprofile get-secsecretvalue";
const WIPES: &str =
    "format-volume clear-disk initialize-disk remove-partition remove-virtualdisk clear-recyclebin";
const TARGET_PARAMETERS: &str = "*name subscription* slot environment resourceid";

impl Session<'_, '_> {
    pub fn service_cmdlet(&mut self, name: &str, bound: &Bound, input: &[Value]) -> Vec<Value> {
        let world = self.world;
        let flags = |pairs: &[(&str, &str)]| -> Vec<String> {
            pairs
                .iter()
                .filter_map(|(parameter, flag)| {
                    Some([flag.to_string(), bound.text(parameter, world)?])
                })
                .flatten()
                .collect()
        };
        let words = match name {
            "invoke-restmethod" => {
                let sent = bound
                    .get("body")
                    .or(bound.get("form"))
                    .or(input.first())
                    .map(|body| body.text(world));
                let files = flags(&[("infile", "--upload-file"), ("outfile", "--output")])
                    .into_iter()
                    .map(|word| self.native_path(word.into()).text);
                let method = bound.text("method", world).unwrap_or_else(|| "GET".into());
                let request = ["curl".into(), "--request".into(), method]
                    .into_iter()
                    .chain(flags(&[("uri", "--url")]));
                let headers = match bound.get("headers") {
                    Some(Value::Table(fields)) => &fields[..],
                    _ => &[],
                };
                let headers = headers.iter().flat_map(|(name, value)| {
                    ["--header".into(), format!("{name}: {}", value.text(world))]
                });
                request
                    .chain(headers)
                    .chain(files)
                    .chain(
                        sent.into_iter()
                            .flat_map(|body| ["--data-raw".into(), body]),
                    )
                    .collect()
            }
            "invoke-sqlcmd" => {
                let given = flags(&[
                    ("serverinstance", "-S"),
                    ("database", "-d"),
                    ("query", "-Q"),
                    ("inputfile", "-i"),
                ]);
                [vec!["sqlcmd".into()], given].concat()
            }
            "get-process" => {
                return vec![Value::Table(vec![(
                    "Name".into(),
                    bound.get("name").cloned().unwrap_or_else(Value::unknown),
                )])];
            }
            _ => {
                let names = bound
                    .get("name")
                    .cloned()
                    .unwrap_or_else(|| self.property(Value::List(input.to_vec()), "name"));
                let patterns: Vec<_> = names
                    .items(world)
                    .iter()
                    .map(|name| regex::escape(&name.text(world)).replace("\\*", ".*"))
                    .collect();
                if patterns.is_empty() {
                    vec!["kill".into()]
                } else {
                    vec!["pkill".into(), "-ix".into(), patterns.join("|")]
                }
            }
        };
        let argv: Vec<Arg> = words.into_iter().map(Arg::from).collect();
        vec![Value::Lines(
            self.capture(|session| session.process.launch(&argv, None)),
        )]
    }

    /// A cmdlet that is known only by its name.
    pub fn unlisted_cmdlet(&mut self, name: &str, bound: &Bound, input: Vec<Value>) -> Vec<Value> {
        let is_cloud = name.contains("-az");
        let effect = match name {
            _ if any_of(PASS_THROUGH, name) => return input,
            _ if any_of(SILENT, name) || bound.is_on("whatif") => return Vec::new(),
            _ if any_of(REVEALS, name)
                || (name == "get-azkeyvaultsecret" && bound.is_on("asplaintext")) =>
            {
                return vec![Value::Lines(
                    self.capture(|session| session.process.print_secret(name)),
                )];
            }
            _ if any_of(READS, name) => return vec![Value::unknown()],
            _ if any_of(DESTROYS, name) => Effect::Irreversible(Irreversible::DestroyResources),
            _ if any_of(WIPES, name) => Effect::WipeDevice("a disk or a volume".into()),
            "publish-module" | "publish-script" | "publish-psresource" => {
                Effect::Irreversible(Irreversible::Publish)
            }
            "restart-computer" | "stop-computer" => Effect::MachineHarm(MachineHarm::ShutDown),
            "remove-localuser" => Effect::MachineHarm(MachineHarm::RemoveAccount),
            "send-mailmessage" | "send-mgusermail" => Effect::Outward(Outward::Message),
            _ if is_cloud && !any_of("connect-* *-azcontext", name) => {
                let named = bound
                    .named
                    .iter()
                    .filter(|(parameter, _)| any_of(TARGET_PARAMETERS, parameter))
                    .map(|(_, value)| value);
                Effect::Deploy(
                    named
                        .chain(&bound.rest)
                        .map(|value| Target::named(TargetKind::Resource, value.text(self.world)))
                        .collect(),
                )
            }
            _ => {
                self.process.report(Coverage::Partial(Gap::Program));
                return vec![Value::unknown()];
            }
        };
        self.process.emit(effect);
        vec![Value::unknown()]
    }
}
