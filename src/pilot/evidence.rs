//! Which screen stands as a step's evidence, and pictures that a step asks for.

use super::Pilot;
use super::camera::Subject;
use crate::base::{Error, Result};
use crate::device::PictureSize;
use crate::screen::{NodeId, Screen, Target};
use crate::session::{Picture, secret_areas};
use crate::vision::{marks, picture};
use image::RgbImage;
use std::sync::Arc;

impl Pilot {
    /// Keeps `screen` as this step's evidence. With `target`, a calmer screen that also shows it may stand in.
    pub(super) fn witness(&mut self, screen: &Arc<Screen>, target: Option<&Target>, node: Option<NodeId>) {
        let subject = self.step.id.map(|step| Subject {
            step,
            target: target.cloned(),
            mark: node.map(|node| screen[node].showing()),
        });
        let is_current = self.memory.sight.as_ref().is_some_and(|sight| Arc::ptr_eq(&sight.screen, screen));
        self.camera.witness(subject, screen, self.memory.still_since().filter(|_| is_current));
    }

    /// As [`Self::witness`], for a step that may have no tree.
    pub(super) async fn witness_blindly(&mut self, screen: Option<Arc<Screen>>) -> Result<()> {
        match screen {
            Some(screen) => self.witness(&screen, None, None),
            None if self.recorder.masker().is_empty() && self.recorder.saves_evidence() => {
                let blank = Screen::new(self.driver.size().await?, Vec::new())?;
                self.witness(&Arc::new(blank), None, None);
            }
            None => self
                .recorder
                .note("A picture is left out, because with no UI tree a secret in it could not be blanked."),
        }
        Ok(())
    }

    /// Gives the file's name in the run's folder. A picture that cannot be taken is noted and fails nothing.
    pub async fn screenshot(&mut self, name: &str) -> Result<Option<String>> {
        match self.photograph().await {
            Ok(picture) => Ok(Some(self.keep_named(name, picture))),
            Err(error) if error.code.is_fatal() => Err(error),
            Err(error) => {
                self.recorder.note_missing_picture(&error);
                Ok(None)
            }
        }
    }

    /// A picture with no secret in it, and its screen. With a `name`, the run keeps it as a screenshot.
    pub async fn portrait(&mut self, name: Option<&str>) -> Result<(RgbImage, Arc<Screen>)> {
        let taken = self.photograph().await?;
        let (mut image, screen) = (picture::decode_screen(&taken.bytes)?.into_rgb8(), taken.screen.clone());
        self.blank_secrets(&mut image, &screen);
        match name {
            Some(name) => _ = self.keep_named(name, taken),
            None => self.witness(&screen, None, None),
        }
        Ok((image, screen))
    }

    pub(super) fn blank_secrets(&self, image: &mut RgbImage, screen: &Screen) {
        let behind = screen.dialog().and_then(|_| self.memory.last_where(|earlier| earlier.dialog().is_none()));
        marks::blank(image, screen.size, &secret_areas(self.recorder.masker(), screen, behind));
    }

    async fn photograph(&mut self) -> Result<Picture> {
        let screen = match self.calm().await? {
            Some(screen) => screen,
            None if self.recorder.masker().is_empty() => Arc::new(Screen::new(self.driver.size().await?, Vec::new())?),
            None => return Err(Error::unreadable("With no UI tree, a secret in the picture could not be blanked")),
        };
        let bytes = self.driver.picture(PictureSize::Full, tokio::sync::oneshot::channel().0).await?;
        Ok(Picture { bytes, screen, may_have_moved: false })
    }

    fn keep_named(&mut self, name: &str, picture: Picture) -> String {
        let file = self.recorder.screenshot_file(name);
        self.camera.keep_named(self.step.id, picture, file.clone());
        file
    }

    pub(super) async fn witness_failure(&mut self) {
        let screen = match self.memory.fresh_sight() {
            Some(sight) => Some(sight.screen),
            None if self.memory.last_read.is_some_and(|(_, settled)| settled.is_none()) => None,
            None => self.look(false).await.ok().map(|sight| sight.screen),
        };
        _ = self.witness_blindly(screen).await;
    }
}
