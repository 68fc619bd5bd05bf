//! The connection to a simulated phone, where a test can listen in, answer for it, or pull the plug.

use async_trait::async_trait;
use std::sync::{Arc, Mutex};
use tapline::base::{Cancel, Result};
use tapline::demo::Demo;
use tapline::device::adb::{self, Transport};
use tapline::wire::helper::{self, Frame, Request, Writer};
use tapline::wire::{Stream, shell};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};

type Rewrite = Box<dyn FnMut(&str) -> Option<String> + Send>;
type Tamper = Box<dyn Fn(&str, Vec<u8>) -> Vec<u8> + Send + Sync>;
type HelperRule = Arc<Mutex<Box<dyn FnMut(&Request) -> Option<HelperFault> + Send>>>;

#[derive(Clone, Copy, Debug)]
pub enum HelperFault {
    Fails,
    Refuses,
    Hangs,
    AnswersGarbage,
    DiesBefore,
    DiesAfter,
}

pub struct Cable {
    demo: Demo,
    pub plug: Cancel,
    services: Mutex<Vec<String>>,
    rewrites: Mutex<Vec<Rewrite>>,
    tampers: Mutex<Vec<(&'static str, Arc<Tamper>)>>,
    helper_rule: HelperRule,
}

impl Cable {
    pub(super) fn new(demo: Demo) -> Self {
        Self {
            demo,
            plug: Cancel::new(),
            services: Mutex::default(),
            rewrites: Mutex::default(),
            tampers: Mutex::default(),
            helper_rule: Arc::new(Mutex::new(Box::new(|_| None))),
        }
    }

    /// The services that were opened and have `part` in them.
    pub fn sent(&self, part: &str) -> Vec<String> {
        self.services.lock().unwrap().iter().filter(|service| service.contains(part)).cloned().collect()
    }

    /// Changes a service's name before the phone sees it.
    pub fn rewrite(&self, rule: impl FnMut(&str) -> Option<String> + Send + 'static) {
        self.rewrites.lock().unwrap().push(Box::new(rule));
    }

    /// Changes all that a command with `part` in it prints.
    pub fn tamper(&self, part: &'static str, change: impl Fn(&str, Vec<u8>) -> Vec<u8> + Send + Sync + 'static) {
        self.tampers.lock().unwrap().push((part, Arc::new(Box::new(change))));
    }

    /// Makes a dump fail as a real one does whenever `when` says so: one line, and exit code 0.
    pub fn fail_dumps(&self, said: &'static str, mut when: impl FnMut() -> bool + Send + 'static) {
        self.rewrite(move |service| {
            (service.contains("uiautomator dump") && when())
                .then(|| service.replace("uiautomator dump", &format!("sleep 1; echo '{said}'; true")))
        });
    }

    pub fn break_helper(&self, rule: impl FnMut(&Request) -> Option<HelperFault> + Send + 'static) {
        *self.helper_rule.lock().unwrap() = Box::new(rule);
    }
}

#[async_trait]
impl Transport for Cable {
    async fn open(&self, service: &str) -> Result<Stream> {
        self.services.lock().unwrap().push(service.to_owned());
        let rewritten = self.rewrites.lock().unwrap().iter_mut().find_map(|rule| rule(service));
        let opened = if self.plug.is_cancelled() {
            None
        } else {
            self.demo.open_service(rewritten.as_deref().unwrap_or(service))
        };
        let mut phone = opened.ok_or_else(|| adb::lost("test", "device offline"))?;
        let (ours, mut theirs) = tokio::io::duplex(1 << 16);
        let tamper = self
            .tampers
            .lock()
            .unwrap()
            .iter()
            .find(|(part, _)| service.contains(part))
            .map(|(_, tamper)| tamper.clone());
        let (service, rule) = (service.to_owned(), self.helper_rule.clone());
        tokio::spawn(self.plug.clone().run_until_cancelled_owned(async move {
            match tamper {
                Some(tamper) => _ = theirs.write_all(&tampered(&service, &mut phone, &tamper).await).await,
                None if service.starts_with("localabstract:") => relay_helper(theirs, phone, rule).await,
                None => relay(theirs, phone).await,
            }
        }));
        Ok(Box::new(ours))
    }
}

async fn relay(host: DuplexStream, phone: Stream) {
    let ((mut from_host, mut to_host), (mut from_phone, mut to_phone)) =
        (tokio::io::split(host), tokio::io::split(phone));
    let inward = async {
        // A command that has ended takes no more input, and its output is still to be read.
        if tokio::io::copy(&mut from_host, &mut to_phone).await.is_err() {
            std::future::pending::<()>().await;
        }
    };
    tokio::select! {
        biased;
        _ = tokio::io::copy(&mut from_phone, &mut to_host) => {}
        () = inward => {}
    }
}

async fn tampered(service: &str, phone: &mut Stream, tamper: &Tamper) -> Vec<u8> {
    let mut printed = Vec::new();
    if service.starts_with("exec:") {
        phone.read_to_end(&mut printed).await.unwrap();
        return tamper(service, printed);
    }
    while let Ok((kind, bytes)) = shell::read_packet(phone).await {
        printed.extend(bytes.into_iter().filter(|_| kind == shell::STDOUT));
    }
    [shell::packet(shell::STDOUT, &tamper(service, printed)), shell::packet(shell::EXIT, &[0])].concat()
}

async fn relay_helper(host: DuplexStream, phone: Stream, rule: HelperRule) {
    let ((mut from_host, to_host), (mut from_phone, mut to_phone)) = (tokio::io::split(host), tokio::io::split(phone));
    let (to_host, dies_at) = (tokio::sync::Mutex::new(to_host), Mutex::new(None));
    let answer = async |bytes: Vec<u8>| _ = to_host.lock().await.write_all(&bytes).await;
    let inward = async {
        while let Ok(frame) = Frame::read(&mut from_host).await {
            let fault = rule.lock().unwrap()(&Request::from_frame(&frame).unwrap());
            let reply = |kind| {
                Frame { id: frame.id, kind, body: Writer::default().bytes("as the test wants").finish() }.to_bytes()
            };
            match fault {
                Some(HelperFault::DiesBefore) => return,
                Some(HelperFault::Hangs) => std::future::pending().await,
                Some(HelperFault::Fails) => answer(reply(helper::FAILED)).await,
                Some(HelperFault::Refuses) => answer(reply(helper::REFUSED)).await,
                Some(HelperFault::AnswersGarbage) => {
                    answer(if frame.id % 2 == 0 { reply(helper::DONE) } else { b"Segmentation fault\n".to_vec() }).await
                }
                Some(HelperFault::DiesAfter) | None => {
                    *dies_at.lock().unwrap() = fault.map(|_| frame.id);
                    _ = to_phone.write_all(&frame.to_bytes()).await;
                }
            }
        }
    };
    let outward = async {
        while let Some(frame) =
            Frame::read(&mut from_phone).await.ok().filter(|frame| *dies_at.lock().unwrap() != Some(frame.id))
        {
            answer(frame.to_bytes()).await;
        }
    };
    tokio::select! {
        biased;
        () = inward => {}
        () = outward => {}
    }
}
