//! Pictures for steps: taken alongside reads, shared between steps, and never later than the next touch.

use crate::base::events::{Event, ShotId, StepId};
use crate::base::geometry::Rect;
use crate::base::{Result, lock};
use crate::device::{Driver, PictureSize};
use crate::screen::matching::Scene;
use crate::screen::{Screen, Target};
use crate::session::{Picture, Recorder, STEP_PICTURE_SIDE};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

/// The end of a run waits this long for pictures that are still on their way.
const PATIENCE: Duration = Duration::from_secs(5);

/// A step that wants a picture.
pub struct Subject {
    pub step: StepId,
    /// If set, any screen that shows this will do.
    pub target: Option<Target>,
    pub mark: Option<Rect>,
}

/// A picture that has been asked for.
struct Exposure {
    starts: Instant,
    grabbed: oneshot::Receiver<()>,
    bytes: AbortOnDropHandle<Result<Vec<u8>>>,
}

/// A picture of a screen that may have been moving, kept in case no better one comes.
struct Draft {
    screen: Arc<Screen>,
    exposure: Option<Exposure>,
    subjects: Vec<Subject>,
}

pub struct Camera {
    driver: Arc<dyn Driver>,
    recorder: Recorder,
    takes_pictures: bool,
    prepared: Option<Exposure>,
    draft: Option<Draft>,
    /// The shot that shows the screen as it still is.
    current: Option<(Arc<Screen>, ShotId)>,
    /// Steps whose picture is whatever comes next, such as a launch.
    waiting: Vec<StepId>,
    last_subject: Option<StepId>,
    ungrabbed: Vec<oneshot::Receiver<()>>,
    saving: JoinSet<()>,
    picture_time: Arc<Mutex<Duration>>,
}

impl Camera {
    pub fn new(driver: Arc<dyn Driver>, recorder: Recorder, takes_pictures: bool) -> Self {
        Self {
            takes_pictures: takes_pictures && recorder.saves_evidence(),
            driver,
            recorder,
            prepared: None,
            draft: None,
            current: None,
            waiting: Vec::new(),
            last_subject: None,
            ungrabbed: Vec::new(),
            saving: JoinSet::new(),
            picture_time: Arc::default(),
        }
    }

    fn expose(&self, delay: Duration) -> Option<Exposure> {
        let (driver, picture_time) = (self.driver.clone(), self.picture_time.clone());
        let ((sender, grabbed), starts) = (oneshot::channel(), Instant::now() + delay);
        let take = async move {
            if !delay.is_zero() {
                tokio::time::sleep_until(starts).await;
            }
            let bytes = driver.picture(PictureSize::Within(STEP_PICTURE_SIDE), sender).await;
            *lock(&picture_time) = starts.elapsed();
            bytes
        };
        self.takes_pictures.then(|| Exposure { starts, grabbed, bytes: AbortOnDropHandle::new(tokio::spawn(take)) })
    }

    /// Starts a picture so that it ends with a read that is expected to take `read_time`.
    pub fn prepare(&mut self, read_time: Duration) {
        self.prepared = self.expose(read_time.saturating_sub(*lock(&self.picture_time)));
    }

    pub fn has_witnessed(&self, step: Option<StepId>) -> bool {
        self.last_subject == step
    }

    pub fn wants_a_still_screen(&self) -> bool {
        self.takes_pictures && (self.draft.is_some() || !self.waiting.is_empty())
    }

    pub fn witness_next(&mut self, step: Option<StepId>) {
        self.waiting.extend(step.filter(|step| self.recorder.saves_evidence() && self.waiting.last() != Some(step)));
    }

    /// `still_since` is from when on a picture shows this very screen, if it is at rest.
    pub fn witness(&mut self, subject: Option<Subject>, screen: &Arc<Screen>, still_since: Option<Instant>) {
        self.last_subject = subject.as_ref().map(|subject| subject.step).or(self.last_subject);
        if !self.recorder.saves_evidence() {
            return;
        }
        if let Some((_, shot)) =
            self.current.as_ref().filter(|(known, _)| Arc::ptr_eq(known, screen) || known.looks_like(screen))
        {
            return self.announce(*shot, subject);
        }
        let can_wait = still_since.is_none() && subject.as_ref().is_some_and(|subject| subject.target.is_some());
        if let Some(draft) = self.draft.as_mut().filter(|draft| can_wait && Arc::ptr_eq(&draft.screen, screen)) {
            return draft.subjects.extend(subject);
        }
        let subjects: Vec<_> = self.take_over_draft(screen).into_iter().chain(subject).collect();
        let now = Instant::now();
        let usable = |exposure: &Exposure| still_since.is_some_and(|since| (since..=now).contains(&exposure.starts));
        let exposure = self.prepared.take_if(|exposure| usable(exposure)).or_else(|| self.expose(Duration::ZERO));
        let draft = Draft { screen: screen.clone(), exposure, subjects };
        if can_wait {
            (self.draft, self.current) = (Some(draft), None);
        } else {
            self.current = Some((screen.clone(), self.keep(draft, still_since.is_none())));
        }
    }

    /// Moves the draft's steps to `screen` where it shows their targets, and keeps the draft for the rest.
    fn take_over_draft(&mut self, screen: &Screen) -> Vec<Subject> {
        let Some(mut draft) = self.draft.take() else { return Vec::new() };
        let mut moved = Vec::new();
        for subject in std::mem::take(&mut draft.subjects) {
            let first_match = |screen: &Screen| Scene::from(screen).matches(subject.target.as_ref()?).first().copied();
            let same = |(old, new): &(_, _)| {
                draft.screen[*old].labels() == screen[*new].labels() && draft.screen[*old].flags == screen[*new].flags
            };
            match first_match(&draft.screen).zip(first_match(screen)).filter(same) {
                Some((_, node)) => moved.push(Subject { mark: Some(screen[node].showing()), ..subject }),
                None => draft.subjects.push(subject),
            }
        }
        if !draft.subjects.is_empty() {
            self.keep(draft, true);
        }
        moved
    }

    fn keep(&mut self, Draft { screen, exposure, subjects }: Draft, may_have_moved: bool) -> ShotId {
        let shot = self.recorder.save_tree(screen.clone());
        self.announce(shot, subjects);
        if let Some(Exposure { grabbed, bytes, .. }) = exposure {
            let recorder = self.recorder.clone();
            self.ungrabbed.push(grabbed);
            while self.saving.try_join_next().is_some() {}
            self.saving.spawn(async move {
                match bytes.await {
                    Ok(Ok(bytes)) => recorder.save_picture(shot, Picture { bytes, screen, may_have_moved }, None),
                    Ok(Err(error)) => recorder.note_missing_picture(&error),
                    Err(_) => {}
                }
            });
        }
        shot
    }

    fn announce(&mut self, shot: ShotId, subjects: impl IntoIterator<Item = Subject>) {
        let waiting = self.waiting.drain(..).map(|step| (step, None));
        for (step, mark) in waiting.chain(subjects.into_iter().map(|subject| (subject.step, subject.mark))) {
            self.recorder.emit(Event::Shot { step, shot, mark });
        }
    }

    /// Keeps a picture that the step has taken itself as its own, and under `file` at full size.
    pub fn keep_taken(
        &mut self,
        step: Option<StepId>,
        picture: Picture,
        file: Option<String>,
        mark: Option<Rect>,
    ) -> ShotId {
        let own = step.map(|step| Subject { step, target: None, mark });
        let subjects: Vec<_> = self.take_over_draft(&picture.screen).into_iter().chain(own).collect();
        let shot = self.recorder.save_tree(picture.screen.clone());
        self.announce(shot, subjects);
        (self.current, self.last_subject) = (Some((picture.screen.clone(), shot)), step);
        step.into_iter().zip(file.clone()).for_each(|(step, file)| self.recorder.emit(Event::Attached { step, file }));
        self.recorder.save_picture(shot, picture, file);
        shot
    }

    /// Returns once a touch can no longer get into the pictures of earlier steps.
    pub async fn release(&mut self) {
        self.draft.take().map(|draft| self.keep(draft, true));
        (self.prepared, self.current) = (None, None);
        for grabbed in self.ungrabbed.drain(..) {
            _ = grabbed.await;
        }
    }

    pub async fn finish(&mut self) {
        let all_saved = async {
            self.release().await;
            while self.saving.join_next().await.is_some() {}
        };
        _ = tokio::time::timeout(PATIENCE, all_saved).await;
    }
}
