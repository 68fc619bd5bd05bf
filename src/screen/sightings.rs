//! What was seen in a picture, as nodes of its screen, and the regions that the tree cannot see into.

use super::fold::{fold, skeleton};
use super::target::Matcher;
use super::{Flags, Node, NodeId, Screen, Window, WindowKind};
use crate::base::Result;
use crate::base::geometry::{Rect, Size};

const IMAGE: &str = "image";
const TEXT: &str = "ocr";
/// A text in a blind region, which a plain label matches too.
const BLIND_TEXT: &str = "text";
const SURFACES: [&str; 5] = ["SurfaceView", "TextureView", "WebView", "XComponent", "Canvas"];

fn sighted(class: &str, bounds: Rect) -> Node {
    Node { class: class.to_owned(), bounds, flags: Flags::SIGHTED | Flags::ENABLED, ..Node::default() }
}

pub fn image(matcher: &Matcher, bounds: Rect) -> Node {
    Node { id: matcher.to_string(), ..sighted(IMAGE, bounds) }
}

pub fn text(text: String, bounds: Rect, is_blind: bool) -> Node {
    Node { text, ..sighted(if is_blind { BLIND_TEXT } else { TEXT }, bounds) }
}

/// For a node that was sighted.
pub(super) fn fits(matcher: &Matcher, node: &Node) -> bool {
    let says = |wording: &Matcher| match wording {
        Matcher::Label(label) => skeleton(&node.folded()[0]) == skeleton(&label.folded),
        Matcher::Containing(part) | Matcher::Loose(part) => {
            node.folded()[0].replace(' ', "").contains(&fold(&part.written).replace(' ', ""))
        }
        Matcher::Matching(pattern) => pattern.is_match(&node.text),
        _ => false,
    };
    match matcher {
        Matcher::Image(_) => node.class == IMAGE && node.id == matcher.to_string(),
        Matcher::Ocr(wording) => node.class != IMAGE && says(wording),
        wording => node.class == BLIND_TEXT && says(wording),
    }
}

impl Screen {
    /// A screen of which only a picture is known.
    pub fn unread(size: Size) -> Result<Self> {
        let surface =
            Node { class: SURFACES[0].to_owned(), bounds: size.rect(), flags: Flags::ENABLED, ..Node::default() };
        Self::new(size, vec![(Window { kind: WindowKind::App, bounds: size.rect(), active: true }, vec![surface])])
    }

    pub fn has_sightings(&self) -> bool {
        self.all().any(|id| self[id].is(Flags::SIGHTED))
    }

    /// The boxes of games, canvases and web pages that show nothing in the tree.
    pub fn blind_regions(&self) -> Vec<Rect> {
        let is_told = |id: NodeId| !self[id].label().is_empty() && !self[id].is(Flags::SIGHTED);
        let is_blind = |id: &NodeId| {
            let (node, area) = (&self[*id], self[*id].showing());
            let share = area.area() * 100 / self.size.rect().area().max(1);
            if SURFACES.iter().any(|class| node.class.ends_with(class)) {
                return share >= 2 && !self.subtree(*id).skip(1).any(is_told);
            }
            // A bare view may be an app's own drawing, but more often it is a background or a dialog's shade.
            // A toolbar may lie over its ends.
            let lies_on = |label: Rect| label.overlaps(area.inset(0, area.height() / 7)) && !label.encloses(area);
            let is_bare = node.short_class() == "View"
                && !is_told(*id)
                && self.children(*id).all(|child| self[child].is(Flags::SIGHTED));
            is_bare && share >= 25 && !self.showing().any(|other| is_told(other) && lies_on(self[other].showing()))
        };
        self.showing().filter(is_blind).map(|id| self[id].showing()).collect()
    }

    /// The node of the tree that a sighting is drawn on. There is none in a system bar, the keyboard, or behind a dialog.
    fn ground_of(&self, area: Rect) -> Option<NodeId> {
        let is_under = |id: &NodeId| !self[*id].is(Flags::SIGHTED) && self[*id].showing().contains(area.centre());
        let ground =
            self.showing().filter(is_under).min_by_key(|id| (self[*id].showing().area(), std::cmp::Reverse(*id)))?;
        self.windows_above(ground).all(|window| !window.bounds.contains(area.centre())).then_some(ground)
    }

    /// Each sighting becomes a child of what it is drawn on, and so has a row, a list and a control. Earlier ones go.
    pub fn with_sightings(&self, sightings: Vec<Node>) -> Result<Self> {
        let mut placed: Vec<_> =
            sightings.into_iter().filter_map(|node| Some((self.ground_of(node.bounds)?, node))).collect();
        placed.sort_by_key(|(ground, _)| *ground);
        let (mut placed, mut ids) = (placed.into_iter().peekable(), self.all());
        let with_children = |(window, nodes): (&Window, &[Node])| {
            let mut all = Vec::new();
            for (node, id) in nodes.iter().zip(&mut ids).filter(|(node, _)| !node.is(Flags::SIGHTED)) {
                all.push(node.clone());
                while let Some((_, child)) = placed.next_if(|(ground, _)| *ground == id) {
                    all.push(Node { depth: node.depth + 1, package: node.package.clone(), ..child });
                }
            }
            (window.clone(), all)
        };
        let mut screen = Self::new(self.size, self.windows().map(with_children).collect())?;
        // A dump waits for the tree to rest, and knows nothing of what moves in a canvas.
        (screen.activity, screen.settled) = (self.activity.clone(), self.settled && self.blind_regions().is_empty());
        Ok(screen)
    }
}
