//! Lists: which way one scrolls, which one is meant, and how far it moved between two reads.

use super::{Flags, NodeId, Screen};
use crate::base::geometry::{Axis, Direction, Rect};
use std::collections::HashMap;

pub fn axis(screen: &Screen, list: NodeId) -> Axis {
    let class = screen[list].short_class();
    if class.starts_with("Horizontal") || class.ends_with("ViewPager") {
        return Axis::Horizontal;
    }
    let items: Vec<Rect> =
        screen.children(list).map(|item| screen[item].showing()).filter(|item| !item.is_empty()).collect();
    let side_by_side =
        |pair: &[Rect]| pair[0].gap(pair[1], Axis::Vertical) < 0 && pair[0].gap(pair[1], Axis::Horizontal) >= 0;
    let one_row = items.len() > 1 && items.windows(2).all(side_by_side);
    if one_row && !class.ends_with("ScrollView") { Axis::Horizontal } else { Axis::Vertical }
}

pub fn scrolls(screen: &Screen, node: NodeId) -> bool {
    screen[node].is(Flags::SCROLLABLE) && screen[node].is_list() && screen[node].is_showing()
}

/// The largest list that scrolls along `wanted`; of two as large, the inner one.
pub fn main_list(screen: &Screen, wanted: Option<Axis>) -> Option<NodeId> {
    let along = |wanted: Axis| {
        let lists = screen.showing().filter(|id| scrolls(screen, *id) && axis(screen, *id) == wanted);
        lists.max_by_key(|list| screen[*list].showing().area())
    };
    match wanted {
        // A page of one item gives no sign of its axis.
        Some(wanted) => {
            along(wanted).or_else(|| along(wanted.across()).filter(|list| screen.children(*list).count() <= 1))
        }
        None => along(Axis::Vertical).or_else(|| along(Axis::Horizontal)),
    }
}

/// The list that a node is, holds or lies in.
pub fn list_at(screen: &Screen, node: NodeId) -> Option<NodeId> {
    screen.subtree(node).chain(screen.lineage(node)).find(|id| scrolls(screen, *id))
}

/// The scrolling lists that a node lies in, innermost first.
fn all_around(screen: &Screen, node: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::successors(screen[node].list(), |list| screen[*list].list()).filter(|list| scrolls(screen, *list))
}

/// The list that can move a node out from under a bar: a vertical one if there is one.
pub fn scrolling_around(screen: &Screen, node: NodeId) -> Option<NodeId> {
    all_around(screen, node)
        .find(|list| axis(screen, *list) == Axis::Vertical)
        .or_else(|| all_around(screen, node).next())
}

/// The scrolling list whose edge the node lies on, and which edge.
pub fn edge_touched(screen: &Screen, node: NodeId) -> Option<(NodeId, Direction)> {
    all_around(screen, node).find_map(|list| {
        let axis = axis(screen, list);
        let ((start, end), (first, last)) = (screen[node].showing().span(axis), screen[list].showing().span(axis));
        let side = match (start <= first, end >= last) {
            (true, false) => axis.forward().opposite(),
            (false, true) => axis.forward(),
            _ => return None,
        };
        (!is_at_end(screen, list, side)).then_some((list, side))
    })
}

/// Whether the list itself says that it ends on that side. A stock dump never says.
pub fn is_at_end(screen: &Screen, list: NodeId, side: Direction) -> bool {
    let ways = screen[list].flags & (Flags::SCROLLS_FORWARD | Flags::SCROLLS_BACKWARD);
    // In a right-to-left language forward is to the left, so only a vertical list is believed.
    side.axis() == Axis::Vertical
        && ways == if side.is_forward() { Flags::SCROLLS_BACKWARD } else { Flags::SCROLLS_FORWARD }
}

/// What a list shows, for comparing with another read.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    items: Vec<(String, Rect)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Movement {
    None,
    /// In pixels, with some of the old items still showing.
    By(i32),
    /// Nothing that was showing still is, so items may have been passed unseen.
    PastAll,
}

impl Contents {
    pub fn of(screen: &Screen, list: NodeId) -> Self {
        let nodes = screen.subtree(list).skip(1).map(|id| &screen[id]).filter(|node| !node.ticks());
        Self { items: nodes.map(|node| (node.label().to_owned(), node.showing())).collect() }
    }

    /// The boxes alone: a carousel that changes its text does not move the list.
    pub fn same_places(&self, other: &Self) -> bool {
        self.items.iter().map(|(_, area)| area).eq(other.items.iter().map(|(_, area)| area))
    }

    pub fn movement_since(&self, before: &Self, axis: Axis) -> Movement {
        if self == before {
            return Movement::None;
        }
        let (old, new) = (before.unique_labels(), self.unique_labels());
        let shift = |(label, now): (&&str, &Rect)| {
            let ((old_start, old_end), (start, end)) = (old.get(label)?.span(axis), now.span(axis));
            // One of the two edges may have been clipped.
            Some((old_start - start).abs().max((old_end - end).abs()))
        };
        let shifts: Vec<i32> = new.iter().filter_map(shift).collect();
        let mut moved: Vec<i32> = shifts.iter().copied().filter(|shift| *shift > 0).collect();
        moved.sort_unstable();
        match moved.get(moved.len() / 2) {
            Some(median) => Movement::By(*median),
            // Headers that stick stay put however far the list goes.
            None if shifts.len() * 2 > old.len() => Movement::None,
            None if old.is_empty() => Movement::By(0),
            None => Movement::PastAll,
        }
    }

    fn unique_labels(&self) -> HashMap<&str, Rect> {
        let mut places = HashMap::new();
        for (label, area) in self.items.iter().filter(|(label, _)| !label.is_empty()) {
            places.entry(label.as_str()).and_modify(|place| *place = None).or_insert(Some(*area));
        }
        places.into_iter().filter_map(|(label, place)| Some((label, place?))).collect()
    }
}
