//! The phone's side of the helper's protocol, as the Java helper speaks it.

use super::commands::{complain, lines};
use super::{Demo, screen_commands};
use crate::base::Cancel;
use crate::base::geometry::Rect;
use crate::demo::model::Signal;
use crate::demo::paint::Frame as Picture;
use crate::demo::{Phone, spend};
use crate::screen::{Flags, Node};
use crate::wire::helper::{self, Frame, Layer, Request, ScreenRead, WindowRead, Writer};
use crate::wire::shell::Output;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;
use tokio_util::sync::DropGuard;

const PID: i32 = 9200;
const API_LEVEL: i32 = 34;
/// Android sends recurring events no more often than this.
const EVENT_GAP: Duration = Duration::from_millis(100);

/// Dropping it ends the simulated process.
pub struct RunningHelper {
    process: Arc<Process>,
    _kill: DropGuard,
}

struct Process {
    socket: String,
    build: String,
    killed: Cancel,
    clients: watch::Sender<usize>,
}

pub async fn start(demo: &Demo, class_path: Option<String>, arguments: &[&str]) -> Output {
    let has_dex = demo
        .with(|phone| class_path.and_then(|file| phone.files.get(&file)).is_some_and(|dex| dex.starts_with(b"dex\n")));
    let (true, [socket, build, idle_ms]) = (has_dex, arguments) else { return complain(134, "Aborted") };
    spend(demo.costs().helper_start).await;
    let process = Arc::new(Process {
        socket: (*socket).to_owned(),
        build: (*build).to_owned(),
        killed: Cancel::new(),
        clients: watch::Sender::new(0),
    });
    let running = RunningHelper { process: process.clone(), _kill: process.killed.clone().drop_guard() };
    if demo.with(|phone| !Arc::ptr_eq(&phone.helper.get_or_insert(running).process, &process)) {
        return Output { code: 1, ..lines(["failed: UiAutomation is already registered"]) };
    }
    let (demo, idle) = (demo.clone(), Duration::from_millis(idle_ms.parse().unwrap_or(0)));
    tokio::spawn(process.killed.clone().run_until_cancelled_owned(async move {
        let mut clients = process.clients.subscribe();
        while tokio::time::timeout(idle, clients.changed()).await.is_ok() {
            _ = clients.wait_for(|count| *count == 0).await;
        }
        demo.with(|phone| phone.helper = None);
    }));
    lines(["ready"])
}

pub fn accept(demo: Demo, stream: DuplexStream, socket: &str) -> Option<()> {
    let process =
        demo.with(|phone| Some(phone.helper.as_ref()?.process.clone())).filter(|process| process.socket == socket)?;
    process.clients.send_modify(|count| *count += 1);
    tokio::spawn(async move {
        let (mut reader, mut writer) = tokio::io::split(stream);
        let (outbox, mut outgoing) = mpsc::unbounded_channel::<Frame>();
        let client = Client { demo, process: process.clone(), outbox };
        let answering = async {
            while let Ok(frame) = Frame::read(&mut reader).await {
                client.answer(frame).await;
            }
        };
        let writing = async {
            while let Some(frame) = outgoing.recv().await {
                _ = writer.write_all(&frame.to_bytes()).await;
            }
        };
        // In this order, so that the reply to `QUIT` is written before the end is noticed.
        tokio::select! {
            biased;
            () = answering => {}
            () = client.forward_events() => {}
            () = writing => {}
            () = process.killed.cancelled() => {}
        }
        process.clients.send_modify(|count| *count -= 1);
    });
    Some(())
}

#[derive(Clone)]
struct Client {
    demo: Demo,
    process: Arc<Process>,
    outbox: mpsc::UnboundedSender<Frame>,
}

impl Client {
    fn send(&self, id: i32, kind: u8, body: &mut Writer) {
        _ = self.outbox.send(Frame { id, kind, body: body.finish() });
    }

    async fn forward_events(&self) {
        let mut signals = self.demo.with(|phone| phone.signals.subscribe());
        let (mut next_allowed, mut changed) = (Instant::now(), false);
        loop {
            tokio::select! {
                biased;
                signal = signals.recv() => match signal {
                    Ok(Signal::Toast { package, text }) => self.send(helper::EVENT_ID, helper::TOAST, Writer::default().bytes(package).bytes(text)),
                    Ok(Signal::Changed) | Err(RecvError::Lagged(_)) => changed = true,
                    Err(RecvError::Closed) => return,
                },
                () = tokio::time::sleep_until(next_allowed), if changed => {
                    self.send(helper::EVENT_ID, helper::CHANGED, &mut Writer::default());
                    (next_allowed, changed) = (Instant::now() + EVENT_GAP, false);
                }
            }
        }
    }

    async fn answer(&self, frame: Frame) {
        let mut body = Writer::default();
        let done = match Request::from_frame(&frame) {
            Ok(Request::Picture { longest_side, quality }) => {
                return drop(tokio::spawn(self.clone().picture(frame.id, longest_side, quality)));
            }
            Ok(request) => self.perform(request, &mut body).await,
            Err(_) => Err("a request that cannot be read"),
        };
        match done {
            Ok(()) => self.send(frame.id, helper::DONE, &mut body),
            Err(reason) => self.send(frame.id, helper::REFUSED, body.bytes(reason)),
        }
    }

    async fn perform(&self, request: Request, body: &mut Writer) -> Result<(), &'static str> {
        let demo = &self.demo;
        match request {
            Request::Hello => _ = body.bytes(&self.process.build).int(PID).int(API_LEVEL),
            Request::Read => {
                // A real read walks the tree all through its time. This one looks halfway through.
                let (cost, start) = (demo.costs().helper_read, Instant::now());
                spend(cost / 2).await;
                body.0 = demo.with(|phone| read(phone)).to_bytes();
                spend(cost.saturating_sub(start.elapsed())).await;
            }
            Request::Touch(strokes) => screen_commands::play(demo, &strokes).await,
            Request::Key { code, .. } => demo.with(|phone| phone.press(code)),
            Request::Type(text) if text.is_ascii() => demo.with(|phone| text.chars().for_each(|c| phone.type_char(c))),
            Request::Type(_) => return Err("a character has no keys"),
            Request::SetText(text) => {
                demo.with(|phone| phone.replace_focused_text(&text)).then_some(()).ok_or("no field took the text")?
            }
            Request::GetClipboard => _ = body.bytes(demo.with(|phone| phone.clipboard.clone())),
            Request::SetClipboard(text) => demo.with(|phone| phone.clipboard = text),
            Request::Quit { force: false } if *self.process.clients.borrow() > 1 => {
                return Err("another client is connected");
            }
            Request::Quit { .. } => demo.with(|phone| phone.helper = None),
            Request::Picture { .. } => return Err("pictures are taken apart from other requests"),
        }
        Ok(())
    }

    /// Half of a picture's time goes into grabbing the frame, and half into encoding it.
    async fn picture(self, id: i32, longest_side: i32, quality: i32) {
        let (cost, start) = (self.demo.costs().helper_picture, Instant::now());
        spend(cost / 2).await;
        let frame = self.demo.with(|phone| Picture::of(phone));
        self.send(id, helper::GRABBED, &mut Writer::default());
        let bytes = self.demo.encode(frame, longest_side, quality).await;
        spend(cost.saturating_sub(start.elapsed())).await;
        self.send(id, helper::DONE, Writer::default().bytes(bytes));
    }
}

fn read(phone: &Phone) -> ScreenRead {
    let bare = |layer, bounds: Rect, package: &str, text: &str| {
        let node = Node {
            class: "android.widget.FrameLayout".into(),
            package: package.into(),
            text: text.into(),
            bounds,
            flags: Flags::ENABLED,
            ..Node::default()
        };
        WindowRead { layer, active: false, partial: false, bounds, nodes: vec![node] }
    };
    let ([status, navigation], nodes) = (phone.bars(), phone.nodes());
    let mut windows = vec![
        bare(Layer::System, status, "com.android.systemui", "9:41"),
        bare(Layer::System, navigation, "com.android.systemui", ""),
    ];
    windows.extend(phone.keyboard().map(|area| bare(Layer::Keyboard, area, "com.example.keyboard", "")));
    let bounds = nodes.first().map(|root| root.bounds).unwrap_or_default();
    windows.push(WindowRead { layer: Layer::App, active: true, partial: nodes.is_empty(), bounds, nodes });
    ScreenRead { rotation: phone.rotation(), size: phone.size(), windows }
}
