//! Gestures as W3C pointer actions.

use crate::base::geometry::Point;
use crate::device::Gesture;
use serde_json::{Value, json};

/// Long enough for iOS and Android to pick a thing up.
const PICK_UP_MS: u128 = 800;

/// Down at the first point, then to each further one in its time, then up.
fn stroke(start: Point, moves: &[(Point, u128)]) -> Vec<Value> {
    let go = |&(to, ms): &(Point, u128)| json!({"type": "pointerMove", "duration": ms, "origin": "viewport", "x": to.x, "y": to.y});
    let (mut actions, mut at) = (vec![go(&(start, 0)), json!({"type": "pointerDown", "button": 0})], start);
    for step in moves {
        actions.push(if std::mem::replace(&mut at, step.0) == step.0 {
            json!({"type": "pause", "duration": step.1})
        } else {
            go(step)
        });
    }
    actions.push(json!({"type": "pointerUp", "button": 0}));
    actions
}

pub fn of(gesture: &Gesture) -> Value {
    let tap = |at: Point| stroke(at, &[(at, 30)]);
    let fingers = match *gesture {
        Gesture::Tap(at) => vec![tap(at)],
        Gesture::DoubleTap(at) => vec![[tap(at), vec![json!({"type": "pause", "duration": 80})], tap(at)].concat()],
        Gesture::LongPress(at, time) => vec![stroke(at, &[(at, time.as_millis())])],
        Gesture::Swipe { from, to, time } => vec![stroke(from, &[(to, time.as_millis())])],
        Gesture::Scroll { from, to } => vec![stroke(from, &[(to, 500), (to, 200)])],
        Gesture::Drag { from, to } => vec![stroke(from, &[(from, PICK_UP_MS), (to, 600), (to, 200)])],
        Gesture::TwoFingers { ref path, time } => {
            let way = |finger: usize| {
                path.iter().map(|pair| (pair[finger], time.as_millis() / path.len() as u128)).collect::<Vec<_>>()
            };
            [way(0), way(1)]
                .iter()
                .filter_map(|way| way.split_first())
                .map(|(start, moves)| stroke(start.0, moves))
                .collect()
        }
    };
    let finger = |(number, actions)| json!({"type": "pointer", "id": format!("finger{number}"), "parameters": {"pointerType": "touch"}, "actions": actions});
    json!({"actions": fingers.into_iter().enumerate().map(finger).collect::<Vec<_>>()})
}
