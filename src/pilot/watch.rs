//! The one loop that reads the screen until something holds.

use super::memory::Sight;
use super::miss::{Miss, Missed};
use super::trust::LONGEST_MOTION;
use super::{GRACE, Pilot};
use crate::base::{Code, Error, Result};
use crate::screen::choose::Purpose;
use crate::screen::matching::Scene;
use crate::screen::target::Matcher;
use crate::screen::{NodeId, Screen, Target};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep_until, timeout_at};

/// Two reads this far apart lie in different frames, so the same box in both means that it stands still.
const FRAME_GAP: Duration = Duration::from_millis(25);
/// Events are late and can be lost, so a timer stands behind them: a quick one just after a touch.
const QUICK_LOOK: Duration = Duration::from_millis(50);
const SLOW_LOOK: Duration = Duration::from_millis(250);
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

#[derive(Clone)]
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
        match self.watch_and_heal(wait, target, test).await? {
            Ok(seen) => Ok(seen),
            Err(missed) => Err(self.explain(missed, target).await),
        }
    }

    pub(super) async fn watch_and_heal(
        &mut self,
        wait: &Wait,
        target: Option<(&Target, Purpose)>,
        test: Test<'_>,
    ) -> Result<Result<Seen, Missed>> {
        let mut wait = wait.clone();
        loop {
            let began = Instant::now();
            let (missed, sought) = match (self.watch_for(&wait, test, target).await?, target) {
                (Err(missed), Some(sought)) => (missed, sought),
                (watched, _) => return Ok(watched),
            };
            if !Box::pin(self.heal(&missed, sought, &mut wait, began.elapsed())).await? {
                return Ok(Err(missed));
            }
        }
    }

    /// The outer error is for a screen that could not be read at all.
    pub(super) async fn watch(&mut self, wait: &Wait, test: Test<'_>) -> Result<Result<Seen, Missed>> {
        self.watch_for(wait, test, None).await
    }

    /// With a target, it also stops when there is something to heal.
    async fn watch_for(
        &mut self,
        wait: &Wait,
        test: Test<'_>,
        target: Option<(&Target, Purpose)>,
    ) -> Result<Result<Seen, Missed>> {
        let (began, mut changes) = (Instant::now(), self.driver.changes());
        let (mut first, mut missed, mut failures) = (None::<Arc<Screen>>, None::<Missed>, 0);
        let mut remembered = self.memory.fresh_sight().filter(|sight| !self.needs_picture(&sight.screen));
        let mut since = began;
        // A brief wait inside a step still has the whole step's time to get one good read.
        let reads_until =
            if wait.need == Need::Calm { wait.deadline } else { wait.deadline.max(began + self.timeout()) };
        loop {
            let is_new = remembered.is_none();
            changes.iter_mut().for_each(|changes| changes.mark_unchanged());
            let sight = match remembered.take() {
                Some(sight) => Ok(sight),
                None => self.look(self.may_decide(missed.as_ref().map(|missed| &missed.miss))).await,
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
            let miss = match test(self.scene(&sight.screen)) {
                Ok(node) => match self.doubt(wait, test, &sight, node, began) {
                    Some(Miss::Moving) if !self.stands_still(wait, &sight, node).await => Miss::Moving,
                    Some(Miss::Moving) | None => return self.accept(sight.screen, node).await.map(Ok),
                    Some(doubt) => doubt,
                },
                Err(miss) => miss,
            };
            since = Instant::now();
            // The page that was still sliding in when the wait began is no change.
            first = first.or_else(|| self.memory.still_since().map(|_| sight.screen.clone()));
            let screen_changed = missed.as_ref().is_some_and(|missed| missed.screen_changed)
                || first.as_ref().is_some_and(|first| !first.steady_labels().eq(sight.screen.steady_labels()));
            let is_caution = miss.is_caution();
            let latest = Missed { miss, screen: sight.screen.clone(), timeout: wait.timeout, screen_changed };
            let out_of_time =
                if is_caution { Instant::now() >= wait.deadline + LONGEST_MOTION + GRACE } else { is_late && is_new };
            if out_of_time
                || self.driver.is_frozen()
                || (is_new && target.is_some_and(|it| self.has_a_move(&latest, it, began.elapsed())))
            {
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

    /// Whether the next read is likely to be the one that the step acts on.
    fn may_decide(&self, last_miss: Option<&Miss>) -> bool {
        let grace_is_ending =
            || self.memory.reaction.as_ref().is_none_or(|it| it.ended.elapsed() + QUICK_LOOK >= GRACE);
        match last_miss {
            None | Some(Miss::Moving) => true,
            Some(Miss::Unreacted) => grace_is_ending(),
            // Beside a slow read a picture costs nothing, and a failure will want one.
            Some(_) => self.memory.last_read.is_some_and(|(time, settled)| settled == Some(true) && time >= GRACE),
        }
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
        let started = Instant::now();
        if with_picture && !self.step.sought.iter().any(Matcher::is_visual) {
            let read_time = self.memory.last_read.filter(|(_, settled)| *settled == Some(true)).map(|(time, _)| time);
            self.camera.prepare(read_time.unwrap_or_default());
        }
        let (screen, frame) = self.read_with_eyes().await.inspect_err(|_| self.memory.forget_sight())?;
        let sight = Sight { screen: Arc::new(screen), frame, started, ended: Instant::now() };
        self.memory.see(sight.clone());
        Ok(sight)
    }

    /// A screen that has reacted and come to rest.
    pub async fn settled_screen(&mut self) -> Result<Arc<Screen>> {
        Ok(self.until(&Wait::new(Need::Calm, self.timeout()), None, &|_| Ok(None)).await?.screen)
    }

    /// As [`Self::settled_screen`], with the texts of its blind regions if there are OCR models.
    pub async fn whole_screen(&mut self) -> Result<Arc<Screen>> {
        self.step.reads_everything = true;
        self.settled_screen().await
    }

    /// As [`Self::whole_screen`], masked, with its activity's name, and kept as the step's evidence.
    pub async fn named_screen(&mut self) -> Result<Arc<Screen>> {
        let screen = self.whole_screen().await;
        self.pass_on_notes();
        let screen = screen?;
        self.witness(&screen, None, None);
        let mut screen = screen.masked(self.recorder.masker());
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
}
