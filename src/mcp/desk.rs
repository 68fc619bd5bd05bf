//! One device's thread: its connection, the run that its calls add up to, and the elements last numbered.

use super::permit::Guarded;
use super::tools::Call;
use super::{Reply, Settings};
use crate::actions::{Value, catalog, standard};
use crate::base::events::{Event, Listener, Record};
use crate::base::text::{file_name_part, printable, read_file};
use crate::base::{Cancel, Code, Error, Result};
use crate::pilot::NEVER_SEEN;
use crate::screen::choose::Purpose;
use crate::screen::{Screen, Target, saved};
use crate::session::folder::{self, names};
use crate::session::{self, Finished};
use crate::suite::live::{Draft, Keep, Live};
use crate::suite::station::Station;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{mpsc, oneshot};

/// After this long with no call the run ends, and the phone is left to other tools.
const IDLE: Duration = Duration::from_secs(10 * 60);
/// A longer run goes on in a new folder, so that its report stays small enough to open.
const MOST_STEPS_IN_A_RUN: u32 = 2000;
/// The end of a run would stop a video that the agent is going to ask for.
const MOST_STEPS_WHILE_CAPTURING: u32 = 20_000;
/// Nobody wants a longer script, and without a limit it is what makes a server grow.
const MOST_DRAFT_LINES: usize = 4000;
const READ_AGAIN: &str = "Call phone_get_page_state, and use its numbers.";

pub struct Job {
    pub call: Call,
    pub cancel: Cancel,
    pub answer: oneshot::Sender<Reply>,
}

pub struct Desk {
    pub settings: Arc<Settings>,
    device: String,
    station: Option<Station>,
    live: Option<Live>,
    /// What worked in runs that ended without the agent asking.
    carried: Draft,
    numbered: Option<Arc<Screen>>,
    guard: Option<Arc<Guarded>>,
    pub captures: Vec<(String, crate::vision::diff::Masked)>,
    /// Of the call that is being answered.
    pub cancel: Cancel,
}

struct Notes(fn(&str));

impl Listener for Notes {
    fn hear(&mut self, record: &Record) {
        if let Event::Note { text } = &record.event {
            self.0(&printable(text));
        }
    }
}

impl Desk {
    pub fn new(settings: Arc<Settings>, device: String) -> Self {
        let (carried, cancel) = Default::default();
        Self {
            settings,
            device,
            station: None,
            live: None,
            carried,
            numbered: None,
            guard: None,
            captures: Vec::new(),
            cancel,
        }
    }

    pub fn serve(mut self, mut jobs: mpsc::Receiver<Job>) {
        loop {
            // The runtime goes on following the log and saving pictures between calls.
            let next = match &self.station {
                Some(station) => station.runtime.block_on(async { tokio::time::timeout(IDLE, jobs.recv()).await }),
                None => Ok(jobs.blocking_recv()),
            };
            match next {
                Ok(Some(Job { call, cancel, answer })) => _ = answer.send(self.answer(call, cancel)),
                Ok(None) => break,
                Err(_) => self.hang_up(),
            }
        }
        self.hang_up();
    }

    fn answer(&mut self, call: Call, cancel: Cancel) -> Reply {
        let is_full = |Live { performer, .. }: &Live| {
            let most = if performer.pilot.is_capturing() { MOST_STEPS_WHILE_CAPTURING } else { MOST_STEPS_IN_A_RUN };
            performer.performed() >= most
        };
        if self.live.as_ref().is_some_and(is_full) {
            self.end_run();
        }
        self.cancel = cancel;
        let reply = self.claim().and_then(|()| call.run(self)).unwrap_or_else(Reply::from);
        if reply.error().is_some_and(|error| error.code == Code::Device) {
            self.hang_up();
        }
        self.station.iter_mut().for_each(Station::release);
        reply
    }

    fn claim(&mut self) -> Result<()> {
        if self.cancel.is_cancelled() {
            return Err(Error::interrupted());
        }
        let Settings { wiring, tell, .. } = &*self.settings;
        match &mut self.station {
            Some(station) => station.reclaim(&self.cancel, tell)?,
            None => {
                let mut station = Station::open(Some(&self.device), wiring, &self.cancel, tell)?;
                self.guard = station.driver.desktop().is_ok().then(|| Arc::new(Guarded::new(station.driver.clone())));
                self.guard.iter().for_each(|guard| station.driver = guard.clone());
                self.station = Some(station);
            }
        }
        self.live.iter_mut().for_each(|live| live.obey(self.cancel.clone()));
        Ok(())
    }

    fn hang_up(&mut self) {
        self.end_run();
        self.guard.iter().for_each(|guard| self.station().runtime.block_on(guard.leave()));
        // A demo phone would lose its state.
        if crate::device::open::kind_of(&self.device) != Some("demo") {
            (self.guard, self.station) = (None, None);
        }
    }

    pub fn end_run(&mut self) -> Option<Finished> {
        let mut live = self.live.take()?;
        self.carried = std::mem::take(&mut live.draft);
        if self.carried.len() >= MOST_DRAFT_LINES {
            self.carried = Draft::default();
            self.carried.add("// The steps before these were too many to keep here. Their runs' folders have them.");
        }
        let finished = live.finish()?;
        finished.write_error.iter().for_each(|error| (self.settings.tell)(&error.message));
        (self.settings.tell)(&format!("Report: {}", finished.folder.join(names::REPORT).display()));
        Some(finished)
    }

    pub fn station(&self) -> &Station {
        self.station.as_ref().expect("a call claims its device first")
    }

    pub fn guard(&self) -> Result<&Guarded> {
        self.guard
            .as_deref()
            .ok_or_else(|| Error::usage("This tool is for the desktop").hint("Start the server with --device desktop."))
    }

    pub fn draft(&mut self) -> &mut Draft {
        self.live.as_mut().map_or(&mut self.carried, |live| &mut live.draft)
    }

    pub fn live(&mut self) -> Result<&mut Live> {
        if self.live.is_none() {
            let Settings { project, reports, options, keeps_runs, tell, .. } = &*self.settings;
            let folder = keeps_runs.then(|| session::new_folder(reports, "agent", &project.root)).transpose()?;
            let keep = folder.map(|folder| {
                let script = folder.join(names::SCRIPT).to_string_lossy().into_owned();
                let command =
                    crate::suite::run::command(&script, &self.station().driver.info().id, &Default::default());
                Keep { folder, title: "An agent's calls".to_owned(), command }
            });
            let mut live = Live::start(self.station(), project, options, keep, Box::new(Notes(*tell)))?;
            // An agent sees each screen, and its numbers must stay true.
            live.performer.pilot.healing().unasked = false;
            live.draft = std::mem::take(&mut self.carried);
            live.obey(self.cancel.clone());
            self.live = Some(live);
        }
        Ok(self.live.as_mut().expect("it was started above"))
    }

    pub fn perform(&mut self, action: &str, values: Vec<(&str, Value)>) -> Result<Value> {
        let action = catalog::named(action).expect("tools name only actions of the catalog");
        let args = action.bind_named(values)?;
        if standard::import_for(action).is_none() {
            return self.live()?.perform(action, &args);
        }
        self.live()?;
        let (live, result) = self.live.take().expect("it was started above").perform_standard(action, &args);
        self.live = Some(live);
        result
    }

    /// Whether the last step was an absence that may only be a misspelling.
    pub fn never_saw_it(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.performer.last_remarks.iter().any(|remark| remark == NEVER_SEEN))
    }

    /// Where one process leaves the numbered screen for the next.
    fn numbered_file(&self) -> Option<PathBuf> {
        let name = format!("numbered_{}.json", file_name_part(&crate::device::open::shown(&self.device)));
        (!self.settings.keeps_runs).then(|| self.settings.reports.join(name))
    }

    pub fn remember_numbers(&mut self, screen: Arc<Screen>) -> Result<()> {
        if let Some(file) = self.numbered_file() {
            folder::write(&file, saved::to_json(&screen).to_string())?;
        }
        self.numbered = Some(screen);
        Ok(())
    }

    /// A target for the element that had this number, if it is still there.
    pub fn element(&mut self, index: usize, purpose: Option<Purpose>) -> Result<Target> {
        let left = || saved::from_json(&read_file(&self.numbered_file()?, 32).ok()?).ok().map(Arc::new);
        let earlier = self.numbered.clone().or_else(left);
        let earlier = earlier.ok_or_else(|| Error::usage("No elements have been numbered yet").hint(READ_AGAIN))?;
        self.live()?.element(&earlier, index, purpose).map_err(|error| error.hint(READ_AGAIN))
    }
}
