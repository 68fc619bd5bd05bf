//! Which screen stands as a step's evidence, and pictures that a step asks for.

use super::Pilot;
use super::camera::Subject;
use crate::base::geometry::Rect;
use crate::base::{Error, Result};
use crate::device::PictureSize;
use crate::screen::page::Element;
use crate::screen::{NodeId, Screen, Target};
use crate::session::Picture;
use crate::vision::{marks, picture};
use image::{DynamicImage, RgbImage};
use std::sync::Arc;

const UNBLANKABLE: &str = "A picture is left out, because with no UI tree a secret in it could not be blanked.";

impl Pilot {
    /// Keeps `screen` as this step's evidence. With `target`, a calmer screen that also shows it may stand in.
    pub(super) fn witness(&mut self, screen: &Arc<Screen>, target: Option<&Target>, node: Option<NodeId>) {
        self.witness_area(screen, target, node.map(|node| screen[node].showing()));
    }

    pub(super) fn witness_area(&mut self, screen: &Arc<Screen>, target: Option<&Target>, mark: Option<Rect>) {
        let sight = self.memory.sight.as_ref().filter(|sight| Arc::ptr_eq(&sight.screen, screen));
        match sight.and_then(|sight| sight.frame.as_ref()).filter(|_| self.settings.pictures) {
            Some(frame) if !frame.has_tree && !self.recorder.masker().is_empty() => self.recorder.note(UNBLANKABLE),
            // The tree of a canvas never changes, so only the picture that was searched shows what the step saw.
            Some(frame) => {
                let picture =
                    Picture { bytes: frame.bytes.clone(), screen: screen.clone(), may_have_moved: !screen.settled };
                self.camera.keep_taken(self.step.id, picture, None, mark);
            }
            None => {
                let subject = self.step.id.map(|step| Subject { step, target: target.cloned(), mark });
                self.camera.witness(subject, screen, sight.and(self.memory.still_since()));
            }
        }
    }

    /// As [`Self::witness`], for a step that may have no tree.
    pub(super) async fn witness_blindly(&mut self, screen: Option<Arc<Screen>>) -> Result<()> {
        match screen {
            Some(screen) => self.witness(&screen, None, None),
            None if self.recorder.masker().is_empty() && self.recorder.saves_evidence() => {
                let blank = Screen::new(self.driver.size().await?, Vec::new())?;
                self.witness(&Arc::new(blank), None, None);
            }
            None => self.recorder.note(UNBLANKABLE),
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
        marks::blank(&mut image, screen.size, &self.secret_areas(&screen));
        match name {
            Some(name) => _ = self.keep_named(name, taken),
            None => self.witness(&screen, None, None),
        }
        Ok((image, screen))
    }

    /// A JPEG for a model, if one can be taken.
    pub async fn numbered_picture(&mut self, screen: &Screen, elements: &[Element]) -> Option<Vec<u8>> {
        let bytes = self.driver.picture(PictureSize::Sharp, tokio::sync::oneshot::channel().0).await.ok()?;
        let mut image = picture::decode_screen(&bytes).ok()?.into_rgb8();
        // A secret may have moved since the screen was read.
        let later = if self.recorder.masker().is_empty() { None } else { Some(self.driver.read().await.ok()?) };
        later
            .iter()
            .chain([screen])
            .for_each(|screen| marks::blank(&mut image, screen.size, &self.secret_areas(screen)));
        Some(picture::for_model(image, screen.size, elements.iter().map(|it| (it.index, screen[it.node].showing()))))
    }

    pub async fn cut_out(&mut self, area: Rect) -> Result<DynamicImage> {
        let (image, screen) = self.portrait(None).await?;
        if area.is_empty() || !screen.size.rect().encloses(area) {
            return Err(Error::usage(format!("The box {area} is not on the screen, which is {}", screen.size)));
        }
        let [left, top, width, height] = [area.left, area.top, area.width(), area.height()]
            .map(|length| (i64::from(length) * i64::from(image.width()) / i64::from(screen.size.width)) as u32);
        Ok(DynamicImage::from(image).crop_imm(left, top, width, height))
    }

    pub(super) fn secret_areas(&self, screen: &Screen) -> Vec<Rect> {
        screen.secret_areas(self.recorder.masker(), self.memory.page_behind(screen))
    }

    pub(super) async fn photograph(&mut self) -> Result<Picture> {
        let screen = match self.calm().await? {
            Some(screen) => screen,
            None if self.recorder.masker().is_empty() => Arc::new(Screen::new(self.driver.size().await?, Vec::new())?),
            None => return Err(Error::unreadable("With no UI tree, a secret in the picture could not be blanked")),
        };
        let bytes = self.driver.picture(PictureSize::Full, tokio::sync::oneshot::channel().0).await?;
        Ok(Picture { bytes, screen, may_have_moved: false })
    }

    pub(super) fn keep_named(&mut self, name: &str, picture: Picture) -> String {
        let file = self.recorder.screenshot_file(name);
        self.camera.keep_taken(self.step.id, picture, Some(file.clone()), None);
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
