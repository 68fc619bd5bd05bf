//! From a target's matches to the one node that an action needs.

use super::fold::fold_keeping_case;
use super::matching::Scene;
use super::target::Matcher;
use super::{Flags, NodeId, Target, reach, relations};
use crate::base::geometry::{Axis, Direction};

/// What the node is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Tap,
    Read,
    Fill,
    Switch,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NoChoice {
    Absent,
    Several(Vec<NodeId>),
    /// The target matches, but no field or switch belongs to it.
    WrongKind(NodeId),
}

impl Scene<'_> {
    pub fn choose(&self, target: &Target, purpose: Purpose) -> Result<NodeId, NoChoice> {
        match self.candidates(target, purpose)?.as_slice() {
            [only] => Ok(*only),
            several => Err(NoChoice::Several(several.to_vec())),
        }
    }

    /// The nodes that remain after every preference. Never empty.
    pub fn candidates(&self, target: &Target, purpose: Purpose) -> Result<Vec<NodeId>, NoChoice> {
        let nodes = self.matching_nodes(target);
        let first = *nodes.first().ok_or(NoChoice::Absent)?;
        let mut found = match purpose {
            Purpose::Fill => self.best_ranked(target, &nodes, |node| self.fields_of(node)),
            Purpose::Switch => self.best_ranked(target, &nodes, |node| self.switches_of(node)),
            Purpose::Tap | Purpose::Read => self.one_for_each_control(nodes),
        };
        if found.len() > 1 {
            // A page that another was stacked on stays in the tree.
            let all = found.clone();
            prefer(&mut found, |node| !reach::is_buried_under(self, node, &all));
        }
        if purpose == Purpose::Tap {
            prefer(&mut found, |node| self[node].control().is_some());
            prefer(&mut found, |node| self[node].control().is_some_and(|control| !self.is_page_sized(control)));
        }
        prefer(&mut found, |node| self.has_same_case(target, node));
        if found.is_empty() { Err(NoChoice::WrongKind(first)) } else { Ok(found) }
    }

    fn has_same_case(&self, target: &Target, node: NodeId) -> bool {
        let (Matcher::Label(label) | Matcher::Loose(label)) = &target.matcher else { return false };
        let written = fold_keeping_case(&label.written);
        self[node].labels().into_iter().any(|label| fold_keeping_case(label) == written)
    }

    /// What `owned` gives for the labels, from the closest kind of tie that any of them has.
    fn best_ranked(
        &self,
        target: &Target,
        labels: &[NodeId],
        owned: impl Fn(NodeId) -> (Tie, Vec<NodeId>),
    ) -> Vec<NodeId> {
        let tied = labels.iter().map(|label| (*label, owned(*label))).filter(|(_, (_, nodes))| !nodes.is_empty());
        let tied: Vec<_> =
            tied.map(|(label, (tie, nodes))| ((tie, !self.has_same_case(target, label)), nodes)).collect();
        let best = tied.iter().map(|(rank, _)| *rank).min();
        let mut nodes: Vec<_> =
            tied.into_iter().filter(|(rank, _)| Some(*rank) == best).flat_map(|(_, nodes)| nodes).collect();
        nodes.sort_unstable();
        nodes.dedup();
        relations::reading_order(self, nodes)
    }

    /// The node with `flag` that the label is or is part of, or else those that it holds.
    fn own(&self, label: NodeId, flag: Flags) -> Vec<NodeId> {
        match self.lineage(label).find(|id| self[*id].is(flag)) {
            Some(owner) => vec![owner],
            None => self.subtree(label).filter(|id| self[*id].is(flag)).collect(),
        }
    }

    fn with_flag(&self, label: NodeId, flag: Flags) -> impl Iterator<Item = NodeId> {
        self.window_nodes(label).filter(move |id| self[*id].is(flag) && self[*id].is_showing())
    }

    fn fields_of(&self, label: NodeId) -> (Tie, Vec<NodeId>) {
        let own = self.own(label, Flags::EDITABLE);
        if !own.is_empty() {
            return (Tie::Own, own);
        }
        let area = self[label].showing();
        let fields = || self.with_flag(label, Flags::EDITABLE);
        let nearest = |side: Direction| {
            fields()
                .filter_map(|field| Some((relations::beside(self, label, field, side)?.0, field)))
                .min()
                .map(|(_, field)| field)
        };
        let drawn_over = fields().find(|field| self[*field].showing().contains(area.centre()));
        let sideways = |side| nearest(side).filter(|field| !self.has_label_between(label, *field));
        let under = || nearest(Direction::Down).filter(|field| self.is_caption_of(label, *field));
        // A button or a switch beside a field, such as Search or Send, does not name it.
        let names_neighbour =
            !self[label].is_control() || !(self[label].class.ends_with("Button") || self[label].is(Flags::CHECKABLE));
        let neighbour = || sideways(Direction::Right).or_else(under).or_else(|| sideways(Direction::Left));
        (Tie::Neighbour, drawn_over.or_else(|| neighbour().filter(|_| names_neighbour)).into_iter().collect())
    }

    /// Whether another word in the row lies between the two, and so has the better claim.
    fn has_label_between(&self, label: NodeId, control: NodeId) -> bool {
        let (from, to) = (self[label].showing(), self[control].showing());
        let (left, right) = (from.right.min(to.right), from.left.max(to.left));
        self.showing().filter(|id| self[*id].text.chars().any(char::is_alphabetic)).any(|id| {
            let other = self[id].showing();
            other.left >= left
                && other.right <= right
                && other.gap(to, Axis::Vertical) < 0
                && other.gap(from, Axis::Vertical) < 0
        })
    }

    /// Whether a switch's own text only says that it is on or off, or nothing at all.
    pub(super) fn is_nameless(&self, switch: NodeId) -> bool {
        ["", "on", "off", "开启", "关闭", "开", "关"].contains(&self[switch].folded()[0].as_str())
    }

    /// Whether the label stands right above the field, with no other label between them.
    fn is_caption_of(&self, label: NodeId, field: NodeId) -> bool {
        let (above, below) = (self[label].showing(), self[field].showing());
        let between = |id: NodeId| {
            let other = self[id].showing();
            let level = other.top >= above.bottom && other.bottom <= below.top;
            level && other.gap(above, Axis::Horizontal) < 0 && !self[id].label().is_empty()
        };
        above.gap(below, Axis::Vertical) <= below.height()
            && above.gap(below, Axis::Horizontal) < 0
            && !self.showing().any(between)
    }

    fn switches_of(&self, label: NodeId) -> (Tie, Vec<NodeId>) {
        let own = self.own(label, Flags::CHECKABLE);
        if !own.is_empty() {
            return (Tie::Own, own);
        }
        let row = self[label].control().filter(|control| !self.is_page_sized(*control));
        let held: Vec<_> =
            row.iter().flat_map(|row| self.subtree(*row)).filter(|id| self[*id].is(Flags::CHECKABLE)).collect();
        if !held.is_empty() {
            return (Tie::Neighbour, held);
        }
        (
            Tie::Neighbour,
            self.with_flag(label, Flags::CHECKABLE)
                .filter(|id| {
                    relations::in_same_row(self, label, *id)
                        && self.is_nameless(*id)
                        && !self.has_label_between(label, *id)
                })
                .collect(),
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    Own,
    Neighbour,
}

/// Keeps only the nodes that pass, unless none does.
fn prefer(nodes: &mut Vec<NodeId>, passes: impl Fn(NodeId) -> bool) {
    if nodes.len() > 1 && nodes.iter().any(|node| passes(*node)) {
        nodes.retain(|node| passes(*node));
    }
}
