//! The pilot finds, waits and acts. It is the only layer that waits; `docs/waiting.md` gives its rules.

mod advice;
mod apps;
mod camera;
mod compare;
mod evidence;
mod expect;
mod eyes;
mod fields;
mod film;
mod footprint;
mod gestures;
pub mod heal;
mod inbox;
mod log_filter;
mod log_pattern;
mod log_watch;
mod logs;
mod memory;
mod miss;
mod reach;
mod scroll;
mod switches;
mod trust;
mod watch;

pub use compare::Ignored;
pub use expect::{NEVER_SEEN, States, only_the_nearest, text_of};
pub use footprint::megabytes;
pub use gestures::Place;
pub use log_filter::LogFilter;
pub use log_pattern::LogPattern;
pub use reach::Ready;
pub use scroll::Search;

use crate::base::events::{Activity, Event, StepId, Waited};
use crate::base::{Cancel, Code, Error, Result};
use crate::device::Driver;
use crate::screen::matching::{Scene, Typed};
use crate::screen::target::Matcher;
use crate::screen::{Screen, Target};
use crate::session::Recorder;
use crate::vision::ocr::Models;
use camera::Camera;
use log_watch::LogWatch;
use memory::Memory;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;

/// How long a screen may take to react to a touch.
pub const GRACE: Duration = Duration::from_millis(500);

#[derive(Clone, Debug)]
pub struct Settings {
    /// The wait for one target.
    pub timeout: Duration,
    pub pictures: bool,
    pub log: bool,
    /// Whether the whole run is recorded as a video.
    pub records: bool,
    /// The folder of the OCR models.
    pub models: PathBuf,
    pub healing: heal::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        let healing = heal::Settings { unasked: true, ..heal::Settings::default() };
        Self {
            timeout: Duration::from_secs(10),
            pictures: true,
            log: true,
            records: false,
            models: Models::usual_folder(),
            healing,
        }
    }
}

impl Settings {
    /// For a caller that sees each screen and decides for itself.
    #[must_use]
    pub fn without_healing(self) -> Self {
        Self { healing: heal::Settings::default(), ..self }
    }
}

pub struct Pilot {
    driver: Arc<dyn Driver>,
    recorder: Recorder,
    settings: Settings,
    log: LogWatch,
    camera: Camera,
    filming: Option<film::Filming>,
    footprint: footprint::Footprint,
    taken: inbox::Taken,
    memory: Memory,
    eyes: eyes::Eyes,
    pub healer: heal::Healer,
    checkpoints: BTreeMap<String, compare::Checkpoint>,
    typed: Typed,
    /// The field that each target meant when it was filled, since its label may be gone by now.
    held: BTreeMap<String, fields::Held>,
    versions: BTreeMap<String, Option<String>>,
    step: Step,
}

/// The step that is running.
#[derive(Default)]
struct Step {
    id: Option<StepId>,
    /// The call, with `{}` for its target, for hints.
    call: String,
    timeout: Option<Duration>,
    activity: Activity,
    /// Whether it is known if the text to type is a password.
    has_seen_the_field: bool,
    /// Every part of its targets.
    sought: Vec<Matcher>,
    /// Whether they were looked for in the picture before the last touch, and whether there was no such picture.
    has_looked_back: bool,
    may_have_been_there: bool,
    /// Whether all text in blind regions is wanted.
    reads_everything: bool,
    healing: heal::Attempts,
    /// What it found no match for because of a dialog, and the same of the step before.
    hidden: Option<Target>,
    hidden_before: Option<Target>,
}

/// What ends a step from outside.
#[derive(Clone, Default)]
pub struct Bounds {
    pub cancel: Cancel,
    /// When the whole script's time is up, and how long that time is.
    pub deadline: Option<(Instant, Duration)>,
}

impl Bounds {
    pub fn check(&self) -> Result<()> {
        match self.deadline {
            _ if self.cancel.is_cancelled() => Err(Error::interrupted()),
            Some((deadline, limit)) if Instant::now() >= deadline => Err(Error::new(
                Code::Limit,
                format!("The script ran for longer than its limit of {}", crate::base::text::duration(limit)),
            )
            .hint("If it needs more, raise --script-timeout.")),
            _ => Ok(()),
        }
    }

    /// Runs `work` until it ends or a bound is reached.
    pub async fn keep<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.check()?;
        let time_is_up = async {
            match self.deadline {
                Some((deadline, _)) => tokio::time::sleep_until(deadline).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            result = work => return result,
            () = self.cancel.cancelled() => {}
            () = time_is_up => {}
        }
        Err(self.check().err().unwrap_or_else(Error::interrupted))
    }
}

impl Pilot {
    /// Starts to follow the device's log, so that all that happens from here on is in it.
    pub async fn start(driver: Arc<dyn Driver>, recorder: Recorder, settings: Settings) -> Result<Self> {
        let log = LogWatch::start(&driver, &recorder, settings.log).await?;
        let camera = Camera::new(driver.clone(), recorder.clone(), settings.pictures);
        let mut pilot = Self {
            driver,
            recorder,
            settings,
            log,
            camera,
            filming: None,
            footprint: Default::default(),
            taken: Default::default(),
            memory: Memory::default(),
            eyes: eyes::Eyes::default(),
            healer: heal::Healer::default(),
            checkpoints: BTreeMap::new(),
            typed: Typed::default(),
            held: BTreeMap::new(),
            versions: BTreeMap::new(),
            step: Step::default(),
        };
        if pilot.settings.records {
            pilot.record_the_run().await;
        }
        Ok(pilot)
    }

    pub fn driver(&self) -> &dyn Driver {
        &*self.driver
    }

    /// The apps that were launched, with their versions.
    pub fn versions(&self) -> &BTreeMap<String, Option<String>> {
        &self.versions
    }

    /// `call` is the step as a script would write it, with `{}` for its target.
    pub fn begin_step(&mut self, id: StepId, call: String, timeout: Option<Duration>) {
        self.step = Step { id: Some(id), call, timeout, hidden_before: self.step.hidden.take(), ..Step::default() };
    }

    pub fn attempts(&mut self) -> &mut heal::Attempts {
        &mut self.step.healing
    }

    pub fn healing(&mut self) -> &mut heal::Settings {
        &mut self.settings.healing
    }

    /// Ends when the app under test crashes or hangs. Race a step against it.
    pub fn incident(&self) -> impl Future<Output = Error> + use<> {
        self.log.incident()
    }

    /// Adds what only hindsight shows: a crash behind the result, and the screen at a failure.
    pub async fn end_step<T>(&mut self, mut result: Result<T>, cancel: &Cancel) -> (Result<T>, Activity) {
        let code = result.as_ref().err().map(|error| error.code);
        let can_look =
            code.is_some_and(|code| !matches!(code, Code::Device | Code::Interrupted | Code::Usage | Code::Skipped));
        if can_look {
            cancel.run_until_cancelled(self.log.catch_up()).await;
        }
        if let Some(crash) = self.log.take_incident() {
            result = Err(crash);
            self.memory.forget_sight();
        }
        if can_look && !self.camera.has_witnessed(self.step.id) {
            cancel.run_until_cancelled(self.witness_failure()).await;
        }
        self.learn(result.as_ref().err());
        self.pass_on_notes();
        (result, std::mem::take(&mut self.step.activity))
    }

    /// Fails unless a line written to the device's log arrives here.
    pub async fn prove_log(&self) -> Result<()> {
        self.log.catch_up().await
    }

    /// Whether a video or a part of the log has been started, and not stopped.
    pub fn is_capturing(&self) -> bool {
        self.is_recording() || !self.log.captures().is_empty()
    }

    pub fn has_seen_the_field(&self) -> bool {
        self.step.has_seen_the_field
    }

    /// Gives a step that read nothing the last screen that was read, if that is still current.
    pub fn show_last_screen(&mut self, step: StepId) {
        self.step.id = Some(step);
        if let Some(sight) = self.memory.sight.clone() {
            self.witness(&sight.screen, None, None);
        }
    }

    /// Waits out the last touch, because a crash that it causes still fails the run.
    pub async fn conclude(&mut self) -> Result<()> {
        if (self.log.is_following() && self.memory.awaits_reaction() || self.camera.wants_a_still_screen())
            && let Some(screen) = self.calm().await?
        {
            self.camera.witness(None, &screen, self.memory.still_since());
        }
        let whole = self.log.finish(&self.recorder).await;
        self.log.take_incident().map_or(whole, Err)
    }

    /// Puts the device's settings back, and hands over the last of the evidence.
    pub async fn stop(&mut self) {
        self.footprint.stop_sampling();
        if let Err(error) = self.finish_recording().await {
            self.note_missing_recording(&error);
        }
        if let Ok(system) = self.driver.system()
            && let Err(error) = system.restore().await
        {
            self.recorder.note(&format!("A setting of the phone could not be put back: {}", error.message));
        }
        self.camera.finish().await;
        self.driver.end_run().await;
        self.pass_on_notes();
    }

    fn pass_on_notes(&self) {
        self.driver.take_notes().iter().for_each(|note| self.recorder.note(note));
    }

    pub async fn wait(&mut self, time: Duration) -> Result<()> {
        self.memory.forget_sight();
        if !self.driver.is_frozen() {
            tokio::time::sleep(time).await;
        }
        self.camera.witness_next(self.step.id);
        Ok(())
    }

    /// Call after anything that may have changed the screen without a touch.
    pub fn forget_screen(&mut self) {
        self.memory.forget_sight();
    }

    pub fn scene<'a>(&'a self, screen: &'a Screen) -> Scene<'a> {
        Scene { screen, typed: Some(&self.typed) }
    }

    /// The last read, unless there has been a touch since.
    pub fn last_screen(&self) -> Option<&Screen> {
        self.memory.sight.as_ref().map(|sight| &*sight.screen)
    }

    pub fn timeout(&self) -> Duration {
        self.step.timeout.unwrap_or(self.settings.timeout)
    }

    pub fn remark(&mut self, text: impl Into<String>) {
        self.step.activity.remarks.push(text.into());
    }

    /// Lists a file of the run's folder under this step.
    fn attach(&self, file: &str) {
        self.step.id.into_iter().for_each(|step| self.recorder.emit(Event::Attached { step, file: file.to_owned() }));
    }

    fn waited(&mut self, reason: &str, time: Duration) {
        let waited = &mut self.step.activity.waited;
        match waited.iter_mut().find(|earlier| earlier.reason == reason) {
            Some(earlier) => earlier.ms += time.as_millis() as u64,
            None if time.as_millis() > 0 => {
                waited.push(Waited { reason: reason.to_owned(), ms: time.as_millis() as u64 })
            }
            None => {}
        }
    }

    fn call_with(&self, target: &Target) -> String {
        if self.step.call.contains("{}") {
            self.step.call.replacen("{}", &target.to_string(), 1)
        } else {
            target.to_string()
        }
    }
}
