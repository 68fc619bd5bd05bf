//! Laying the apps' trees over the compositor's windows.

use super::atspi::{Handle, Tree};
use super::scope::Fence;
use crate::base::geometry::{Point, Rect, Size};
use crate::base::{Error, Result};
use crate::device::desktop::{Layout, TopLevel};
use crate::screen::{Node, Screen, Window, WindowKind};

/// One read, with what it takes to act on it.
#[derive(Default)]
pub struct View {
    pub screen: Screen,
    /// Where the screen and the open menus are on the desktop.
    pub area: Rect,
    pub popups: Vec<Rect>,
    /// For each node: its object, and what takes that object's coordinates to the screen's.
    pub objects: Vec<(Handle, Point)>,
}

/// Where a tree's own corner is on the desktop. GTK 3 counts its shadow in, which is as wide on the left as on the right.
fn corner(tree: &Tree, window: &TopLevel) -> Point {
    let (frame, parts) = (tree[0].0.bounds, tree.iter().filter(|(node, _)| node.depth == 1 && !node.bounds.is_empty()));
    let (side, spare) = ((frame.width() - window.bounds.width()) / 2, frame.height() - window.bounds.height());
    let content = parts.map(|(node, _)| node.bounds).reduce(Rect::union).unwrap_or(frame);
    let above = if side > 0 { (content.top - (content.left - side)).clamp(0, spare.max(0)) } else { 0 };
    Point::new(window.bounds.left - frame.left - side.max(0), window.bounds.top - frame.top - above)
}

impl View {
    /// `trees` are the top levels of the processes in the scope.
    pub fn new(fence: &Fence, layout: &Layout, mut trees: Vec<(i32, Tree)>) -> Result<Self> {
        let (mut placed, mut popups) = (Vec::new(), Vec::new());
        let last_held = layout.windows.iter().rposition(|window| fence.holds(window)).map_or(0, |place| place + 1);
        let mut front = layout.windows.iter().filter(|window| fence.holds(window)).min_by_key(|window| !window.focused);
        for window in layout.windows[..last_held].iter().filter(|window| window.visible) {
            if !fence.holds(window) {
                placed.push((
                    Window { kind: WindowKind::Overlay, bounds: window.frame, active: false },
                    Tree::new(),
                    Point::default(),
                    window,
                ));
                continue;
            }
            let misfit = |(_, (_, tree)): &(usize, &(i32, Tree))| {
                let root = &tree[0].0;
                (root.text != window.title, (root.bounds.area() - window.bounds.area()).abs())
            };
            let own = trees
                .iter()
                .enumerate()
                .filter(|(_, (pid, tree))| *pid == window.pid && tree[0].0.class != "Popup")
                .min_by_key(misfit);
            let unread = || {
                Error::unreadable(format!("The window of {} offers no accessibility tree", window.app))
                    .hint("image(…) and ocr(…) work without one.")
            };
            let (_, mut tree) = trees.remove(own.ok_or_else(unread)?.0);
            if tree[0].0.bounds.width() < window.bounds.width() - 2
                || tree[0].0.bounds.height() < window.bounds.height() - 2
            {
                return Err(Error::unreadable("The window was being resized"));
            }
            let (at, mut active) = (corner(&tree, window), front.take_if(|front| front.id == window.id).is_some());
            // The title is no part of the page, and touching it would hit the window's middle.
            tree[0].0.id = std::mem::take(&mut tree[0].0.text);
            let is_menu = |(pid, tree): &mut (i32, Tree)| active && *pid == window.pid && tree[0].0.class == "Popup";
            let menus: Vec<_> = trees.extract_if(.., is_menu).collect();
            for (_, menu) in menus.into_iter().rev() {
                let bounds = menu.get(1).unwrap_or(&menu[0]).0.bounds.shifted(at.x, at.y);
                popups.push(bounds);
                placed.insert(
                    popups.len() - 1,
                    (Window { kind: WindowKind::App, bounds, active: std::mem::take(&mut active) }, menu, at, window),
                );
            }
            placed.push((Window { kind: WindowKind::App, bounds: window.bounds, active }, tree, at, window));
        }
        let (area, mut objects) = (fence.area(layout, &popups)?, Vec::new());
        let on_screen = |(window, tree, at, top): (Window, Tree, Point, &TopLevel)| {
            let shift = Point::new(at.x - area.left, at.y - area.top);
            let node = |(node, object): (Node, Handle)| {
                objects.push((object, shift));
                Node {
                    bounds: node.bounds.shifted(shift.x, shift.y),
                    package: if node.depth == 0 { top.app.clone() } else { String::new() },
                    ..node
                }
            };
            (
                Window { bounds: window.bounds.shifted(-area.left, -area.top), ..window },
                tree.into_iter().map(node).collect(),
            )
        };
        let windows = placed.into_iter().filter(|(window, ..)| window.bounds.overlaps(area)).map(on_screen).collect();
        Ok(Self { screen: Screen::new(Size::new(area.width(), area.height()), windows)?, area, popups, objects })
    }
}
