//! What names a database on a server of this machine.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Postgres,
    /// MariaDB too.
    Mysql,
}

impl Engine {
    pub const ALL: [Self; 2] = [Self::Postgres, Self::Mysql];

    /// The engine that a URL's scheme, a driver or an image is named after.
    pub fn named_in(text: &str) -> Option<Self> {
        let is_any = |names: &str| {
            let words = super::text::name_words(text);
            words.iter().any(|it| super::wildcard::any_of(names, it))
        };
        if is_any("postgres* postgis pg pgsql pgvector timescaledb psycopg* npgsql") {
            Some(Self::Postgres)
        } else {
            is_any("mysql* mariadb myxql trilogy percona").then_some(Self::Mysql)
        }
    }

    pub fn is_served_by(self, program: &str) -> bool {
        let names = match self {
            Self::Postgres => "postgres postmaster",
            Self::Mysql => "mysqld mariadbd",
        };
        super::text::among(program, names)
    }

    pub fn scheme(self) -> &'static str {
        match self {
            Self::Postgres => "postgres",
            Self::Mysql => "mysql",
        }
    }

    pub fn usual_port(self) -> u16 {
        match self {
            Self::Postgres => 5432,
            Self::Mysql => 3306,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocalDatabase {
    pub engine: Engine,
    /// `None` within a container, which may publish its server under any port.
    pub port: Option<u16>,
    pub name: String,
}

impl LocalDatabase {
    pub fn may_be(&self, other: &Self) -> bool {
        self.engine == other.engine
            && self.name == other.name
            && self.port.zip(other.port).is_none_or(|(a, b)| a == b)
    }
}
