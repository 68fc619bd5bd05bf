//! Performing an action as a step: announced, bounded, watched for crashes, and recorded.

use super::{Action, Args, Effect, Environment, Handler, StepFn, Value, catalog};
use crate::base::events::{Activity, Event, Failure, Location, Status, StepId};
use crate::base::{Code, Error, Result};
use crate::pilot::heal::Scope;
use crate::pilot::{Bounds, Pilot};
use std::time::Duration;

const MOST_STEPS: u32 = 100_000;

pub struct Performer {
    pub pilot: Pilot,
    pub environment: Environment,
    /// The blocks that are running, outermost first.
    groups: Vec<StepId>,
    performed: u32,
    last_source: Option<Location>,
    pub last_remarks: Vec<String>,
    /// If set, it gets a line for each step that worked and that a replay needs.
    pub replay: Option<Vec<String>>,
}

/// How a step is announced.
struct Heading {
    action: &'static str,
    title: String,
    /// The title without what is to be typed.
    discreet: Option<String>,
    /// With `{}` for its target, for hints.
    call: String,
    timeout: Option<Duration>,
}

/// Runs an action, and once more if healing has found its target under another name.
async fn run_healing(
    run: StepFn,
    pilot: &mut Pilot,
    environment: &Environment,
    action: &Action,
    args: &Args,
) -> Result<Value> {
    let attempts = pilot.attempts();
    attempts.action = action.name;
    attempts.types_secret = args.typed().is_some_and(|text| environment.recorder.masker().finds(&text));
    attempts.scope = match (action.effect, action.handler) {
        _ if !environment.caller.may_change() => Scope::Never,
        (Effect::Touches(_), _) => Scope::MayRename,
        // A question is answered for the screen as it is.
        (_, Handler::Query(_)) => Scope::Never,
        _ => Scope::KeepingTarget,
    };
    let result = run(pilot, environment, args).await;
    let Some(renamed) = pilot.attempts().renamed.take() else { return result };
    pilot.attempts().scope = Scope::Never;
    run(pilot, environment, &args.with_target(renamed)).await
}

/// Says where an action would land, and does nothing.
async fn rehearse(pilot: &mut Pilot, action: &Action, args: &Args) -> Result<Value> {
    pilot.remark("not done, because this is a dry run");
    match (action.effect, args.optional("target").ok().flatten()) {
        (Effect::Touches(purpose), Some(target)) => {
            pilot.preview(&target, purpose).await.map(|ready| catalog::landing(ready.point, Some(&ready)))
        }
        _ => Ok(Value::Nothing),
    }
}

impl Performer {
    pub fn new(pilot: Pilot, environment: Environment, bounds: Bounds) -> Self {
        let mut performer = Self {
            pilot,
            environment,
            groups: Vec::new(),
            performed: 0,
            last_source: None,
            last_remarks: Vec::new(),
            replay: None,
        };
        performer.set_bounds(bounds);
        performer
    }

    pub fn set_bounds(&mut self, bounds: Bounds) {
        self.environment.bounds = bounds;
    }

    pub fn bounds(&self) -> &Bounds {
        &self.environment.bounds
    }

    /// How many steps there have been, not counting blocks.
    pub fn performed(&self) -> u32 {
        self.performed
    }

    pub async fn perform(
        &mut self,
        action: &Action,
        args: &Args,
        source: Option<Location>,
    ) -> Result<Value, Box<Failure>> {
        let value = match action.handler {
            Handler::Pure(build) => build(args),
            Handler::Data(give) => give(&self.environment, args),
            Handler::Flow => Err(Error::usage(format!("{} can only be used in a script", action.name))),
            Handler::Step(run) | Handler::Query(run) | Handler::Property(run) => {
                let title = match args.all().next().filter(|_| action.is_property()) {
                    Some((_, element)) => format!("{element}.{}", action.name),
                    None => args.title(),
                };
                let timeout = args.optional("timeout").ok().flatten();
                let heading = Heading {
                    action: action.name,
                    title,
                    discreet: args.discreet_title(),
                    call: args.template(),
                    timeout,
                };
                let work = async |pilot: &mut Pilot, environment: &Environment| {
                    environment.caller.permits(action.name, action.effect)?;
                    args.targets().try_for_each(|target| pilot.look_for(&target, &|name| environment.file(name)))?;
                    match environment.caller.is_dry_run() && action.effect != Effect::Looks {
                        true => rehearse(pilot, action, args).await,
                        false => run_healing(run, pilot, environment, action, args).await,
                    }
                };
                let result = self.step(heading, source, work).await;
                self.replay
                    .iter_mut()
                    .for_each(|lines| lines.extend(action.replay_of(args).filter(|_| result.is_ok())));
                return result;
            }
        };
        value.map_err(|error| Box::new(Failure::at(source, error)))
    }

    /// A step that only looks, for a front that needs more of it than a [`Value`].
    pub async fn look<T>(
        &mut self,
        title: &str,
        source: Option<Location>,
        work: impl AsyncFnOnce(&mut Pilot) -> Result<T>,
    ) -> Result<T, Box<Failure>> {
        let heading =
            Heading { action: "look", title: title.to_owned(), discreet: None, call: String::new(), timeout: None };
        self.step(heading, source, async |pilot, _| work(pilot).await).await
    }

    async fn step<T>(
        &mut self,
        Heading { action, title, discreet, call, timeout }: Heading,
        source: Option<Location>,
        work: impl AsyncFnOnce(&mut Pilot, &Environment) -> Result<T>,
    ) -> Result<T, Box<Failure>> {
        let step =
            self.start(action, discreet.clone().unwrap_or_else(|| title.clone()), source.clone(), false, Vec::new());
        self.last_source = source.clone();
        self.pilot.begin_step(step, call, timeout);
        let (result, activity) = self.within_bounds(work).await;
        // A fill that never found its field cannot know that its text is no password.
        let title = discreet.filter(|_| self.pilot.has_seen_the_field()).map(|_| title);
        self.last_remarks.clone_from(&activity.remarks);
        self.end(step, title, result.as_ref().err(), activity);
        result.map_err(|error| Box::new(Failure { error, trace: source.into_iter().collect(), step: Some(step) }))
    }

    async fn within_bounds<T>(
        &mut self,
        work: impl AsyncFnOnce(&mut Pilot, &Environment) -> Result<T>,
    ) -> (Result<T>, Activity) {
        self.performed += 1;
        let (bounds, incident) = (self.environment.bounds.clone(), self.pilot.incident());
        let work = async {
            if self.performed > MOST_STEPS {
                return Err(Error::new(Code::Limit, format!("The script is past the limit of {MOST_STEPS} steps"))
                    .hint("Look for a loop that never ends."));
            }
            tokio::select! {
                biased;
                crash = incident => Err(crash),
                result = work(&mut self.pilot, &self.environment) => result,
            }
        };
        let result = bounds.keep(work).await;
        self.pilot.end_step(result, &bounds.cancel).await
    }

    /// Waits out the last step, and blames it for a crash that follows.
    pub async fn conclude(&mut self) -> Result<(), Box<Failure>> {
        let Err(error) = self.environment.bounds.keep(self.pilot.conclude()).await else { return Ok(()) };
        let mut failure = Failure::at(self.last_source.clone(), error);
        self.record_failure(&mut failure);
        Err(Box::new(failure))
    }

    fn start(&self, action: &str, title: String, source: Option<Location>, group: bool, after: Vec<String>) -> StepId {
        let recorder = &self.environment.recorder;
        let step = recorder.new_step();
        recorder.emit(Event::Started {
            step,
            parent: self.groups.last().copied(),
            action: action.to_owned(),
            title,
            source,
            group,
            after,
        });
        step
    }

    fn end(&self, step: StepId, title: Option<String>, error: Option<&Error>, activity: Activity) {
        self.environment.recorder.emit(Event::Ended {
            step,
            status: Status::after(error),
            title,
            error: error.cloned(),
            activity,
        });
    }

    /// Steps are inside this block until [`Self::close_group`].
    pub fn open_group(&mut self, action: &str, title: &str, source: Option<Location>, after: Vec<String>) -> StepId {
        let step = self.start(action, title.to_owned(), source, true, after);
        self.groups.push(step);
        step
    }

    pub fn close_group(&mut self, error: Option<&Error>) {
        if let Some(step) = self.groups.pop() {
            self.end(step, None, error, Activity::default());
        }
    }

    /// Records a failure that is no step's own, such as a `throw` that `retry` caught.
    pub fn record_failure(&mut self, failure: &mut Failure) {
        if failure.step.is_none() {
            let step =
                self.start("script", failure.error.message.clone(), failure.trace.first().cloned(), false, Vec::new());
            self.pilot.show_last_screen(step);
            self.end(step, None, Some(&failure.error), Activity::default());
            failure.step = Some(step);
        }
    }
}
