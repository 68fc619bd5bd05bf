//! Taps, swipes and keys.

use super::Pilot;
use super::reach::Ready;
use super::watch::{Need, Wait};
use crate::base::geometry::{Coordinate, Direction, Point, Rect, Size};
use crate::base::{Error, Result};
use crate::device::desktop::Mouse;
use crate::device::{Gesture, Key};
use crate::screen::choose::Purpose;
use crate::screen::matching::Scene;
use crate::screen::{NodeId, Screen, Target, lists, reach};
use std::sync::Arc;
use std::time::Duration;

const SWIPE_TIME: Duration = Duration::from_millis(200);
const TWO_FINGER_TIME: Duration = Duration::from_millis(400);
const TWO_FINGER_SAMPLES: i32 = 40;

/// Where a gesture goes.
#[derive(Clone, Debug)]
pub enum Place {
    Target(Target),
    At(Coordinate, Coordinate),
}

impl Pilot {
    /// Touches one point. Gives the point, and what was ready there if it was a target.
    pub async fn touch_at(
        &mut self,
        place: &Place,
        gesture: impl FnOnce(Point) -> Gesture,
    ) -> Result<(Point, Option<Ready>)> {
        match place {
            Place::Target(target) => {
                let ready = self.reach(target, Purpose::Tap).await?;
                self.touch_node(&ready, &gesture(ready.point)).await?;
                Ok((ready.point, Some(ready)))
            }
            Place::At(x, y) => {
                let point = on_display(*x, *y, self.open_display().await?.0)?;
                self.touch(&gesture(point), None).await?;
                Ok((point, None))
            }
        }
    }

    /// As [`Self::touch_at`], for what only a mouse can do.
    pub async fn mouse_at(&mut self, place: &Place, action: Mouse) -> Result<(Point, Option<Ready>)> {
        self.driver.desktop()?;
        let (point, ready) = match place {
            Place::Target(target) => self.reach(target, Purpose::Tap).await.map(|ready| (ready.point, Some(ready)))?,
            Place::At(x, y) => (on_display(*x, *y, self.open_display().await?.0)?, None),
        };
        self.step.activity.touch = vec![point];
        self.send(None, async |pilot| pilot.driver.desktop()?.mouse(point, action).await).await.map(|()| (point, ready))
    }

    /// Gets ready for a gesture that needs no target: the display's size, and the part above the keyboard.
    async fn open_display(&mut self) -> Result<(Size, Rect)> {
        let screen = self.calm().await?;
        let size = match &screen {
            Some(screen) => screen.size,
            None => self.driver.size().await?,
        };
        let keyboard = screen.as_ref().and_then(|screen| screen.keyboard());
        screen.iter().for_each(|screen| self.log.watch_app_if_none(screen.package()));
        self.witness_blindly(screen).await?;
        Ok((size, Rect { bottom: keyboard.map_or(size.height, |keyboard| keyboard.top), ..size.rect() }))
    }

    /// Waits until the target's one node stands still, whether or not it could be tapped.
    async fn still_node(&mut self, target: &Target) -> Result<(Arc<Screen>, NodeId)> {
        let test = |scene: Scene| Ok(Some(scene.choose(target, Purpose::Read)?));
        let seen = self.until(&Wait::new(Need::Touch, self.timeout()), Some((target, Purpose::Read)), &test).await?;
        Ok((seen.screen, seen.node.expect("the test gives a node")))
    }

    /// The part of the screen that a swipe or pinch stays in.
    async fn stage(&mut self, inside: Option<&Target>) -> Result<Rect> {
        let Some(target) = inside else { return Ok(self.open_display().await?.1) };
        let (screen, node) = self.still_node(target).await?;
        let whole = if lists::scrolls(&screen, node) { node } else { screen[node].control().unwrap_or(node) };
        self.witness(&screen, None, Some(whole));
        Ok(reach::open_area(&screen, whole))
    }

    /// `direction` is the finger's.
    pub async fn swipe(&mut self, direction: Direction, inside: Option<&Target>, time: Option<Duration>) -> Result<()> {
        let stage = self.stage(inside).await?;
        let half = stage.length(direction.axis()) * 3 / 10;
        let (from, to) = (stage.centre().moved(direction, -half), stage.centre().moved(direction, half));
        self.touch(&Gesture::Swipe { from, to, time: time.unwrap_or(SWIPE_TIME) }, None).await
    }

    pub async fn swipe_between(&mut self, [x, y, to_x, to_y]: [Coordinate; 4], time: Option<Duration>) -> Result<()> {
        let (size, _) = self.open_display().await?;
        let (from, to) = (on_display(x, y, size)?, on_display(to_x, to_y, size)?);
        self.touch(&Gesture::Swipe { from, to, time: time.unwrap_or(SWIPE_TIME) }, None).await
    }

    pub async fn drag(&mut self, from: &Place, to: &Place) -> Result<()> {
        let (from, size) = match from {
            Place::Target(target) => {
                self.reach(target, Purpose::Tap).await.map(|ready| (ready.point, ready.screen.size))?
            }
            Place::At(x, y) => {
                let (size, _) = self.open_display().await?;
                (on_display(*x, *y, size)?, size)
            }
        };
        let to = match to {
            // Only looked for: moving a list to reach it would move the start too.
            Place::Target(target) => {
                let (screen, node) = self.still_node(target).await?;
                screen[node].showing().centre()
            }
            Place::At(x, y) => on_display(*x, *y, size)?,
        };
        self.touch(&Gesture::Drag { from, to }, None).await
    }

    /// Two fingers spread by `scale` and turn clockwise by `degrees` about the middle.
    pub async fn two_fingers(&mut self, inside: Option<&Target>, scale: f64, degrees: f64) -> Result<()> {
        let stage = self.stage(inside).await?;
        let (middle, widest) = (stage.centre(), f64::from(stage.width().min(stage.height())) * 0.4);
        let first = if scale > 1.0 { widest / scale } else { widest };
        let fingers = |sample: i32| {
            let share = f64::from(sample) / f64::from(TWO_FINGER_SAMPLES);
            let (radius, (sin, cos)) =
                (first * (1.0 + (scale - 1.0) * share), (degrees * share).to_radians().sin_cos());
            [-radius, radius].map(|radius| {
                Point::new(middle.x + (radius * cos).round() as i32, middle.y + (radius * sin).round() as i32)
            })
        };
        self.touch(
            &Gesture::TwoFingers { path: (0..=TWO_FINGER_SAMPLES).map(fingers).collect(), time: TWO_FINGER_TIME },
            None,
        )
        .await
    }

    pub async fn press(&mut self, key: Key) -> Result<()> {
        let screen = self.calm().await?;
        self.witness_blindly(screen).await?;
        self.send(None, async |pilot| pilot.driver.press(key).await).await
    }

    pub async fn hide_keyboard(&mut self) -> Result<()> {
        let screen = self.settled_screen().await?;
        self.witness(&screen, None, None);
        if screen.keyboard().is_none() || self.driver.is_frozen() {
            self.remark("no keyboard was up");
            return Ok(());
        }
        self.close_keyboard().await
    }
}

fn on_display(x: Coordinate, y: Coordinate, size: Size) -> Result<Point> {
    let point = Point::new(x.within(size.width), y.within(size.height));
    if !size.rect().contains(point) {
        return Err(Error::failed(format!(
            "The point {point} is not on the screen, which is {} by {} pixels",
            size.width, size.height
        ))
        .hint("A share such as \"50%\" works on every screen."));
    }
    Ok(point)
}
