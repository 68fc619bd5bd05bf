//! A run that has no script yet: its steps come one at a time, and those that worked become one.

use super::run::{Options, dry_run_verdict};
use super::station::Station;
use crate::actions::{Action, Args, Effect, Performer, Value, standard};
use crate::base::events::{Failure, Listener, Location};
use crate::base::mask::Masker;
use crate::base::text::quoted;
use crate::base::{Cancel, Code, Error, Result};
use crate::pilot::{Bounds, Pilot};
use crate::project::Project;
use crate::report;
use crate::screen::choose::Purpose;
use crate::screen::{Screen, Target};
use crate::script::{Host, Library, typed_password};
use crate::session::folder::{RunMeta, names};
use crate::session::{Finished, Recorder, RunSession};
use std::path::PathBuf;
use std::rc::Rc;
use tokio::runtime::Runtime;

const MOST_FAILURES: usize = 20;

/// Script lines, as they are written down.
#[derive(Clone, Default)]
pub struct Draft {
    text: String,
    lines: usize,
}

impl Draft {
    pub fn add(&mut self, code: &str) {
        for line in code.lines() {
            self.text.extend([line, "\n"]);
            self.lines += 1;
        }
    }

    pub fn len(&self) -> usize {
        self.lines
    }

    pub fn truncate(&mut self, lines: usize) {
        self.text.truncate(self.text.split_inclusive('\n').take(lines).map(str::len).sum());
        self.lines = self.lines.min(lines);
    }

    pub fn ends_with(&self, line: &str) -> bool {
        self.text.lines().next_back() == Some(line)
    }

    pub fn is_empty(&self) -> bool {
        self.lines == 0
    }

    /// The script, and the secrets that it needs and that had no name.
    pub fn script(&self, masker: &Masker) -> (String, Vec<String>) {
        masker.script(&self.text)
    }
}

pub struct Live {
    runtime: Rc<Runtime>,
    /// Nothing if no folder is kept.
    session: Option<RunSession>,
    pub performer: Performer,
    /// What worked.
    pub draft: Draft,
    /// The run's own script, in which what failed or only looked is a comment.
    transcript: Draft,
    failures: Vec<Failure>,
}

/// Where a live run is kept, and what it is called in its report.
pub struct Keep {
    pub folder: PathBuf,
    pub title: String,
    pub command: String,
}

impl Live {
    pub fn start(
        station: &Station,
        project: &Project,
        options: &Options,
        keep: Option<Keep>,
        listener: Box<dyn Listener>,
    ) -> Result<Self> {
        let _clock = station.runtime.enter();
        let (session, recorder) = match keep {
            Some(Keep { folder, title, command }) => {
                let meta = RunMeta { path: title, command, ..station.meta(names::SCRIPT) };
                let session = RunSession::start(folder, meta, &project.root, options.masker.clone(), listener);
                let recorder = session.recorder().clone();
                (Some(session), recorder)
            }
            None => (None, Recorder::unsaved(options.masker.clone(), listener)),
        };
        let performer = match station.performer(project, recorder, options, Bounds::default()) {
            Ok(performer) => performer,
            Err(error) => {
                session.map(|session| report::finish(session, vec![error.clone().into()]));
                return Err(error);
            }
        };
        let [draft, transcript] = Default::default();
        Ok(Self { runtime: station.runtime.clone(), session, performer, draft, transcript, failures: Vec::new() })
    }

    pub fn recorder(&self) -> &Recorder {
        &self.performer.environment.recorder
    }

    /// What ends the steps from here on.
    pub fn obey(&mut self, cancel: Cancel) {
        self.performer.set_bounds(Bounds { cancel, deadline: None });
    }

    fn next_line(&self, title: &str) -> Option<Location> {
        let (line, length) = (self.transcript.len() + 1, title.chars().count());
        Some(Location { file: names::SCRIPT.to_owned(), line, column: 1, length })
    }

    pub fn perform(&mut self, action: &Action, args: &Args) -> Result<Value> {
        typed_password(args).inspect(|password| self.recorder().add_secret(password));
        let title = args.title();
        let place = self.next_line(&title);
        let result = self.runtime.block_on(self.performer.perform(action, args, place));
        // What is typed stays out of the run until its field is known to be no password field.
        let discreet = args.discreet_title().filter(|_| !self.performer.pilot.has_seen_the_field());
        let replay = action.replay_of(args).filter(|_| result.is_ok());
        replay.iter().for_each(|line| self.draft.add(line));
        match (replay, discreet) {
            (Some(line), None) => self.transcript.add(&line),
            (_, discreet) => {
                self.note(&format!("{}{}", if result.is_ok() { "" } else { "failed: " }, discreet.unwrap_or(title)))
            }
        }
        self.outcome(result)
    }

    /// As [`Self::perform`], for a function of a standard module.
    pub fn perform_standard(mut self, function: &Action, args: &Args) -> (Self, Result<Value>) {
        let (title, environment) = (args.title(), &self.performer.environment);
        if environment.caller.is_dry_run() && function.effect != Effect::Looks {
            let result = self.look(&format!("{title}, not done in a dry run"), async |_| Ok(Value::Nothing));
            return (self, result);
        }
        let library = Library::new(environment.project.clone()).used_by(environment.caller.clone());
        let (place, runtime) = (self.next_line(&title), self.runtime.clone());
        let _clock = runtime.enter();
        let host = Host::new(self.runtime.clone(), Rc::new(library), self.performer);
        let result = host.call_standard(function, args, place);
        self.performer = host.into_performer();
        match function.replay_of(args).filter(|_| result.is_ok()).zip(standard::import_for(function)) {
            Some((line, import)) => {
                for lines in [&mut self.draft, &mut self.transcript] {
                    lines.add(&if lines.text.lines().any(|it| it.starts_with(&import)) {
                        line.clone()
                    } else {
                        format!("{import} {line}")
                    });
                }
            }
            None => self.note(&title),
        }
        let result = self.outcome(result);
        (self, result)
    }

    /// A step that only looks, and so is no part of the script.
    pub fn look<T>(&mut self, title: &str, work: impl AsyncFnOnce(&mut Pilot) -> Result<T>) -> Result<T> {
        let place = self.next_line(title);
        let result = self.runtime.block_on(self.performer.look(title, place, work));
        self.note(title);
        self.outcome(result)
    }

    /// A target for the element that had this number on an `earlier` screen, if it is still there.
    pub fn element(&mut self, earlier: &Screen, index: usize, purpose: Option<Purpose>) -> Result<Target> {
        let masker = self.recorder().masker().clone();
        self.look(&format!("Find element {index} again"), async |pilot| {
            let elements = pilot.scene(earlier).elements();
            let element = elements.iter().find(|element| element.index == index);
            let element = element
                .ok_or_else(|| Error::usage(format!("There is no element {index}: the page had {}", elements.len())))?;
            let purpose = purpose.unwrap_or(element.role.purpose());
            if purpose != Purpose::Tap && purpose != element.role.purpose() {
                return Err(Error::usage(format!(
                    "Element {index} is a {}, which this is not for",
                    element.role.name()
                )));
            }
            let screen = pilot.whole_screen().await?.masked(&masker);
            pilot.scene(&screen).recognise(pilot.scene(earlier), element.node, purpose).ok_or_else(|| {
                let what = format!("Element {index}, {}, is gone or the page has changed", quoted(&element.label));
                Error::new(Code::NotFound, what).hint("Nothing was touched.")
            })
        })
    }

    /// Waits for something other than the device, which goes on being followed.
    pub fn wait_for<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.runtime.block_on(self.performer.bounds().keep(work))
    }

    /// Gives the run its verdict, whatever failed on the way there.
    pub fn decide(&mut self, failure: Option<Error>) {
        let _clock = self.runtime.enter();
        self.failures = failure.into_iter().map(Failure::from).collect();
        self.failures.iter_mut().for_each(|failure| self.performer.record_failure(failure));
    }

    /// Takes in a script that ran on the same device, in a run of its own.
    pub fn include(&mut self, finished: &Finished, replay: &[String]) {
        self.performer.pilot.forget_screen();
        let name = finished.folder.file_name().unwrap_or_default().to_string_lossy();
        let title = format!("Run {}, reported in {name}", finished.meta.file);
        let failure = finished.meta.failures.iter().find(|failure| failure.error.code != Code::Skipped);
        self.obey(Cancel::new());
        _ = self.look(&title, async |_| failure.map_or(Ok(()), |failure| Err(failure.error.clone())));
        for line in replay {
            self.draft.add(line);
            self.transcript.add(line);
        }
    }

    fn note(&mut self, text: &str) {
        self.transcript.add(&format!("// {}", text.replace('\n', " ")));
    }

    fn outcome<T>(&mut self, result: Result<T, Box<Failure>>) -> Result<T> {
        result.map_err(|failure| {
            self.failures.extend((self.failures.len() < MOST_FAILURES).then(|| (*failure).clone()));
            failure.error
        })
    }

    /// Unless its verdict has been decided, it has passed only if no step failed.
    pub fn finish(mut self) -> Option<Finished> {
        let _clock = self.runtime.enter();
        self.performer.set_bounds(Bounds::default());
        if self.failures.is_empty() && self.session.is_some() {
            self.failures.extend(self.runtime.block_on(self.performer.conclude()).err().map(|failure| *failure));
        }
        self.runtime.block_on(self.performer.pilot.stop());
        let mut session = self.session?;
        session.recorder().save_script(&self.transcript.script(session.recorder().masker()).0);
        session.meta().apps = self.performer.pilot.versions().clone();
        Some(report::finish(session, dry_run_verdict(&self.performer.environment.caller, self.failures)))
    }
}
