//! Cmdlets that reach beyond files.

use super::binding::Bound;
use super::session::Session;
use super::value::Value;
use crate::base::Arg;
use crate::base::hosts::host_of;
use crate::base::wildcard::any_of;
use crate::disk::Stream;
use crate::effects::{
    Coverage, Effect, Gap, How, Irreversible, MachineHarm, Outward, Target, TargetKind,
};
use crate::languages::sql::connection;
use crate::languages::sql::conversation::converse;
use crate::languages::sql::session as sql;
use crate::languages::sql::session::Dialect;
use crate::process::{Follow, Request};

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
        match name {
            "invoke-restmethod" => self.send_request(bound, input),
            "invoke-sqlcmd" => self.run_sql(bound),
            "get-process" => {
                let name = bound.get("name").cloned().unwrap_or_else(Value::unknown);
                return vec![Value::Table(vec![("Name".into(), name)])];
            }
            _ => self.stop_process(bound, input),
        }
        vec![Value::unknown()]
    }

    fn file_given(&self, bound: &Bound, parameter: &str) -> Option<Arg> {
        Some(self.native_path(bound.get(parameter)?.arg(self.world)))
    }

    fn send_request(&mut self, bound: &Bound, input: &[Value]) {
        let world = self.world;
        let sent = bound.get("body").or(bound.get("form")).or(input.first());
        let field = sent.map(|body| self.process.request_field(&body.text(world)));
        let upload = self
            .file_given(bound, "infile")
            .map(|file| self.process.content(&file));
        let headers = match bound.get("headers") {
            Some(Value::Table(fields)) => &fields[..],
            _ => &[],
        };
        let logins: Vec<_> = headers
            .iter()
            .map(|(name, value)| format!("{name}: {}", value.text(world)))
            .collect();
        self.process.request(&Request {
            method: &bound.text("method", world).unwrap_or_else(|| "GET".into()),
            url: &bound.text("uri", world).unwrap_or_default(),
            body: &field.into_iter().chain(upload).collect(),
            logins: &logins,
        });
        if let Some(file) = self.file_given(bound, "outfile") {
            self.process.write(&file, How::Replace, Stream::unknown());
        }
    }

    fn run_sql(&mut self, bound: &Bound) {
        let server = bound.text("serverinstance", self.world).unwrap_or_default();
        let name = bound.text("database", self.world);
        let host = host_of(
            server
                .trim_start_matches("tcp:")
                .split([',', '\\'])
                .next()
                .unwrap_or_default(),
        );
        let database = connection::server(self.process, host, name.as_deref());
        let query = bound.get("query").map(|query| query.arg(self.world));
        let file = self.file_given(bound, "inputfile");
        let session = sql::Session::new(database, Dialect::named(""));
        converse(self.process, session, query.as_slice(), file.as_slice());
    }

    fn stop_process(&mut self, bound: &Bound, input: &[Value]) {
        let given = bound.get("name").cloned();
        let names = given.unwrap_or_else(|| self.property(Value::List(input.to_vec()), "name"));
        let names: Vec<_> = names
            .items(self.world)
            .iter()
            .map(|name| name.text(self.world))
            .collect();
        self.process.kill_named(&names);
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
