use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};

use crate::state::{approvals, log};

#[derive(clap::Args)]
pub struct Approve {
    /// The code from the refusal
    code: String,
}

impl Approve {
    pub fn run(self) -> Result<u8> {
        let code = self.code.to_lowercase();
        ensure!(
            code.len() == 6 && code.bytes().all(|byte| byte.is_ascii_hexdigit()),
            "a code is six hexadecimal digits"
        );
        super::ensure_not_an_agent()?;
        ensure!(std::io::stdin().is_terminal(), "approval is confirmed in a terminal, and this is none");
        let records = log::read().context("cannot read the log")?;
        match records.iter().rfind(|record| record.code == code) {
            Some(record) => println!("In {}:\n  {}\n{}", record.cwd, record.call, record.reason),
            None => println!("The log holds no refusal with this code, so what it allows cannot be shown."),
        }
        ensure!(super::confirm("Let this call through?")?, "not approved");
        approvals::grant(&code).context("cannot record the approval")?;
        println!("Approved for an hour, or until your next message in the session.");
        Ok(0)
    }
}
