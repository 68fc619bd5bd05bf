//! Points, boxes and directions, in the device's pixels.

use serde::{Deserialize, Serialize};
use std::fmt;

/// No display comes near this. Clamping to it keeps all arithmetic on boxes free of overflow.
const FARTHEST: i32 = 1_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub fn moved(self, direction: Direction, distance: i32) -> Self {
        match direction {
            Direction::Up => Self::new(self.x, self.y - distance),
            Direction::Down => Self::new(self.x, self.y + distance),
            Direction::Left => Self::new(self.x - distance, self.y),
            Direction::Right => Self::new(self.x + distance, self.y),
        }
    }

    /// The point `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        let between = |from: i32, to: i32| from + (f64::from(to - from) * share).round() as i32;
        Self::new(between(self.x, other.x), between(self.y, other.y))
    }

    pub fn distance(self, other: Self) -> f64 {
        f64::from(self.x - other.x).hypot(f64::from(self.y - other.y))
    }

    pub fn along(self, axis: Axis) -> i32 {
        match axis {
            Axis::Horizontal => self.x,
            Axis::Vertical => self.y,
        }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

impl Size {
    pub const fn new(width: i32, height: i32) -> Self {
        Self { width, height }
    }

    pub fn rect(self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }

    pub fn short_side(self) -> i32 {
        self.width.min(self.height)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// Right and bottom are outside the box. Android also reports inverted boxes, which count as empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "[i32; 4]", into = "[i32; 4]")]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl From<[i32; 4]> for Rect {
    fn from(sides: [i32; 4]) -> Self {
        let [left, top, right, bottom] = sides.map(|side| side.clamp(-FARTHEST, FARTHEST));
        Self { left, top, right, bottom }
    }
}

impl From<Rect> for [i32; 4] {
    fn from(rect: Rect) -> Self {
        [rect.left, rect.top, rect.right, rect.bottom]
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{},{}][{},{}]", self.left, self.top, self.right, self.bottom)
    }
}

impl Rect {
    pub const fn new(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self { left, top, right, bottom }
    }

    /// Reads the first four numbers of a text such as `[0,63][1080,2400]` or `(0,63,1080,2400)`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.split(|c: char| !c.is_ascii_digit() && c != '-').filter(|part| !part.is_empty());
        let mut next = || numbers.next()?.parse().ok();
        Some([next()?, next()?, next()?, next()?].into())
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn is_empty(self) -> bool {
        self.width() <= 0 || self.height() <= 0
    }

    pub fn area(self) -> i64 {
        if self.is_empty() { 0 } else { i64::from(self.width()) * i64::from(self.height()) }
    }

    pub fn centre(self) -> Point {
        Point::new(self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    pub fn contains(self, point: Point) -> bool {
        (self.left..self.right).contains(&point.x) && (self.top..self.bottom).contains(&point.y)
    }

    pub fn encloses(self, other: Self) -> bool {
        self.intersect(other) == other
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.intersect(other).is_empty()
    }

    pub fn intersect(self, other: Self) -> Self {
        Self::new(
            self.left.max(other.left),
            self.top.max(other.top),
            self.right.min(other.right),
            self.bottom.min(other.bottom),
        )
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(
            self.left.min(other.left),
            self.top.min(other.top),
            self.right.max(other.right),
            self.bottom.max(other.bottom),
        )
    }

    pub fn shifted(self, dx: i32, dy: i32) -> Self {
        Self::new(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)
    }

    pub fn inset(self, dx: i32, dy: i32) -> Self {
        Self::new(self.left + dx, self.top + dy, self.right - dx, self.bottom - dy)
    }

    /// The largest boxes that remain when `hole` is cut out. They may overlap each other.
    pub fn without(self, hole: Self) -> Vec<Self> {
        if !self.overlaps(hole) {
            return vec![self];
        }
        let sides = [
            Self { bottom: hole.top, ..self },
            Self { top: hole.bottom, ..self },
            Self { right: hole.left, ..self },
            Self { left: hole.right, ..self },
        ];
        sides.into_iter().filter(|side| !side.is_empty()).collect()
    }

    /// Where the box starts and ends along an axis.
    pub fn span(self, axis: Axis) -> (i32, i32) {
        match axis {
            Axis::Horizontal => (self.left, self.right),
            Axis::Vertical => (self.top, self.bottom),
        }
    }

    pub fn length(self, axis: Axis) -> i32 {
        let (start, end) = self.span(axis);
        end - start
    }

    /// The room between two boxes along an axis; negative by as much as they overlap.
    pub fn gap(self, other: Self, axis: Axis) -> i32 {
        -self.intersect(other).length(axis)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Horizontal,
    Vertical,
}

impl Axis {
    pub fn across(self) -> Self {
        match self {
            Self::Horizontal => Self::Vertical,
            Self::Vertical => Self::Horizontal,
        }
    }

    /// The direction in which coordinates grow.
    pub fn forward(self) -> Direction {
        match self {
            Self::Horizontal => Direction::Right,
            Self::Vertical => Direction::Down,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    pub const NAMES: [&str; 4] = ["up", "down", "left", "right"];

    pub fn named(name: &str) -> Option<Self> {
        [Self::Up, Self::Down, Self::Left, Self::Right].into_iter().find(|direction| direction.name() == name)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn axis(self) -> Axis {
        match self {
            Self::Up | Self::Down => Axis::Vertical,
            Self::Left | Self::Right => Axis::Horizontal,
        }
    }

    pub fn is_forward(self) -> bool {
        self == self.axis().forward()
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Down => Self::Up,
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// A place along one side of the screen, as a script gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coordinate {
    Pixels(i32),
    Percent(f64),
}

impl Coordinate {
    pub fn within(self, length: i32) -> i32 {
        match self {
            Self::Pixels(pixels) => pixels,
            Self::Percent(percent) => ((f64::from(length) * percent / 100.0).round() as i32).min(length - 1),
        }
    }
}

impl fmt::Display for Coordinate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pixels(pixels) => write!(f, "{pixels}"),
            Self::Percent(percent) => write!(f, "\"{percent}%\""),
        }
    }
}
