//! What fingers and keys do to the simulated phone.

use super::view::Glide;
use super::{Layer, Phone, View, keyboard};
use crate::base::geometry::{Axis, Point};
use crate::screen::Flags;
use std::collections::VecDeque;
use std::time::Duration;
use tokio::time::Instant;

/// Android's own thresholds at 420 dpi.
const TOUCH_SLOP: f64 = 21.0;
const SLOWEST_FLING: f64 = 131.0;
const LONG_PRESS: Duration = Duration::from_millis(400);
const DOUBLE_TAP: std::ops::RangeInclusive<u128> = 40..=300;
const KEPT: usize = 5000;

/// One finger's way down and up again.
#[derive(Clone, Debug, PartialEq)]
pub struct Touch {
    /// `tap`, `second tap`, `long press`, `drag` or `two fingers`.
    pub kind: &'static str,
    /// The name of the control under the finger, `keyboard`, or nothing.
    pub on: String,
    pub from: Point,
    pub to: Point,
    pub at: Instant,
}

pub(super) struct Finger {
    touch: Touch,
    trail: Vec<(Duration, Point)>,
    control: Option<Vec<usize>>,
    /// The lists under the finger, innermost first.
    lists: Vec<(Vec<usize>, Axis)>,
    /// The list that follows the finger, its axis, and its offset when the finger was at 0.
    dragging: Option<(Vec<usize>, Axis, i32)>,
}

fn remember<T>(latest: &mut VecDeque<T>, item: T) {
    if latest.len() == KEPT {
        latest.pop_front();
    }
    latest.push_back(item);
}

/// The distance and the time of a fling, by the curve of Android's `OverScroller` at 420 dpi.
fn fling(speed: f64) -> (i32, Duration) {
    const FRICTION: f64 = 0.015 * 9.806_65 * 39.37 * 420.0 * 0.84;
    const RATE: f64 = 2.358;
    if speed.abs() < SLOWEST_FLING {
        return (0, Duration::ZERO);
    }
    let slowing = (0.35 * speed.abs().min(21_000.0) / FRICTION).ln() / (RATE - 1.0);
    ((FRICTION * (RATE * slowing).exp()).copysign(speed) as i32, Duration::from_secs_f64(slowing.exp()))
}

impl Phone {
    fn at_path(&mut self, path: &[usize]) -> Option<&mut View> {
        path.iter().try_fold(&mut self.page()?.root, |view, index| view.children.get_mut(*index))
    }

    pub fn finger_down(&mut self, at: Point, fingers: usize) {
        let on_keyboard = self.keyboard().is_some_and(|keyboard| keyboard.contains(at));
        let blocked = on_keyboard || self.lock.is_some() || self.bars().iter().any(|bar| bar.contains(at));
        let placed = self.placed(Layer::Top);
        let under = || placed.iter().rev().filter(|placed| !blocked && placed.visible().contains(at));
        let control = under().find(|placed| placed.view.is(Flags::CLICKABLE));
        let lists =
            under().filter_map(|placed| Some((placed.path.clone()?, placed.view.scroll.as_ref()?.axis))).collect();
        let on = if on_keyboard { "keyboard" } else { control.map_or("", |control| control.view.name()) }.to_owned();
        let touch =
            Touch { kind: if fingers > 1 { "two fingers" } else { "tap" }, on, from: at, to: at, at: Instant::now() };
        let control = control.and_then(|control| control.path.clone());
        let mut finger = Finger { touch, trail: vec![(Duration::ZERO, at)], control, lists, dragging: None };
        // A touch on a list in flight only stops it.
        for (path, _) in &finger.lists {
            if let Some(scroll) =
                self.at_path(path).and_then(|list| list.scroll.as_mut()).filter(|scroll| !scroll.offset.is_over())
            {
                scroll.offset = Glide::new(0, scroll.offset.now(), Duration::ZERO);
                finger.control = None;
            }
        }
        self.finger = Some(finger);
    }

    /// `time` counts from the finger's going down.
    pub fn finger_move(&mut self, to: Point, time: Duration) {
        let Some(mut finger) = self.finger.take() else { return };
        finger.trail.push((time, to));
        finger.touch.to = to;
        let from = finger.touch.from;
        if finger.touch.kind == "tap" && from.distance(to) > TOUCH_SLOP {
            finger.touch.kind = "drag";
            let axis = if (to.x - from.x).abs() > (to.y - from.y).abs() { Axis::Horizontal } else { Axis::Vertical };
            let start = from.towards(to, TOUCH_SLOP / from.distance(to)).along(axis);
            finger.dragging = finger.lists.iter().find(|(_, along)| *along == axis).and_then(|(path, _)| {
                Some((path.clone(), axis, self.at_path(path)?.scroll.as_ref()?.offset.now() + start))
            });
        }
        if let Some((path, axis, origin)) = &finger.dragging {
            self.glide(path, origin - to.along(*axis), Duration::ZERO);
        }
        self.finger = Some(finger);
    }

    pub fn finger_up(&mut self) {
        let Some(Finger { mut touch, trail, control, dragging, .. }) = self.finger.take() else { return };
        let (time, _) = trail[trail.len() - 1];
        if let Some((path, axis, origin)) = dragging {
            let recent = trail
                .iter()
                .rev()
                .find(|(earlier, _)| time - *earlier >= Duration::from_millis(40))
                .unwrap_or(&trail[0]);
            let speed =
                f64::from(recent.1.along(axis) - touch.to.along(axis)) / (time - recent.0).as_secs_f64().max(0.001);
            self.let_go(&path, origin - touch.from.along(axis), origin - touch.to.along(axis), speed);
        } else if touch.kind == "tap" && time >= LONG_PRESS {
            touch.kind = "long press";
        } else if touch.kind == "tap" {
            let follows =
                |last: &Touch| last.to == touch.from && DOUBLE_TAP.contains(&(touch.at - last.at).as_millis());
            if self.touches.back().is_some_and(follows) {
                touch.kind = "second tap";
            }
            self.tap(touch.from, control);
        }
        remember(&mut self.touches, touch);
    }

    fn let_go(&mut self, path: &[usize], grabbed_at: i32, offset: i32, speed: f64) {
        let Some(list) = self.at_path(path) else { return };
        let Some(scroll) = list.scroll.clone() else { return };
        let (range, page) = (list.scroll_range(), list.bounds.length(scroll.axis).max(1));
        let (distance, mut time) = fling(speed);
        let mut rest = offset + distance;
        if scroll.snaps {
            let turned = if (rest - grabbed_at).abs() * 3 > page { (rest - grabbed_at).signum() } else { 0 };
            (rest, time) = (((grabbed_at + page / 2) / page + turned) * page, self.costs.transition);
        }
        self.glide(path, rest, time);
        if let Some(on_end) = scroll.on_end.filter(|_| rest >= range) {
            on_end(self);
        }
    }

    fn glide(&mut self, path: &[usize], to: i32, time: Duration) {
        let Some(list) = self.at_path(path) else { return };
        let reached = to.clamp(0, list.scroll_range());
        let Some(scroll) = &mut list.scroll else { return };
        let from = scroll.offset.now();
        let time = if from == reached {
            Duration::ZERO
        } else {
            time.mul_f64(f64::from(reached - from) / f64::from(to - from))
        };
        scroll.offset = Glide::new(from, reached, time);
        self.animate(time);
    }

    fn tap(&mut self, at: Point, control: Option<Vec<usize>>) {
        if let Some(area) = self.keyboard().filter(|keyboard| keyboard.contains(at)) {
            return keyboard::keys(area)
                .iter()
                .filter(|(_, key)| key.contains(at))
                .for_each(|(letter, _)| self.type_char(*letter));
        }
        let Some((path, view)) = control.and_then(|path| Some((path.clone(), self.at_path(&path)?.clone()))) else {
            return;
        };
        if !view.is(Flags::ENABLED) {
            return;
        }
        if view.is(Flags::EDITABLE) {
            let path = path.clone();
            self.after(view.focus_delay_ms, move |phone| phone.focus_at(&path, at));
        }
        self.react(move |phone| {
            if let Some(switch) = phone.at_path(&path).filter(|switch| switch.is(Flags::CHECKABLE | Flags::CLICKABLE)) {
                switch.flags.toggle(Flags::CHECKED);
                view.on_change.iter().for_each(|on_change| on_change(phone));
            }
            view.on_tap.iter().for_each(|on_tap| on_tap(phone));
        });
    }

    fn focused(&mut self) -> Option<&mut View> {
        self.page()?.root.find(&|view| view.is(Flags::FOCUSED))
    }

    fn focus_at(&mut self, path: &[usize], at: Point) {
        self.focused().into_iter().for_each(|old| old.flags.remove(Flags::FOCUSED));
        let Some(field) = self.at_path(path) else { return };
        field.flags.insert(Flags::FOCUSED);
        let letters_before = ((at.x - field.bounds.left) * 2 / field.look.text_size.max(1)).max(0);
        field.caret = field.text.chars().count().saturating_sub(letters_before as usize);
        self.react(|phone| phone.keyboard_up = phone.focused().is_some());
    }

    /// Moves the focus, as an app does.
    pub fn focus(&mut self, id: &str) {
        self.focused().into_iter().for_each(|old| old.flags.remove(Flags::FOCUSED));
        self.edit(id, |field| field.flags.insert(Flags::FOCUSED));
        self.keyboard_up = true;
    }

    /// Returns whether a field took the edit. `edit` gets the text before the caret and the text after it.
    fn edit_focused(&mut self, edit: impl FnOnce(&mut Vec<char>, &mut Vec<char>)) -> bool {
        let Some(field) = self.focused() else { return false };
        let mut before: Vec<char> = field.text.chars().collect();
        let mut after = before.split_off(before.len().saturating_sub(field.caret));
        edit(&mut before, &mut after);
        if before.len() + after.len() > field.max_length {
            return false;
        }
        (field.text, field.caret) = (before.iter().chain(&after).collect(), after.len());
        field.on_change.clone().iter().for_each(|on_change| on_change(self));
        self.changed();
        true
    }

    pub fn type_char(&mut self, letter: char) {
        match &mut self.lock {
            Some((_, typed)) => typed.push(letter),
            None => _ = self.edit_focused(|before, _| before.push(letter)),
        }
    }

    pub fn replace_focused_text(&mut self, text: &str) -> bool {
        self.edit_focused(|before, after| (*before, *after) = (text.chars().collect(), Vec::new()))
    }

    /// `code` is Android's number for the key.
    pub fn press(&mut self, code: i32) {
        match code {
            67 => _ = self.edit_focused(|before, _| _ = before.pop()),
            112 => _ = self.edit_focused(|_, after| _ = after.drain(..after.len().min(1))),
            279 => {
                let pasted = self.clipboard.clone();
                self.edit_focused(|before, _| before.extend(pasted.chars()));
            }
            3 => self.react(Self::go_home),
            4 if self.keyboard_up => self.react(|phone| phone.keyboard_up = false),
            4 if self.has_dialog() => self.react(Self::close_dialog),
            4 => self.react(Self::close_page),
            62 => self.type_char(' '),
            66 => {
                self.lock = self.lock.take().filter(|(pin, typed)| pin != typed).map(|(pin, _)| (pin, String::new()));
                self.react(|phone| phone.keyboard_up = false);
            }
            _ => {}
        }
        remember(&mut self.keys, code);
    }
}
