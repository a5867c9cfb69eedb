//! Frameworks' migration tools, as a table.

use super::clients::{act, converse};
use super::connection;
use super::sql::{Dialect, Session};
use crate::effects::{Effect, Impact};
use crate::programs::inline::{self, Language};
use crate::programs::options::Options;
use crate::programs::{Program, wrappers};
use crate::process::{Invocation, Process};
use crate::world::pattern;
use crate::world::text::among;

pub const PROGRAMS: &[Program] = &[(
    "rails rake artisan sail manage.py django-admin prisma drizzle-kit knex sequelize sequelize-cli typeorm \
     typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm alembic flask mix console diesel sqlx goose migrate dbmate \
     flyway liquibase atlas dotnet-ef wp ace",
    migrate,
)];

/// Each list holds patterns for one word, or for two joined by `+`. The first list that matches decides.
struct Tool {
    names: &'static str,
    reads: &'static str,
    destroys: &'static str,
    migrates: &'static str,
}

const TOOLS: &[Tool] = &[
    Tool {
        names: "rails rake",
        reads: "db:*status db:version routes about",
        destroys: "db:drop* db:reset* db:purge* db:schema:load* db:structure:load db:migrate:reset db:truncate_all db:seed:replant",
        migrates: "db:migrate* db:rollback* db:seed db:create* db:prepare db:setup",
    },
    Tool {
        names: "artisan sail",
        reads: "*:status *:list db:show about",
        destroys: "migrate:fresh migrate:reset migrate:refresh db:wipe",
        migrates: "migrate* db:seed",
    },
    Tool {
        names: "manage.py django-admin",
        reads: "showmigrations sql* check",
        destroys: "flush reset_db reset_schema *+zero",
        migrates: "migrate loaddata createsuperuser",
    },
    Tool {
        names: "prisma",
        reads: "migrate+status migrate+diff validate",
        destroys: "migrate+reset --accept-data-loss --force-reset",
        migrates: "migrate db+push db+seed",
    },
    Tool { names: "drizzle-kit", reads: "check", destroys: "push*+--force", migrates: "push* migrate" },
    Tool {
        names: "knex",
        reads: "migrate:status migrate:list",
        destroys: "migrate:rollback+--all",
        migrates: "migrate:latest migrate:up migrate:down migrate:rollback seed:run",
    },
    Tool {
        names: "sequelize sequelize-cli",
        reads: "db:migrate:status",
        destroys: "db:drop db:migrate:undo:all",
        migrates: "db:*",
    },
    Tool {
        names: "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm ace",
        reads: "migration:show migration:list migration:status schema:log",
        destroys: "schema:drop schema:fresh migration:fresh migration:reset migration:refresh db:wipe",
        migrates: "migration:run migration:revert migration:up migration:down migration:rollback schema:sync schema:update",
    },
    Tool {
        names: "alembic flask",
        reads: "current history heads show --sql",
        destroys: "downgrade+base",
        migrates: "upgrade downgrade stamp",
    },
    Tool {
        names: "mix",
        reads: "ecto.migrations",
        destroys: "ecto.drop ecto.reset ecto.rollback+--all",
        migrates: "ecto.migrate ecto.rollback ecto.create ecto.setup",
    },
    Tool {
        names: "console",
        reads: "*:status --dump-sql",
        destroys: "doctrine:*:drop d:d:d doctrine:fixtures:load",
        migrates: "doctrine:migrations:migrate doctrine:schema:update d:m:m",
    },
    Tool {
        names: "diesel sqlx",
        reads: "list info",
        destroys: "database+reset database+drop db+reset db+drop revert+--all",
        migrates: "run revert redo setup",
    },
    Tool {
        names: "goose dbmate",
        reads: "status version",
        destroys: "reset drop down-to+0",
        migrates: "up* down* redo rollback migrate",
    },
    Tool { names: "migrate", reads: "version", destroys: "drop down+-all down+", migrates: "up down goto force" },
    Tool {
        names: "flyway liquibase atlas mvn mvnw gradle gradlew",
        reads: "info status history inspect",
        destroys: "flyway:clean flywayClean *dropAll drop-all schema+clean",
        migrates: "migrate flyway:migrate flywayMigrate update liquibase:update rollback* apply",
    },
    Tool {
        names: "dotnet dotnet-ef",
        reads: "migrations+list",
        destroys: "database+drop update+0",
        migrates: "database+update",
    },
    Tool {
        names: "wp",
        reads: "list get",
        destroys: "db+reset db+drop db+clean site+empty",
        migrates: "db+import search-replace",
    },
];

pub fn migrate(process: &mut Process, invocation: &Invocation) {
    const ENVIRONMENT: &str = "-e --env --environment --settings";
    const ADDRESS: &str = "--url -url -u --database-url -database --db-url --connection";
    let options =
        Options::words(invocation.args, &format!("{ENVIRONMENT} {ADDRESS} -c --command --execute --file --name"));
    if options.has("--dry-run --pretend --plan --create-only -h") {
        return process.emit(Effect::Unknown);
    }
    process.isolated(|process| {
        wrappers::export_assignments(process, &options.operands);
        let mut database = connection::of_application(process, options.value(ENVIRONMENT));
        let given = options.values(ADDRESS).chain(&options.operands).find(|word| connection::is_address(word));
        if let Some(address) = given {
            database = connection::address(process, address);
        }
        match (options.word(0), options.word(1)) {
            ("runner" | "r", code) => return inline::follow_connected(process, Language::Ruby, code, database),
            ("shell" | "tinker", _) => {
                let code = options
                    .value("-c --command --execute")
                    .map_or_else(|| process.stdin().text(process.world), str::to_owned);
                return inline::follow_connected(
                    process,
                    if options.word(0) == "shell" { Language::Python } else { Language::Php },
                    &code,
                    database,
                );
            }
            ("db", "execute") | ("dbshell" | "dbconsole", _) => {
                return converse(
                    process,
                    Session::new(database, Dialect::Postgres),
                    options.values("-c"),
                    options.values("--file"),
                );
            }
            ("db", "query") | ("query", _) => {
                return converse(process, Session::new(database, Dialect::Other), options.operands.last(), []);
            }
            (verb, _) if among(verb, "generate g new create") || verb.starts_with("make") => {
                return process.emit(Effect::Mutate);
            }
            _ => {}
        }
        let words: Vec<&str> = invocation.args.iter().map(|arg| &**arg).chain([""]).collect();
        let matching = |patterns: &'static str| {
            let mut phrases =
                words.iter().map(|word| word.to_string()).chain(words.windows(2).map(|pair| pair.join("+")));
            phrases.find(|phrase| pattern::any_of(patterns, phrase))
        };
        let tool = TOOLS.iter().find(|tool| among(invocation.name, tool.names));
        let destroys = tool
            .and_then(|tool| matching(tool.destroys))
            .or_else(|| matching("clean").filter(|_| invocation.name == "flyway"));
        let label = |phrase: String| format!("{} {}", invocation.name, phrase.replace('+', " ").trim());
        match (destroys, tool.and_then(|tool| matching(tool.reads)), tool.and_then(|tool| matching(tool.migrates))) {
            (Some(phrase), ..) if !options.has("--sql --append") => {
                act(process, &label(phrase), Impact::Destroy, database)
            }
            (_, Some(_), _) => {}
            (_, _, Some(phrase)) => act(process, &label(phrase), Impact::Write, database),
            _ => process.emit(Effect::Unknown),
        }
    });
}
