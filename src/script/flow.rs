//! The functions that run blocks: `retry`, `step`, `graph`, `cleanup` and their kin.

use super::bindings::bind;
use super::convert::Element;
use super::errors::{Outcome, raise, take_fatal, to_failure};
use super::host::{KeptBlock, Shared};
use crate::actions::{Action, Args, Kind, Value};
use crate::base::events::{Failure, Location};
use crate::base::text::{duration, offer, quoted};
use crate::base::{Code, Error};
use crate::screen::Target;
use rhai::{Dynamic, EvalAltResult, FnPtr, NativeCallContext, Position};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

const ATTEMPTS: usize = 3;

/// What `chain()` gives. After `find_text`, it holds that element for a next step that names none.
#[derive(Clone, Default)]
pub struct Chain(Option<Element>);

impl Chain {
    pub fn after(result: Dynamic) -> Self {
        Self(result.try_cast())
    }

    pub fn with_subject(self, action: &Action, values: &[Dynamic]) -> Vec<Dynamic> {
        let given = values.iter().filter(|value| !value.is_map()).count();
        let fits = action.forms.iter().any(|form| form.len() == given);
        let takes_one_more = action.forms.iter().any(|form| form.len() == given + 1 && form[0].kind == Kind::Target);
        self.0
            .filter(|_| takes_one_more && !fits)
            .map(Dynamic::from)
            .into_iter()
            .chain(values.iter().cloned())
            .collect()
    }
}

/// What `graph()` gives: whether each step passed, and the failures that nobody has been told of yet.
#[derive(Clone, Default)]
pub struct Graph(Rc<RefCell<Results>>);

#[derive(Default)]
struct Results {
    passed: Vec<(String, bool)>,
    failures: Vec<Failure>,
}

impl Graph {
    pub fn take_failures(&self) -> Vec<Failure> {
        std::mem::take(&mut self.0.borrow_mut().failures)
    }

    pub fn finish(self) -> Outcome<()> {
        let mut failures = self.take_failures().into_iter();
        let Some(mut first) = failures.next() else { return Ok(()) };
        first
            .error
            .hints
            .extend(failures.map(|other| format!("Another step of the graph failed too: {}", other.error.message)));
        Err(raise(first))
    }
}

/// One call of a flow function.
struct Call<'a> {
    host: &'a Shared,
    context: &'a NativeCallContext<'a>,
    place: Option<Location>,
    block: Option<FnPtr>,
    args: Args,
}

pub fn call(host: &Shared, action: &Action, context: &NativeCallContext, values: &[Dynamic]) -> Outcome {
    let place = host.location(context);
    let fail = |error| raise(Failure::at(place.clone(), error));
    let graph = values.first().and_then(|first| first.clone().try_cast::<Graph>());
    let chain = values.first().filter(|first| first.is::<Chain>());
    let values = &values[usize::from(graph.is_some() || chain.is_some())..];
    let block = values.iter().find_map(|value| value.clone().try_cast());
    let call = Call { host, context, place: place.clone(), block, args: bind(action, values).map_err(fail)? };
    let result = match (action.name, graph) {
        ("chain", _) => Ok(Dynamic::from(Chain::default())),
        ("graph", _) => {
            let graph = Graph::default();
            host.graphs.borrow_mut().push(graph.clone());
            Ok(Dynamic::from(graph))
        }
        ("step", Some(graph)) => call.graph_step(graph),
        ("step", None) => call.step(),
        ("retry", _) => call.retry(),
        ("expect_within", _) => call.expect_within(),
        ("cleanup", _) => {
            let kept = call.block.map(|block| KeptBlock { block, place, context: context.store_data() });
            kept.into_iter().for_each(|kept| host.keep_cleanup(kept));
            Ok(Dynamic::UNIT)
        }
        ("on_popup", _) => call.on_popup(),
        ("exit", _) => call.exit(),
        (name, _) => Err(Stop::Failed(Error::unsupported(format!("{name} cannot be used here")).into())),
    };
    result.map(|result| chain.cloned().unwrap_or(result)).map_err(Into::into)
}

/// Why a block did not come to its end.
pub enum Stop {
    Failed(Failure),
    /// `exit()` ends the script as passed.
    Exited,
}

impl From<Stop> for Box<EvalAltResult> {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Failed(failure) => raise(failure),
            Stop::Exited => EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into(),
        }
    }
}

impl Stop {
    /// How a script or a block ended. `file` is the script that was running at its outermost level.
    pub fn of(host: &Shared, outcome: Outcome, file: Option<&str>) -> Result<Dynamic, Self> {
        let caught = take_fatal();
        match outcome.as_ref().map_err(|error| (error, error.unwrap_inner())) {
            Ok(result) => caught.map_or_else(|| Ok(result.clone()), |failure| Err(Self::Failed(failure))),
            Err((_, EvalAltResult::ErrorTerminated(carried, _))) if carried.is_unit() => Err(Self::Exited),
            Err((error, _)) => Err(Self::Failed(to_failure(error, &host.library, file))),
        }
    }
}

/// Runs a block as one group of steps. `false` from it is a failure.
pub fn run_group(
    host: &Shared,
    context: &NativeCallContext,
    block: &FnPtr,
    group: Group,
    check: impl FnOnce() -> Result<(), Error>,
) -> Result<Dynamic, Stop> {
    host.performer.borrow_mut().open_group(group.action, &group.title, group.place.clone(), group.after);
    let here = |error: Error| Stop::Failed(Failure::at(group.place.clone(), error));
    let mut result = match Stop::of(host, block.call_raw(context, None, []), context.call_source()) {
        Ok(result) if result.as_bool() == Ok(false) => {
            Err(here(Error::failed(format!("The block of {} gave false", group.action))))
        }
        Ok(result) if result.is_fnptr() => Err(here(
            Error::usage(format!("The block of {} names a function, and does not call it", group.action))
                .hint("Add round brackets after its name."),
        )),
        Ok(result) => check().map(|()| result).map_err(here),
        Err(stop) => Err(stop),
    };
    let mut performer = host.performer.borrow_mut();
    if let Err(Stop::Failed(failure)) = &mut result {
        if failure.trace.is_empty() {
            failure.trace.extend(group.place);
        }
        if failure.error.code != Code::Skipped {
            performer.record_failure(failure);
        }
    }
    performer.close_group(if let Err(Stop::Failed(failure)) = &result { Some(&failure.error) } else { None });
    result
}

pub struct Group {
    pub action: &'static str,
    pub title: String,
    pub place: Option<Location>,
    pub after: Vec<String>,
}

impl Call<'_> {
    fn fail(&self, error: Error) -> Stop {
        Stop::Failed(Failure::at(self.place.clone(), error))
    }

    fn run(
        &self,
        action: &'static str,
        title: String,
        after: Vec<String>,
        check: impl FnOnce() -> Result<(), Error>,
    ) -> Result<Dynamic, Stop> {
        let block = self.block.as_ref().expect("the catalog has checked that there is a block");
        run_group(self.host, self.context, block, Group { action, title, place: self.place.clone(), after }, check)
    }

    fn name(&self) -> Result<String, Stop> {
        self.args.get("name").map_err(|error| self.fail(error))
    }

    fn after(&self) -> Vec<String> {
        match self.args.optional("after").ok().flatten() {
            Some(Value::List(names)) => names.iter().map(Value::plain).collect(),
            name => name.iter().map(Value::plain).collect(),
        }
    }

    fn step(&self) -> Result<Dynamic, Stop> {
        if !self.after().is_empty() {
            return Err(self.fail(
                Error::usage("after is only for the steps of a graph").hint("Write graph().step(…).step(…).done();"),
            ));
        }
        self.run("step", self.name()?, Vec::new(), || Ok(()))
    }

    fn graph_step(&self, graph: Graph) -> Result<Dynamic, Stop> {
        let (name, after, earlier) = (self.name()?, self.after(), graph.0.borrow().passed.clone());
        let names: Vec<_> = earlier.iter().map(|(name, _)| name.as_str()).collect();
        if names.contains(&name.as_str()) {
            return Err(self.fail(Error::usage(format!("The graph already has a step called {}", quoted(&name)))));
        }
        if let Some(unknown) = after.iter().find(|name| !names.contains(&name.as_str())) {
            return Err(self.fail(
                Error::usage(format!("No step above this one is called {}", quoted(unknown)))
                    .hint(offer(unknown, &names)),
            ));
        }
        let passed = match earlier.iter().find(|(name, passed)| !passed && after.contains(name)) {
            Some((blocker, _)) => {
                let mut performer = self.host.performer.borrow_mut();
                performer.open_group("step", &name, self.place.clone(), after);
                performer.close_group(Some(&Error::new(
                    Code::Skipped,
                    format!("Skipped, because {} did not pass", quoted(blocker)),
                )));
                false
            }
            None => match self.run("step", name.clone(), after, || Ok(())) {
                Ok(_) => true,
                Err(Stop::Failed(failure)) if !failure.error.code.is_fatal() => {
                    graph.0.borrow_mut().failures.push(failure);
                    false
                }
                Err(stop) => return Err(stop),
            },
        };
        graph.0.borrow_mut().passed.push((name, passed));
        Ok(Dynamic::from(graph))
    }

    fn retry(&self) -> Result<Dynamic, Stop> {
        let attempts = self.args.optional("attempts").ok().flatten().unwrap_or(ATTEMPTS);
        let interval: Option<Duration> = self.args.optional("interval").ok().flatten();
        let mut attempt = 1;
        loop {
            match self.run("retry", format!("Attempt {attempt} of {attempts}"), Vec::new(), || Ok(())) {
                Err(Stop::Failed(failure)) if attempt < attempts && !failure.error.code.is_fatal() => attempt += 1,
                result => return result,
            }
            self.host.pause(interval.unwrap_or_default()).map_err(|error| self.fail(error))?;
        }
    }

    fn expect_within(&self) -> Result<Dynamic, Stop> {
        let limit: Duration = self.args.get("time").map_err(|error| self.fail(error))?;
        let started = self.host.recorder.elapsed();
        self.run("expect_within", format!("Within {}", duration(limit)), Vec::new(), || {
            match self.host.recorder.elapsed() - started {
                taken if taken > limit => Err(Error::failed(format!(
                    "The block took {}, which is more than {}",
                    duration(taken),
                    duration(limit)
                ))),
                _ => Ok(()),
            }
        })
    }

    fn on_popup(&self) -> Result<Dynamic, Stop> {
        let sign: Target = self.args.get("target").map_err(|error| self.fail(error))?;
        if sign.matcher.is_visual() {
            return Err(self.fail(Error::usage("on_popup knows a popup by the UI tree, and takes no picture or OCR")));
        }
        let block = self.block.clone().expect("the catalog has checked that there is a block");
        let kept = Rc::new(KeptBlock { block, place: self.place.clone(), context: self.context.store_data() });
        let (popups, mut blocks) =
            (&mut self.host.performer.borrow_mut().pilot.healer.popups, self.host.popups.borrow_mut());
        match popups.iter().position(|known| known.to_string() == sign.to_string()) {
            Some(index) => blocks[index] = kept,
            None => {
                popups.push(sign);
                blocks.push(kept);
            }
        }
        Ok(Dynamic::UNIT)
    }

    fn exit(&self) -> Result<Dynamic, Stop> {
        let stop = match self.args.optional("code").ok().flatten() {
            None | Some(Value::Int(0) | Value::Bool(true)) => Stop::Exited,
            Some(code) => self.fail(Error::new(Code::Exit, format!("The script ended itself with exit({code})"))),
        };
        Err(stop)
    }
}
