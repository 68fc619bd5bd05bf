//! Which nodes a target matches.

use super::fold::{fold, fold_keeping_case};
use super::target::{Matcher, Narrowing};
use super::{Flags, Node, NodeId, Screen, Target, relations, sightings};
use std::collections::HashSet;
use std::ops::Deref;

/// What the script has typed. Finding that in a field proves nothing about the app.
#[derive(Clone, Debug, Default)]
pub struct Typed(HashSet<String>);

impl Typed {
    pub fn add(&mut self, text: &str) {
        self.0.insert(Self::key(&fold(text)));
    }

    /// Without the punctuation that a field may add.
    fn key(folded: &str) -> String {
        let plain: String = folded.chars().filter(|c| c.is_alphanumeric()).collect();
        if plain.is_empty() { folded.to_owned() } else { plain }
    }

    pub fn is_in(&self, node: &Node) -> bool {
        if !node.is(Flags::EDITABLE) || node.text.is_empty() || self.0.is_empty() {
            return false;
        }
        let shown = Self::key(&node.folded()[0]);
        // Keys may since have added to it or taken from it.
        let is_edited = |typed: &String| {
            !typed.is_empty() && (typed.starts_with(&shown) || shown.starts_with(typed) || shown.ends_with(typed))
        };
        self.0.contains(&shown) || (node.is(Flags::FOCUSED) && node.text != node.hint && self.0.iter().any(is_edited))
    }
}

/// A screen as one script sees it.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub screen: &'a Screen,
    pub typed: Option<&'a Typed>,
}

impl<'a> From<&'a Screen> for Scene<'a> {
    fn from(screen: &'a Screen) -> Self {
        Self { screen, typed: None }
    }
}

impl Deref for Scene<'_> {
    type Target = Screen;

    fn deref(&self) -> &Screen {
        self.screen
    }
}

impl Scene<'_> {
    /// Everything showing that the target matches, in reading order. Matches with one control count once.
    pub fn matches(&self, target: &Target) -> Vec<NodeId> {
        self.one_for_each_control(self.matching_nodes(target))
    }

    /// As [`Self::matches`], but with every matching node of a control.
    pub fn matching_nodes(&self, target: &Target) -> Vec<NodeId> {
        let takes_hidden = target.narrowings.iter().any(|narrowing| matches!(narrowing, Narrowing::OrHidden));
        let nodes = self.content().filter(|id| takes_hidden || self[*id].is_showing());
        let mut found: Vec<_> = nodes.filter(|id| self.fits(&target.matcher, &self[*id])).collect();
        if let Matcher::Loose(text) = &target.matcher {
            let wholes = [Matcher::Label(text.clone()), Matcher::Id(text.written.clone())];
            let whole = wholes.iter().find(|whole| found.iter().any(|id| self.fits(whole, &self[*id])));
            found.retain(|id| whole.is_none_or(|whole| self.fits(whole, &self[*id])));
        }
        target.narrowings.iter().fold(found, |found, narrowing| self.narrow(found, narrowing))
    }

    /// Whether the target ends in a side, such as `below`, on which there are matches beyond the nearest.
    pub fn passes_over_some(&self, target: &Target) -> bool {
        let mut wider = target.clone();
        let Some(Narrowing::Beside(side, anchor)) = wider.narrowings.pop() else { return false };
        let (anchors, mut all) = (self.matching_nodes(&anchor), self.matching_nodes(&wider));
        all.retain(|node| anchors.iter().any(|at| at != node && relations::beside(self, *at, *node, side).is_some()));
        self.one_for_each_control(all).len() > self.matches(target).len()
    }

    pub fn is_typed(&self, node: &Node) -> bool {
        self.typed.is_some_and(|typed| typed.is_in(node))
    }

    pub fn fits(&self, matcher: &Matcher, node: &Node) -> bool {
        // The index of the first label that counts: the text comes first.
        let first = || usize::from(self.is_typed(node));
        match matcher {
            _ if node.is(Flags::SIGHTED) => sightings::fits(matcher, node),
            Matcher::Image(_) | Matcher::Ocr(_) => false,
            Matcher::Id(name) => node.id == *name || node.short_id() == name,
            Matcher::Selector(selector) => selector.matches(node),
            Matcher::Loose(part) => {
                node.id == part.written
                    || fold(node.short_id()).contains(&part.folded)
                    || node.folded()[first()..].iter().any(|label| label.contains(&part.folded))
            }
            _ if node.label().is_empty() => false,
            Matcher::Label(label) => {
                let is_line = |line: &str| fold(line) == label.folded;
                node.folded()[first()..].contains(&label.folded)
                    || (node.description.contains('\n') && node.description.lines().any(is_line))
            }
            Matcher::Containing(part) => node.folded()[first()..].iter().any(|label| label.contains(&part.folded)),
            Matcher::Matching(pattern) => node.labels()[first()..].iter().any(|label| {
                !label.is_empty() && (pattern.is_match(label) || pattern.is_match(&fold_keeping_case(label)))
            }),
        }
    }

    fn narrow(&self, mut found: Vec<NodeId>, narrowing: &Narrowing) -> Vec<NodeId> {
        let anchors = narrowing.anchor().map(|anchor| self.matching_nodes(anchor)).unwrap_or_default();
        match narrowing {
            Narrowing::Beside(side, _) => {
                return nearest_to_each(&anchors, &found, |anchor, node| relations::beside(self, anchor, node, *side));
            }
            Narrowing::Near(_) => {
                return nearest_to_each(&anchors, &found, |anchor, node| relations::in_same_card(self, anchor, node));
            }
            Narrowing::Inside(_) => {
                found.retain(|node| anchors.iter().any(|anchor| relations::inside(self, *anchor, *node)))
            }
            Narrowing::InRegion(region) => {
                found.retain(|node| region.on(self.size).contains(self[*node].showing().centre()))
            }
            Narrowing::OrHidden => {}
            Narrowing::Nth(number) => {
                return self.one_for_each_control(found).into_iter().skip(number.saturating_sub(1)).take(1).collect();
            }
        }
        found
    }

    /// Of the matches that share a control or lie within each other, keeps the innermost of the first.
    pub(super) fn one_for_each_control(&self, mut found: Vec<NodeId>) -> Vec<NodeId> {
        found.sort_unstable();
        let mut kept: Vec<NodeId> = Vec::new();
        let mut controls = HashSet::new();
        for node in found {
            // A page that is clickable as a whole does not make one thing of all its texts.
            let control =
                self[node].control().filter(|control| !self.is_page_sized(*control) && !self[node].is(Flags::SIGHTED));
            let is_first = control.is_none_or(|control| controls.insert(control));
            match kept.last_mut() {
                Some(last) if self.only_wraps(*last, node) => *last = node,
                _ if is_first => kept.push(node),
                _ => {}
            }
        }
        relations::reading_order(self, kept)
    }

    /// Whether `outer` only repeats the label of `inner`, and is not something else to tap.
    fn only_wraps(&self, outer: NodeId, inner: NodeId) -> bool {
        let (wrapper, node) = (&self[outer], &self[inner]);
        let one_control =
            wrapper.control().is_none() || wrapper.control() == node.control() || wrapper.bounds == node.bounds;
        self.is_within(inner, outer) && !node.label().is_empty() && wrapper.label() == node.label() && one_control
    }

    pub(super) fn is_page_sized(&self, node: NodeId) -> bool {
        self[node].showing().area() * 2 > self.size.rect().area()
    }
}

/// For each anchor, the nodes with the smallest distance. `None` rules a node out.
fn nearest_to_each<D: Ord + Copy>(
    anchors: &[NodeId],
    nodes: &[NodeId],
    distance: impl Fn(NodeId, NodeId) -> Option<D>,
) -> Vec<NodeId> {
    let mut nearest = Vec::new();
    for anchor in anchors {
        let others = nodes.iter().filter(|node| *node != anchor);
        let measured: Vec<_> = others.filter_map(|node| Some((distance(*anchor, *node)?, *node))).collect();
        let least = measured.iter().map(|(distance, _)| *distance).min();
        nearest.extend(measured.iter().filter(|(distance, _)| Some(*distance) == least).map(|(_, node)| *node));
    }
    nearest.sort_unstable();
    nearest.dedup();
    nearest
}
