//! One connection to a helper: requests with deadlines, their replies, and its events.

use crate::base::lock;
use crate::device::Toast;
use crate::wire::Stream;
use crate::wire::helper::{self, Frame, Reader, Request};
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::io::{AsyncWriteExt, BufReader, ReadHalf, WriteHalf};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, timeout};
use tokio_util::task::AbortOnDropHandle;

/// A hung app blocks one query for 5 s, and the helper should outlive that.
const ANSWER_LIMIT: Duration = Duration::from_secs(7);
const TIME_PER_KEY: Duration = Duration::from_millis(50);
const TOASTS_KEPT: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Done(Vec<u8>),
    Refused(String),
    Failed(String),
    /// The connection was already broken.
    Unsent,
    /// The connection broke, or the time ran out, after the request had left.
    Lost,
}

/// Where a helper's events go.
#[derive(Clone, Default)]
pub struct Signals {
    changed: watch::Sender<()>,
    toasts: Arc<Mutex<VecDeque<Toast>>>,
}

impl Signals {
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub fn toasts(&self) -> Vec<Toast> {
        lock(&self.toasts).iter().cloned().collect()
    }

    fn hear(&self, event: &Frame) {
        let mut body = Reader(&event.body);
        if let (helper::TOAST, Ok(_package), Ok(text)) = (event.kind, body.text(), body.text()) {
            let mut toasts = lock(&self.toasts);
            toasts.push_back(Toast { at: Instant::now(), text });
            if toasts.len() > TOASTS_KEPT {
                toasts.pop_front();
            }
        }
        self.changed.send_replace(());
    }
}

#[derive(Default)]
struct Calls {
    last_id: i32,
    waiting: HashMap<i32, mpsc::UnboundedSender<Frame>>,
    fault: Option<String>,
}

impl Calls {
    fn close(&mut self, reason: &str) {
        self.fault.get_or_insert_with(|| reason.to_owned());
        self.waiting.clear();
    }
}

pub struct Link {
    /// Written by a task of its own, so that a cancelled call cannot leave half a frame behind.
    outbox: mpsc::UnboundedSender<Frame>,
    calls: Arc<Mutex<Calls>>,
    _pump: AbortOnDropHandle<()>,
}

impl Link {
    pub fn new(stream: Stream, signals: &Signals) -> Self {
        let (reader, writer) = tokio::io::split(stream);
        let (outbox, outgoing) = mpsc::unbounded_channel();
        let calls = Arc::<Mutex<Calls>>::default();
        let (shared, signals) = (calls.clone(), signals.clone());
        let pump = tokio::spawn(async move {
            let cause = tokio::select! {
                cause = receive(reader, &shared, &signals) => cause,
                cause = transmit(writer, outgoing) => cause,
            };
            let is_garbage = cause.kind() == std::io::ErrorKind::InvalidData;
            lock(&shared).close(&if is_garbage { cause.to_string() } else { "its connection closed".to_owned() });
        });
        Self { outbox, calls, _pump: AbortOnDropHandle::new(pump) }
    }

    /// Why the link is of no more use, if it is not.
    pub fn fault(&self) -> Option<String> {
        lock(&self.calls).fault.clone()
    }

    pub fn close(&self, reason: &str) {
        lock(&self.calls).close(reason);
    }

    pub async fn call(&self, request: &Request, grabbed: &mut Option<oneshot::Sender<()>>) -> Reply {
        let (sender, mut replies) = mpsc::unbounded_channel();
        {
            let mut calls = lock(&self.calls);
            calls.last_id = calls.last_id % i32::MAX + 1;
            let id = calls.last_id;
            if calls.fault.is_some() || self.outbox.send(request.to_frame(id)).is_err() {
                return Reply::Unsent;
            }
            calls.waiting.insert(id, sender);
        }
        let answer = async {
            while let Some(frame) = replies.recv().await {
                let reason = || Reader(&frame.body).text().unwrap_or_default();
                match frame.kind {
                    helper::GRABBED => drop(grabbed.take()),
                    helper::DONE => return Reply::Done(frame.body),
                    helper::REFUSED => return Reply::Refused(reason()),
                    _ => return Reply::Failed(reason()),
                }
            }
            Reply::Lost
        };
        timeout(ANSWER_LIMIT + own_time(request), answer).await.unwrap_or_else(|_| {
            self.close("it did not answer");
            Reply::Lost
        })
    }
}

fn own_time(request: &Request) -> Duration {
    match request {
        Request::Touch(strokes) => {
            Duration::from_millis(strokes.iter().flatten().last().map_or(0, |sample| sample.ms as u64))
        }
        Request::Type(text) => TIME_PER_KEY * text.len() as u32,
        _ => Duration::ZERO,
    }
}

async fn receive(reader: ReadHalf<Stream>, calls: &Mutex<Calls>, signals: &Signals) -> std::io::Error {
    let mut reader = BufReader::new(reader);
    loop {
        let frame = match Frame::read(&mut reader).await {
            Ok(frame) => frame,
            Err(cause) => return cause,
        };
        if frame.id == helper::EVENT_ID {
            signals.hear(&frame);
            continue;
        }
        let waiting = &mut lock(calls).waiting;
        let caller =
            if frame.kind == helper::GRABBED { waiting.get(&frame.id).cloned() } else { waiting.remove(&frame.id) };
        match caller {
            Some(caller) if frame.kind <= helper::GRABBED => _ = caller.send(frame),
            _ => return crate::wire::garbage("a reply to nothing that was asked"),
        }
    }
}

async fn transmit(mut writer: WriteHalf<Stream>, mut outgoing: mpsc::UnboundedReceiver<Frame>) -> std::io::Error {
    while let Some(frame) = outgoing.recv().await {
        if let Err(cause) = writer.write_all(&frame.to_bytes()).await {
            return cause;
        }
    }
    std::io::ErrorKind::BrokenPipe.into()
}
