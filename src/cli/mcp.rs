//! `tapline mcp` and `tapline call`.

use super::device_options::DeviceOptions;
use super::output::{Answer, warn};
use super::signals;
use crate::actions::{Caller, Leash, Power};
use crate::base::{Error, Result};
use crate::loopback::Loopback;
use crate::mcp::{self, Hub, Settings};
use crate::project::Project;
use crate::suite::run::Options;
use crate::suite::station;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
#[command(mut_arg("device", |it| it.help("A device that may be used, once for each [default: any that is attached]")))]
struct Limits {
    #[command(flatten)]
    device: DeviceOptions,
    /// The only folder whose files can be used [default: the project around the working folder]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Allow what is off by default
    #[arg(long, value_delimiter = ',', value_name = "POWER")]
    allow: Vec<Power>,
    /// Only look
    #[arg(long, conflicts_with = "allow")]
    read_only: bool,
    /// Say where each action would land, and do nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct ServeArguments {
    /// Serve streamable HTTP on this machine's loopback, and not standard input and output
    #[arg(long)]
    http: bool,
    /// 0 picks a free one
    #[arg(long, default_value_t = 8687, requires = "http")]
    port: u16,
    #[command(flatten)]
    limits: Limits,
}

#[derive(clap::Args)]
pub struct CallArguments {
    #[arg(required_unless_present = "list_tools")]
    tool: Option<String>,
    /// The tool's arguments, as a JSON object
    #[arg(long, default_value = "{}", value_name = "JSON")]
    args: String,
    /// List the tools. With --json, also their parameters
    #[arg(long, conflicts_with = "tool")]
    list_tools: bool,
    #[command(flatten)]
    limits: Limits,
}

impl Limits {
    fn caller(&self) -> Caller {
        Caller::Agent(Leash { allowed: self.allow.clone(), read_only: self.read_only, dry_run: self.dry_run })
    }

    fn hub(&self, keeps_runs: bool) -> Result<Arc<Hub>> {
        let project = Project::to_serve(self.project.as_deref())?;
        let config = &project.config;
        let (pilot, cancel) = (self.device.settings(config), signals::next_interruption());
        let masker = project.masker_of_saved_secrets()?;
        Ok(Arc::new(Hub::new(Settings {
            reports: project.root.join(config.out.as_deref().unwrap_or("reports")),
            devices: self.device.devices(config).into_iter().flatten().collect(),
            wiring: crate::device::open::Wiring { is_one_step: !keeps_runs, ..self.device.wiring(config) },
            options: Options { pilot, cancel, masker, caller: self.caller(), ..Options::default() },
            keeps_runs,
            tell: warn,
            project,
        })))
    }
}

pub fn serve(arguments: &ServeArguments) -> Result<Answer> {
    crate::base::heap::return_large_blocks();
    let hub = arguments.limits.hub(true)?;
    let serving = async {
        if !arguments.http {
            return mcp::serve_stdio(hub.clone()).await;
        }
        let given = std::env::var("TAPLINE_MCP_TOKEN").ok().filter(|token| !token.is_empty());
        let door = Loopback::bind(arguments.port, given.clone()).await?;
        let token = if given.is_some() { "$TAPLINE_MCP_TOKEN" } else { &door.token };
        warn(&format!("Serving MCP at http://127.0.0.1:{}/mcp\nAuthorization: Bearer {token}", door.port));
        mcp::serve_http(hub.clone(), door).await
    };
    let runtime = station::runtime()?;
    let served = runtime.block_on(serving);
    runtime.block_on(hub.close());
    served.map(|()| Answer::default())
}

/// Prints JSON with or without `--json`.
pub fn call(arguments: &CallArguments) -> Result<Answer> {
    let Some(tool) = &arguments.tool else {
        let tools = mcp::describe(&arguments.limits.caller(), &arguments.limits.device.device);
        let line = |tool: &rmcp::model::Tool| {
            let doc = tool.description.as_deref().unwrap_or_default().trim_start_matches("Start here. ");
            format!("{:<26} {}", tool.name, doc.split_inclusive(". ").next().unwrap_or_default().trim_end())
        };
        let text = tools.iter().map(line).collect::<Vec<_>>().join("\n");
        return Ok(Answer { text, json: json!({"tools": tools}), exit_code: 0 });
    };
    let given = serde_json::from_str(&arguments.args).map_err(|cause| {
        Error::usage(format!("--args is not a JSON object: line {}, column {}", cause.line(), cause.column()))
            .hint("Write it as --args '{\"target\": \"Sign in\"}'.")
    })?;
    let (hub, runtime) = (arguments.limits.hub(false)?, station::runtime()?);
    let mut reply = runtime.block_on(hub.call(tool, &given, hub.settings.options.cancel.clone()));
    runtime.block_on(hub.close());
    let exit_code = reply.error().map_or(0, |error| error.code.exit_code());
    if !reply.pictures.is_empty() {
        let pictures = reply.pictures.iter().map(|jpeg| BASE64_STANDARD.encode(jpeg));
        reply.fields.insert("jpeg_base64".to_owned(), pictures.collect());
    }
    let json = serde_json::Value::from(reply.fields);
    Ok(Answer { text: crate::base::text::printable(&json.to_string()).into_owned(), json, exit_code })
}
