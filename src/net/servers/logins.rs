//! The user and the password that an engine's own client would take where the settings give none.

use crate::base::database::Engine;
use crate::base::{dirs, documents};
use crate::world::databases::address::Address;

fn variable(names: &str) -> Option<String> {
    let mut values = names.split(' ').filter_map(|name| std::env::var(name).ok());
    values.find(|value| !value.is_empty())
}

fn home_file(name: &str) -> String {
    std::fs::read_to_string(dirs::home().join(name)).unwrap_or_default()
}

/// Each line of `.pgpass` is `host:port:database:user:password`, where `*` matches anything.
fn in_pgpass(address: &Address, user: &str) -> Option<String> {
    let wanted = ["localhost", &address.port.to_string(), &address.name, user];
    home_file(".pgpass").lines().find_map(|line| {
        let mut fields = line.splitn(5, ':');
        let fits = |(wanted, field): (&&str, &str)| {
            field == "*" || field.replace("127.0.0.1", "localhost") == *wanted
        };
        let is_it = wanted.iter().zip(fields.by_ref()).all(fits);
        let password = fields.next().filter(|_| is_it)?;
        Some(password.replace("\\:", ":").replace("\\\\", "\\"))
    })
}

/// A login that is meant for another host must not be sent to this one.
fn in_my_cnf(key: &str) -> Option<String> {
    let source = home_file(".my.cnf");
    let group = source.split_once("[client]")?.1.split("\n[").next()?;
    let value = |key| {
        let mut settings = group.lines().filter_map(documents::setting);
        settings
            .find(|(name, _)| *name == key)
            .map(|(_, value)| value)
    };
    let is_for_this_machine = value("host").is_none_or(crate::base::text::is_this_machine);
    value(key)
        .filter(|_| is_for_this_machine)
        .map(str::to_owned)
}

pub fn completed(address: &Address) -> Address {
    let usual_user = || match address.engine {
        Engine::Postgres => variable("PGUSER"),
        Engine::Mysql => in_my_cnf("user"),
    };
    let user = address.user.clone().or_else(usual_user);
    let user = user
        .or_else(|| variable("USER LOGNAME USERNAME"))
        .unwrap_or("root".to_owned());
    let usual_password = || match address.engine {
        Engine::Postgres => variable("PGPASSWORD").or_else(|| in_pgpass(address, &user)),
        Engine::Mysql if in_my_cnf("user").is_some_and(|own| own != user) => None,
        Engine::Mysql => in_my_cnf("password"),
    };
    Address {
        password: address.password.clone().or_else(usual_password),
        user: Some(user),
        ..address.clone()
    }
}
