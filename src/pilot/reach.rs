//! Getting a target ready for a touch, and delivering the touch exactly once.

use super::miss::Miss;
use super::watch::{Need, Wait};
use super::{GRACE, Pilot};
use crate::base::geometry::Point;
use crate::base::{Error, Result};
use crate::device::{Delivery, Gesture};
use crate::screen::choose::Purpose;
use crate::screen::matching::Scene;
use crate::screen::reach::{self, Obstacle};
use crate::screen::{Flags, NodeId, Screen, Target, WindowKind, lists};
use std::sync::Arc;
use tokio::time::Instant;

/// How often a list is moved for one target before that is given up.
const MOST_NUDGES: u32 = 3;

/// A node that a finger can reach now.
pub struct Ready {
    pub screen: Arc<Screen>,
    pub node: NodeId,
    pub point: Point,
}

/// What can be done about an obstacle.
enum Cure {
    CloseKeyboard,
    Scroll(NodeId),
}

/// What has been tried for one target.
#[derive(Clone, Copy, Default)]
struct Tried {
    keyboard: bool,
    nudges: u32,
}

impl Tried {
    fn cure(self, screen: &Screen, node: NodeId, obstacle: Obstacle) -> Option<Cure> {
        let list = lists::scrolling_around(screen, node).filter(|_| self.nudges < MOST_NUDGES);
        // A bar or a floating button leaves room to drag. A popup over the whole list does not.
        let leaves_room = |list: &NodeId, cover: NodeId| {
            !screen.is_within(cover, *list) && !reach::open_area(screen, *list).overlaps(screen[cover].showing())
        };
        match obstacle {
            Obstacle::Window(WindowKind::Keyboard, _) => (!self.keyboard).then_some(Cure::CloseKeyboard),
            Obstacle::Clipped => {
                lists::edge_touched(screen, node).filter(|_| list.is_some()).map(|(list, _)| Cure::Scroll(list))
            }
            Obstacle::Window(WindowKind::Bar, _) => list.map(Cure::Scroll),
            Obstacle::Control(cover) => list.filter(|list| leaves_room(list, cover)).map(Cure::Scroll),
            Obstacle::Window(..) | Obstacle::Disabled | Obstacle::OffScreen => None,
        }
    }
}

impl Pilot {
    /// Waits until the target is ready, closing the keyboard or moving its list if that is what it takes.
    pub(super) async fn reach(&mut self, target: &Target, purpose: Purpose) -> Result<Ready> {
        let (mut wait, frozen) = (Wait::new(Need::Touch, self.timeout()), self.driver.is_frozen());
        let held = self.held.get(&target.to_string()).filter(|_| purpose == Purpose::Fill).cloned();
        let mut tried = Tried::default();
        loop {
            let point = |screen: &Screen, node| match reach::touch_point(screen, node) {
                // It did not grow when its list was moved, so it really is that thin.
                Err(Obstacle::Clipped) if tried.nudges >= MOST_NUDGES => reach::clear_point(screen, node),
                point => point,
            };
            let cure = |screen: &Screen, node, obstacle| tried.cure(screen, node, obstacle).filter(|_| !frozen);
            let test = |scene: Scene| {
                let node = scene
                    .choose(target, purpose)
                    .or_else(|none| held.as_ref().and_then(|held| held.find_again(&scene)).ok_or(none))?;
                match point(&scene, node) {
                    Err(obstacle) if cure(&scene, node, obstacle).is_none() => Err(Miss::Blocked(node, obstacle)),
                    _ => Ok(Some(node)),
                }
            };
            let seen = self.until(&wait, Some((target, purpose)), &test).await?;
            let (screen, node) = (seen.screen, seen.node.expect("the test gives a node"));
            let began = Instant::now();
            match point(&screen, node).map_err(|obstacle| cure(&screen, node, obstacle)) {
                Ok(point) => {
                    self.witness(&screen, None, Some(node));
                    return Ok(Ready { screen, node, point });
                }
                Err(Some(Cure::Scroll(list))) => {
                    let moved = self.nudge(&screen, list, node).await?;
                    tried.nudges = if moved { tried.nudges + 1 } else { MOST_NUDGES };
                    self.step.activity.remarks.extend(moved.then(|| "scrolled it clear".to_owned()));
                }
                Err(_) => {
                    self.close_keyboard().await?;
                    self.remark("closed the keyboard first");
                    tried.keyboard = true;
                }
            }
            wait.deadline += began.elapsed();
        }
    }

    /// Where a touch would go, once whatever covers the target is out of the way.
    pub async fn preview(&mut self, target: &Target, purpose: Purpose) -> Result<Ready> {
        let (screen, node) = self.read(target, purpose).await?;
        let point = reach::clear_point(&screen, node).unwrap_or_else(|_| screen[node].showing().centre());
        self.step.activity.touch = vec![point];
        Ok(Ready { screen, node, point })
    }

    /// Back closes a keyboard that is up, and leaves the page if none is, so call this only on a trusted read.
    pub(super) async fn close_keyboard(&mut self) -> Result<()> {
        self.send(None, async |pilot| pilot.driver.close_keyboard().await).await?;
        let is_gone = |scene: Scene| match scene.keyboard() {
            Some(_) => Err(Miss::unmet(None, "The keyboard was still up".to_owned())),
            None => Ok(None),
        };
        self.until(&Wait::new(Need::Presence, self.timeout().max(GRACE * 4)), None, &is_gone).await?;
        self.memory.reaction.iter_mut().for_each(|reaction| reaction.seen = true);
        Ok(())
    }

    /// Touches a node that is ready.
    pub(super) async fn touch_node(&mut self, ready: &Ready, gesture: &Gesture) -> Result<()> {
        let Ready { screen, node, .. } = ready;
        let control = screen[*node].control().unwrap_or(*node);
        self.log.watch_app_if_none(screen.package());
        self.touch(gesture, Some(control)).await?;
        if screen[control].is(Flags::EDITABLE) && screen.keyboard().is_none() && self.driver.has_soft_keyboard() {
            self.memory.keyboard_due = Some(Instant::now() + GRACE);
        }
        Ok(())
    }

    pub(super) async fn touch(&mut self, gesture: &Gesture, control: Option<NodeId>) -> Result<()> {
        self.step.activity.touch = gesture.points();
        self.send(control, async |pilot| pilot.driver.touch(gesture).await).await
    }

    /// Every input goes through here, once. `control` is a node of the last read.
    pub(super) async fn send(
        &mut self,
        control: Option<NodeId>,
        input: impl AsyncFnOnce(&Self) -> Result<Delivery>,
    ) -> Result<()> {
        let waiting_since = Instant::now();
        self.camera.release().await;
        self.waited("the picture", waiting_since.elapsed());
        self.log.peek_incident().map_or(Ok(()), Err)?;
        let began = Instant::now();
        self.recorder.count_action();
        self.log.touched_at = self.log.position();
        let delivery = input(self).await;
        self.memory.touched(began, control);
        if delivery? == Delivery::Certain {
            return Ok(());
        }
        self.sit_out_grace().await;
        self.settled_screen().await?;
        if self.memory.reaction.as_ref().is_some_and(|reaction| reaction.seen) {
            return Ok(());
        }
        Err(Error::device(
            "The phone's helper broke off during a touch, and the screen does not show whether it arrived",
        )
        .hint("It was not repeated, because it might then happen twice. Run the script again."))
    }
}
