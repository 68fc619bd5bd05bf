//! Healing: what a step may do when its target stays missing or covered. `docs/healing.md` gives the order and the rules.

use super::miss::{Miss, Missed};
use super::watch::Wait;
use super::{Pilot, Search, Step};
use crate::base::events::{Event, Healing, Status};
use crate::base::text::quoted;
use crate::base::{Code, Error, Result};
use crate::device::Gesture;
use crate::model::Model;
use crate::project::fixes::{Fix, Fixes, Plight, Remedy};
use crate::screen::choose::{NoChoice, Purpose};
use crate::screen::reach::Obstacle;
use crate::screen::target::Matcher;
use crate::screen::{Flags, NodeId, Screen, Target, WindowKind};
use std::time::Duration;

/// How long a target must have been missing or covered.
const PATIENCE: Duration = Duration::from_secs(1);
const MOST_IN_A_STEP: usize = 8;
const TIME_TO_REACH: Duration = Duration::from_secs(3);
pub(super) const LONGEST_WAIT_SECONDS: u64 = 30;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Whether popups may be dismissed, and fixes used, with nobody asking.
    pub unasked: bool,
    /// Whether permission prompts are to be allowed, if the script says.
    pub permissions: Option<bool>,
    pub fixes: Option<Fixes>,
    pub model: Option<Model>,
}

/// What outlasts a step.
#[derive(Default)]
pub struct Healer {
    /// The signs of the script's `on_popup` blocks.
    pub popups: Vec<Target>,
    /// The block that the last step stopped for.
    pub due: Option<usize>,
    /// Set while such a block runs.
    pub is_busy: bool,
    known: Option<Vec<Fix>>,
    pub(super) questions: u32,
}

/// How far a step may be healed.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Scope {
    #[default]
    Never,
    /// What is expected stays as it is.
    KeepingTarget,
    MayRename,
}

/// The healing of the step that is running.
#[derive(Default)]
pub struct Attempts {
    pub action: &'static str,
    pub scope: Scope,
    pub types_secret: bool,
    /// Each thing is tried once.
    tried: Vec<String>,
    /// With whether each was known before.
    applied: Vec<(Fix, bool)>,
    pub(super) questions: u32,
    /// Why a model was no help.
    pub(super) excuses: Vec<String>,
    pub renamed: Option<Target>,
}

enum Move {
    Block(usize),
    Permission(NodeId, bool),
    OutwaitOtherApp(NodeId),
    Learned(Fix),
    Guard(NodeId),
}

impl Miss {
    fn may_be_a_popup(&self) -> bool {
        matches!(
            self,
            Self::Unmet { error: Error { code: Code::NotFound, .. }, .. }
                | Self::Choice(NoChoice::Absent)
                | Self::Blocked(_, Obstacle::Control(_) | Obstacle::Window(WindowKind::App | WindowKind::Overlay, _))
        )
    }
}

impl Pilot {
    pub(super) fn may_heal(&self, missed: &Missed) -> bool {
        let attempts = &self.step.healing;
        attempts.scope != Scope::Never
            && missed.miss.may_be_a_popup()
            && !self.healer.is_busy
            && !self.driver.is_frozen()
            && attempts.tried.len() < MOST_IN_A_STEP
    }

    /// Whether a wait should stop for [`Self::heal`].
    pub(super) fn has_a_move(&mut self, missed: &Missed, sought: (&Target, Purpose), stuck_for: Duration) -> bool {
        self.may_heal(missed) && self.next_move(&missed.screen, sought, stuck_for >= PATIENCE, false).is_some()
    }

    /// The move, and the mark that it leaves among those tried.
    fn next_move(
        &mut self,
        screen: &Screen,
        (target, purpose): (&Target, Purpose),
        is_due: bool,
        is_late: bool,
    ) -> Option<(Move, String)> {
        let learned = self.fixes_for(screen.package(), target);
        let (scene, settings) = (self.scene(screen), &self.settings.healing);
        let tap = |node: NodeId| {
            format!("{:?} on {}", scene.caption(node), scene.gist()).replace(|c: char| c.is_ascii_digit(), "")
        };
        let mut moves = Vec::new();
        if is_due {
            let blocks = self.healer.popups.iter().enumerate().filter(|(_, sign)| !scene.matches(sign).is_empty());
            moves.extend(blocks.map(|(index, _)| (Move::Block(index), format!("block {index}"))));
            let answer = settings.permissions.and_then(|allow| Some((scene.permission_button(allow)?, allow)));
            moves.extend(answer.map(|(button, allow)| (Move::Permission(button, allow), tap(button))));
        }
        for fix in learned {
            let mark = match &fix.remedy {
                // A popup that is known to be in this step's way need not be sat out.
                Remedy::Dismiss { label } => self.dismissing_button(screen, label, target).ok().map(tap),
                Remedy::Wait { .. } => is_late.then(|| "wait".to_owned()),
                Remedy::Scroll => (is_due && screen.dialog().is_none()).then(|| "scroll".to_owned()),
                Remedy::Rename { label } => (is_due
                    && (is_late || self.stand_in(screen, label, target, purpose).is_ok()))
                .then(|| format!("rename {label}")),
            };
            moves.extend(mark.map(|mark| (Move::Learned(fix), mark)));
        }
        if is_due && settings.unasked {
            moves.extend(
                scene
                    .wait_button()
                    .filter(|_| self.log.is_following())
                    .map(|button| (Move::OutwaitOtherApp(button), tap(button))),
            );
            moves.extend(scene.dismissal(Some(target)).map(|button| (Move::Guard(button), tap(button))));
        }
        moves.into_iter().find(|(_, mark)| !self.step.healing.tried.contains(mark))
    }

    fn fixes_for(&mut self, app: &str, target: &Target) -> Vec<Fix> {
        let Some(file) = self.settings.healing.fixes.as_ref().filter(|_| self.settings.healing.unasked) else {
            return Vec::new();
        };
        let known = self.healer.known.get_or_insert_with(|| {
            file.load()
                .inspect_err(|error| self.recorder.note(&format!("{}. No learned fix is used.", error.message)))
                .unwrap_or_default()
        });
        let fits = |fix: &&Fix| {
            fix.plight.action == self.step.healing.action
                && fix.plight.app == app
                && fix.plight.target == target.to_string()
        };
        known.iter().filter(fits).cloned().collect()
    }

    /// Returns whether the wait should go on.
    pub(super) async fn heal(
        &mut self,
        missed: &Missed,
        sought: (&Target, Purpose),
        wait: &mut Wait,
        stuck_for: Duration,
    ) -> Result<bool> {
        let (began, screen, target) = (tokio::time::Instant::now(), &missed.screen, sought.0);
        let is_late = began >= wait.deadline;
        if !self.may_heal(missed) {
            return Ok(false);
        }
        let next = self.next_move(screen, sought, stuck_for >= PATIENCE, is_late);
        self.step.healing.tried.extend(next.as_ref().map(|(_, mark)| mark.clone()));
        let goes_on = match next.map(|(next, _)| next) {
            Some(Move::Block(index)) => {
                self.witness(screen, None, None);
                self.healer.due = Some(index);
                return Err(Error::new(Code::Skipped, "Put off for a popup"));
            }
            Some(Move::Permission(button, allow)) => {
                let did = format!("{} a permission, as the script says", if allow { "Allowed" } else { "Denied" });
                self.tap_unasked(screen, button, did, None).await.map(|()| true)?
            }
            Some(Move::OutwaitOtherApp(button)) => {
                // If it is the app under test that hangs, the log has said so by now.
                let is_known = self.log.catch_up().await.is_ok();
                self.log.peek_incident().map_or(Ok(()), Err)?;
                if is_known {
                    self.tap_unasked(
                        screen,
                        button,
                        "Chose to wait for another app that is not responding".to_owned(),
                        None,
                    )
                    .await?;
                }
                true
            }
            Some(Move::Guard(button)) => {
                let remedy = Remedy::Dismiss { label: self.scene(screen).caption(button).to_owned() };
                self.apply(screen, sought, remedy, "", wait).await?.is_ok() || !is_late
            }
            Some(Move::Learned(fix)) if self.plight(screen, target).await != fix.plight => true,
            Some(Move::Learned(fix)) => {
                self.step.healing.applied.push((fix.clone(), true));
                _ = self.apply(screen, sought, fix.remedy, ", as learned before", wait).await?;
                true
            }
            None => is_late && self.ask_model(missed, sought, wait).await?,
        };
        wait.deadline = (wait.deadline + began.elapsed())
            .max(tokio::time::Instant::now() + if goes_on { PATIENCE * 2 } else { Duration::ZERO });
        Ok(goes_on && self.step.healing.renamed.is_none())
    }

    async fn plight(&self, screen: &Screen, target: &Target) -> Plight {
        let activity = self.name_of(screen).await.unwrap_or_default();
        let activity = activity.split_once('/').map_or("", |(_, activity)| activity).to_owned();
        Plight {
            app: screen.package().to_owned(),
            activity,
            action: self.step.healing.action.to_owned(),
            target: target.to_string(),
        }
    }

    fn dismissing_button(&self, screen: &Screen, label: &str, sought: &Target) -> Result<NodeId, &'static str> {
        let scene = self.scene(screen);
        let node = Target::label(label)
            .ok()
            .and_then(|label| scene.choose(&label, Purpose::Tap).ok())
            .ok_or("no one button has that label")?;
        scene.may_dismiss_with(node, Some(sought)).map(|()| screen[node].control().unwrap_or(node))
    }

    fn stand_in(
        &self,
        screen: &Screen,
        label: &str,
        sought: &Target,
        purpose: Purpose,
    ) -> Result<Target, &'static str> {
        if self.step.healing.scope != Scope::MayRename {
            return Err("that would change what is expected");
        }
        if !sought.narrowings.is_empty() || !matches!(sought.matcher, Matcher::Label(_) | Matcher::Id(_)) {
            return Err("the target says where it is, and no other label would");
        }
        let (scene, target) = (self.scene(screen), Target::label(label).map_err(|_| "it has no label")?);
        let node = scene.choose(&target, purpose).map_err(|_| "no one control has that label")?;
        if purpose == Purpose::Fill && self.step.healing.types_secret != screen[node].is(Flags::PASSWORD) {
            return Err("a password must go into a password field, and nothing else may");
        }
        screen[node].control().or((purpose != Purpose::Tap).then_some(node)).ok_or("it is no control")?;
        scene.may_stand_in(node).map(|()| target)
    }

    /// The inner error says why the rules forbid it, completing "because". `source` ends the sentence that reports it.
    pub(super) async fn apply(
        &mut self,
        screen: &std::sync::Arc<Screen>,
        (target, purpose): (&Target, Purpose),
        remedy: Remedy,
        source: &str,
        wait: &mut Wait,
    ) -> Result<Result<(), &'static str>> {
        let fix = Fix { plight: self.plight(screen, target).await, remedy };
        match &fix.remedy {
            Remedy::Dismiss { label } => {
                let button = match self.dismissing_button(screen, label, target) {
                    Ok(button) => button,
                    Err(why) => return Ok(Err(why)),
                };
                let edit = self.scene(screen).on_popup_line_for(button).map(|line| format!("Add at the top: {line}"));
                self.tap_unasked(screen, button, format!("Dismissed a popup with {}{source}", quoted(label)), edit)
                    .await?;
            }
            Remedy::Scroll if screen.dialog().is_some() => return Ok(Err("a dialog is in front")),
            Remedy::Scroll => {
                let search = Search { target, direction: None, inside: None };
                let edit = format!("Add before it: scroll_to_find({target});");
                let scrolled = async |pilot: &mut Self| pilot.scroll_to_find(&search).await.map(drop);
                self.as_healing(format!("Scrolled to look for {target}{source}"), Some(edit), None, scrolled).await?;
            }
            Remedy::Wait { .. } if self.step.timeout.is_some() => return Ok(Err("the script says how long to wait")),
            Remedy::Wait { seconds } => {
                let more = Duration::from_secs((*seconds).clamp(1, LONGEST_WAIT_SECONDS));
                (wait.deadline, wait.timeout) = (wait.deadline + more, wait.timeout + more);
                let edit = format!("Give it #{{timeout: {}}}.", wait.timeout.as_secs_f64().ceil());
                self.as_healing(format!("Allowed {} s more{source}", more.as_secs()), Some(edit), None, async |_| {
                    Ok(())
                })
                .await?;
            }
            Remedy::Rename { label } => {
                let renamed = match self.stand_in(screen, label, target, purpose) {
                    Ok(renamed) => renamed,
                    Err(why) => return Ok(Err(why)),
                };
                let edit = format!("Write {} instead.", self.call_with(&renamed));
                self.as_healing(format!("Took {renamed} for {target}{source}"), Some(edit), None, async |_| Ok(()))
                    .await?;
                self.step.healing.renamed = Some(renamed);
            }
        }
        self.step.healing.applied.push((fix, false));
        Ok(Ok(()))
    }

    async fn tap_unasked(&mut self, screen: &Screen, button: NodeId, did: String, edit: Option<String>) -> Result<()> {
        let Some(target) = self.scene(screen).dismissal_target(button) else { return Ok(()) };
        let without_digits = |screen: &Screen| {
            screen.steady_labels().flatten().flat_map(str::chars).filter(|c| !c.is_ascii_digit()).collect::<String>()
        };
        let judged = without_digits(screen);
        let tap = async |pilot: &mut Self| {
            let ready = pilot.reach(&target, Purpose::Tap).await?;
            if without_digits(&ready.screen) != judged {
                return Err(Error::failed("The screen changed before the touch, so it was left out"));
            }
            pilot.touch(&Gesture::Tap(ready.point), None).await?;
            // What the popup said must not satisfy the step on its way out.
            pilot.calm().await.map(drop)
        };
        self.as_healing(did, edit, Some(TIME_TO_REACH), tap).await
    }

    /// Shows `work` as a step inside the one that it heals. Only a fatal failure of it ends that step.
    async fn as_healing(
        &mut self,
        did: String,
        edit: Option<String>,
        timeout: Option<Duration>,
        work: impl AsyncFnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (step, parent) = (self.recorder.new_step(), self.step.id);
        let (action, title) = ("heal".to_owned(), did.clone());
        self.recorder.emit(Event::Started {
            step,
            parent,
            action,
            title,
            source: None,
            group: false,
            after: Vec::new(),
        });
        let own = Step { id: Some(step), timeout, sought: self.step.sought.clone(), ..Step::default() };
        let outer = std::mem::replace(&mut self.step, own);
        let result = Box::pin(work(self)).await;
        let activity = std::mem::replace(&mut self.step, outer).activity;
        let error = result.as_ref().err().cloned();
        self.recorder.emit(Event::Ended { step, status: Status::after(error.as_ref()), title: None, error, activity });
        self.step.activity.healed.extend(result.is_ok().then_some(Healing { did, edit }));
        result.or_else(|error| if error.code.is_fatal() { Err(error) } else { Ok(()) })
    }

    /// Keeps the fixes of a step that passed, and drops those that did not help it.
    pub(super) fn learn(&mut self, error: Option<&Error>) {
        let (applied, masker) = (std::mem::take(&mut self.step.healing.applied), self.recorder.masker());
        let was_no_help =
            error.is_some_and(|error| matches!(error.code, Code::NotFound | Code::Timeout | Code::Ambiguous));
        let Some(file) =
            self.settings.healing.fixes.as_ref().filter(|_| !applied.is_empty() && (error.is_none() || was_no_help))
        else {
            return;
        };
        let holds_secret = |fix: &Fix| {
            let in_label =
                matches!(&fix.remedy, Remedy::Dismiss { label } | Remedy::Rename { label } if masker.finds(label));
            in_label || masker.finds(&fix.plight.target)
        };
        let fixes: Vec<_> = applied
            .into_iter()
            .filter(|(fix, was_known)| *was_known == was_no_help && !holds_secret(fix))
            .map(|(fix, _)| fix)
            .collect();
        match if was_no_help { file.update(&[], &fixes) } else { file.update(&fixes, &[]) } {
            Ok(known) => self.healer.known = Some(known),
            Err(error) => self.recorder.note(&format!("{}. What healing learned is not kept.", error.message)),
        }
    }

    /// Taps what the guard may tap, if anything, and gives its label.
    pub async fn dismiss_popup(&mut self) -> Result<Option<String>> {
        let screen = self.settled_screen().await?;
        let scene = self.scene(&screen);
        let found = scene
            .dismissal(None)
            .and_then(|button| Some((scene.caption(button).to_owned(), scene.dismissal_target(button)?)));
        let Some((label, target)) = found else {
            self.witness(&screen, None, None);
            self.remark("there was none that is safe to dismiss");
            return Ok(None);
        };
        self.touch_at(&super::Place::Target(target), Gesture::Tap).await.map(|_| Some(label))
    }

    /// What a failure says about what is in front, and about what a model said.
    pub(super) fn healing_hints(&self, missed: &Missed) -> Vec<String> {
        let (scene, attempts) = (self.scene(&missed.screen), &self.step.healing);
        let advice = match attempts.scope != Scope::Never && missed.miss.may_be_a_popup() {
            true if scene.is_permission_prompt() && self.settings.healing.permissions.is_none() => Some(
                "To answer such prompts, start the script with //! permissions: allow or //! permissions: deny"
                    .to_owned(),
            ),
            true => scene
                .on_popup_line()
                .map(|line| format!("If this is a popup that is safe to close, add at the top: {line}")),
            false => None,
        };
        advice.into_iter().chain(attempts.excuses.iter().cloned()).collect()
    }
}
