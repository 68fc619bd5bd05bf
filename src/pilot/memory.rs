//! What the pilot remembers of the screen, and whether a read can be trusted after a touch.

use super::GRACE;
use super::eyes::Frame;
use crate::screen::{Flags, NodeId, Screen};
use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;

/// How many different screens, and how many nodes in all, are kept to tell "gone" from "never seen".
const SCREENS_KEPT: usize = 64;
const NODES_KEPT: usize = 20_000;
/// A read serves the next steps too, as long as they come at once and do not spin on it.
const MOST_USES: u32 = 50;
const FRESH: Duration = Duration::from_millis(50);
const FRESH_IF_SETTLED: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Sight {
    pub screen: Arc<Screen>,
    /// The picture that was searched with this read.
    pub frame: Option<Arc<Frame>>,
    pub started: Instant,
    pub ended: Instant,
}

/// The last touch, and what has come of it.
pub struct Reaction {
    pub began: Instant,
    pub ended: Instant,
    /// The screen that was touched, if it was read.
    pub before: Option<Arc<Screen>>,
    pub frame: Option<Arc<Frame>>,
    control: Option<NodeId>,
    /// The app that a launch brings to the front.
    app: Option<String>,
    /// A launch or a stop is not: it is over when the phone says so.
    pub is_touch: bool,
    /// Whether the screen has shown a change since.
    pub seen: bool,
    /// Whether any step has looked since and been satisfied.
    pub answered: bool,
}

#[derive(Default)]
pub struct Memory {
    /// The last read, and the one before it. Neither is older than the last touch.
    pub sight: Option<Sight>,
    pub previous: Option<Sight>,
    /// Whether a node of the last read was found in the same place a frame later.
    pub is_confirmed: bool,
    uses: u32,
    pub reaction: Option<Reaction>,
    /// Until when a keyboard may still be on its way up.
    pub keyboard_due: Option<Instant>,
    /// How long the last read took, and whether it settles by itself. `None` for one that failed.
    pub last_read: Option<(Duration, Option<bool>)>,
    history: VecDeque<Arc<Screen>>,
}

impl Memory {
    pub fn forget_sight(&mut self) {
        (self.sight, self.previous) = (None, None);
    }

    pub fn fresh_sight(&mut self) -> Option<Sight> {
        self.uses += 1;
        let fresh =
            |sight: &Sight| sight.ended.elapsed() <= if sight.screen.settled { FRESH_IF_SETTLED } else { FRESH };
        self.sight.clone().filter(|sight| fresh(sight) && self.uses <= MOST_USES)
    }

    pub fn see(&mut self, sight: Sight) {
        let screen = &sight.screen;
        if let Some(reaction) = self.reaction.as_mut().filter(|reaction| !reaction.seen) {
            reaction.seen = reaction.shows_in(screen);
        }
        if screen.keyboard().is_some() || screen.settled {
            self.keyboard_due = None;
        }
        if self.history.back().is_none_or(|last| {
            !last.steady_labels().eq(screen.steady_labels()) || last.all().count() != screen.all().count()
        }) {
            self.history.push_back(screen.clone());
            while self.history.len() > 2
                && (self.history.len() > SCREENS_KEPT
                    || self.history.iter().map(|kept| kept.all().count()).sum::<usize>() > NODES_KEPT)
            {
                self.history.pop_front();
            }
        }
        (self.previous, self.uses, self.is_confirmed) = (self.sight.replace(sight), 0, false);
    }

    /// `control` is a node of the last read.
    pub fn touched(&mut self, began: Instant, control: Option<NodeId>) {
        let (before, frame) = self.sight.take().map(|sight| (sight.screen, sight.frame)).unzip();
        self.previous = None;
        self.reaction = Some(Reaction {
            began,
            ended: Instant::now(),
            before,
            frame: frame.flatten(),
            control,
            app: None,
            is_touch: true,
            seen: false,
            answered: false,
        });
    }

    pub fn launched(&mut self, began: Instant, app: Option<&str>) {
        self.forget_sight();
        self.touched(began, None);
        self.reaction
            .iter_mut()
            .for_each(|reaction| (reaction.app, reaction.is_touch) = (app.map(str::to_owned), false));
    }

    pub fn awaits_reaction(&self) -> bool {
        self.reaction.as_ref().is_some_and(|reaction| !reaction.answered && reaction.ended.elapsed() < GRACE)
    }

    /// The latest screen that passes `test`.
    pub fn last_where(&self, test: impl Fn(&Screen) -> bool) -> Option<&Screen> {
        self.history.iter().rev().map(Arc::as_ref).find(|screen| test(screen))
    }

    /// If `screen` has a dialog, the page as it was last seen without one.
    pub fn page_behind(&self, screen: &Screen) -> Option<&Screen> {
        screen.dialog().and_then(|_| self.last_where(|page| page.dialog().is_none()))
    }

    /// Since when the screen is known to have looked as the last read shows it, if it was at rest.
    pub fn still_since(&self) -> Option<Instant> {
        let sight = self.sight.as_ref()?;
        if sight.screen.settled {
            // A stock dump ends with a second in which nothing happened.
            let quiet = Duration::from_secs(1);
            return sight.ended.checked_sub(if sight.ended - sight.started >= quiet { quiet } else { FRESH });
        }
        self.previous
            .as_ref()
            .filter(|previous| is_mostly_still(&previous.screen, &sight.screen))
            .map(|previous| previous.started)
            .or(self.is_confirmed.then_some(sight.started))
    }
}

impl Reaction {
    /// The same screen with other sightings, among which the control has lost its number.
    pub fn revise(&mut self, before: Screen) {
        (self.before, self.control) = (Some(Arc::new(before)), None);
    }

    fn shows_in(&self, screen: &Screen) -> bool {
        let Some(before) = &self.before else { return self.app.as_deref() == Some(screen.package()) };
        let value_changed = |control: NodeId| {
            let old = &before[control];
            let twin = screen.showing().find(|id| {
                screen[*id].bounds == old.bounds && screen[*id].class == old.class && screen[*id].id == old.id
            });
            twin.is_some_and(|twin| value(screen, twin) != value(before, control))
        };
        !before.steady_labels().eq(screen.steady_labels()) || self.control.is_some_and(value_changed)
    }
}

/// A web page gives its buttons the focus at once, so focus counts only for a field.
fn value(screen: &Screen, control: NodeId) -> Vec<bool> {
    let nodes = screen
        .subtree(control)
        .map(|id| &screen[id])
        .filter(|node| node.flags.intersects(Flags::CHECKABLE | Flags::EDITABLE));
    nodes.map(|node| node.is(Flags::CHECKED) || node.is(Flags::EDITABLE | Flags::FOCUSED)).collect()
}

/// Whether the page as a whole stayed put. A carousel on it may go on moving.
pub fn is_mostly_still(earlier: &Screen, later: &Screen) -> bool {
    let places = |screen: &Screen| {
        let nodes = screen.showing().map(|id| &screen[id]).filter(|node| !node.label().is_empty());
        nodes.map(|node| node.showing()).collect::<HashSet<_>>()
    };
    let (old, new) = (places(earlier), places(later));
    earlier.keyboard() == later.keyboard() && old.intersection(&new).count() * 3 >= old.len().max(new.len()) * 2
}
