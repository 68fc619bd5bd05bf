//! Checking adb, a device and the helper, and timing each call. Nothing on the screen is touched or shown.

use super::station;
use crate::base::events::Status;
use crate::base::text::count;
use crate::base::{Error, Result};
use crate::device::adb::{Adb, PROMPT, Server};
use crate::device::android::Android;
use crate::device::desktop::Scope;
use crate::device::harmony::hdc;
use crate::device::open::{self, Located, Wiring};
use crate::device::{Driver, Key, PictureSize};
use crate::pilot::{Pilot, Settings};
use crate::screen::Screen;
use crate::session::{Recorder, STEP_PICTURE_SIDE};
use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// `KEYCODE_UNKNOWN`, which proves that input is allowed and does nothing.
const HARMLESS_KEY: Key = Key::Code(0);

#[derive(serde::Serialize)]
pub struct Finding {
    pub subject: &'static str,
    /// `Error` for a fault that scripts can live with.
    pub status: Status,
    pub result: String,
    pub advice: Vec<String>,
    pub time: Option<Duration>,
}

struct Doctor<'a> {
    tell: &'a mut dyn FnMut(Finding),
}

impl Doctor<'_> {
    /// `on_failure` says how bad a failure is.
    async fn check<T>(
        &mut self,
        subject: &'static str,
        on_failure: Status,
        call: impl Future<Output = Result<T>>,
        describe: impl FnOnce(&T) -> String,
    ) -> Option<T> {
        let started = Instant::now();
        let result = call.await;
        let time = Some(started.elapsed());
        (self.tell)(match &result {
            Ok(value) => Finding { subject, status: Status::Passed, result: describe(value), advice: Vec::new(), time },
            Err(error) => Finding {
                subject,
                status: on_failure,
                result: error.message.clone(),
                advice: error.hints.clone(),
                time,
            },
        });
        result.ok()
    }

    /// Gives the screen that the driver read.
    async fn try_driver(
        &mut self,
        android: &dyn Driver,
        subjects: [&'static str; 2],
        on_failure: Status,
    ) -> Option<Screen> {
        let screen = self
            .check(subjects[0], on_failure, android.read(), |screen| {
                format!("{}, {}x{}", count(screen.content().count(), "element"), screen.size.width, screen.size.height)
            })
            .await;
        let picture = android.picture(PictureSize::Within(STEP_PICTURE_SIDE), tokio::sync::oneshot::channel().0);
        self.check(subjects[1], Status::Error, picture, |bytes| format!("{} KB", bytes.len() >> 10)).await;
        screen
    }

    async fn try_other(&mut self, located: Located, wiring: &Wiring) -> Option<()> {
        let driver =
            self.check("system", Status::Failed, located.connect(wiring), |driver| driver.info().to_string()).await?;
        let Ok(desktop) = driver.desktop() else {
            return self.try_driver(&*driver, ["tree", "picture"], Status::Failed).await.map(drop);
        };
        let whole = async {
            let layout = desktop.layout().await?;
            desktop.confine(&Scope::Region(layout.bounds()), false).await?;
            driver
                .picture(PictureSize::Within(STEP_PICTURE_SIDE), tokio::sync::oneshot::channel().0)
                .await
                .map(|_| layout)
        };
        self.check("picture", Status::Error, whole, |layout| count(layout.monitors.len(), "monitor")).await.map(drop)
    }

    async fn try_helper(&mut self, adb: &Adb) -> Option<Screen> {
        let start = async {
            let android = Android::connect(adb.clone(), true).await?;
            if android.helper().is_running().await {
                Ok(android)
            } else {
                Err(Error::failed(android.take_notes().join(" ")))
            }
        };
        let android = self.check("helper", Status::Error, start, |_| "started and proved itself".to_owned()).await?;
        self.try_driver(&android, ["helper read", "helper picture"], Status::Error).await
    }
}

pub async fn examine(
    name: Option<&str>,
    wiring: &Wiring,
    tell: &mut dyn FnMut(Finding),
    note: &dyn Fn(&str),
) -> Option<()> {
    let mut doctor = Doctor { tell };
    let is_harmony = |device: &crate::device::adb::Attached| name.is_none_or(|name| device.serial == name);
    if name.and_then(open::kind_of).is_none() && !hdc::devices().await.unwrap_or_default().iter().any(is_harmony) {
        let version = async { Server::from_environment()?.version().await };
        doctor
            .check("adb server", Status::Failed, version, |version| format!("answers, with protocol {version}"))
            .await?;
    }
    let locate = async {
        let located = open::locate(name).await?;
        match located.shared_as() {
            _ if matches!(located, Located::Capture(_)) => Err(Error::usage("A saved screen is no device to check")),
            Some((key, name)) => station::lock(&key, name, note).await.map(|lock| (located, Some(lock))),
            None => Ok((located, None)),
        }
    };
    let (located, _lock) =
        doctor.check("device", Status::Failed, locate, |_| "attached and authorised".to_owned()).await?;
    let (Located::Adb(_, adb) | Located::Demo(adb)) = located else { return doctor.try_other(located, wiring).await };
    let stock = doctor
        .check("system", Status::Failed, Android::connect(adb.clone(), false), |android| {
            format!("{}, {}", android.info().model, android.info().system)
        })
        .await?;
    doctor.check("shell", Status::Failed, adb.shell("true", PROMPT), |_| "answers".to_owned()).await;
    let stock = Arc::new(stock);
    let log = async {
        Pilot::start(stock.clone(), Recorder::unsaved(Default::default(), Box::new(())), Settings::default())
            .await?
            .prove_log()
            .await
    };
    doctor.check("log", Status::Error, log, |()| "arrives".to_owned()).await;
    doctor.check("input", Status::Failed, stock.press(HARMLESS_KEY), |_| "allowed".to_owned()).await;
    // The stock dump comes first, because a running helper keeps it out.
    crate::device::android::helper::dismiss_if_idle(&adb).await;
    let dumped = doctor.try_driver(&*stock, ["stock dump", "stock picture"], Status::Error).await;
    let read = if wiring.use_helper { doctor.try_helper(&adb).await } else { None };
    let comparison = async {
        match (&dumped, &read) {
            (Some(dumped), Some(read)) => compare(dumped, read),
            (None, None) => Err(Error::unreadable("The screen cannot be read at all")
                .hint("Turn the screen on, unlock it and open a still page.")),
            _ => Ok("only one of the two could be read".to_owned()),
        }
    };
    doctor
        .check("trees", if dumped.is_none() { Status::Failed } else { Status::Error }, comparison, String::clone)
        .await
        .map(drop)
}

/// By count alone, so that the result can be pasted anywhere.
fn compare(dumped: &Screen, read: &Screen) -> Result<String> {
    let labelled = |screen: &Screen| {
        let nodes = screen.showing().map(|id| &screen[id]).filter(|node| !node.label().is_empty() && !node.ticks());
        nodes.map(|node| (node.label().to_owned(), node.bounds.left, node.bounds.top)).collect::<HashSet<_>>()
    };
    let (stock, helper) = (labelled(dumped), labelled(read));
    let agreement = format!(
        "{} of the stock dump's {} are in the helper's tree, in the same place",
        stock.intersection(&helper).count(),
        count(stock.len(), "label")
    );
    if stock.is_subset(&helper) && dumped.size == read.size {
        return Ok(agreement);
    }
    Err(Error::failed(agreement).hint("If the screen stood still meanwhile, please report this, and use --no-helper."))
}
