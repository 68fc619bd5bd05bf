//! `tapline run`.

use super::device_options::{DeviceOptions, time};
use super::output::{Answer, Output, warn};
use super::terminal::{Notes, Scripts, Steps};
use super::{check, reports, signals};
use crate::actions::{Accounts, Caller};
use crate::base::events::{Listener, Status};
use crate::base::style::{BOLD, DIM};
use crate::base::text::{count, printable};
use crate::base::{Error, Result};
use crate::model::Model;
use crate::project::{Config, Project};
use crate::report::console;
use crate::script::{Library, Script};
use crate::session::folder::names;
use crate::session::suite::{Attempt, Entry, Shard, SuiteMeta};
use crate::session::{self, git};
use crate::suite::queue::{Suite, TIME_TO_RETURN};
use crate::suite::run::{self, DEFAULT_SCRIPT_TIMEOUT, Options, Run};
use crate::suite::select::{self, Selection, Tags};
use crate::suite::station::Station;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Keep {
    All,
    Failures,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Scripts, folders of scripts, or patterns such as "tests/**/cart*.rhai"
    #[arg(required_unless_present = "failed", value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    device: DeviceOptions,
    /// Where the run's folder goes [default: reports]
    #[arg(long, env = "TAPLINE_OUT", value_name = "DIR")]
    out: Option<PathBuf>,
    /// A value for param("NAME")
    #[arg(long, value_name = "NAME=VALUE", value_parser = parameter)]
    param: Vec<(String, String)>,
    /// The most that one script may take [default: 30min]
    #[arg(long, env = "TAPLINE_SCRIPT_TIMEOUT", value_name = "TIME", value_parser = time)]
    script_timeout: Option<Duration>,
    /// Only scripts with one of these tags
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
    /// No scripts with one of these tags
    #[arg(long, value_delimiter = ',', value_name = "TAG")]
    exclude_tag: Vec<String>,
    /// Run a script that fails up to N more times. One that then passes is flaky
    #[arg(long, env = "TAPLINE_RETRIES", value_name = "N")]
    retries: Option<u32>,
    /// Only the Ith of N equal parts
    #[arg(long, env = "TAPLINE_SHARD", value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    /// Also write JUnit XML here
    #[arg(long, env = "TAPLINE_JUNIT", value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Run the scripts that did not pass in this earlier run
    #[arg(long, value_name = "DIR", conflicts_with = "paths")]
    failed: Option<PathBuf>,
    /// Whose folders to keep
    #[arg(long, env = "TAPLINE_KEEP", value_enum, default_value = "all")]
    keep: Keep,
    /// When all else fails, send the masked screen to the model at OPENAI_BASE_URL and ask what to do
    #[arg(long, env = "TAPLINE_HEAL_WITH_MODEL", value_parser = clap::builder::FalseyValueParser::new())]
    heal_with_model: bool,
    /// Write the baselines of expect_screen that are missing or differ
    #[arg(long)]
    update_baselines: bool,
    /// Take no picture for each step
    #[arg(long, env = "TAPLINE_NO_PICTURES", value_parser = clap::builder::FalseyValueParser::new())]
    no_pictures: bool,
    /// Record each script as a video. Secrets that show on the screen cannot be blanked in it
    #[arg(long, env = "TAPLINE_RECORD", value_parser = clap::builder::FalseyValueParser::new())]
    record: bool,
}

fn parameter(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write it as NAME=VALUE")
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let shard = text
        .split_once('/')
        .and_then(|(number, count)| Some(Shard { number: number.parse().ok()?, count: count.parse().ok()? }));
    shard
        .filter(|shard| (1..=shard.count).contains(&shard.number) && shard.count <= 10_000)
        .ok_or("write it as 2/4, counting from 1")
}

/// The scripts that will run, checked.
struct Plan {
    library: Rc<Library>,
    scripts: Vec<(Entry, Rc<Script>)>,
    /// The paths of all shards' scripts.
    selection: Vec<String>,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Answer> {
    // An earlier job's results must not stand for this one's, also if it is killed.
    let junit = arguments.junit.as_deref();
    junit.filter(|file| file.symlink_metadata().is_ok_and(|it| it.is_file())).map(std::fs::remove_file);
    start(arguments, output).inspect_err(|error| reports::tell_ci_of_refusal(error, junit))
}

fn start(arguments: &Arguments, output: Output) -> Result<Answer> {
    let paths = arguments.failed.as_deref().map_or_else(|| Ok(arguments.paths.clone()), select::unfinished)?;
    let junit = arguments.junit.as_deref();
    if paths.is_empty() {
        let answer = Answer::text("Nothing to run again: no script failed there.");
        return Ok(reports::tell_ci(&SuiteMeta::new(Vec::new()), junit, output, answer));
    }
    let plan = arguments.plan(&paths)?;
    let scripts: Vec<_> = plan.scripts.iter().map(|(_, script)| script.clone()).collect();
    let mistakes = run::check(&plan.library, &scripts);
    if !mistakes.is_empty() {
        let error = Error::usage(format!("Nothing ran, because of {}", count(mistakes.len(), "mistake")));
        reports::tell_ci_of_refusal(&error.hint("`tapline check` lists them."), junit);
        return Ok(check::refusal(&[(&plan.library, mistakes)], "Nothing ran, and the device was not touched."));
    }
    let config = &plan.library.project.config;
    let retries = scripts.first().and_then(|script| script.header.retries).unwrap_or(arguments.retries(config));
    // Or they would stay in memory for the whole suite.
    drop(scripts);
    let is_one_file = matches!(arguments.paths.as_slice(), [only] if only.is_file());
    if is_one_file && retries == 0 && arguments.shard.is_none() && arguments.device.devices(config).len() == 1 {
        arguments.run_one(&plan, output)
    } else {
        arguments.run_suite(plan, output)
    }
}

impl Arguments {
    fn plan(&self, paths: &[PathBuf]) -> Result<Plan> {
        let nothing = |why: &str| Error::usage(format!("Nothing ran: {why}"));
        let Selection { project, paths } = match <[_; 1]>::try_from(select::find(paths)?) {
            Ok([only]) => only,
            Err(none) if none.is_empty() => {
                return Err(
                    nothing("there is no .rhai script there").hint("`tapline init DIR` starts a project with one.")
                );
            }
            Err(several) => {
                let roots = several.iter().map(|selection| format!("  {}", selection.project.root.display()));
                return Err(nothing("these scripts belong to different projects. Run each by itself:").hints(roots));
            }
        };
        let library = Rc::new(Library::new(project));
        let mut scripts = Vec::new();
        for path in &paths {
            if select::is_helper_file(&library.project, &library.project.name_of(path)) {
                if paths.len() > 1 && self.paths.contains(path) {
                    let name = printable(&path.to_string_lossy()).into_owned();
                    warn(&format!("{name} is left out: it is only for other scripts to import."));
                }
                continue;
            }
            let script = library.open(path)?;
            let (file, path) = (script.file().to_owned(), path.to_string_lossy().replace('\\', "/"));
            scripts.push((Entry { file, path, tags: script.header.tags.clone(), attempts: Vec::new() }, script));
        }
        if scripts.is_empty() {
            return Err(nothing("files under lib/ are only for other scripts to import"));
        }
        let tags = Tags { wanted: self.tag.clone(), excluded: self.exclude_tag.clone() };
        // One whose tags are in doubt stays, so that its mistake is told.
        if !scripts.iter().any(|(_, script)| script.header.is_in_doubt) {
            tags.check(scripts.iter().map(|(_, script)| &**script))?;
        }
        scripts.retain(|(_, script)| script.header.is_in_doubt || tags.admit(script));
        if scripts.is_empty() {
            return Err(nothing("the tags leave no script"));
        }
        let selection = scripts.iter().map(|(entry, _)| entry.path.clone()).collect();
        let mine =
            scripts.into_iter().enumerate().filter(|(index, _)| self.shard.is_none_or(|shard| shard.holds(*index)));
        Ok(Plan { library, scripts: mine.map(|(_, script)| script).collect(), selection })
    }

    fn retries(&self, config: &Config) -> u32 {
        self.retries.or(config.retries).unwrap_or(0)
    }

    fn options(&self, library: &Library) -> Result<Options> {
        let (config, params) = (&library.project.config, self.param.iter().cloned().collect());
        let mut pilot = self.device.settings(config);
        pilot.pictures &= !self.no_pictures;
        pilot.records = self.record;
        let masker = library.foreseen_secrets(&params);
        pilot.healing.model = self.heal_with_model.then(|| Model::from_environment(&masker)).transpose()?;
        Ok(Options {
            pilot,
            script_timeout: self.script_timeout.or(config.script_timeout).unwrap_or(DEFAULT_SCRIPT_TIMEOUT),
            masker,
            params,
            accounts: self
                .shard
                .map_or_else(Accounts::default, |shard| Accounts::for_shard(shard.number - 1, shard.count)),
            cancel: signals::next_interruption(),
            caller: Caller::Script,
            updates_baselines: self.update_baselines,
        })
    }

    fn new_folder(&self, project: &Project, name: &str) -> Result<PathBuf> {
        let out = self.out.clone().or_else(|| project.config.out.as_ref().map(|out| project.root.join(out)));
        session::new_folder(&out.unwrap_or_else(|| "reports".into()), name, &project.root)
    }

    /// The command that runs one script again as it ran now.
    fn command(&self, path: &str, device: &str) -> String {
        let mut command = run::command(path, device, &self.param.iter().cloned().collect());
        command.extend(self.device.timeout.map(|timeout| format!(" --timeout {}", timeout.as_secs_f64())));
        command.extend(self.device.no_helper.then_some(" --no-helper"));
        command.extend(self.device.no_heal.then_some(" --no-heal"));
        command
    }

    fn run_one(&self, plan: &Plan, output: Output) -> Result<Answer> {
        let ((entry, script), project) = (&plan.scripts[0], &plan.library.project);
        let options = self.options(&plan.library)?;
        let station = self.device.open(&project.config, &options.cancel)?;
        let folder =
            self.new_folder(project, &Path::new(&entry.file).file_stem().unwrap_or_default().to_string_lossy())?;
        let device = station.driver.info();
        output.say(&format!(
            "{BOLD}{}{BOLD:#} {DIM}on {}{DIM:#}",
            printable(&entry.path),
            printable(&device.to_string())
        ));
        let listener: Box<dyn Listener> = if output.json { Box::new(Notes) } else { Box::<Steps>::default() };
        let command = self.command(&entry.path, &device.id);
        let finished = station
            .run(Run { library: &plan.library, script, path: entry.path.clone(), folder, command, listener }, &options);
        let (folder, meta) = (&finished.folder, &finished.meta);
        let mut text = format!("\n{}", console::verdict(folder, meta));
        let is_removed = self.keep == Keep::Failures
            && matches!(meta.status, Status::Passed | Status::Skipped)
            && std::fs::remove_dir_all(folder).is_ok();
        let report = Some(folder.join(names::REPORT)).filter(|report| report.is_file());
        text.extend(report.iter().map(|report| format!("\n  Report: {}", printable(&report.to_string_lossy()))));
        finished.write_error.iter().for_each(|error| warn(&console::error(error)));
        let attempt = Attempt::of(meta, (!is_removed).then(|| folder.to_string_lossy().into_owned()));
        let suite = SuiteMeta {
            started: meta.started,
            duration_ms: meta.duration_ms,
            ..SuiteMeta::new(vec![Entry { attempts: vec![attempt], ..entry.clone() }])
        };
        let json = serde_json::json!({"status": meta.status, "steps": meta.counts.steps, "report": report, "error": meta.failures.first()});
        let answer = Answer { text, json, exit_code: meta.status.exit_code() };
        Ok(reports::tell_ci(&suite, self.junit.as_deref(), output, answer))
    }

    fn run_suite(&self, plan: Plan, output: Output) -> Result<Answer> {
        let project = &plan.library.project.clone();
        let (options, devices, wiring) =
            (self.options(&plan.library)?, self.device.devices(&project.config), self.device.wiring(&project.config));
        // With one device, a mistake in naming it is told at once, and not once for each script.
        if let [only] = devices.as_slice() {
            crate::suite::station::runtime()?.block_on(crate::device::open::locate(only.as_deref()))?;
        }
        let folder = self.new_folder(
            project,
            &self.shard.map_or("suite".to_owned(), |shard| format!("shard{}of{}", shard.number, shard.count)),
        )?;
        // Each device's thread reads its scripts for itself.
        drop(plan.library);
        let mut meta = SuiteMeta::new(plan.scripts.into_iter().map(|(entry, _)| entry).collect());
        (meta.commit, meta.shard, meta.selection) =
            (git::short_commit(&project.root), self.shard, self.shard.map(|_| plan.selection).unwrap_or_default());
        output.say(&format!(
            "{BOLD}{}{BOLD:#} {DIM}on {}{DIM:#}",
            count(meta.scripts.len(), "script"),
            count(devices.len(), "device")
        ));
        let watcher = Scripts::new(output, meta.scripts.len());
        let suite = Suite {
            project,
            folder: &folder,
            options: &options,
            devices: &devices,
            open: &|device, cancel| {
                Station::open(device, &wiring, cancel, &|note| crate::suite::queue::Watcher::note(&watcher, note))
            },
            retries: self.retries(&project.config),
            keeps_passes: self.keep == Keep::All,
            time_to_return: TIME_TO_RETURN,
            command: &|path, device| self.command(path, device),
            watcher: &watcher,
        };
        let meta = suite.run(meta);
        drop(watcher);
        Ok(reports::tell_ci(&meta, self.junit.as_deref(), output, reports::conclude_suite(&folder, &meta)))
    }
}
