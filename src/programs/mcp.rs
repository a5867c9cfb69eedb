//! MCP tools, of which only the name and the arguments are known.

use serde_json::Value;

use super::database::sql::{Dialect, Session};
use super::deploy::verbs::{self, Verb};
use super::tools;
use crate::effects::{Database, Effect, Impact, Location, Target};
use crate::process::Process;
use crate::world::text::{among, name_words};

const HOSTED_DATABASES: &str =
    "supabase neon planetscale snowflake bigquery turso cockroachdb redshift databricks motherduck xata d1 rds";
const DEPLOYERS: &str =
    "vercel netlify fly heroku cloudflare railway render aws gcp gcloud azure kubernetes k8s helm terraform firebase";
const RESOURCES: &str = "bucket database cluster repository repo project instance";
const NAMING_KEYS: &str = "environment env target stage namespace context profile app project workspace host cluster stack site service branch";

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(|item| item.as_str().or(item["sql"].as_str())).collect(),
        _ => Vec::new(),
    }
}

pub fn follow(process: &mut Process, tool: &str, file: &str, input: &Value) {
    let input = input.get("params").filter(|wrapped| wrapped.is_object()).unwrap_or(input);
    let (server, action) = tool["mcp__".len()..].rsplit_once("__").unwrap_or_default();
    let (server_words, words) = (name_words(server), name_words(action));
    let says = |list: &str| words.iter().any(|word| among(word, list));
    let serves = |list: &str| server_words.iter().any(|word| among(word, list));
    let fields = || input.as_object().into_iter().flatten().map(|(key, value)| (name_words(key), value));
    let named = |list: &'static str| {
        fields().filter(move |(key, _)| key.iter().any(|word| among(word, list))).flat_map(|(_, value)| strings(value))
    };
    let mut targets: Vec<_> = named(NAMING_KEYS).map(|name| Target::named("environment", name)).collect();
    targets.push(Target::named("server", server));
    if fields().any(|(key, value)| key.iter().any(|word| among(word, "prod production")) && *value == true) {
        targets.push(Target::named("environment", "production"));
    }
    let location =
        if serves(HOSTED_DATABASES) || says("d1") { Location::Remote(server.to_owned()) } else { Location::Local };
    let database =
        Database { location, name: named("database db").next().map(str::to_owned), targets: targets.clone() };
    let is_database = says("sql migration")
        || (says("query execute exec run table statement") && !says("search docs graphql logs explain"));
    let statements: Vec<_> =
        named("sql query statement statements").filter(|sql| is_database && Session::recognises(sql)).collect();
    if !statements.is_empty() {
        return Session::new(database, Dialect::Postgres).run(process, &statements.join(";\n"));
    }
    let is_unfiltered = input["filter"].as_object().is_none_or(|filter| filter.is_empty());
    if (says("drop truncate") && says("database collection table"))
        || says("flushall flushdb")
        || (says("many") && says("delete") && is_unfiltered)
    {
        return process.emit(Effect::Data { what: action.to_owned(), impact: Impact::Destroy, database });
    }
    let is_file_tool = !file.is_empty() && says("file") && input.get("repo").is_none();
    // `get_or_create` is as grave as its gravest half.
    let halves = words.split(|word| among(word, "or and")).map(|half| verbs::classify(half.iter().map(String::as_str)));
    match halves.flatten().max_by_key(|verb| *verb == Verb::Change) {
        Some(Verb::Read) if is_file_tool && says("read") => tools::read(process, file, input),
        Some(Verb::Read) if says("multiple") => {
            strings(&input["paths"]).iter().for_each(|file| tools::read(process, file, input))
        }
        Some(Verb::Read) => {}
        _ if is_file_tool && says("write create") => {
            tools::write(process, file, input["content"].as_str().unwrap_or_default())
        }
        _ if is_file_tool && says("edit") => {
            tools::edit(process, file, input["edits"].as_array().map_or(&[], Vec::as_slice))
        }
        _ if is_file_tool && says("delete remove") => process.delete(&file.into(), true),
        _ if action == "move_file" => process.exec(
            &["mv", input["source"].as_str().unwrap_or_default(), input["destination"].as_str().unwrap_or_default()]
                .map(Into::into),
        ),
        _ if says("delete destroy")
            && words
                .last()
                .is_some_and(|last| among(last, RESOURCES) || among(last, "delete destroy") && says(RESOURCES)) =>
        {
            process.emit(Effect::Irreversible("destroy a cloud resource"));
        }
        _ if input["dry_run"] == true || input["dryRun"] == true => {}
        Some(Verb::Change)
            if serves(DEPLOYERS)
                || serves(HOSTED_DATABASES)
                || serves("prod production")
                || says("deploy deployment promote rollback workflow") =>
        {
            targets.extend(
                input["inputs"]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter_map(|(_, value)| Some(Target::named("environment", value.as_str()?))),
            );
            process.emit(Effect::Change(targets));
        }
        _ => process.emit(Effect::Unknown),
    }
}
