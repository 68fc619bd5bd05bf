//! The helper on the phone, watched over so that it can only make things faster.
//!
//! Whatever goes wrong with it, it is stopped, the user is told once, and stock commands take over.

mod link;
mod start;
mod strokes;

pub use link::{Link, Reply, Signals};
pub use start::{SOCKET, dismiss_if_idle};
pub use strokes::strokes;

use crate::base::geometry::Size;
use crate::base::{Error, Result, lock};
use crate::device::adb::Adb;
use crate::device::{PictureSize, Toast};
use crate::screen::{Screen, Window, WindowKind};
use crate::vision::picture::JPEG_QUALITY;
use crate::wire::helper::{Layer, Reader, Request, ScreenRead, WindowRead};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::sync::{OnceCell, oneshot, watch};
use tokio::time::Instant;

const SHARP_QUALITY: i32 = 92;
/// A page that is still being built reads as partial. One that stays so is left to the stock dump.
const LONGEST_BLINDNESS: Duration = Duration::from_secs(5);

/// What became of a request.
pub enum Sent {
    Done(Vec<u8>),
    /// The helper is not running, or refused before it did anything.
    NotDone,
    Unknown,
}

#[derive(Clone)]
pub struct Helper(Arc<Shared>);

struct Shared {
    adb: Adb,
    signals: Signals,
    link: OnceCell<Option<Link>>,
    /// Set once the helper is gone for good and stock commands are free to run.
    stopped: OnceCell<()>,
    note: Mutex<Option<String>>,
    /// When the first and the last of a row of failed reads ended.
    blind: Mutex<Option<(Instant, Instant)>>,
}

impl Helper {
    /// Returns at once. Calls wait for the start to end either way.
    pub fn start(adb: Adb, wanted: bool) -> Self {
        let helper = Self(Arc::new(Shared {
            adb,
            signals: Signals::default(),
            link: OnceCell::new_with((!wanted).then_some(None)),
            stopped: OnceCell::new(),
            note: Mutex::default(),
            blind: Mutex::default(),
        }));
        let starting = helper.clone();
        tokio::spawn(async move { starting.is_running().await });
        helper
    }

    async fn link(&self) -> Option<&Link> {
        let start = || async {
            match start::connect(&self.0.adb, &self.0.signals).await {
                Ok(link) => Some(link),
                Err(reason) => {
                    self.note(&format!("did not start ({reason})"));
                    None
                }
            }
        };
        let link = self.0.link.get_or_init(start).await.as_ref()?;
        if let Some(reason) = link.fault() {
            let stop = || async {
                self.note(&format!("stopped working ({reason})"));
                start::kill(&self.0.adb).await;
            };
            self.0.stopped.get_or_init(stop).await;
            return None;
        }
        Some(link)
    }

    fn note(&self, what: &str) {
        *lock(&self.0.note) = Some(format!("The helper {what}, so Android's own slower commands are used."));
    }

    pub fn take_note(&self) -> Option<String> {
        lock(&self.0.note).take()
    }

    pub async fn is_running(&self) -> bool {
        self.link().await.is_some()
    }

    async fn give_up(&self, reason: &str) {
        if let Some(link) = self.link().await {
            link.close(reason);
            self.link().await;
        }
    }

    pub async fn send(&self, request: Request) -> Sent {
        self.call(request, &mut None).await
    }

    async fn call(&self, request: Request, grabbed: &mut Option<oneshot::Sender<()>>) -> Sent {
        let Some(link) = self.link().await else { return Sent::NotDone };
        match link.call(&request, grabbed).await {
            Reply::Done(body) => Sent::Done(body),
            Reply::Refused(_) => Sent::NotDone,
            Reply::Failed(_) => Sent::Unknown,
            reply @ (Reply::Unsent | Reply::Lost) => {
                self.link().await;
                if reply == Reply::Unsent { Sent::NotDone } else { Sent::Unknown }
            }
        }
    }

    /// `None` when the stock dump has to do it.
    pub async fn read(&self) -> Option<Result<Screen>> {
        let began = Instant::now();
        let screen = match self.send(Request::Read).await {
            Sent::Done(body) => match ScreenRead::from_bytes(&body) {
                Ok(read) => to_screen(read),
                Err(cause) => {
                    self.give_up(&cause.to_string()).await;
                    return None;
                }
            },
            Sent::NotDone | Sent::Unknown if self.is_running().await => Err(partial()),
            Sent::NotDone | Sent::Unknown => return None,
        };
        let blind_for = {
            let mut blind = lock(&self.0.blind);
            let row = blind.filter(|(_, last)| began.saturating_duration_since(*last) < Duration::from_secs(1));
            *blind = screen.is_err().then(|| (row.map_or_else(Instant::now, |(first, _)| first), Instant::now()));
            blind.map(|(first, last)| last - first)
        };
        if blind_for.is_some_and(|time| time > LONGEST_BLINDNESS) {
            self.give_up("it could not read this screen").await;
            return None;
        }
        Some(screen)
    }

    pub async fn picture(&self, size: PictureSize, grabbed: &mut Option<oneshot::Sender<()>>) -> Option<Vec<u8>> {
        let request = match size {
            PictureSize::Full => Request::Picture { longest_side: 0, quality: 0 },
            PictureSize::Sharp => Request::Picture { longest_side: 0, quality: SHARP_QUALITY },
            PictureSize::Within(side) => Request::Picture { longest_side: side.into(), quality: JPEG_QUALITY.into() },
        };
        let Sent::Done(body) = self.call(request, grabbed).await else { return None };
        Reader(&body).bytes().ok().map(<[u8]>::to_vec)
    }

    pub async fn clipboard(&self) -> Option<String> {
        let Sent::Done(body) = self.send(Request::GetClipboard).await else { return None };
        Reader(&body).text().ok()
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.signals.changes()
    }

    pub fn toasts(&self) -> Vec<Toast> {
        self.0.signals.toasts()
    }
}

fn partial() -> Error {
    Error::unreadable("The screen could only be read in part")
        .hint("The app may be busy or frozen, or the screen may be off.")
}

fn to_screen(read: ScreenRead) -> Result<Screen> {
    let package = |window: &WindowRead| window.nodes.first().map(|root| root.package.clone());
    let (mut windows, front) = (Vec::new(), read.windows.iter().find(|window| window.active).and_then(package));
    for window in read.windows {
        let seen = Window {
            kind: kind_of(&window, read.size, front.is_some() && package(&window) == front),
            bounds: window.bounds,
            active: window.active,
        };
        // Other apps' floating buttons and dividers often have no tree, and nothing depends on them.
        if window.partial && (window.active || seen.kind == WindowKind::App) && seen.is_content() {
            return Err(partial());
        }
        windows.push((seen, window.nodes));
    }
    if !windows.iter().any(|(window, nodes)| window.is_content() && !nodes.is_empty()) {
        return Err(partial());
    }
    Screen::new(read.size, windows)
}

fn kind_of(window: &WindowRead, display: Size, is_of_front_app: bool) -> WindowKind {
    match window.layer {
        Layer::App => WindowKind::App,
        Layer::Keyboard => WindowKind::Keyboard,
        Layer::System if Window::is_bar_shaped(window.bounds, display) => WindowKind::Bar,
        // An app's own floating button is part of it.
        Layer::System | Layer::Overlay if is_of_front_app && !window.active => WindowKind::App,
        Layer::System | Layer::Overlay => WindowKind::Overlay,
    }
}
