//! The phone's side of the helper's protocol, as the Java helper speaks it.

use super::commands::{complain, lines};
use super::{Demo, screen_commands};
use crate::base::geometry::Rect;
use crate::base::{Cancel, lock};
use crate::demo::model::Signal;
use crate::demo::paint::Frame as Picture;
use crate::demo::{Phone, spend};
use crate::screen::{Flags, Node};
use crate::wire::helper::{self, Frame, Layer, Reader, Request, ScreenRead, Stroke, WindowRead, Writer};
use crate::wire::shell::Output;
use std::sync::{Arc, Mutex};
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
/// On a phone, a tap whose client hangs up may land or not. Here it lands, and only longer work is given up.
const LAST_MOMENT: Duration = Duration::from_millis(250);
const MOST_FINGERS: usize = 16;
const TAB: i32 = 61;
const ENTER: i32 = 66;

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
    /// Held by the client whose input is being played.
    turn: tokio::sync::Mutex<()>,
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
        turn: tokio::sync::Mutex::new(()),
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
        let client = Client { demo, process: process.clone(), outbox, last_read: Arc::default() };
        let (in_order, mut waiting) = mpsc::unbounded_channel();
        let reading = async {
            while let Ok(frame @ Frame { id: 1.., .. }) = Frame::read(&mut reader).await {
                match understand(&frame) {
                    Ok(Request::Picture { longest_side, quality }) => {
                        drop(tokio::spawn(client.clone().picture(frame.id, longest_side, quality)))
                    }
                    request => _ = in_order.send((frame.id, request)),
                }
            }
            drop(in_order);
            spend(LAST_MOMENT).await;
        };
        let answering = async {
            while let Some((id, request)) = waiting.recv().await {
                client.answer(id, request).await;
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
            () = reading => {}
            () = answering => {}
            () = client.forward_events() => {}
            () = writing => {}
            () = process.killed.cancelled() => {}
        }
        process.clients.send_modify(|count| *count -= 1);
    });
    Some(())
}

/// The request, or why it is refused unseen.
fn understand(frame: &Frame) -> Result<Request, &'static str> {
    let is_playable = |strokes: &[Stroke]| {
        let samples = || strokes.iter().flatten();
        [0].into_iter().chain(samples().map(|sample| sample.ms)).is_sorted()
            && samples().all(|sample| sample.fingers.len() <= MOST_FINGERS)
    };
    let has_key = |letter| matches!(letter, ' '..='~' | '\t' | '\n');
    match Request::from_frame(frame).map_err(|_| "a request that cannot be read")? {
        // Reading replaces what is not UTF-8, so such a text does not come out as it went in.
        Request::Type(text) | Request::SetText(text) | Request::SetClipboard(text)
            if Reader(&frame.body).bytes().ok() != Some(text.as_bytes()) =>
        {
            Err("the text is not UTF-8")
        }
        Request::Picture { longest_side: ..0, .. } | Request::Picture { quality: ..0 | 101.., .. } => {
            Err("there is no such size or quality")
        }
        Request::Touch(strokes) if !is_playable(&strokes) => Err("no hand could make this touch"),
        Request::Key { code: ..=0, .. } => Err("there is no such key"),
        Request::Type(text) if !text.chars().all(has_key) => Err("a character has no keys"),
        request => Ok(request),
    }
}

fn type_letter(phone: &mut Phone, letter: char) {
    match letter {
        '\t' => phone.press(TAB),
        '\n' => phone.press(ENTER),
        _ => phone.type_char(letter),
    }
}

#[derive(Clone)]
struct Client {
    demo: Demo,
    process: Arc<Process>,
    outbox: mpsc::UnboundedSender<Frame>,
    last_read: Arc<Mutex<Vec<Sent>>>,
}

/// A node of the last read.
#[derive(Clone)]
struct Sent {
    /// Nothing for the bars and the keyboard, which never move.
    view: Option<u64>,
    node: Node,
    seen: Instant,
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

    async fn answer(&self, id: i32, request: Result<Request, &'static str>) {
        let mut body = Writer::default();
        match async { self.perform(request?, &mut body).await }.await {
            Ok(()) => self.send(id, helper::DONE, &mut body),
            Err(reason) => self.send(id, helper::REFUSED, body.bytes(reason)),
        }
    }

    async fn perform(&self, request: Request, body: &mut Writer) -> Result<(), &'static str> {
        let demo = &self.demo;
        let is_input =
            matches!(request, Request::Touch(_) | Request::Key { .. } | Request::Type(_) | Request::SetText(_));
        let _turn = if is_input { Some(self.process.turn.lock().await) } else { None };
        match request {
            Request::Hello => _ = body.bytes(&self.process.build).int(PID).int(API_LEVEL),
            Request::Read => {
                // A real read walks the tree all through its time. This one looks halfway through.
                let (cost, start) = (demo.costs().helper_read, Instant::now());
                spend(cost / 2).await;
                let (screen, views) = demo.with(|phone| (read(phone), serials(phone)));
                body.0 = screen.to_bytes();
                let nodes: Vec<_> = screen.windows.into_iter().flat_map(|window| window.nodes).collect();
                let views = std::iter::repeat_n(None, nodes.len().saturating_sub(views.len()))
                    .chain(views.into_iter().map(Some));
                *lock(&self.last_read) = nodes
                    .into_iter()
                    .zip(views)
                    .map(|(node, view)| Sent { view, node, seen: Instant::now() })
                    .collect();
                spend(cost.saturating_sub(start.elapsed())).await;
            }
            Request::Locate { node, gap_ms } => {
                _ = body.rect(self.locate(node, gap_ms).await.ok_or("that node cannot be found again")?)
            }
            Request::Touch(strokes) => screen_commands::play(demo, &strokes).await,
            Request::Key { code, .. } => demo.with(|phone| phone.press(code)),
            Request::Type(text) => demo.with(|phone| text.chars().for_each(|letter| type_letter(phone, letter))),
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

    async fn locate(&self, index: i32, gap_ms: i32) -> Option<Rect> {
        let (index, gap) = (usize::try_from(index).ok()?, u64::try_from(gap_ms).ok().filter(|ms| *ms <= 1000)?);
        let old = lock(&self.last_read).get(index)?.clone();
        let (cost, start) =
            (self.demo.costs().helper_locate, Instant::now().max(old.seen + Duration::from_millis(gap)));
        spend((start + cost / 2).saturating_duration_since(Instant::now())).await;
        let find =
            |phone: &mut Phone| serials(phone).into_iter().zip(phone.nodes()).find(|(view, _)| Some(*view) == old.view);
        let now = if old.view.is_some() { self.demo.with(find)?.1 } else { old.node.clone() };
        lock(&self.last_read)[index].seen = Instant::now();
        spend((start + cost).saturating_duration_since(Instant::now())).await;
        (now.text == old.node.text && now.description == old.node.description).then_some(now.bounds)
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

/// The views behind the front window's nodes.
fn serials(phone: &Phone) -> Vec<u64> {
    phone.accessible().iter().map(|placed| placed.view.serial).collect()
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
