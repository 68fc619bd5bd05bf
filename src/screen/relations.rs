//! How two nodes lie to each other: beside, in one card, inside, before.

use super::{NodeId, Screen};
use crate::base::geometry::{Axis, Direction};

/// How far `node` lies to that side of `anchor`, if it does. Left and right need the same row.
pub fn beside(screen: &Screen, anchor: NodeId, node: NodeId, side: Direction) -> Option<(i32, i32)> {
    let (from, to) = (screen[anchor].showing(), screen[node].showing());
    let axis = side.axis();
    let (start, end) = from.span(axis);
    let centre = to.centre().along(axis);
    // A row's title is often as wide as the row, with the button drawn over its end.
    let overlaid = axis == Axis::Horizontal && !screen.is_within(node, anchor) && !screen.is_within(anchor, node);
    let on_that_side = if side.is_forward() {
        centre >= end || (overlaid && to.span(axis).0 > from.centre().along(axis))
    } else {
        centre < start || (overlaid && to.span(axis).1 < from.centre().along(axis))
    };
    if !on_that_side || (axis == Axis::Horizontal && !in_same_row(screen, anchor, node)) {
        return None;
    }
    let astray = (from.centre().along(axis.across()) - to.centre().along(axis.across())).abs();
    Some((from.gap(to, axis).max(0) + 2 * from.gap(to, axis.across()).max(0), astray))
}

pub fn in_same_row(screen: &Screen, a: NodeId, b: NodeId) -> bool {
    let (first, second) = (screen[a].showing(), screen[b].showing());
    let shared = -first.gap(second, Axis::Vertical);
    if shared * 4 >= first.height().min(second.height()) {
        return true;
    }
    // A button centred on a row of three lines shares no height with the first of them.
    common_ancestor(screen, a, b).is_some_and(|row| {
        let centred = |node: NodeId| screen[node].showing().centre().y.abs_diff(screen[row].showing().centre().y) <= 4;
        screen[row].showing().height() * 6 < screen.size.height
            && (centred(a) || centred(b))
            && in_same_card(screen, a, b).is_some()
            && !screen.subtree(row).any(|other| other != a && other != b && is_twin_row(screen, other, a, b))
    })
}

/// Whether `other` stands to `b` as `a` would, which makes the container a table and not one row.
fn is_twin_row(screen: &Screen, other: NodeId, a: NodeId, b: NodeId) -> bool {
    let level_with_b = screen[other].showing().gap(screen[b].showing(), Axis::Vertical) < 0;
    level_with_b && alike(screen, other, a) && screen[other].showing().height() == screen[a].showing().height()
}

/// How closely `node` shares a card with `anchor`: the smaller card first, then the shorter way.
pub fn in_same_card(screen: &Screen, anchor: NodeId, node: NodeId) -> Option<(i64, i64)> {
    let card = common_ancestor(screen, anchor, node)?;
    if screen[card].is_list() || screen[card].parent().is_none() {
        return None;
    }
    // The node is in a neighbouring card if its own branch has something in the anchor's role.
    let branch = screen.lineage(node).take_while(|id| *id != card).last();
    let own = screen[node].control().filter(|control| Some(*control) != branch).unwrap_or(node);
    let rival = |other: NodeId| !screen.is_within(other, own) && alike(screen, other, anchor);
    if branch.is_some_and(|branch| screen.subtree(branch).any(rival)) {
        return None;
    }
    let way = screen[anchor].showing().centre().distance(screen[node].showing().centre());
    Some((screen[card].showing().area(), way as i64))
}

/// Whether two labelled nodes play the same part in two rows.
fn alike(screen: &Screen, a: NodeId, b: NodeId) -> bool {
    let (a, b) = (&screen[a], &screen[b]);
    !a.label().is_empty() && a.class == b.class && a.id == b.id && (!a.id.is_empty() || a.bounds.left == b.bounds.left)
}

pub fn inside(screen: &Screen, anchor: NodeId, node: NodeId) -> bool {
    // A plain text holds nothing, so it stands for the row or button that it names.
    let is_leaf = screen.children(anchor).next().is_none();
    let container = screen[anchor].control().filter(|_| is_leaf).unwrap_or(anchor);
    let drawn_in =
        || screen[container].showing().encloses(screen[node].showing()) && !screen.is_within(container, node);
    node != anchor && (screen.is_within(node, container) || (is_leaf && drawn_in()))
}

pub fn common_ancestor(screen: &Screen, a: NodeId, b: NodeId) -> Option<NodeId> {
    screen.lineage(a).find(|ancestor| screen.is_within(b, *ancestor))
}

/// Rows from the top, each from the left.
pub fn reading_order(screen: &Screen, mut nodes: Vec<NodeId>) -> Vec<NodeId> {
    let area = |node: &NodeId| screen[*node].showing();
    nodes.sort_by_key(|node| area(node).top);
    let mut rest = nodes.as_mut_slice();
    while let Some(first) = rest.first().map(area) {
        let in_row = |node: &&NodeId| (area(node).top - first.top) * 2 < first.height().min(area(node).height());
        let length = rest.iter().take_while(in_row).count().max(1);
        let (row, later) = rest.split_at_mut(length);
        row.sort_by_key(|node| area(node).left);
        rest = later;
    }
    nodes
}
