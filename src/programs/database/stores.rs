//! Data stores that do not speak SQL.

use super::clients::act;
use super::connection::{self, is_address};
use crate::effects::{Database, Effect, Impact};
use crate::programs::http::host_of;
use crate::programs::options::Options;
use crate::programs::{Program, inline};
use crate::process::{Invocation, Process, joined};
use crate::world::Stream;
use crate::world::pattern::any_of;
use crate::world::text::among;

pub const PROGRAMS: &[Program] = &[
    ("redis-cli valkey-cli keydb-cli", redis),
    ("mongosh mongo mongorestore mongoimport mongodump mongoexport", mongo),
    ("etcdctl", etcd),
    ("cypher-shell", neo4j),
];

const REDIS_READS: &str = "GET* MGET HGET* HMGET HKEYS HVALS *LEN *SCAN KEYS INFO PING *TTL TYPE *EXISTS DBSIZE *RANGE* *MEMBERS \
    *ISMEMBER *CARD ZSCORE *RANK *COUNT LINDEX MONITOR MEMORY SLOWLOG OBJECT TIME XINFO XPENDING SELECT AUTH ECHO ROLE";
/// As a pattern, and as the stand-in for a listing of all keys.
const EVERY_KEY: &str = "*";

fn redis(process: &mut Process, invocation: &Invocation) {
    let options =
        Options::leading(invocation.args, "-h -p -a -n -u -s -r -i --user --pass --pattern --cacert --cert --key");
    let database = match options.value("-u") {
        Some(url) => connection::address(process, url),
        None => connection::server(process, options.value("-h").unwrap_or_default(), None),
    };
    let commands =
        if options.operands.is_empty() { process.stdin().text(process.world) } else { joined(&options.operands) };
    let lists_every_key = commands.eq_ignore_ascii_case("keys *")
        || (options.has("--scan") && options.value("--pattern").is_none_or(|pattern| pattern == EVERY_KEY));
    if lists_every_key {
        return process.print(Stream::listing(|_| format!("{EVERY_KEY}\n")));
    }
    let names_every_key = options.operands.iter().any(|key| key.swept && key.text == EVERY_KEY);
    for command in commands.to_uppercase().lines() {
        let mut words = command.split_whitespace();
        let (verb, object) = (words.next().unwrap_or("PING"), words.next().unwrap_or_default());
        let impact = match verb {
            "FLUSHALL" | "FLUSHDB" => Impact::Destroy,
            "DEL" | "UNLINK" if names_every_key => Impact::Destroy,
            "EVAL" if command.contains("FLUSHALL") || command.contains("FLUSHDB") => Impact::Destroy,
            _ if any_of(REDIS_READS, verb) || among(object, "GET LIST INFO NODES") => Impact::Read,
            _ => Impact::Write,
        };
        act(process, verb, impact, database.clone());
    }
}

fn mongo(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(
        invocation.args,
        "--eval --host -h --port -u --username -p --password --authenticationDatabase -f --file --uri -d --db",
    );
    let target = options.value("--uri -d --db").unwrap_or(options.word(0));
    let database: Database = match target.split_once('/') {
        _ if is_address(target) => connection::address(process, target),
        Some((host, name)) if !target.ends_with(".js") && !invocation.name.ends_with("restore") => {
            connection::server(process, host_of(host), Some(name))
        }
        _ => connection::server(process, options.value("--host -h").unwrap_or_default(), Some(target)),
    };
    match invocation.name {
        "mongodump" | "mongoexport" => process.emit(Effect::Unknown),
        "mongorestore" | "mongoimport" => {
            act(process, "a restore", if options.has("--drop") { Impact::Destroy } else { Impact::Write }, database)
        }
        _ => {
            let files =
                options.values("-f --file").chain(options.operands.iter().filter(|operand| operand.ends_with(".js")));
            let mut scripts: Vec<_> = options
                .values("--eval")
                .map(|script| script.text.clone())
                .chain(files.filter_map(|file| process.read(file)))
                .collect();
            scripts.push(process.stdin().text(process.world));
            inline::follow_connected(process, inline::Language::JavaScript, &scripts.join("\n"), database);
        }
    }
}

fn etcd(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "--endpoints --user --cacert --cert --key -w --write-out");
    let database = connection::server(process, host_of(options.value("--endpoints").unwrap_or_default()), None);
    let impact = match options.word(0) {
        "del" if options.has("--prefix --from-key") && matches!(options.word(1), "" | "/") => Impact::Destroy,
        "del" | "put" | "txn" => Impact::Write,
        "get" | "watch" => Impact::Read,
        _ => return process.emit(Effect::Unknown),
    };
    act(process, options.word(0), impact, database);
}

fn neo4j(process: &mut Process, invocation: &Invocation) {
    let options =
        Options::gnu(invocation.args, "-a --address --uri -u --username -p --password -d --database --format");
    let host = host_of(options.value("-a --address --uri").unwrap_or_default());
    let database = connection::server(process, host, options.value("-d --database"));
    let queries = if options.operands.is_empty() { process.stdin().text(process.world) } else { joined(&options.operands) };
    for query in queries.to_uppercase().split(';') {
        let says = |keywords| query.split_whitespace().any(|word| among(word, keywords));
        let is_bounded = says("WHERE LIMIT") || query.contains('{');
        let (what, impact) = match () {
            _ if says("DELETE") && !is_bounded => ("DELETE of every match", Impact::Destroy),
            _ if query.trim_start().starts_with("DROP DATABASE") => ("DROP DATABASE", Impact::Destroy),
            _ if says("CREATE MERGE SET REMOVE DELETE DROP CALL") => ("a write", Impact::Write),
            _ => ("a query", Impact::Read),
        };
        act(process, what, impact, database.clone());
    }
}
