//! From what `--device` says to a connected driver.

use super::adb::{self, Adb, Attached, Server, Transport};
use super::android::Android;
use super::capture::Capture;
use super::{DEMO_HINT, Driver};
use crate::base::text::nearest;
use crate::base::{Error, Result};
use crate::demo::Demo;
use crate::wire::Stream;
use async_trait::async_trait;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// A server that has just started, or a cable just plugged in, lists a device before it is ready.
const TIME_TO_COME_UP: Duration = Duration::from_secs(3);

/// A device that has been found, and not yet spoken to.
pub enum Located {
    /// Other processes can reach it too, and know it by the same `key`.
    Shared {
        key: String,
        adb: Adb,
    },
    Demo(Adb),
    Capture(Box<Capture>),
}

impl Located {
    pub async fn connect(self, use_helper: bool) -> Result<Arc<dyn Driver>> {
        Ok(match self {
            Self::Shared { adb, .. } | Self::Demo(adb) => Arc::new(Android::connect(adb, use_helper).await?),
            Self::Capture(capture) => Arc::<Capture>::from(capture),
        })
    }
}

/// Whether `name` is a device that exists only in this process.
pub fn is_private(name: &str) -> bool {
    name == "demo" || name.starts_with("demo:") || name.starts_with("capture:")
}

/// With no `name`, the one attached device.
pub async fn locate(name: Option<&str>) -> Result<Located> {
    if let Some(name) = name.filter(|name| is_private(name)) {
        return Ok(match name.strip_prefix("capture:") {
            Some(file) => Located::Capture(Box::new(Capture::open(Path::new(file))?)),
            None => Located::Demo(Adb::new(name, Arc::new(Demo::named(name)?))),
        });
    }
    let (server, serial) = (Server::from_environment()?, attached(name).await?);
    Ok(Located::Shared {
        key: format!("{server}-{serial}").replace("localhost:", "127.0.0.1:"),
        adb: server.device(&serial),
    })
}

/// The serial of the attached device that is called `name`, or of the only one, once it is ready.
pub async fn attached(name: Option<&str>) -> Result<String> {
    let server = Server::from_environment()?;
    let mut devices = server.devices().await?;
    let coming_up = |devices: &[Attached]| {
        let mut wanted = devices.iter().filter(|device| name.is_none_or(|name| device.serial == name));
        choose(devices, name).is_err()
            && wanted.any(|device| ["offline", "connecting", "authorizing"].contains(&&*device.state))
    };
    if coming_up(&devices) {
        let mut tracker = server.track().await?;
        let follow = async {
            while coming_up(&devices) {
                devices = tracker.next().await?;
            }
            Result::<()>::Ok(())
        };
        tokio::time::timeout(TIME_TO_COME_UP, follow).await.unwrap_or(Ok(()))?;
    }
    Ok(choose(&devices, name)?.serial.clone())
}

fn choose<'a>(devices: &'a [Attached], name: Option<&str>) -> Result<&'a Attached> {
    let choices = || {
        devices
            .iter()
            .map(|device| format!("--device {}  ({} {})", device.serial, device.model, device.state).replace("( ", "("))
    };
    let device = match (name, devices) {
        (None, [only]) => only,
        (None, []) => {
            return Err(Error::device("No device is attached")
                .hint("Plug in a phone with USB debugging on (Settings, Developer options), or start an emulator.")
                .hint(DEMO_HINT));
        }
        (None, _) => return Err(Error::usage("Several devices are attached. Choose one:").hints(choices())),
        (Some(name), _) => devices.iter().find(|device| device.serial == name).ok_or_else(|| {
            let advice = match nearest(name, devices.iter().map(|device| device.serial.as_str()).chain(["demo"])) {
                Some(meant) => format!("Did you mean --device {meant}?"),
                None if devices.is_empty() => {
                    "No other device is either. Check the cable and USB debugging.".to_owned()
                }
                None => "These are:".to_owned(),
            };
            Error::device(format!("The device {name} is not attached")).hint(advice).hints(choices())
        })?,
    };
    match device.advice() {
        Some(advice) => {
            Err(Error::device(format!("The device {} is not ready: {}", device.serial, device.state)).hint(advice))
        }
        None => Ok(device),
    }
}

#[async_trait]
impl Transport for Demo {
    async fn open(&self, service: &str) -> Result<Stream> {
        self.open_service(service).ok_or_else(|| adb::lost("demo", "closed"))
    }
}
