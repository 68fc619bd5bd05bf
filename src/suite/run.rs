//! One script on one device, from its folder's creation to its report.

use super::station::Station;
use crate::actions::{Accounts, Caller, Environment, Performer};
use crate::base::events::{Failure, Listener};
use crate::base::mask::Masker;
use crate::base::{Cancel, Code, Error, Result};
use crate::pilot::{self, Bounds, Pilot};
use crate::project::Project;
use crate::project::fixes::Fixes;
use crate::script::check::Checker;
use crate::script::{Host, Library, Script};
use crate::session::folder::{DeviceMeta, RunMeta};
use crate::session::{Finished, Recorder, RunSession};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;
use tokio::time::Instant;

pub const DEFAULT_SCRIPT_TIMEOUT: Duration = Duration::from_secs(30 * 60);
/// CI systems kill a job soon after asking it to stop, and the report must be written by then.
const CLEAN_UP_AFTER_INTERRUPTION: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Options {
    pub pilot: pilot::Settings,
    pub script_timeout: Duration,
    pub params: BTreeMap<String, String>,
    pub accounts: Accounts,
    /// One for all scripts, since each one's git diff and log can hold the others' secrets.
    pub masker: Masker,
    pub cancel: Cancel,
    pub caller: Caller,
    pub updates_baselines: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            pilot: pilot::Settings::default(),
            script_timeout: DEFAULT_SCRIPT_TIMEOUT,
            params: BTreeMap::new(),
            accounts: Accounts::default(),
            masker: Masker::default(),
            cancel: Cancel::new(),
            caller: Caller::Script,
            updates_baselines: false,
        }
    }
}

pub struct Run<'a> {
    pub library: &'a Rc<Library>,
    pub script: &'a Script,
    /// The script, from the working folder.
    pub path: String,
    /// Empty, and this run's alone.
    pub folder: PathBuf,
    /// The command that runs this script again.
    pub command: String,
    pub listener: Box<dyn Listener>,
}

/// The command line that runs a script.
pub fn command(path: &str, device: &str, params: &BTreeMap<String, String>) -> String {
    let params = params.iter().flat_map(|(name, value)| ["--param".to_owned(), format!("{name}={value}")]);
    crate::device::adb::command(
        ["tapline", "run", path, "--device", device].map(str::to_owned).into_iter().chain(params),
    )
}

/// The mistakes of these scripts, of their imports, and of the project's `before_each` and `after_each`.
pub fn check(library: &Library, scripts: &[Rc<Script>]) -> Vec<Failure> {
    let (mut checker, config) = (Checker::new(library), &library.project.config);
    let mut failures = Vec::new();
    for hook in [&config.before_each, &config.after_each].into_iter().flatten() {
        match library.import(hook) {
            Ok(script) => checker.test(&script),
            Err(error) => failures.push(error.hint("It is named in tapline.toml.").into()),
        }
    }
    for script in scripts {
        if super::select::is_helper_file(&library.project, script.file()) {
            checker.module(script)
        } else {
            checker.test(script)
        }
    }
    failures.extend(checker.finish());
    failures
}

/// A dry run proves nothing, so it never counts as passed.
pub(super) fn dry_run_verdict(caller: &Caller, mut failures: Vec<Failure>) -> Vec<Failure> {
    failures.extend(caller.is_dry_run().then(|| Error::new(Code::Skipped, "Skipped: this was a dry run").into()));
    failures
}

impl Station {
    pub(super) fn meta(&self, file: &str) -> RunMeta {
        let info = self.driver.info();
        RunMeta::new(file, DeviceMeta { id: info.id.clone(), model: info.model.clone(), system: info.system.clone() })
    }

    pub fn performer(
        &self,
        project: &Project,
        recorder: Recorder,
        options: &Options,
        bounds: Bounds,
    ) -> Result<Performer> {
        self.driver.secrets().iter().for_each(|secret| recorder.add_secret(secret));
        let mut settings = options.pilot.clone();
        // A single command leaves nothing in the folder that it happens to run in.
        settings.healing.fixes = recorder.saves_evidence().then(|| Fixes::of(&project.root));
        let starting = Pilot::start(self.driver.clone(), recorder.clone(), settings);
        let pilot = self.runtime.block_on(bounds.keep(starting))?;
        project.config.app.iter().for_each(|app| pilot.put_under_test(app.split('/').next().unwrap_or(app)));
        let Options { params, accounts, caller, .. } = options.clone();
        let mut environment = Environment::new(project.clone(), params, recorder, accounts, caller);
        environment.updates_baselines = options.updates_baselines;
        Ok(Performer::new(pilot, environment, bounds))
    }

    pub fn run(&self, run: Run, options: &Options) -> Finished {
        self.run_noting(run, options, &mut None)
    }

    /// `replay`, if it is set, gets the steps that worked.
    pub fn run_noting(&self, run: Run, options: &Options, replay: &mut Option<Vec<String>>) -> Finished {
        let (_clock, project) = (self.runtime.enter(), &run.library.project);
        let meta = RunMeta {
            path: run.path,
            tags: run.script.header.tags.clone(),
            command: run.command,
            ..self.meta(run.script.file())
        };
        self.driver.secrets().iter().for_each(|secret| options.masker.add(secret));
        let mut session = RunSession::start(run.folder, meta, &project.root, options.masker.clone(), run.listener);
        let recorder = session.recorder().clone();
        recorder.save_script(run.script.written());
        let bounds = Bounds {
            cancel: options.cancel.clone(),
            deadline: Some((Instant::now() + options.script_timeout, options.script_timeout)),
        };
        let failures = match self.performer(project, recorder, options, bounds) {
            Err(error) => vec![error.into()],
            Ok(mut performer) => {
                performer.replay = replay.take();
                performer.pilot.healing().permissions = run.script.header.permissions;
                let host = Host::new(self.runtime.clone(), run.library.clone(), performer);
                let failures = self.play(&host, run.library, run.script, options);
                *replay = host.performer().replay.take();
                let pilot = &mut host.performer().pilot;
                self.runtime.block_on(pilot.stop());
                session.meta().apps = pilot.versions().clone();
                failures
            }
        };
        crate::report::finish(session, dry_run_verdict(&options.caller, failures))
    }

    /// Runs a part of a script as it is, with no `before_each`, no folder and no verdict.
    pub fn try_out(
        &self,
        library: &Rc<Library>,
        script: &Script,
        options: &Options,
        listener: Box<dyn Listener>,
    ) -> Vec<Failure> {
        let _clock = self.runtime.enter();
        let bounds = || Bounds {
            cancel: options.cancel.clone(),
            deadline: Some((Instant::now() + options.script_timeout, options.script_timeout)),
        };
        let recorder = Recorder::unsaved(options.masker.clone(), listener);
        let host = match self.performer(&library.project, recorder, options, bounds()) {
            Ok(performer) => Host::new(self.runtime.clone(), library.clone(), performer),
            Err(error) => return vec![error.into()],
        };
        host.performer().pilot.healing().permissions = script.header.permissions;
        let mut failures = run_steps(&host, script);
        self.conclude(&host, &mut failures);
        failures.extend(host.clean_up(clean_up_bounds(options)));
        self.runtime.block_on(host.performer().pilot.stop());
        options.masker.apply(failures)
    }

    fn play(&self, host: &Host, library: &Library, script: &Script, options: &Options) -> Vec<Failure> {
        let config = &library.project.config;
        let mut failures = run_hook(host, library, config.before_each.as_deref(), "Before each");
        if failures.is_empty() {
            failures = run_steps(host, script);
        }
        self.conclude(host, &mut failures);
        if failures.iter().any(|failure| failure.error.code == Code::Device) {
            return failures;
        }
        let before = host.performer().performed();
        failures.extend(host.clean_up(clean_up_bounds(options)));
        failures.extend(run_hook(host, library, config.after_each.as_deref(), "After each"));
        failures.extend(host.run_cleanups());
        if host.performer().performed() > before {
            self.conclude(host, &mut failures);
        }
        // A skip does not hide a clean-up that failed.
        failures.sort_by_key(|failure| failure.error.code == Code::Skipped);
        failures
    }

    /// A crash that the last step caused, or a device that is gone by now, still decides a run that has passed.
    fn conclude(&self, host: &Host, failures: &mut Vec<Failure>) {
        if failures.is_empty() {
            failures.extend(self.runtime.block_on(host.performer().conclude()).err().map(|failure| *failure));
        }
    }
}

fn run_steps(host: &Host, script: &Script) -> Vec<Failure> {
    let before = host.performer().performed();
    let failures = host.run(script);
    if failures.is_empty() && host.performer().performed() == before {
        let error = Error::usage("Nothing ran: the script came to its end without performing a step");
        return vec![error.hint("To leave a script out on purpose, use skip(\"why\").").into()];
    }
    failures
}

fn clean_up_bounds(options: &Options) -> Bounds {
    let (limit, cancel) = match options.cancel.is_cancelled() {
        true => (CLEAN_UP_AFTER_INTERRUPTION, Cancel::new()),
        false => (options.script_timeout.max(options.pilot.timeout), options.cancel.clone()),
    };
    Bounds { cancel, deadline: Some((Instant::now() + limit, limit)) }
}

fn run_hook(host: &Host, library: &Library, file: Option<&str>, title: &str) -> Vec<Failure> {
    let Some(file) = file else { return Vec::new() };
    let script = match library.import(file) {
        Ok(script) => script,
        Err(error) => return vec![error.into()],
    };
    host.performer().environment.recorder.save_import(script.file(), script.written());
    host.performer().open_group("hook", title, None, Vec::new());
    let failures = host.run(&script);
    host.performer().close_group(failures.first().map(|failure| &failure.error));
    failures
}
