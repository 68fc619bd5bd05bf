//! `tapline doctor`: prints each finding as it is made.

use super::device_options::DeviceOptions;
use super::output::{Answer, Output, warn};
use super::signals;
use crate::base::Result;
use crate::base::events::Status;
use crate::base::style::{DIM, sign};
use crate::base::text::{duration, printable};
use crate::project::Project;
use crate::suite::doctor::{self, Finding};
use crate::suite::station;
use std::path::Path;

pub fn examine(device: &DeviceOptions, output: Output) -> Result<Answer> {
    let config = Project::around(Path::new("."))?.config;
    output.say(&format!(
        "tapline {} on {} {}",
        env!("CARGO_PKG_VERSION"),
        std::env::consts::OS,
        std::env::consts::ARCH
    ));
    let mut findings = Vec::new();
    let mut tell = |finding: Finding| {
        let time = finding.time.map(duration).unwrap_or_default();
        output.say(&format!(
            "{} {:<16} {}  {DIM}{time}{DIM:#}",
            sign(finding.status),
            finding.subject,
            printable(&finding.result)
        ));
        finding.advice.iter().for_each(|advice| output.say(&format!("  {:<16} {}", "", printable(advice))));
        findings.push(finding);
    };
    let (name, cancel) = (device.one_device(&config)?, signals::next_interruption());
    station::runtime()?.block_on(cancel.run_until_cancelled(doctor::examine(
        name.as_deref(),
        &device.wiring(&config),
        &mut tell,
        &warn,
    )));
    let is_well = !findings.iter().any(|finding| finding.status == Status::Failed);
    let (text, status) = match (cancel.is_cancelled(), is_well) {
        (true, _) => ("The check was interrupted.", Status::Interrupted),
        (false, true) => ("Scripts can run on this device.", Status::Passed),
        (false, false) => ("Scripts cannot run on this device yet.", Status::Error),
    };
    Ok(Answer {
        text: format!("\n{text}"),
        json: serde_json::json!({"findings": findings}),
        exit_code: status.exit_code(),
    })
}
