//! Gestures and keys as a mouse and a keyboard make them, each checked against the scope as it goes out.

use super::link::{Hands, Outcome, keysym};
use super::{Wayland, atspi, off_thread};
use crate::base::geometry::{Axis, Point, Rect};
use crate::base::{Code, Error, Result, lock};
use crate::device::desktop::Mouse;
use crate::device::{Gesture, Key, Shortcut};
use crate::screen::{Screen, lists};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const LEFT: u32 = 0x110;
const RIGHT: u32 = 0x111;
const MIDDLE: u32 = 0x112;
const DRAG_STEPS: u32 = 12;
const DRAG_TIME: Duration = Duration::from_millis(200);

fn click(hands: &Hands, button: u32) {
    [true, false].into_iter().for_each(|is_down| hands.button(button, is_down));
}

impl Wayland {
    pub(super) async fn hands(&self) -> Result<Arc<Mutex<Hands>>> {
        let make = async || {
            let hands = off_thread(Hands::new).await?;
            // Apps that are open must hear of the new devices before their first event.
            tokio::time::sleep(Duration::from_millis(50)).await;
            Result::Ok(Arc::new(Mutex::new(hands)))
        };
        self.hands.get_or_try_init(make).await.cloned()
    }

    async fn with_hands(&self, work: impl FnOnce(&mut Hands) -> Outcome<()> + Send + 'static) -> Result<()> {
        let hands = self.hands().await?;
        off_thread(move || {
            let hands = &mut *lock(&hands);
            work(hands).and_then(|()| hands.flush())
        })
        .await
    }

    /// Moves to the first of the screen's `points`, and gives `work` all of them as they are on the desktop.
    async fn at(
        &self,
        points: Vec<Point>,
        work: impl FnOnce(&mut Hands, &[Point], Rect) -> Outcome<()> + Send + 'static,
    ) -> Result<()> {
        self.hands().await?;
        let (layout, fence, view) = (self.compositor.layout().await?, self.fence(), self.view());
        let area = fence.area(&layout, &view.popups)?;
        if !view.area.is_empty() && (view.area.width(), view.area.height()) != (area.width(), area.height()) {
            return Err(Error::failed("The window changed its size just before the touch, so it was left out"));
        }
        let points: Vec<_> = points.iter().map(|point| Point::new(area.left + point.x, area.top + point.y)).collect();
        points.iter().try_for_each(|point| fence.admit_point(&layout, &view.popups, *point))?;
        *lock(&self.cursor) = points.last().copied();
        self.with_hands(move |hands| {
            hands.point(points[0], layout.bounds());
            work(hands, &points, layout.bounds())
        })
        .await
    }

    /// It runs to its end on its own thread, so that no interruption leaves the button down.
    async fn hold(&self, from: Point, to: Point, time: Duration) -> Result<()> {
        self.at(vec![from, to], move |hands, ends, desk| {
            hands.button(LEFT, true);
            for step in 1..=DRAG_STEPS {
                hands.flush()?;
                std::thread::sleep(time / DRAG_STEPS);
                hands.point(ends[0].towards(ends[1], f64::from(step) / f64::from(DRAG_STEPS)), desk);
            }
            hands.button(LEFT, false);
            Ok(())
        })
        .await
    }

    pub(super) async fn use_mouse(&self, at: Point, action: Mouse) -> Result<()> {
        self.at(vec![at], move |hands, _, _| {
            match action {
                Mouse::Hover => {}
                Mouse::RightClick => click(hands, RIGHT),
                Mouse::MiddleClick => click(hands, MIDDLE),
                Mouse::Wheel(right, down) => hands.wheel(right, down),
            }
            Ok(())
        })
        .await
    }

    pub(super) async fn make(&self, gesture: &Gesture) -> Result<()> {
        let clicks = |at: Point, times: usize| {
            self.at(vec![at], move |hands, _, _| {
                (0..times).for_each(|_| click(hands, LEFT));
                Ok(())
            })
        };
        match *gesture {
            Gesture::Tap(at) => clicks(at, 1).await,
            Gesture::DoubleTap(at) => clicks(at, 2).await,
            Gesture::LongPress(at, time) => self.hold(at, at, time.min(super::PATIENCE / 2)).await,
            Gesture::Drag { from, to } => self.hold(from, to, DRAG_TIME).await,
            Gesture::Swipe { from, to, .. } | Gesture::Scroll { from, to } => {
                let (at, wheel) = wheel_for(&self.view().screen, from, to);
                self.use_mouse(at, wheel).await
            }
            Gesture::TwoFingers { .. } => Err(Error::unsupported("A mouse cannot make a gesture with two fingers")),
        }
    }

    /// Each is a keysym with its modifiers.
    async fn send_keys(&self, keys: Vec<(String, u32)>) -> Result<()> {
        let keysyms: Arc<[String]> = keys.iter().map(|(keysym, _)| keysym.clone()).collect();
        self.hands().await?;
        for (place, (keysym, modifiers)) in keys.into_iter().enumerate() {
            self.fence().admit_keys(&self.compositor.layout().await?)?;
            let coming = keysyms.clone();
            self.with_hands(move |hands| hands.learn(&coming[place..]).and_then(|()| hands.press(&keysym, modifiers)))
                .await?;
        }
        Ok(())
    }

    pub(super) async fn send_text(&self, text: &str, replaces: bool) -> Result<()> {
        let clearing =
            [(keysym('a'), Shortcut::CONTROL.into()), ("BackSpace".to_owned(), 0)].into_iter().filter(|_| replaces);
        self.send_keys(clearing.chain(text.chars().map(|character| (keysym(character), 0))).collect()).await
    }

    pub(super) async fn send_key(&self, key: Key) -> Result<()> {
        let Shortcut { modifiers, symbol } =
            key.shortcut().ok_or_else(|| Error::unsupported("A desktop has no such key"))?;
        if key.shortcut().is_some_and(Shortcut::is_the_desktops_own) {
            return Err(Error::new(
                Code::Refused,
                "That shortcut is refused: it may act on the desktop, outside the scope",
            ));
        }
        self.send_keys(vec![(symbol.map_or_else(keysym, str::to_owned), modifiers.into())]).await
    }
}

/// Where to turn the wheel, and how far, to move a list as a finger would.
fn wheel_for(screen: &Screen, from: Point, to: Point) -> (Point, Mouse) {
    let (middle, axis) = (
        from.towards(to, 0.5),
        if from.x.abs_diff(to.x) > from.y.abs_diff(to.y) { Axis::Horizontal } else { Axis::Vertical },
    );
    let under = |point: Point| screen.showing().filter(move |id| screen[*id].showing().contains(point));
    let list = under(middle)
        .filter(|id| lists::scrolls(screen, *id))
        .last()
        .map_or(screen.size.rect(), |list| screen[list].showing());
    let across = (0..list.width() / 8).map(|step| Point::new(list.left + 2 + step * 8, middle.y));
    let at = [middle]
        .into_iter()
        .chain(across)
        .find(|point| !under(*point).any(|id| atspi::takes_the_wheel(&screen[id])))
        .unwrap_or(middle);
    // GTK's rule for one notch.
    let notch = f64::from(list.length(axis).max(1)).powf(2.0 / 3.0);
    (at, Mouse::Wheel(f64::from(from.x - to.x) / notch, f64::from(from.y - to.y) / notch))
}
