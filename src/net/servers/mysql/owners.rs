//! A schema is often loaded as root, and the application's user may not make views or triggers in root's name.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use memchr::memmem;

use super::dump::{own_name, split_after_name};
use crate::net::servers::{Server, Within};

const DEFINER: &str = "DEFINER=";

/// Makes such objects in `statements` the user's own. MySQL would not even let the user drop the present ones, so there
/// this fails, while nothing has changed yet.
pub fn settle(server: &Server, statements: &mut Vec<u8>) -> Result<()> {
    let definer_at = |at| {
        let (user, rest) = split_after_name(&statements[at + DEFINER.len()..]);
        let host = split_after_name(rest).0;
        (user.starts_with(b"`") && host.starts_with(b"@")).then(|| {
            format!(
                "{DEFINER}{}",
                String::from_utf8_lossy(&[user, host].concat())
            )
        })
    };
    let mut definers =
        BTreeSet::from_iter(memmem::find_iter(statements, DEFINER).filter_map(definer_at));
    definers.extend(server.ask(Within::Database, include_str!("definers.sql"))?);
    for definer in definers {
        let view = own_name("trial", 0);
        let trial = format!("CREATE {definer} VIEW {view} AS SELECT 1; DROP VIEW {view}");
        if server.ask(Within::Database, &trial).is_ok() {
            continue;
        }
        ensure!(
            server
                .ask(Within::Database, "SELECT @@version")?
                .concat()
                .contains("MariaDB"),
            "it has objects of another user ({definer}); list it in the policy's `net.databases` with that user's login"
        );
        while let Some(at) = memmem::find(statements, definer.as_bytes()) {
            statements.splice(at..at + definer.len(), *b"DEFINER=CURRENT_USER");
        }
    }
    Ok(())
}
