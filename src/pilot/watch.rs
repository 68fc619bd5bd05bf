//! The one loop that reads the screen until something holds, and decides when a read can be believed.

use super::camera::Subject;
use super::memory::{Sight, is_mostly_still};
use super::miss::{Miss, Missed};
use super::{GRACE, Pilot};
use crate::base::geometry::Rect;
use crate::base::{Code, Error, Result};
use crate::screen::choose::Purpose;
use crate::screen::matching::Scene;
use crate::screen::{NodeId, Screen, Target};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep_until, timeout_at};

/// Two reads this far apart lie in different frames, so the same box in both means that it stands still.
const FRAME_GAP: Duration = Duration::from_millis(25);
/// Events are late and can be lost, so a timer stands behind them: a quick one just after a touch.
const QUICK_LOOK: Duration = Duration::from_millis(50);
const SLOW_LOOK: Duration = Duration::from_millis(250);
/// How long a page that is merely looked at may keep moving before it is taken as it is.
const LONGEST_MOTION: Duration = Duration::from_secs(2);
const READS_AFTER_FAILURE: u32 = 3;

/// What a step needs beyond its test holding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Need {
    Presence,
    Absence,
    /// The node must stand still.
    Touch,
    /// The page must have reacted and come to rest.
    Calm,
}

pub(super) struct Wait {
    pub need: Need,
    pub timeout: Duration,
    pub deadline: Instant,
}

impl Wait {
    pub fn new(need: Need, timeout: Duration) -> Self {
        Self { need, timeout, deadline: Instant::now() + timeout }
    }
}

/// A test of one read, giving the node that it is about.
pub(super) type Test<'a> = &'a dyn Fn(Scene) -> Result<Option<NodeId>, Miss>;

pub(super) struct Seen {
    pub screen: Arc<Screen>,
    pub node: Option<NodeId>,
}

impl Pilot {
    /// Waits until `test` holds, and fails with the full story if it does not.
    pub(super) async fn until(
        &mut self,
        wait: &Wait,
        target: Option<(&Target, Purpose)>,
        test: Test<'_>,
    ) -> Result<Seen> {
        match self.watch(wait, test).await? {
            Ok(seen) => Ok(seen),
            Err(missed) => Err(self.explain(missed, target).await),
        }
    }

    /// The outer error is for a screen that could not be read at all.
    pub(super) async fn watch(&mut self, wait: &Wait, test: Test<'_>) -> Result<Result<Seen, Missed>> {
        let (began, mut changes) = (Instant::now(), self.driver.changes());
        let (mut first, mut missed, mut failures) = (None::<Arc<Screen>>, None::<Missed>, 0);
        let mut remembered = self.memory.fresh_sight();
        let mut since = began;
        // A brief wait inside a step still has the whole step's time to get one good read.
        let reads_until =
            if wait.need == Need::Calm { wait.deadline } else { wait.deadline.max(began + self.timeout()) };
        loop {
            let is_new = remembered.is_none();
            changes.iter_mut().for_each(|changes| changes.mark_unchanged());
            let sight = match remembered.take() {
                Some(sight) => Ok(sight),
                None => self.look(self.may_decide(wait, test)).await,
            };
            let reason = missed.as_ref().map_or("the screen to be read", |missed| missed.miss.awaited());
            self.waited(reason, std::mem::replace(&mut since, Instant::now()).elapsed());
            let is_late = Instant::now() >= wait.deadline;
            let sight = match sight {
                Ok(sight) => sight,
                Err(error) if error.code != Code::Unreadable || self.driver.is_frozen() => return Err(error),
                Err(error) => {
                    failures += 1;
                    // What was missing earlier may be there by now, so a late failure decides nothing.
                    let allowed = if failures >= READS_AFTER_FAILURE { Duration::ZERO } else { GRACE * 8 };
                    if Instant::now() >= reads_until + allowed {
                        return Err(error);
                    }
                    tokio::time::sleep(QUICK_LOOK).await;
                    continue;
                }
            };
            failures = 0;
            let miss = match test(self.scene(&sight.screen))
                .and_then(|node| self.doubt(wait, test, &sight, node, began).map_or(Ok(node), Err))
            {
                Ok(node) => return self.accept(sight.screen, node).await.map(Ok),
                Err(miss) => miss,
            };
            // The page that was still sliding in when the wait began is no change.
            first = first.or_else(|| self.memory.still_since().map(|_| sight.screen.clone()));
            let screen_changed = missed.as_ref().is_some_and(|missed| missed.screen_changed)
                || first.as_ref().is_some_and(|first| !first.steady_labels().eq(sight.screen.steady_labels()));
            let is_caution = miss.is_caution();
            let latest = Missed { miss, screen: sight.screen.clone(), timeout: wait.timeout, screen_changed };
            let out_of_time =
                if is_caution { Instant::now() >= wait.deadline + LONGEST_MOTION + GRACE } else { is_late && is_new };
            if out_of_time || self.driver.is_frozen() {
                return Ok(Err(latest));
            }
            let next_look = self.next_look(&sight, &latest.miss).min(wait.deadline.max(sight.started + QUICK_LOOK));
            missed = Some(latest);
            match &mut changes {
                _ if !is_new || next_look <= Instant::now() => {}
                Some(changes) => _ = timeout_at(next_look, changes.changed()).await,
                None => sleep_until(next_look).await,
            }
        }
    }

    async fn accept(&mut self, screen: Arc<Screen>, node: Option<NodeId>) -> Result<Seen> {
        // A match on the launcher may only be there because the app has just died.
        if self.log.has_left_app(screen.package()) {
            _ = self.log.catch_up().await;
            self.log.peek_incident().map_or(Ok(()), Err)?;
        }
        self.memory.reaction.iter_mut().for_each(|reaction| reaction.answered = true);
        Ok(Seen { screen, node })
    }

    /// Why a read that passes the test cannot be believed yet.
    fn doubt(&self, wait: &Wait, test: Test, sight: &Sight, node: Option<NodeId>, began: Instant) -> Option<Miss> {
        if sight.screen.settled {
            return None;
        }
        let reaction = self.memory.reaction.as_ref();
        let was_there = reaction
            .is_some_and(|reaction| reaction.before.as_ref().is_none_or(|before| test(self.scene(before)).is_ok()));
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
        let stands_still =
            || previous.is_some_and(|previous| self.spot(test, previous) == Some(spot_of(&sight.screen, node)));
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

    /// Whether the next read is likely to be the one that the step acts on.
    fn may_decide(&self, wait: &Wait, test: Test) -> bool {
        let Some(sight) = &self.memory.sight else {
            return self.memory.last_read.is_some_and(|(_, settled)| settled == Some(true));
        };
        if sight.screen.settled {
            return sight.ended - sight.started >= GRACE;
        }
        let earlier = self.memory.previous.as_ref().and_then(|previous| self.spot(test, &previous.screen));
        let slowing = |(now, _): Spot| match now.zip(earlier.and_then(|(earlier, _)| earlier)) {
            Some((now, earlier)) => {
                now.centre().distance(earlier.centre()) * 10.0 < f64::from(sight.screen.size.short_side())
            }
            None => true,
        };
        let has_reacted = self
            .memory
            .reaction
            .as_ref()
            .is_none_or(|reaction| reaction.seen || reaction.ended.elapsed() + QUICK_LOOK >= GRACE);
        matches!(wait.need, Need::Touch | Need::Calm)
            && has_reacted
            && self.spot(test, &sight.screen).is_some_and(slowing)
    }

    fn next_look(&self, sight: &Sight, miss: &Miss) -> Instant {
        let is_changing =
            self.memory.previous.as_ref().is_some_and(|previous| !previous.screen.looks_like(&sight.screen));
        let grace_ends =
            self.memory.reaction.as_ref().map(|reaction| reaction.ended + GRACE).filter(|ends| *ends > sight.started);
        match (miss, grace_ends) {
            _ if is_changing || matches!(miss, Miss::Moving) => sight.started,
            (_, Some(ends)) => ends.min(sight.started + QUICK_LOOK),
            (Miss::KeyboardDue, None) => sight.started + QUICK_LOOK,
            (_, None) => sight.ended + SLOW_LOOK,
        }
    }

    /// One read, with a picture taken alongside if that is likely to be wanted.
    pub(super) async fn look(&mut self, with_picture: bool) -> Result<Sight> {
        if let Some(due) =
            self.memory.sight.as_ref().map(|sight| sight.started + FRAME_GAP).filter(|due| *due > Instant::now())
        {
            sleep_until(due).await;
        }
        if with_picture {
            let read_time = self.memory.last_read.filter(|(_, settled)| *settled == Some(true)).map(|(time, _)| time);
            self.camera.prepare(read_time.unwrap_or_default());
        }
        let started = Instant::now();
        let screen = self.driver.read().await;
        self.memory.last_read = Some((started.elapsed(), screen.as_ref().ok().map(|screen| screen.settled)));
        let sight = Sight {
            screen: Arc::new(screen.inspect_err(|_| self.memory.forget_sight())?),
            started,
            ended: Instant::now(),
        };
        self.memory.see(sight.clone());
        Ok(sight)
    }

    /// A screen that has reacted and come to rest.
    pub async fn settled_screen(&mut self) -> Result<Arc<Screen>> {
        Ok(self.until(&Wait::new(Need::Calm, self.timeout()), None, &|_| Ok(None)).await?.screen)
    }

    /// As [`Self::settled_screen`], read anew and with its activity's name.
    pub async fn named_screen(&mut self) -> Result<Arc<Screen>> {
        self.memory.forget_sight();
        let screen = self.settled_screen().await;
        self.pass_on_notes();
        let mut screen = Arc::unwrap_or_clone(screen?);
        screen.activity = self.name_of(&screen).await;
        Ok(Arc::new(screen))
    }

    /// Lets the last touch take effect before a step that needs no tree, such as a key. Gives the screen if it
    /// can be read. One that was slow to fail last time, such as a playing video, is not tried again.
    pub(super) async fn calm(&mut self) -> Result<Option<Arc<Screen>>> {
        if self.memory.last_read.is_none_or(|(time, settled)| settled.is_some() || time < GRACE * 4) {
            match self.watch(&Wait::new(Need::Calm, Duration::ZERO), &|_| Ok(None)).await {
                Ok(Ok(Seen { screen, .. }) | Err(Missed { screen, .. })) => return Ok(Some(screen)),
                Err(error) if error.code != Code::Unreadable => return Err(error),
                Err(_) => {}
            }
        }
        self.sit_out_grace().await;
        Ok(None)
    }

    pub(super) async fn sit_out_grace(&mut self) {
        if let Some(ends) =
            self.memory.reaction.as_ref().map(|reaction| reaction.ended + GRACE).filter(|_| !self.driver.is_frozen())
        {
            self.waited(Miss::Unreacted.awaited(), ends.saturating_duration_since(Instant::now()));
            sleep_until(ends).await;
        }
    }

    /// Asks the device itself, for what is not in the tree. The inner error is the failure if time runs out.
    pub(super) async fn poll<T>(&mut self, awaited: &str, ask: impl AsyncFn(&Self) -> Result<Result<T>>) -> Result<T> {
        let (began, timeout) = (Instant::now(), self.timeout());
        loop {
            let answer = match ask(self).await? {
                Err(_) if began.elapsed() < timeout => {
                    tokio::time::sleep(QUICK_LOOK.max(began.elapsed() / 10).min(SLOW_LOOK)).await;
                    continue;
                }
                answer => answer,
            };
            self.waited(awaited, began.elapsed());
            return answer.map_err(|error| Error {
                message: format!("{} after {}", error.message, crate::base::text::duration(timeout)),
                ..error
            });
        }
    }

    /// Keeps `screen` as this step's evidence. With `target`, a calmer screen that also shows it may stand in.
    pub(super) fn witness(&mut self, screen: &Arc<Screen>, target: Option<&Target>, node: Option<NodeId>) {
        let subject = self.step.id.map(|step| Subject {
            step,
            target: target.cloned(),
            mark: node.map(|node| screen[node].showing()),
        });
        let is_current = self.memory.sight.as_ref().is_some_and(|sight| Arc::ptr_eq(&sight.screen, screen));
        self.camera.witness(subject, screen, self.memory.still_since().filter(|_| is_current));
    }

    /// As [`Self::witness`], for a step that may have no tree.
    pub(super) async fn witness_blindly(&mut self, screen: Option<Arc<Screen>>) -> Result<()> {
        match screen {
            Some(screen) => self.witness(&screen, None, None),
            None if self.recorder.masker().is_empty() && self.recorder.saves_evidence() => {
                let blank = Screen::new(self.driver.size().await?, Vec::new())?;
                self.witness(&Arc::new(blank), None, None);
            }
            None => self
                .recorder
                .note("A picture is left out, because with no UI tree a secret in it could not be blanked."),
        }
        Ok(())
    }

    pub(super) async fn witness_failure(&mut self) {
        let screen = match self.memory.fresh_sight() {
            Some(sight) => Some(sight.screen),
            None if self.memory.last_read.is_some_and(|(_, settled)| settled.is_none()) => None,
            None => self.look(false).await.ok().map(|sight| sight.screen),
        };
        _ = self.witness_blindly(screen).await;
    }
}

/// The node's box, and the keyboard's.
type Spot = (Option<Rect>, Option<Rect>);

fn spot_of(screen: &Screen, node: Option<NodeId>) -> Spot {
    (node.map(|node| screen[node].bounds), screen.keyboard())
}
