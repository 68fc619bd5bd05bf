//! Taking a device for this process alone.

use crate::base::{Cancel, Error, Result};
use crate::device::Driver;
use crate::device::open::{self, Wiring};
use std::fs::{File, TryLockError};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use tokio::runtime::Runtime;

const LOCK_POLL: Duration = Duration::from_millis(100);

/// A device, and the runtime that drives it on this thread.
pub struct Station {
    pub runtime: Rc<Runtime>,
    pub driver: Arc<dyn Driver>,
    /// What other processes know the device by, if they can reach it.
    key: Option<String>,
    /// The system lets go of it when the process ends, however that happens.
    lock: Option<File>,
}

pub fn runtime() -> Result<Rc<Runtime>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map(Rc::new).map_err(|cause| Error::failed(format!("tapline could not start: {cause}")))
}

impl Station {
    /// For a driver that nobody else can have.
    pub fn private(runtime: Rc<Runtime>, driver: Arc<dyn Driver>) -> Self {
        Self { runtime, driver, key: None, lock: None }
    }

    /// Waits while another tapline has the device, and says so through `tell`.
    pub fn open(device: Option<&str>, wiring: &Wiring, cancel: &Cancel, tell: &dyn Fn(&str)) -> Result<Self> {
        let runtime = runtime()?;
        let opening = async {
            let located = open::locate(device).await?;
            let (key, lock) = match located.shared_as() {
                Some((key, name)) => (Some(key.clone()), Some(lock(&key, name, tell).await?)),
                None => (None, None),
            };
            Ok((located.connect(wiring).await?, key, lock))
        };
        let (driver, key, lock) = unless_cancelled(&runtime, cancel, opening)?;
        Ok(Self { runtime, driver, key, lock })
    }

    /// Lets other processes have the device until [`Self::reclaim`].
    pub fn release(&mut self) {
        self.lock = None;
    }

    pub fn reclaim(&mut self, cancel: &Cancel, tell: &dyn Fn(&str)) -> Result<()> {
        if let (Some(key), None) = (&self.key, &self.lock) {
            self.lock = Some(unless_cancelled(&self.runtime, cancel, lock(key, &self.driver.info().id, tell))?);
        }
        Ok(())
    }
}

fn unless_cancelled<T>(runtime: &Runtime, cancel: &Cancel, work: impl Future<Output = Result<T>>) -> Result<T> {
    runtime.block_on(cancel.run_until_cancelled(work)).unwrap_or_else(|| Err(Error::interrupted()))
}

pub(super) async fn lock(key: &str, serial: &str, tell: &dyn Fn(&str)) -> Result<File> {
    let name = percent_encoding::utf8_percent_encode(key, percent_encoding::NON_ALPHANUMERIC).to_string();
    let path = std::env::temp_dir().join(format!("tapline-{}.lock", &name[name.len().saturating_sub(200)..]));
    // Reading is enough to lock it, and is all that another user's file allows.
    let file = File::open(&path)
        .or_else(|_| File::options().append(true).create(true).open(&path))
        .map_err(|cause| Error::io("create", &path, cause))?;
    let mut has_told = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(cause)) => return Err(Error::io("lock", &path, cause)),
            Err(TryLockError::WouldBlock) if !std::mem::replace(&mut has_told, true) => {
                tell(&format!("Another tapline is using {serial}. Waiting for it to finish."))
            }
            Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_POLL).await,
        }
    }
}
