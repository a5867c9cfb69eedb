//! SQL clients, and the tools that come with them.

use super::connection::{self, is_address};
use super::sql::{Dialect, Session};
use crate::effects::{Database, Effect, How, Impact, Target};
use crate::programs::Program;
use crate::programs::options::Options;
use crate::process::{Arg, Invocation, Process};
use crate::world::Stream;
use crate::world::text::among;

pub const PROGRAMS: &[Program] = &[
    ("psql pgcli dropdb createdb pg_restore pg_dump pg_dumpall", postgres),
    ("mysql mariadb mycli mysqlsh mysqladmin mysqldump mariadb-admin mariadb-dump", mysql),
    ("sqlite3 sqlite duckdb litecli sqlite-utils", embedded),
    ("sqlcmd clickhouse-client clickhouse cockroach cqlsh usql snowsql snow trino sqlplus spark-sql", other),
    ("bq", bigquery),
    ("dbt", |process, invocation| {
        let options = Options::gnu(invocation.args, "-t --target");
        let targets = options.values("-t --target").map(|name| Target::named("environment", &**name)).collect();
        let writes = among(options.word(0), "run build seed snapshot run-operation");
        process.emit(if writes { Effect::Change(targets) } else { Effect::Unknown });
    }),
];

/// Follows the statements and files given, or standard input where there are none.
pub fn converse<'a>(
    process: &mut Process,
    mut session: Session,
    statements: impl IntoIterator<Item = &'a Arg>,
    files: impl IntoIterator<Item = &'a Arg>,
) {
    let mut given = 0;
    for statement in statements {
        session.feed(process, statement);
        super::generated::statement(statement).into_iter().for_each(|rows| process.print_text(rows));
        given += 1;
    }
    for file in files {
        session.include(process, file);
        given += 1;
    }
    if given == 0 && !process.stdin().is_absent() {
        session.include(process, "-");
    }
    session.commit(process);
}

pub fn act(process: &mut Process, what: &str, impact: Impact, database: Database) {
    process.emit(Effect::Data { what: what.to_owned(), impact, database });
}

fn postgres(process: &mut Process, invocation: &Invocation) {
    const VALUED: &str =
        "-d --dbname -h --host -p --port -U --username -f --file -v --set -o --output -F -P -O -T -j -n";
    let is_client = among(invocation.name, "psql pgcli");
    let options = Options::gnu(invocation.args, &format!("{VALUED} {}", if is_client { "-c --command" } else { "-t" }));
    let positional = Some(options.word(0)).filter(|name| !name.is_empty() && invocation.name != "pg_restore");
    let name = options.value("-d --dbname").or(positional).map(str::to_owned).or_else(|| process.env("PGDATABASE"));
    let host = options.value("-h --host").map(str::to_owned).or_else(|| process.env("PGHOST"));
    let database = match &name {
        Some(address) if is_address(address) => connection::address(process, address),
        name => connection::server(process, &host.unwrap_or_default(), name.as_deref()),
    };
    match invocation.name {
        "dropdb" => act(process, "DROP DATABASE", Impact::Destroy, database),
        "createdb" => act(process, "CREATE DATABASE", Impact::Schema, database),
        "pg_restore" if !options.has("-d --dbname") => {}
        "pg_restore" if options.has("-c --clean") => {
            act(process, "a restore that first drops everything", Impact::Destroy, database)
        }
        "pg_restore" => act(process, "a restore", Impact::Write, database),
        _ if is_client => {
            options.values("-o --output").for_each(|file| process.write(file, How::Replace, Stream::unknown()));
            converse(
                process,
                Session::new(database, Dialect::Postgres),
                options.values("-c --command"),
                options.values("-f --file"),
            );
        }
        _ => options.values("-f --file").for_each(|file| process.write(file, How::Replace, Stream::unknown())),
    }
}

fn mysql(process: &mut Process, invocation: &Invocation) {
    // A password is glued to `-p`, and would read as more flags.
    let args: Vec<_> = invocation.args.iter().filter(|arg| !arg.starts_with("-p")).cloned().collect();
    let options = Options::gnu(&args, "-e --execute -h --host -u --user -P --port -D --database -S --socket");
    let is_admin = invocation.name.ends_with("admin");
    let host = options.value("-h --host").map(str::to_owned).or_else(|| process.env("MYSQL_HOST"));
    let name = options.value("-D --database").unwrap_or(options.word(usize::from(is_admin)));
    let database = if is_address(name) {
        connection::address(process, name)
    } else {
        connection::server(process, &host.unwrap_or_default(), Some(name))
    };
    match options.word(0) {
        _ if invocation.name.ends_with("dump") => {}
        "drop" if is_admin => act(process, "DROP DATABASE", Impact::Destroy, database),
        "create" if is_admin => act(process, "CREATE DATABASE", Impact::Schema, database),
        verb if is_admin => act(
            process,
            verb,
            if among(verb, "ping status version processlist variables") { Impact::Read } else { Impact::Write },
            database,
        ),
        _ => converse(process, Session::new(database, Dialect::MySql), options.values("-e --execute"), []),
    }
}

fn embedded(process: &mut Process, invocation: &Invocation) {
    let options = Options::words(invocation.args, "-cmd -init -separator -newline -nullvalue -c -s -f -e");
    if !options.has("-readonly --readonly") {
        let session = Session::new(connection::file(process, options.word(0)), Dialect::Other);
        converse(process, session, options.values("-cmd -c -s -e").chain(options.from(1)), options.values("-init -f"));
    }
}

fn other(process: &mut Process, invocation: &Invocation) {
    const STATEMENTS: &str = "-q -Q --query -e --execute -c --command";
    const FILES: &str = "-i -f --file --filename --queries-file";
    let options = Options::gnu(
        invocation.args,
        &format!("{STATEMENTS} {FILES} -h --host -S --server --url -d --database -U -P -u -p"),
    );
    let address = options.value("--url").or(options
        .operands
        .iter()
        .map(|operand| &**operand)
        .find(|operand| is_address(operand)));
    let host = match invocation.name {
        "snowsql" | "snow" => "Snowflake",
        "cqlsh" => options.word(0),
        _ => options
            .value("-h --host -S --server")
            .map_or("", |server| crate::programs::http::host_of(server.trim_start_matches("tcp:"))),
    };
    let database = address.map_or_else(
        || connection::server(process, host, options.value("-d --database")),
        |address| connection::address(process, address),
    );
    converse(process, Session::new(database, Dialect::Other), options.values(STATEMENTS), options.values(FILES));
}

fn bigquery(process: &mut Process, invocation: &Invocation) {
    let options = Options::gnu(invocation.args, "--project_id --location --format");
    let project = options.value("--project_id").map(|project| Target::named("project", project));
    let database = Database::hosted("BigQuery", project.into_iter().collect());
    match options.word(0) {
        _ if options.has("--dry_run") => {}
        "query" => converse(process, Session::new(database, Dialect::Other), options.from(1), []),
        "rm" => act(process, "a removal", Impact::Destroy, database),
        "mk" | "update" => act(process, "a schema change", Impact::Schema, database),
        "load" | "cp" | "insert" => act(process, "a load", Impact::Write, database),
        _ => {}
    }
}
