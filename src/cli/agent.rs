//! `tapline agent`.

use super::device_options::DeviceOptions;
use super::output::{Answer, Output, warn};
use super::signals;
use super::terminal::{Notes, Steps};
use crate::agent::{self, Mission};
use crate::base::events::{Listener, Status};
use crate::base::text::{file_name_part, printable, shortened};
use crate::base::{Error, Result};
use crate::model::Model;
use crate::project::Project;
use crate::report::console;
use crate::session::folder::{self, names};
use crate::suite::live::{Keep, Live};
use crate::suite::run::Options;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// What to achieve, in plain words
    goal: String,
    #[command(flatten)]
    device: DeviceOptions,
    /// The app to start in [default: the app of tapline.toml]
    #[arg(long)]
    app: Option<String>,
    /// Where the script goes [default: a name made of the goal]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// A secret that the model may have typed, without seeing it
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
    /// The most that the model is asked
    #[arg(long, default_value_t = 30, value_name = "N")]
    max_steps: u32,
    /// It is not asked again once this many are spent
    #[arg(long, default_value_t = 200_000, value_name = "N")]
    max_tokens: u64,
    /// Agree to whatever pays, sends or deletes, without being asked
    #[arg(long)]
    yes: bool,
}

/// With nobody at the terminal, the answer is no.
fn ask(question: &str) -> bool {
    if !std::io::stdin().is_terminal() {
        warn(&format!("  {} Nobody can be asked, so it is refused. --yes would allow it.", printable(question)));
        return false;
    }
    warn(&format!("  {} [y/N]", printable(question)));
    std::io::stdin()
        .lines()
        .next()
        .and_then(Result::ok)
        .is_some_and(|line| ["y", "yes"].contains(&&*line.trim().to_lowercase()))
}

pub fn pursue(arguments: &Arguments, output: Output) -> Result<Answer> {
    let (project, cancel) = (Project::around(Path::new("."))?, signals::next_interruption());
    let masker = project.masker_of_saved_secrets()?;
    let mut model = Model::from_environment(&masker)?;
    for name in &arguments.secret {
        masker.name(&project.secret(name)?, name);
    }
    let named_for = |goal: &str| PathBuf::from(file_name_part(&masker.text(goal).to_lowercase()) + ".rhai");
    if let Some(taken) = arguments.save.as_ref().filter(|file| file.exists()) {
        return Err(
            Error::usage(format!("{} exists already", taken.display())).hint("Choose another name with --save FILE.")
        );
    }
    let station = arguments.device.open(&project.config, &cancel)?;
    let options = Options {
        pilot: arguments.device.settings(&project.config).without_healing(),
        masker: masker.clone(),
        ..Options::default()
    };
    let folder = crate::session::new_folder(
        Path::new(project.config.out.as_deref().unwrap_or("reports")),
        "agent",
        &project.root,
    )?;
    let listener: Box<dyn Listener> = if output.json { Box::new(Notes) } else { Box::<Steps>::default() };
    let mut live = Live::start(
        &station,
        &project,
        &options,
        Some(Keep { folder, title: "An agent's goal".to_owned(), command: String::new() }),
        listener,
    )?;
    live.obey(cancel);
    let mission = Mission {
        goal: &arguments.goal,
        app: arguments.app.as_deref().or(project.config.app.as_deref()),
        secrets: &arguments.secret,
        most_steps: arguments.max_steps,
        most_tokens: arguments.max_tokens,
        confirm: &|question| arguments.yes || ask(question),
    };
    let reached = agent::pursue(&mission, &mut live, &mut model);
    live.decide(reached.err());
    let (script, secrets) = live.draft.script(&masker);
    let finished = live.finish().expect("the run has a folder");
    let (mut text, mut saved) = (format!("\n{}", console::verdict(&finished.folder, &finished.meta)), None);
    if finished.meta.status == Status::Passed {
        // Only now, when a password in the goal is known for one.
        let (usual, goal) = (named_for(&arguments.goal), shortened(&masker.text(&arguments.goal), 1000));
        let unused = (2..).map(|number| usual.with_extension(format!("{number}.rhai")));
        let file = arguments
            .save
            .clone()
            .or_else(|| [usual.clone()].into_iter().chain(unused).find(|file| !file.exists()))
            .unwrap_or_default();
        folder::write(&file, format!("// {goal}\n{script}"))?;
        text += &format!("\n  Script: {}", printable(&file.to_string_lossy()));
        text.extend(secrets.iter().map(|name| format!("\n  It needs {name}=… in .env.")));
        saved = Some(file);
    }
    let report = finished.folder.join(names::REPORT);
    text += &format!("\n  Report: {}\n  The model used {} tokens.", printable(&report.to_string_lossy()), model.tokens);
    let json = serde_json::json!({"status": finished.meta.status, "script": saved, "report": report, "tokens": model.tokens, "error": finished.meta.failures.first()});
    Ok(Answer { text, json, exit_code: finished.meta.status.exit_code() })
}
