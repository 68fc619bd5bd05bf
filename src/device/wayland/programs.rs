//! The programs that `tapline.toml` names: starting and stopping them, and their output as the run's log.

use super::Wayland;
use super::scope::Fence;
use crate::base::text::{offer, quoted};
use crate::base::{Code, Error, Result, lock};
use crate::device::desktop::{Layout, TopLevel};
use crate::device::{Apps, Extra, FrontApp, Incident, IncidentKind, IncidentReader, Logs};
use crate::wire::Stream;
use async_trait::async_trait;
use rustix::process::{Pid, Signal, getpgid, kill_process_group};
use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::watch;

const TIME_TO_START: Duration = Duration::from_secs(30);
const TIME_TO_STOP: Duration = Duration::from_secs(2);
/// A window's tree comes a little after the window, or never.
const TIME_FOR_A_TREE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(15);
/// Starts a line of our own. A program's lines start with a space.
const CRASH: &str = "crash: ";
const TREE_SWITCHES: [&str; 3] = ["QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "ACCESSIBILITY_ENABLED", "GNOME_ACCESSIBILITY"];

#[derive(Clone, Default)]
struct Log(Arc<tokio::sync::Mutex<Option<DuplexStream>>>);

impl Log {
    async fn write(&self, line: &str) {
        if let Some(stream) = self.0.lock().await.as_mut() {
            _ = stream.write_all(format!("{line}\n").as_bytes()).await;
        }
    }

    async fn copy(&self, name: &str, output: Option<impl AsyncRead + Unpin>) {
        let (Some(mut output), mut line) = (output.map(BufReader::new), Vec::new()) else { return };
        while (&mut output).take(1 << 16).read_until(b'\n', &mut line).await.is_ok_and(|length| length > 0) {
            self.write(&format!(" {name}: {}", String::from_utf8_lossy(&std::mem::take(&mut line)).trim_end())).await;
        }
    }
}

#[derive(Clone)]
struct Running {
    group: Pid,
    has_ended: watch::Receiver<bool>,
}

#[derive(Default)]
pub struct Programs {
    commands: BTreeMap<String, Vec<String>>,
    running: Arc<Mutex<BTreeMap<String, Running>>>,
    log: Log,
    /// Whether they outlive this process, and so must not write into its pipes.
    pub are_left_running: bool,
}

impl Programs {
    pub fn new(commands: BTreeMap<String, Vec<String>>, are_left_running: bool) -> Self {
        Self { commands, are_left_running, ..Self::default() }
    }

    fn command(&self, name: &str) -> Result<(&String, &[String])> {
        self.commands.get(name).and_then(|words| words.split_first()).ok_or_else(|| {
            let names: Vec<_> = self.commands.keys().map(String::as_str).collect();
            Error::new(Code::Refused, format!("{} is not among the [programs] of tapline.toml", quoted(name))).hint(
                if names.is_empty() {
                    "Name it there, as in calculator = \"gnome-calculator\".".to_owned()
                } else {
                    offer(name, &names)
                },
            )
        })
    }

    fn start(&self, name: &str) -> Result<Running> {
        if let Some(running) = lock(&self.running).get(name).filter(|it| !*it.has_ended.borrow()) {
            return Ok(running.clone());
        }
        let ((program, arguments), output) =
            (self.command(name)?, if self.are_left_running { Stdio::null } else { Stdio::piped });
        let mut command = tokio::process::Command::new(program);
        command.args(arguments).envs(TREE_SWITCHES.map(|name| (name, "1"))).env_remove("NO_AT_BRIDGE").process_group(0);
        let mut child = command
            .stdin(Stdio::null())
            .stdout(output())
            .stderr(output())
            .spawn()
            .map_err(|cause| Error::failed(format!("Could not start {program}: {cause}")))?;
        let group = child.id().and_then(|pid| Pid::from_raw(pid as i32)).expect("a new child has a process id");
        let ((ended, has_ended), all, log, name) =
            (watch::channel(false), self.running.clone(), self.log.clone(), name.to_owned());
        lock(&all).insert(name.clone(), Running { group, has_ended: has_ended.clone() });
        tokio::spawn(async move {
            let (out, err) = (log.copy(&name, child.stdout.take()), log.copy(&name, child.stderr.take()));
            let end = async {
                let status = child.wait().await.ok().filter(|status| !status.success());
                // One that a script has stopped is off the list by now.
                let is_listed = lock(&all).get(&name).is_some_and(|it| it.group == group);
                if let Some(status) = status.filter(|_| is_listed) {
                    let how = status.signal().map_or_else(
                        || format!("with status {}", status.code().unwrap_or_default()),
                        |signal| format!("by signal {signal}"),
                    );
                    log.write(&format!("{CRASH}{name}: it ended {how}")).await;
                }
                ended.send_replace(true);
            };
            tokio::join!(out, err, end);
        });
        Ok(Running { group, has_ended })
    }

    async fn stop(&self, name: &str) {
        let Some(Running { group, mut has_ended }) =
            lock(&self.running).remove(name).filter(|it| !*it.has_ended.borrow())
        else {
            return;
        };
        for signal in [Signal::TERM, Signal::KILL] {
            _ = kill_process_group(group, signal);
            if tokio::time::timeout(TIME_TO_STOP, has_ended.wait_for(|ended| *ended)).await.is_ok() {
                break;
            }
        }
    }

    /// A program that was launched goes by its name in `tapline.toml`, and any other by its own.
    pub fn rename(&self, layout: &mut Layout) {
        for (name, running) in lock(&self.running).iter() {
            let own = layout.windows.iter_mut().filter(|window| group_of(window.pid) == Some(running.group));
            own.for_each(|window| window.app.clone_from(name));
        }
    }

    pub async fn stop_all(&self) {
        let names: Vec<_> = lock(&self.running).keys().cloned().collect();
        for name in names {
            self.stop(&name).await;
        }
    }
}

fn group_of(pid: i32) -> Option<Pid> {
    getpgid(Some(Pid::from_raw(pid.max(0))?)).ok()
}

#[async_trait]
impl Apps for Wayland {
    async fn launch(&self, app: &str, extras: &[(String, Extra)]) -> Result<()> {
        if !extras.is_empty() {
            return Err(Error::unsupported("A program on the desktop takes no extras")
                .hint("Put its arguments in tapline.toml."));
        }
        self.hands().await?;
        let (running, began) = (self.programs.start(app)?, tokio::time::Instant::now());
        let window = loop {
            let has_ended = *running.has_ended.borrow();
            match self
                .compositor
                .layout()
                .await?
                .windows
                .into_iter()
                .find(|window| group_of(window.pid) == Some(running.group))
            {
                Some(window) => break window,
                None if has_ended => return Err(Error::failed(format!("{app} ended without opening a window")).hint(
                    "If it hands over to a copy that is running, close that, or take its window with use_window(…).",
                )),
                None if began.elapsed() > TIME_TO_START => {
                    return Err(Error::new(
                        Code::Timeout,
                        format!("{app} opened no window within {} s", TIME_TO_START.as_secs()),
                    ));
                }
                None => tokio::time::sleep(POLL).await,
            }
        };
        self.compositor.focus(&window).await?;
        self.set_fence(Fence::Process { pid: window.pid, except: Vec::new() });
        let has_a_tree = async {
            while crate::device::Driver::read(self).await.is_err_and(|error| error.code == Code::Unreadable) {
                tokio::time::sleep(POLL).await;
            }
        };
        _ = tokio::time::timeout(TIME_FOR_A_TREE, has_a_tree).await;
        Ok(())
    }

    async fn stop(&self, app: &str) -> Result<()> {
        self.programs.command(app)?;
        if self.programs.are_left_running && !lock(&self.programs.running).contains_key(app) {
            return Err(Error::unsupported("On the desktop, tapline stops only what the same run has started"));
        }
        self.programs.stop(app).await;
        Ok(())
    }

    async fn front(&self) -> Result<Option<FrontApp>> {
        let mut layout = self.compositor.layout().await?;
        self.programs.rename(&mut layout);
        let front = |window: TopLevel| FrontApp {
            activity: if self.fence().holds(&window) { window.title } else { String::new() },
            package: window.app,
        };
        Ok(layout.windows.into_iter().find(|window| window.focused).map(front))
    }
}

#[async_trait]
impl Logs for Programs {
    async fn follow(&self) -> Result<Stream> {
        let (ours, theirs) = tokio::io::duplex(1 << 16);
        *self.log.0.lock().await = Some(ours);
        Ok(Box::new(theirs))
    }

    async fn mark(&self, text: &str) -> Result<()> {
        // What a program wrote before is still in its pipe.
        tokio::time::sleep(Duration::from_millis(1)).await;
        self.log.write(&format!("from tapline {text}")).await;
        Ok(())
    }

    fn incident_reader(&self) -> Box<dyn IncidentReader> {
        Box::new(Crashes(Vec::new()))
    }
}

struct Crashes(Vec<Incident>);

impl IncidentReader for Crashes {
    fn read(&mut self, line: &str) {
        let crash = line.strip_prefix(CRASH).and_then(|rest| rest.rsplit_once(": "));
        self.0.extend(crash.map(|(name, how)| Incident {
            kind: IncidentKind::Crash,
            package: name.to_owned(),
            trace: how.to_owned(),
        }));
    }

    fn incidents(&self) -> &[Incident] {
        &self.0
    }
}
