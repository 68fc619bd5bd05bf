//! Whether a finger can reach a node, and where it should land.

use super::{NodeId, Screen, WindowKind, lists};
use crate::base::geometry::{Point, Rect};

/// More free patches than this add nothing, and would make a crowded screen slow.
const MAX_PATCHES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    Disabled,
    Window(WindowKind, Rect),
    Control(NodeId),
    /// Only a sliver shows at the edge of its list.
    Clipped,
    /// It is hidden, and its box is not on the display.
    OffScreen,
}

/// The least that a finger needs: about 9 dp.
pub fn finger(screen: &Screen) -> i32 {
    (screen.size.short_side() / 45).max(1)
}

/// A point on the showing part of the node that is clear of everything in front of it.
pub fn touch_point(screen: &Screen, node: NodeId) -> Result<Point, Obstacle> {
    let point = clear_point(screen, node)?;
    if !screen.is_enabled(node) {
        return Err(Obstacle::Disabled);
    }
    if is_sliver(screen, node) { Err(Obstacle::Clipped) } else { Ok(point) }
}

/// As [`touch_point`], whether or not the node is enabled or whole.
pub fn clear_point(screen: &Screen, node: NodeId) -> Result<Point, Obstacle> {
    if !screen[node].is_showing() {
        let area = screen[node].bounds.intersect(screen.size.rect());
        return if area.is_empty() { Err(Obstacle::OffScreen) } else { Ok(area.centre()) };
    }
    let control = screen[node].control().unwrap_or(node);
    let on_control = screen[node].showing().intersect(screen[control].showing());
    let area = if on_control.is_empty() { screen[node].showing() } else { on_control };
    let mut free = Patches::new(area, finger(screen));
    for window in screen.windows_above(node) {
        if !free.cut(window.bounds) {
            return Err(Obstacle::Window(window.kind, window.bounds));
        }
    }
    // What a picture shows is in front.
    if screen[node].is(super::Flags::SIGHTED) {
        return Ok(free.best_point());
    }
    let (covers, others): (Vec<_>, Vec<_>) =
        overlapping_controls(screen, node, area).partition(|other| covers(screen, *other, node));
    for cover in covers {
        if !free.cut(screen[cover].showing()) {
            return Err(Obstacle::Control(cover));
        }
    }
    // These may lie behind the node or let touches through, so they are only avoided where there is room.
    for other in others {
        free.cut(screen[other].showing());
    }
    Ok(free.best_point())
}

fn overlapping_controls(screen: &Screen, node: NodeId, area: Rect) -> impl Iterator<Item = NodeId> {
    screen.window_nodes(node).filter(move |other| {
        screen[*other].showing().overlaps(area) && screen[*other].is_control() && !screen.is_within(node, *other)
    })
}

fn covers(screen: &Screen, other: NodeId, node: NodeId) -> bool {
    let control = screen[node].control().unwrap_or(node);
    other > node && screen[other].has_label() && !screen.is_within(other, control)
}

/// Whether the node lies under a control that holds one of `rivals`.
pub(super) fn is_buried_under(screen: &Screen, node: NodeId, rivals: &[NodeId]) -> bool {
    let area = screen[node].showing();
    let buries = |above: NodeId| {
        screen[above].is_control() && screen[above].showing().encloses(area) && covers(screen, above, node)
    };
    let apart = |rival: &&NodeId| **rival > node;
    // Only the last few can be on top, and looking at all pairs would be slow in a long list.
    rivals
        .iter()
        .rev()
        .take(8)
        .filter(apart)
        .any(|rival| screen.lineage(*rival).take_while(|above| !screen.is_within(node, *above)).any(buries))
}

/// Android clips boxes to their list, so a sliver is known by being thin and lying on the list's edge.
fn is_sliver(screen: &Screen, node: NodeId) -> bool {
    lists::edge_touched(screen, node)
        .filter(|_| screen[node].is_showing())
        .is_some_and(|(_, side)| screen[node].showing().length(side.axis()) < finger(screen))
}

/// The parts of an area that are still free, each large enough for a finger.
struct Patches {
    area: Rect,
    least: (i32, i32),
    free: Vec<Rect>,
}

impl Patches {
    fn new(area: Rect, finger: i32) -> Self {
        let least = |length: i32| finger.min((length / 2).max(1));
        Self { area, least: (least(area.width()), least(area.height())), free: vec![area] }
    }

    /// Takes `hole` away, unless that would leave nothing.
    fn cut(&mut self, hole: Rect) -> bool {
        let roomy = |patch: &Rect| patch.width() >= self.least.0 && patch.height() >= self.least.1;
        let mut left: Vec<_> = self.free.iter().flat_map(|patch| patch.without(hole)).filter(roomy).collect();
        if left.is_empty() {
            return false;
        }
        left.sort_by_key(|patch| -patch.area());
        left.truncate(MAX_PATCHES);
        self.free = left;
        true
    }

    fn best_point(&self) -> Point {
        let centre = self.area.centre();
        let centre_is_free =
            self.free.iter().any(|patch| patch.inset(self.least.0 / 2, self.least.1 / 2).contains(centre));
        if centre_is_free { centre } else { self.free[0].centre() }
    }
}

/// The largest part of a list that no window and no bar of controls lies over.
pub fn open_area(screen: &Screen, list: NodeId) -> Rect {
    let area = screen[list].showing();
    let mut free = Patches::new(area, finger(screen) * 4);
    screen.windows_above(list).for_each(|window| _ = free.cut(window.bounds));
    let in_front =
        overlapping_controls(screen, list, area).filter(|other| *other > list && !screen.is_within(*other, list));
    in_front.for_each(|other| _ = free.cut(screen[other].showing()));
    free.free[0]
}
