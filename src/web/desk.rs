//! One device's thread. It reads the screen between the jobs that it is given.

use super::Site;
use super::view::{Part, View};
use crate::base::{Cancel, Code, Error, Result, lock};
use crate::device::open;
use crate::report::html::Tree;
use crate::suite::live::Live;
use crate::suite::run::Options;
use crate::suite::station::{self, Station};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

const TRY_AGAIN: Duration = Duration::from_secs(1);
/// After this long with no page, the phone and its helper are left to other tools.
const IDLE: Duration = Duration::from_secs(10);
const ASK_FOR_TURN: Duration = Duration::from_millis(100);
const BETWEEN_READS: Duration = Duration::from_millis(60);

pub type Job = Box<dyn FnOnce(&mut Desk) + Send>;

/// Without its connection a demo phone would lose its state, and a grid its session.
pub fn has_state_to_lose(device: &str) -> bool {
    matches!(open::kind_of(device), Some("demo" | "webdriver" | "desktop"))
}

pub struct Desk {
    pub site: Arc<Site>,
    pub view: View,
    /// Of the job that is being done.
    pub cancel: Cancel,
    name: String,
    job: Arc<Mutex<Option<Cancel>>>,
    closing: Cancel,
    live: Option<Live>,
    /// Ends when the device is lost.
    filming: Option<AbortOnDropHandle<Error>>,
    station: Option<Station>,
    /// Whether another tapline had the device at the last try.
    is_turned_away: bool,
}

enum Next {
    Job(Job),
    Look,
    Lost(Error),
    Idle,
    Close,
}

impl Desk {
    pub fn new(site: Arc<Site>, name: String, view: View, job: Arc<Mutex<Option<Cancel>>>, closing: Cancel) -> Self {
        let (station, live, filming) = Default::default();
        Self { site, name, view, job, cancel: closing.clone(), closing, station, live, filming, is_turned_away: false }
    }

    pub fn serve(mut self, mut jobs: mpsc::Receiver<Job>) {
        let Ok(own_runtime) = station::runtime() else { return };
        loop {
            let runtime = self.station.as_ref().map_or(&own_runtime, |station| &station.runtime).clone();
            match runtime.block_on(self.next(&mut jobs)) {
                Next::Job(job) => job(&mut self),
                Next::Look if self.view.is_watched() => _ = self.with_device(Self::look),
                Next::Look => {}
                Next::Lost(error) => {
                    self.view.set(Part::Trouble, &error);
                    self.hang_up();
                }
                Next::Idle if has_state_to_lose(&self.name) => {}
                Next::Idle => self.hang_up(),
                Next::Close => return self.hang_up(),
            }
        }
    }

    async fn next(&mut self, jobs: &mut mpsc::Receiver<Job>) -> Next {
        let pause = match self.station {
            _ if std::mem::take(&mut self.is_turned_away) => ASK_FOR_TURN,
            Some(_) => IDLE,
            None => TRY_AGAIN,
        };
        let filming = &mut self.filming;
        let lost = async {
            match filming {
                Some(filming) => filming.await.unwrap_or_else(|_| Error::failed("The live view broke down")),
                None => std::future::pending().await,
            }
        };
        let change = async {
            tokio::time::sleep(BETWEEN_READS).await;
            self.view.changed.notified().await;
        };
        tokio::select! {
            biased;
            () = self.closing.cancelled() => Next::Close,
            job = jobs.recv() => job.map_or(Next::Close, Next::Job),
            error = lost => Next::Lost(error),
            () = change => Next::Look,
            () = tokio::time::sleep(pause) => {
                if self.view.is_watched() { Next::Look } else { Next::Idle }
            }
        }
    }

    pub fn do_job(&mut self, work: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        self.cancel = lock(&self.job).clone().expect("a job is accepted with its token");
        let result = self.with_device(work);
        (*lock(&self.job), self.cancel) = (None, self.closing.clone());
        self.view.set(Part::Progress, &());
        self.view.changed.notify_one();
        result
    }

    /// Other processes can have the device between two uses.
    fn with_device<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let claimed = self.claim();
        self.view.set(Part::Trouble, &claimed.as_ref().err());
        let result = claimed.and_then(|()| work(self));
        if let Some(error) = result.as_ref().err().filter(|error| error.code == Code::Device) {
            self.view.set(Part::Trouble, error);
            self.hang_up();
        }
        self.station.iter_mut().for_each(Station::release);
        result
    }

    /// It never waits for another tapline, because a job would then wait too.
    fn claim(&mut self) -> Result<()> {
        let patience = self.cancel.child_token();
        let claimed = self.connect(&patience, &|_| patience.cancel());
        self.is_turned_away = claimed.is_err() && patience.is_cancelled() && !self.cancel.is_cancelled();
        if self.is_turned_away {
            return Err(Error::new(Code::Refused, format!("Another tapline is using {}", open::shown(&self.name)))
                .hint("Wait for it to finish."));
        }
        claimed
    }

    fn connect(&mut self, cancel: &Cancel, when_taken: &dyn Fn(&str)) -> Result<()> {
        if let Some(station) = &mut self.station {
            return station.reclaim(cancel, when_taken);
        }
        let (wiring, _) = (self.site.configure)(&self.site.project()?.config);
        let station = Station::open(Some(&self.name), &wiring, cancel, when_taken)?;
        self.filming =
            Some(AbortOnDropHandle::new(station.runtime.spawn(self.view.clone().film(station.driver.clone()))));
        self.station = Some(station);
        Ok(())
    }

    fn hang_up(&mut self) {
        self.end_live();
        (self.filming, self.station) = (None, None);
    }

    /// One read, which need not be of a still screen: the next change brings another.
    fn look(&mut self) -> Result<()> {
        let (driver, view) = (self.station().driver.clone(), self.view.clone());
        let live = self.live()?;
        let read = live.wait_for(driver.read());
        live.performer.pilot.forget_screen();
        let tree = match read {
            Err(error) if error.code == Code::Device => return Err(error),
            Err(error) => json!({"size": live.wait_for(driver.size()).ok(), "error": error}),
            Ok(screen) => {
                let screen = screen.masked(live.recorder().masker());
                json!({"size": screen.size, "app": screen.package(), "tree": Tree::of(live.performer.pilot.scene(&screen))})
            }
        };
        view.set(Part::Tree, &tree);
        Ok(())
    }

    pub fn station(&self) -> &Station {
        self.station.as_ref().expect("a job claims its device first")
    }

    pub fn options(&self) -> Result<Options> {
        let project = self.site.project()?;
        let (usual, (_, pilot)) = (Options::default(), (self.site.configure)(&project.config));
        Ok(Options {
            pilot,
            masker: project.masker_of_saved_secrets()?,
            cancel: self.cancel.clone(),
            script_timeout: project.config.script_timeout.unwrap_or(usual.script_timeout),
            ..usual
        })
    }

    /// For steps that come one at a time, from somebody who sees the screen.
    pub fn live(&mut self) -> Result<&mut Live> {
        let live = match self.live.take() {
            Some(live) => live,
            None => {
                let mut options = self.options()?;
                options.pilot = options.pilot.without_healing();
                Live::start(self.station(), &self.site.project()?, &options, None, Box::new(()))?
            }
        };
        let live = self.live.insert(live);
        live.obey(self.cancel.clone());
        Ok(live)
    }

    pub fn with_own_live<T>(&mut self, work: impl FnOnce(Live) -> (Live, Result<T>)) -> Result<T> {
        self.live()?;
        let (live, result) = work(self.live.take().expect("it was started above"));
        self.live = Some(live);
        result
    }

    pub fn end_live(&mut self) {
        self.live.take().map(Live::finish);
    }
}
