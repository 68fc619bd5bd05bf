//! What a desktop has and a phone has not: windows, monitors, a mouse, and a scope that input stays in.

use super::Delivery;
use crate::base::Result;
use crate::base::geometry::{Point, Rect};
use async_trait::async_trait;
use serde::Serialize;

/// Boxes are in the compositor's logical pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Layout {
    /// Topmost first.
    pub windows: Vec<TopLevel>,
    pub monitors: Vec<Monitor>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TopLevel {
    pub id: String,
    pub app: String,
    pub title: String,
    pub pid: i32,
    /// Without the compositor's border and title bar.
    pub bounds: Rect,
    /// With them.
    #[serde(skip)]
    pub frame: Rect,
    pub visible: bool,
    pub focused: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Monitor {
    pub name: String,
    pub bounds: Rect,
    pub scale: f64,
    /// Wayland's number for how it is turned and flipped.
    #[serde(skip)]
    pub transform: u8,
}

impl Layout {
    /// The box around all monitors.
    pub fn bounds(&self) -> Rect {
        self.monitors.iter().map(|monitor| monitor.bounds).reduce(Rect::union).unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// By its id, app or title. Windows that its process opens later belong to it.
    Window(String),
    Region(Rect),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mouse {
    Hover,
    RightClick,
    MiddleClick,
    /// In notches, to the right and down.
    Wheel(f64, f64),
}

#[async_trait]
pub trait Desktop: Send + Sync {
    async fn layout(&self) -> Result<Layout>;
    /// `None` where the compositor does not say, until tapline has moved it.
    async fn cursor(&self) -> Result<Option<Point>>;
    /// From now on the screen is this scope, and points count from its corner. `raise` also gives a window the focus.
    async fn confine(&self, scope: &Scope, raise: bool) -> Result<()>;
    async fn mouse(&self, at: Point, action: Mouse) -> Result<Delivery>;
}
