//! Which screen stands as a step's evidence.

use super::Pilot;
use super::camera::Subject;
use crate::base::Result;
use crate::screen::{NodeId, Screen, Target};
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

    pub(super) async fn witness_failure(&mut self) {
        let screen = match self.memory.fresh_sight() {
            Some(sight) => Some(sight.screen),
            None if self.memory.last_read.is_some_and(|(_, settled)| settled.is_none()) => None,
            None => self.look(false).await.ok().map(|sight| sight.screen),
        };
        _ = self.witness_blindly(screen).await;
    }
}
