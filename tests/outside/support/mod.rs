//! What the subjects share: a folder to work in, child processes that are always stopped, and private ports.

#[cfg(unix)]
pub mod adb;
mod agent;
mod chat;
mod hook;
mod process;
mod workspace;

pub use agent::Agent;
pub use chat::{Chat, Reply, number_of};
pub use hook::Hook;
pub use process::{Ended, Launch, Running};
pub use workspace::{PASSES, Workspace, attempts, verdicts};

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use tokio::net::TcpSocket;

/// Only there to turn a hang into a failure, so it is far beyond what a busy machine needs.
pub const PATIENCE: Duration = Duration::from_secs(300);

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A loopback port that nothing listens on.
///
/// On Linux it stays bound, so that only a server that is told its number gets it. Other systems would keep that
/// server out too, or leave a connection to the port unanswered.
pub struct Port {
    pub number: u16,
    _held: Option<TcpSocket>,
}

impl Port {
    pub fn reserve() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        socket.set_reuseaddr(true).unwrap();
        Self { number: socket.local_addr().unwrap().port(), _held: cfg!(target_os = "linux").then_some(socket) }
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.number)
    }
}
