//! When a read that shows what a step wants can be believed.

use super::memory::{Sight, is_mostly_still};
use super::miss::Miss;
use super::watch::{Need, Test, Wait};
use super::{GRACE, Pilot};
use crate::base::geometry::Rect;
use crate::screen::{Flags, NodeId, Screen};
use std::time::Duration;
use tokio::time::Instant;

/// How long a page that is merely looked at may keep moving before it is taken as it is.
pub const LONGEST_MOTION: Duration = Duration::from_secs(2);
/// Just over one frame at 60 Hz.
const FRAME: Duration = Duration::from_millis(17);
/// A node that moves less than this share of the display in a frame is about to stop.
const CRAWL: i32 = 42;
const FRAMES_FOLLOWED: u32 = 20;

impl Pilot {
    /// Why a read that passes the test cannot be believed yet.
    pub(super) fn doubt(
        &self,
        wait: &Wait,
        test: Test,
        sight: &Sight,
        node: Option<NodeId>,
        began: Instant,
    ) -> Option<Miss> {
        if sight.screen.settled {
            return None;
        }
        let reaction = self.memory.reaction.as_ref();
        let was_there = reaction.is_some_and(|reaction| {
            self.step.may_have_been_there
                || reaction.before.as_ref().is_none_or(|before| test(self.scene(before)).is_ok())
        });
        let in_grace = reaction.filter(|reaction| sight.started < reaction.ended + GRACE);
        let unreacted = in_grace.is_some_and(|reaction| match wait.need {
            Need::Absence => was_there,
            Need::Calm => !reaction.seen,
            Need::Presence | Need::Touch => was_there && !reaction.seen,
        });
        if unreacted {
            return Some(Miss::Unreacted);
        }
        if matches!(wait.need, Need::Touch | Need::Calm)
            && self.memory.keyboard_due.is_some_and(|due| sight.started < due)
        {
            return Some(Miss::KeyboardDue);
        }
        let previous = self.memory.previous.as_ref().map(|previous| &*previous.screen);
        let is_sighted = node.is_some_and(|node| sight.screen[node].is(Flags::SIGHTED));
        let stands_still =
            || match (previous.and_then(|previous| self.spot(test, previous)), spot_of(&sight.screen, node)) {
                // Things in games bob, and a box in a picture is not exact.
                (Some((Some(then), _)), (Some(now), _)) if is_sighted => {
                    then.centre().distance(now.centre()) * 12.0 <= now.width().min(now.height()).into()
                }
                (then, now) => then == Some(now),
            };
        let page_rests = || previous.is_some_and(|previous| is_mostly_still(previous, &sight.screen));
        let just_touched = reaction.is_some_and(|reaction| sight.started < reaction.ended + LONGEST_MOTION);
        let is_still = match wait.need {
            Need::Touch => stands_still(),
            // What was already there may be on its way out.
            Need::Presence => {
                !(was_there && just_touched && reaction.is_some_and(|reaction| reaction.before.is_some()))
                    || stands_still()
            }
            // And what is missing may be on its way in.
            Need::Absence => !(was_there && just_touched) || page_rests(),
            Need::Calm => began.elapsed() > LONGEST_MOTION || (page_rests() && stands_still()),
        };
        (!is_still).then_some(Miss::Moving)
    }

    fn spot(&self, test: Test, screen: &Screen) -> Option<Spot> {
        test(self.scene(screen)).ok().map(|node| spot_of(screen, node))
    }

    /// Asks for one node's box a frame later, which is far cheaper than a second read. A node that is moving
    /// is followed until it has all but stopped, so that the next read is likely to be the last.
    pub(super) async fn stands_still(&mut self, wait: &Wait, sight: &Sight, node: Option<NodeId>) -> bool {
        let screen = &sight.screen;
        if sight.frame.is_some() {
            return false;
        }
        // For the page as a whole, one of its labels stands in.
        let labels: Vec<_> = screen.showing().filter(|id| !screen[*id].label().is_empty()).collect();
        let own = node.filter(|node| wait.need != Need::Calm || !screen[*node].is_list());
        let Some(node) = own.or(labels.get(labels.len() / 2).copied()) else { return false };
        self.memory.is_confirmed = false;
        let (began, mut last) = (Instant::now(), screen[node].bounds);
        for frame in 0..FRAMES_FOLLOWED {
            let Some(now) = self.driver.locate(node, FRAME).await else { break };
            let sides = <[i32; 4]>::from(now).into_iter().zip(<[i32; 4]>::from(std::mem::replace(&mut last, now)));
            let moved = sides.map(|(now, before)| (now - before).abs()).max().unwrap_or(0);
            if moved * CRAWL <= screen.size.short_side() {
                self.memory.is_confirmed = moved == 0 && frame == 0;
                break;
            }
        }
        self.waited(Miss::Moving.awaited(), began.elapsed());
        self.memory.is_confirmed
    }
}

/// The node's box, and the keyboard's.
type Spot = (Option<Rect>, Option<Rect>);

fn spot_of(screen: &Screen, node: Option<NodeId>) -> Spot {
    (node.map(|node| screen[node].bounds), screen.keyboard())
}
