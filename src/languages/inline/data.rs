//! What database drivers' and ORMs' calls do.

use super::evaluator::Evaluator;
use super::language::Language;
use super::value::{Value, named};
use crate::base::text::among;
use crate::effects::{Database, Impact};
use crate::languages::sql::connection;
use crate::languages::sql::conversation::act;
use crate::languages::sql::session::{Dialect, Session};

const CONNECTS: &str = "connect Database DatabaseSync Client Pool create_engine createConnection \
    createPool MongoClient Redis from_url PDO";
const RUNS_SQL: &str = "execute executescript executemany execute_batch exec query run prepare \
    raw sql do unsafe statement exec_driver_sql $executeRaw $executeRawUnsafe $queryRawUnsafe";
const WIPES: &str = "dropDatabase drop_database drop_all drop_collection flushall flushdb \
    flushAll flushDb dropAllTables";
const WRITES: &str = "insertOne insertMany insert_one insert_many updateOne update_one \
    replaceOne deleteOne delete_one bulkWrite findOneAndUpdate findOneAndDelete deleteMany \
    delete_many updateMany update_many";

impl Evaluator<'_, '_> {
    /// Follows the call if it reaches a database.
    pub fn database_call(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        let first = arguments.first().map(Value::string).unwrap_or_default();
        let module = if let Value::Module(module) = receiver {
            module.as_str()
        } else {
            ""
        };
        let is_unfiltered = match arguments.first() {
            Some(Value::List(filter)) => filter.is_empty(),
            filter => filter.is_none(),
        };
        let is_model = module.starts_with(char::is_uppercase)
            || module.starts_with("db.")
            || module.starts_with("prisma.");
        let impact = match name {
            _ if among(name, CONNECTS) || (name == "new" && module.ends_with("Database")) => {
                return self.connect(module, name, &first, arguments);
            }
            _ if among(name, RUNS_SQL)
                && Session::recognises(&first)
                && !among(module, "subprocess os child_process") =>
            {
                let database = self.current_database();
                let session = self
                    .session
                    .get_or_insert_with(|| Session::new(database, Dialect::Other));
                session.feed(self.process, &first);
                session.emit_committed(self.process);
                return Some(Value::Unknown);
            }
            "getSiblingDB" => {
                self.database.get_or_insert_default().name = Some(first);
                return Some(receiver.clone());
            }
            _ if among(name, WIPES) => Impact::Destroy,
            "deleteMany" | "delete_many" | "updateMany" | "update_many" if is_unfiltered => {
                Impact::EveryRow
            }
            "drop" | "remove" | "delete_all" | "destroy_all" | "truncate"
                if is_model && is_unfiltered =>
            {
                Impact::Destroy
            }
            "truncate"
                if arguments.is_empty()
                    && matches!(receiver, Value::Unknown)
                    && self.language != Language::Python =>
            {
                Impact::Destroy
            }
            "sync"
                if matches!(named(arguments, "force"), Some(Value::Module(flag)) if flag == "true")
                    && self.language == Language::JavaScript =>
            {
                Impact::Destroy
            }
            "synchronize" if matches!(arguments, [Value::Module(flag)] if flag == "true") => {
                Impact::Destroy
            }
            "delete" if module.ends_with("objects.all") => Impact::Destroy,
            "createIndex" | "dropIndex" | "createCollection" | "renameCollection"
                if module.starts_with("db") =>
            {
                Impact::Schema
            }
            _ if among(name, WRITES) => Impact::Write,
            _ => return None,
        };
        let database = self.current_database();
        act(self.process, &format!("{name}()"), impact, database);
        Some(Value::Unknown)
    }

    fn current_database(&mut self) -> Database {
        self.database
            .get_or_insert_with(|| connection::of_application(self.process, None))
            .clone()
    }

    fn connect(
        &mut self,
        module: &str,
        name: &str,
        first: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        let setting = |names| named(arguments, names).map(Value::string);
        let address = setting("connectionString dsn url").unwrap_or_else(|| first.to_owned());
        let is_embedded = module.to_lowercase().contains("sqlite")
            || module == "duckdb"
            || name.starts_with("Database");
        let database = if connection::is_address(&address) || address.starts_with("sqlite:") {
            connection::address(self.process, &address)
        } else if is_embedded {
            // A path that the program works out for itself cannot be known, and is most often a fixture.
            connection::file(
                self.process,
                if crate::base::text::is_known(first) {
                    first
                } else {
                    ""
                },
            )
        } else if setting("host database dbname db").is_some() {
            connection::server(
                self.process,
                &setting("host").unwrap_or_default(),
                setting("database dbname db").as_deref(),
            )
        } else {
            return None;
        };
        if let Some(session) = self.session.take() {
            session.finish(self.process);
        }
        self.database = Some(database);
        Some(Value::Unknown)
    }
}
