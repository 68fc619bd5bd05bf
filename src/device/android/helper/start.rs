//! Joining the helper that is running, or pushing and starting one, and making it prove itself.

use super::{Link, Reply, Signals};
use crate::device::adb::{Adb, PROMPT, command};
use crate::wire::helper::{Reader, Request, ScreenRead};
use std::hash::{DefaultHasher, Hasher};
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

pub const SOCKET: &str = "tapline-helper";
const DEX: &[u8] = include_bytes!("../../../../helper/tapline-helper.dex");
const START_LIMIT: Duration = Duration::from_secs(8);
/// Long enough for the next command to find it warm, short enough not to keep other tools out.
const IDLE_MS: &str = "10000";

fn build() -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(DEX);
    format!("{:016x}", hasher.finish())
}

/// The error says why not, in a few words.
pub async fn connect(adb: &Adb, signals: &Signals) -> Result<Link, String> {
    if let Some(link) = open(adb, signals).await {
        match prove(&link).await {
            Ok(()) => return Ok(link),
            Err(_) if matches!(link.call(&Request::Quit { force: false }, &mut None).await, Reply::Refused(_)) => {
                return Err("another version of tapline is using its own".to_owned());
            }
            Err(_) => kill(adb).await,
        }
    }
    let started = tokio::time::timeout(START_LIMIT, launch(adb)).await.unwrap_or(Err("it did not answer".to_owned()));
    // Even after a failure: another tapline may have started one in the same moment.
    let proven = match open(adb, signals).await {
        Some(link) => prove(&link).await.map(|()| link),
        None => Err(started.err().unwrap_or_else(|| "it does not listen".to_owned())),
    };
    if proven.is_err() {
        kill(adb).await;
    }
    proven
}

async fn open(adb: &Adb, signals: &Signals) -> Option<Link> {
    Some(Link::new(adb.open(&format!("localabstract:{SOCKET}")).await.ok()?, signals))
}

async fn launch(adb: &Adb) -> Result<(), String> {
    let build = build();
    let file = format!("/data/local/tmp/tapline-helper-{build}.dex");
    // Android 14 refuses to load code that can be written to.
    adb.push(DEX, &file, 0o444).await.map_err(|error| error.message)?;
    let start = command(["app_process", "/", "tapline.helper.Main", SOCKET, &build, IDLE_MS]);
    // adbd hangs up on a command whose connection closes, and the helper is to outlive this one.
    let output =
        adb.open(&format!("exec:trap '' HUP; CLASSPATH={file} exec {start}")).await.map_err(|error| error.message)?;
    let mut lines = BufReader::new(output.take(64 << 10)).split(b'\n');
    let mut last = "it ended at once".to_owned();
    while let Ok(Some(line)) = lines.next_segment().await {
        match String::from_utf8_lossy(&line).trim() {
            "ready" => return Ok(()),
            "" => {}
            line => match line.strip_prefix("failed: ") {
                Some(reason) => return Err(reason.to_owned()),
                None => last = line.chars().take(200).collect(),
            },
        }
    }
    Err(last)
}

async fn prove(link: &Link) -> Result<(), String> {
    let ask = async |request| match link.call(&request, &mut None).await {
        Reply::Done(body) => Ok(body),
        Reply::Refused(reason) | Reply::Failed(reason) => Err(reason),
        Reply::Unsent | Reply::Lost => Err(link.fault().unwrap_or_default()),
    };
    if Reader(&ask(Request::Hello).await?).text().ok() != Some(build()) {
        return Err("it is of another version".to_owned());
    }
    ScreenRead::from_bytes(&ask(Request::Read).await?).map(drop).map_err(|cause| cause.to_string())
}

/// Frees Android's one automation connection for the stock dump.
pub async fn kill(adb: &Adb) {
    // The brackets keep the pattern from matching this very command.
    _ = adb.shell(&command(["pkill", "-l", "9", "-f", "tapline[.]helper[.]Main"]), PROMPT).await;
}

pub async fn dismiss_if_idle(adb: &Adb) {
    if let Some(link) = open(adb, &Signals::default()).await {
        link.call(&Request::Quit { force: false }, &mut None).await;
    }
}
