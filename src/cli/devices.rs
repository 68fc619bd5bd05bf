//! `tapline devices`.

use super::output::{Answer, Output, print_json};
use crate::base::Result;
use crate::base::style::DIM;
use crate::base::text::printable;
use crate::device::adb::{Attached, Server};
use crate::device::open;
use crate::suite::station;
use serde_json::json;

#[derive(clap::Args)]
pub struct Arguments {
    /// Keep running, and list them again whenever one comes or goes
    #[arg(long)]
    watch: bool,
    /// Also say how each is connected, and which product it is
    #[arg(long, short)]
    verbose: bool,
}

pub fn list(arguments: &Arguments, output: Output) -> Result<Answer> {
    station::runtime()?.block_on(async {
        if !arguments.watch {
            return Ok(answer(&open::all_attached().await?, arguments.verbose));
        }
        let mut tracker = Server::from_environment()?.track().await?;
        loop {
            let Answer { text, json, .. } = answer(&tracker.next().await?, arguments.verbose);
            if output.json { print_json(&json) } else { output.say(&format!("{text}\n")) }
        }
    })
}

fn answer(devices: &[Attached], verbose: bool) -> Answer {
    let line = |device: &Attached| {
        let state = if device.is_ready() { "ready" } else { &device.state };
        let details = if verbose { &device.details } else { "" };
        printable(&format!("{:<24} {state:<14} {}  {details}", device.serial, device.advice().unwrap_or(&device.model)))
            .trim_end()
            .to_owned()
    };
    let none = devices
        .is_empty()
        .then(|| "No device is attached. Plug in a phone with USB debugging on, or start an emulator.".to_owned());
    let demo = format!("{DIM}--device demo is always there: a simulated phone, built in.{DIM:#}");
    Answer {
        text: devices.iter().map(line).chain(none).chain([demo]).collect::<Vec<_>>().join("\n"),
        json: json!({"devices": devices}),
        exit_code: 0,
    }
}
