//! A screen as a run's folder stores it.

use super::{Node, Screen, Window};
use crate::base::geometry::Size;
use crate::base::{Error, Result};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct SavedScreen<'a> {
    format: u32,
    size: Size,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    activity: Option<String>,
    windows: Vec<SavedWindow<'a>>,
}

#[derive(Serialize, Deserialize)]
struct SavedWindow<'a> {
    #[serde(flatten)]
    window: Window,
    nodes: Cow<'a, [Node]>,
}

pub fn to_json(screen: &Screen) -> serde_json::Value {
    let windows = screen.windows().map(|(window, nodes)| SavedWindow { window: window.clone(), nodes: nodes.into() });
    let saved = SavedScreen {
        format: FORMAT,
        size: screen.size,
        activity: screen.activity.clone(),
        windows: windows.collect(),
    };
    serde_json::to_value(saved).expect("a screen is valid JSON")
}

pub fn from_json(json: &str) -> Result<Screen> {
    let saved: SavedScreen = serde_json::from_str(json)
        .map_err(|cause| Error::unreadable(format!("This is not a saved screen: {cause}")))?;
    if saved.format > FORMAT {
        return Err(Error::unreadable("This screen was saved by a newer tapline").hint("Upgrade tapline to open it."));
    }
    let size = crate::base::geometry::Rect::from([0, 0, saved.size.width, saved.size.height]);
    let windows = saved.windows.into_iter().map(|saved| (saved.window, saved.nodes.into_owned()));
    let mut screen = Screen::new(Size::new(size.right, size.bottom), windows.collect())?;
    screen.activity = saved.activity;
    Ok(screen)
}
