//! The real adb server on a workspace's port, and demo phones served to it.

use super::{Launch, Port, Running, Workspace, wait_until};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;

pub fn program() -> PathBuf {
    which::which("adb").expect("adb is not on the PATH: run .ci/install.sh")
}

/// A workspace with an adb server.
pub struct Lab {
    workspace: Workspace,
    server: Option<Running>,
}

impl std::ops::Deref for Lab {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.workspace
    }
}

impl Lab {
    pub fn with_no_server() -> Self {
        program();
        Self { workspace: Workspace::new(), server: None }
    }

    pub fn new() -> Self {
        let mut lab = Self::with_no_server();
        let mut server = lab.adb("nodaemon server").start();
        server.wait_for("the adb server listens", |_| lab.has_server());
        lab.server = Some(server);
        lab
    }

    pub fn has_server(&self) -> bool {
        TcpStream::connect(self.adb_port.address()).is_ok()
    }

    /// `line` is split at its spaces.
    pub fn adb(&self, line: &str) -> Command {
        let mut command = self.command(program());
        command.args(line.split_whitespace());
        command
    }

    pub fn phone(&self) -> Phone {
        let port = Port::reserve();
        let mut phone = Phone { serial: port.address(), port, process: None };
        self.plug_in(&mut phone);
        phone
    }

    /// The phone comes as new, but for a setting that lets a script learn where it runs.
    pub fn plug_in(&self, phone: &mut Phone) {
        let serial = &phone.serial;
        // The server would find a phone that is back by itself, but only after 10 s.
        self.adb(&format!("disconnect {serial}")).run();
        let mut process = self.tapline(&format!("demo serve --port {}", phone.port.number)).start();
        process.wait_to_say(&format!("adb connect {serial}"));
        wait_until("the phone is connected", || {
            self.adb(&format!("connect {serial}")).run();
            self.adb(&format!("-s {serial} shell settings put global serial {serial}")).run().code == Some(0)
        });
        phone.process = Some(process);
    }
}

/// The Rhai expression for the serial of the phone that the script runs on.
pub const OWN_SERIAL: &str = r#"extract(shell("settings get global serial"), `\S+`)"#;

pub struct Phone {
    pub serial: String,
    port: Port,
    process: Option<Running>,
}

impl Phone {
    pub fn unplug(&mut self) {
        self.process = None;
    }
}
