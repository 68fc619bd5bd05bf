//! `tapline demo serve`.

use super::output::{Answer, Output, print_json};
use crate::base::{Error, Result};
use crate::demo::{Costs, Demo, adbd};
use crate::suite::station;
use std::net::Ipv4Addr;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Offer the demo phone to `adb connect`, on this machine only
    Serve {
        /// 0 picks a free one
        #[arg(long, default_value_t = 5655)]
        port: u16,
        /// How long the phone takes over things
        #[arg(long, default_value = "instant", value_parser = Costs::NAMES)]
        profile: String,
    },
}

pub fn serve(Command::Serve { port, profile }: &Command, output: Output) -> Result<Answer> {
    let failed = |cause: std::io::Error| {
        Error::failed(format!("Could not listen on port {port}: {cause}")).hint("Choose another with --port.")
    };
    station::runtime()?.block_on(async {
        let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        output.say(&format!("The demo phone is ready. In another terminal: adb connect {address}"));
        if output.json {
            print_json(&serde_json::json!({"ok": true, "command": "demo", "address": address}));
        }
        adbd::serve(Demo::named(&format!("demo:{profile}"))?, listener).await.map_err(failed)?;
        Ok(Answer::default())
    })
}
