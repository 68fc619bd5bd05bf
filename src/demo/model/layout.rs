//! Where each view is at this moment. Trees, touches and pictures all go by this.

use super::{Phone, View};
use crate::base::geometry::{Axis, Rect};
use crate::screen::{Flags, Node};

pub struct Placed<'a> {
    pub view: &'a View,
    pub area: Rect,
    /// What the lists and the window around it leave visible.
    pub clip: Rect,
    pub depth: usize,
    /// The way down from the page's root, or `None` on a page that is sliding out.
    pub path: Option<Vec<usize>>,
}

/// Which of the front app's windows.
#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    Page,
    /// The dialog if there is one, else the page.
    Top,
}

impl Placed<'_> {
    pub fn visible(&self) -> Rect {
        self.area.intersect(self.clip)
    }
}

impl Phone {
    pub fn has_dialog(&self) -> bool {
        self.processes[self.front].dialog.is_some()
    }

    /// The visible views, parents first.
    pub fn placed(&self, layer: Layer) -> Vec<Placed<'_>> {
        let (process, display) = (&self.processes[self.front], self.size().rect());
        let mut placed = Vec::new();
        if let Some(dialog) = process.dialog.as_ref().filter(|_| layer == Layer::Top) {
            place(&dialog.root, (0, 0), display, 0, Some(Vec::new()), &mut placed);
            return placed;
        }
        let Some(page) = process.pages.last() else { return placed };
        placed.push(Placed { view: &page.root, area: display, clip: display, depth: 0, path: Some(Vec::new()) });
        let sliding = process.leaving.as_ref().filter(|(_, glide)| !glide.is_over());
        let leaving = sliding.map(|(old, glide)| (old, glide.now() - glide.from, false));
        for (page, shift, live) in
            leaving.into_iter().chain([(page, sliding.map_or(0, |(_, glide)| glide.now()), true)])
        {
            let clip = display.intersect(display.shifted(shift, 0));
            for (index, view) in page.root.children.iter().enumerate() {
                place(view, (shift, 0), clip, 1, live.then(|| vec![index]), &mut placed);
            }
        }
        placed
    }

    /// The front window as accessibility reports it: boxes clipped, and passwords as dots.
    pub fn nodes(&self) -> Vec<Node> {
        let package = self.front_package();
        let node = |placed: &Placed| {
            let view = placed.view;
            let mut flags = view.flags;
            if let Some(scroll) = view.scroll.as_ref().filter(|_| view.scroll_range() > 0) {
                flags.insert(Flags::SCROLLABLE);
                flags.set(Flags::SCROLLS_BACKWARD, scroll.offset.now() > 0);
                flags.set(Flags::SCROLLS_FORWARD, scroll.offset.now() < view.scroll_range());
            }
            Node {
                depth: placed.depth,
                class: view.class.clone(),
                package: package.to_owned(),
                id: if view.id.is_empty() || view.id.contains(':') {
                    view.id.clone()
                } else {
                    format!("{package}:id/{}", view.id)
                },
                text: view.shown_text(),
                description: view.description.clone(),
                hint: view.hint.clone(),
                bounds: placed.visible(),
                flags,
                ..Node::default()
            }
        };
        self.accessible().iter().map(node).collect()
    }

    /// The front window's views, without what an app paints on a surface.
    pub fn accessible(&self) -> Vec<Placed<'_>> {
        let (mut placed, mut surface) = (self.placed(Layer::Top), usize::MAX);
        placed.retain(|placed| {
            if placed.depth <= surface {
                surface = if placed.view.class.ends_with("SurfaceView") { placed.depth } else { usize::MAX };
            }
            placed.depth <= surface
        });
        placed
    }
}

fn place<'a>(
    view: &'a View,
    (dx, dy): (i32, i32),
    clip: Rect,
    depth: usize,
    path: Option<Vec<usize>>,
    placed: &mut Vec<Placed<'a>>,
) {
    let dy = dy + view.slide.map_or(0, |slide| slide.now());
    let area = view.bounds.shifted(dx, dy);
    // Android also reports a view that is still below the display, with the inverted box that clipping gives it.
    if view.is(Flags::HIDDEN) || !(area.overlaps(clip) || view.slide.is_some() || view.bounds.is_empty()) {
        return;
    }
    placed.push(Placed { view, area, clip, depth, path: path.clone() });
    let (shift, clip) = match &view.scroll {
        Some(scroll) if scroll.axis == Axis::Vertical => ((dx, dy - scroll.offset.now()), clip.intersect(area)),
        Some(scroll) => ((dx - scroll.offset.now(), dy), clip.intersect(area)),
        None => ((dx, dy), clip),
    };
    for (index, child) in view.children.iter().enumerate() {
        place(child, shift, clip, depth + 1, path.as_ref().map(|path| [path.as_slice(), &[index]].concat()), placed);
    }
}
