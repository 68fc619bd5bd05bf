//! An agent's session on the desktop. It stands between every tool and the driver, so no script or batch gets round it.

use crate::base::geometry::{Point, Rect, Size};
use crate::base::{Code, Error, Result, lock};
use crate::device::desktop::{Desktop, Layout, Mouse, Scope};
use crate::device::{Apps, Delivery, DeviceInfo, Driver, Extra, FrontApp, Gesture, Key, Logs, PictureSize};
use crate::screen::{NodeId, Screen};
use async_trait::async_trait;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;

const INPUTS_IN_A_SECOND: usize = 16;

#[derive(Clone)]
pub struct Permit {
    pub id: String,
    pub is_armed: bool,
    pub is_dry_run: bool,
    pub ends: Instant,
}

pub struct Guarded {
    driver: Arc<dyn Driver>,
    permit: Mutex<Option<Permit>>,
    inputs: Mutex<VecDeque<Instant>>,
}

fn refusal(why: &str) -> Error {
    Error::new(Code::Refused, why).hint("Call wisp_hand.session.open. For input, give it armed: true.")
}

impl Guarded {
    pub fn new(driver: Arc<dyn Driver>) -> Self {
        Self { driver, permit: Mutex::default(), inputs: Mutex::default() }
    }

    /// It takes the place of any earlier one.
    pub async fn open(&self, permit: Permit, scope: &Scope) -> Result<()> {
        self.close();
        self.driver.desktop()?.confine(scope, permit.is_armed && !permit.is_dry_run).await?;
        *lock(&self.permit) = Some(permit);
        Ok(())
    }

    pub fn close(&self) {
        *lock(&self.permit) = None;
    }

    pub fn permit(&self) -> Result<Permit> {
        match lock(&self.permit).clone() {
            Some(permit) if Instant::now() < permit.ends => Ok(permit),
            Some(_) => Err(refusal("The session on the desktop has expired")),
            None => Err(refusal("No session is open on the desktop")),
        }
    }

    pub fn armed(&self) -> Result<Permit> {
        Some(self.permit()?)
            .filter(|permit| permit.is_armed)
            .ok_or_else(|| refusal("Input is refused: the session is not armed"))
    }

    /// Waits for the next input's turn.
    async fn admit(&self) -> Result<()> {
        let oldest = lock(&self.inputs).front().copied();
        if let Some(oldest) = oldest.filter(|_| lock(&self.inputs).len() == INPUTS_IN_A_SECOND) {
            tokio::time::sleep_until(oldest + Duration::from_secs(1)).await;
            lock(&self.inputs).pop_front();
        }
        if self.armed()?.is_dry_run {
            return Err(refusal("Input is refused: the session is a dry run"));
        }
        lock(&self.inputs).push_back(Instant::now());
        Ok(())
    }
}

#[async_trait]
impl Driver for Guarded {
    fn info(&self) -> &DeviceInfo {
        self.driver.info()
    }

    async fn read(&self) -> Result<Screen> {
        self.permit()?;
        self.driver.read().await
    }

    async fn locate(&self, node: NodeId, gap: Duration) -> Option<Rect> {
        self.driver.locate(node, gap).await
    }

    async fn size(&self) -> Result<Size> {
        self.permit()?;
        self.driver.size().await
    }

    async fn picture(&self, size: PictureSize, grabbed: oneshot::Sender<()>) -> Result<Vec<u8>> {
        self.permit()?;
        self.driver.picture(size, grabbed).await
    }

    async fn touch(&self, gesture: &Gesture) -> Result<Delivery> {
        self.admit().await?;
        self.driver.touch(gesture).await
    }

    async fn press(&self, key: Key) -> Result<Delivery> {
        self.admit().await?;
        self.driver.press(key).await
    }

    async fn check_typable(&self, text: &str) -> Result<()> {
        self.driver.check_typable(text).await
    }

    async fn type_text(&self, text: &str) -> Result<Delivery> {
        self.admit().await?;
        self.driver.type_text(text).await
    }

    async fn replace_text(&self, text: &str, old_length: usize) -> Result<Delivery> {
        self.admit().await?;
        self.driver.replace_text(text, old_length).await
    }

    fn has_soft_keyboard(&self) -> bool {
        self.driver.has_soft_keyboard()
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        self.driver.changes()
    }

    fn apps(&self) -> Result<&dyn Apps> {
        Ok(self)
    }

    fn logs(&self) -> Result<&dyn Logs> {
        self.driver.logs()
    }

    fn desktop(&self) -> Result<&dyn Desktop> {
        Ok(self)
    }
}

#[async_trait]
impl Apps for Guarded {
    async fn launch(&self, app: &str, extras: &[(String, Extra)]) -> Result<()> {
        self.admit().await?;
        self.driver.apps()?.launch(app, extras).await
    }

    async fn stop(&self, app: &str) -> Result<()> {
        self.admit().await?;
        self.driver.apps()?.stop(app).await
    }

    async fn front(&self) -> Result<Option<FrontApp>> {
        self.driver.apps()?.front().await
    }
}

#[async_trait]
impl Desktop for Guarded {
    async fn layout(&self) -> Result<Layout> {
        self.driver.desktop()?.layout().await
    }

    async fn cursor(&self) -> Result<Option<Point>> {
        self.driver.desktop()?.cursor().await
    }

    async fn confine(&self, _: &Scope, _: bool) -> Result<()> {
        Err(refusal("An agent's scope is that of its session"))
    }

    async fn mouse(&self, at: Point, action: Mouse) -> Result<Delivery> {
        self.admit().await?;
        self.driver.desktop()?.mouse(at, action).await
    }
}
