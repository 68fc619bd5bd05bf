//! Gestures as the timed finger positions that the helper injects.

use crate::base::geometry::Point;
use crate::device::Gesture;
use crate::wire::helper::{Sample, Stroke};

const FRAME_MS: i32 = 10;
/// Android counts two taps as one double tap from 40 to 300 ms apart.
const DOUBLE_TAP_GAP_MS: i32 = 100;
const SCROLL_MS: i32 = 300;
/// Longer than Android's long press at its default setting.
const PICK_UP_MS: i32 = 600;
const DRAG_MS: i32 = 500;

pub fn strokes(gesture: &Gesture) -> Vec<Stroke> {
    let at = |ms: i32, point: Point| Sample { ms, fingers: vec![point] };
    // The finger creeps at the end, which stops a fling where holding still may not.
    let slowing = |share: f64| 1.0 - (1.0 - share).powi(4);
    match gesture {
        Gesture::Tap(point) => vec![vec![at(0, *point); 2]],
        Gesture::DoubleTap(point) => vec![vec![at(0, *point); 2], vec![at(DOUBLE_TAP_GAP_MS, *point); 2]],
        Gesture::LongPress(point, time) => vec![vec![at(0, *point), at(time.as_millis() as i32, *point)]],
        Gesture::Swipe { from, to, time } => vec![line(*from, *to, 0, time.as_millis() as i32, |share| share)],
        Gesture::Scroll { from, to } => vec![line(*from, *to, 0, SCROLL_MS, slowing)],
        Gesture::Drag { from, to } => {
            vec![[vec![at(0, *from)], line(*from, *to, PICK_UP_MS, DRAG_MS, slowing)].concat()]
        }
        Gesture::TwoFingers { path, time } => {
            let gaps = path.len().saturating_sub(1).max(1) as i32;
            let sample = |(index, pair): (i32, &[Point; 2])| Sample {
                ms: time.as_millis() as i32 * index / gaps,
                fingers: pair.to_vec(),
            };
            vec![(0..).zip(path).map(sample).collect()]
        }
    }
}

fn line(from: Point, to: Point, start_ms: i32, length_ms: i32, ease: impl Fn(f64) -> f64) -> Stroke {
    let frames = (length_ms / FRAME_MS).clamp(2, 1000);
    let sample = |frame: i32| {
        let share = f64::from(frame) / f64::from(frames);
        Sample { ms: start_ms + (f64::from(length_ms) * share) as i32, fingers: vec![from.towards(to, ease(share))] }
    };
    (0..=frames).map(sample).collect()
}
