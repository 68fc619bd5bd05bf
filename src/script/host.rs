//! Running scripts: one Rhai engine on the thread that also drives the device.

use super::convert::{from_value, to_value};
use super::errors::{Outcome, raise, take_fatal};
use super::flow::{self, Graph, Group, Stop};
use super::{Library, Script, bindings, language};
use crate::actions::{Action, Args, Effect, Performer, Power, Value, standard};
use crate::base::events::{Event, Failure, Location};
use crate::base::{Code, Error, Result};
use crate::pilot::Bounds;
use crate::session::Recorder;
use rhai::{
    Dynamic, Engine, EvalAltResult, FnPtr, GlobalRuntimeState, Module, ModuleResolver, NativeCallContext,
    NativeCallContextStore, Position, Scope,
};
use std::cell::{Cell, RefCell, RefMut};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;
use tokio::runtime::Runtime;

/// About a fifth of a second of computing, which no script needs between two steps.
const MOST_OPERATIONS_BETWEEN_STEPS: u64 = 5_000_000;
const MOST_TURNS_OF_A_POPUP: usize = 3;
const MOST_LATE_CLEANUPS: usize = 1000;
const MOST_PRINTED_BYTES: usize = 8 << 20;

/// A block that runs later: for `cleanup`, or for `on_popup`.
pub struct KeptBlock {
    pub block: FnPtr,
    pub place: Option<Location>,
    /// The imports and functions that the block could see.
    pub context: NativeCallContextStore,
}

/// What the engine's functions share.
pub struct Shared {
    runtime: Rc<Runtime>,
    pub library: Rc<Library>,
    pub recorder: Recorder,
    pub performer: RefCell<Performer>,
    cleanups: RefCell<Vec<KeptBlock>>,
    is_cleaning_up: Cell<bool>,
    /// In the order of the pilot's signs.
    pub popups: RefCell<Vec<Rc<KeptBlock>>>,
    pub graphs: RefCell<Vec<Graph>>,
    operations: Cell<u64>,
    printed: Cell<usize>,
}

impl Shared {
    pub fn location(&self, context: &NativeCallContext) -> Option<Location> {
        self.library.location(context.call_source(), context.call_position())
    }

    pub fn call(&self, action: &Action, context: &NativeCallContext, values: &[Dynamic]) -> Outcome {
        let source = self.location(context);
        let args = bindings::bind(action, values).map_err(|error| raise(Failure::at(source.clone(), error)))?;
        let declared = source.as_ref().and_then(|place| self.library.standard_function(place));
        let declared = declared.filter(|_| action.effect == Effect::Needs(Power::Shell));
        let effect = declared.map_or(action.effect, |function| function.effect);
        // The function would read its change back, and blame Android.
        if let Some(function) = declared.filter(|_| effect != Effect::Looks)
            && self.performer.borrow().environment.caller.is_dry_run()
        {
            let reason = format!("Skipped: a dry run cannot go past {}", function.name);
            return Err(raise(Failure::at(source, Error::new(Code::Skipped, reason))));
        }
        let action = &Action { effect, ..*action };
        let mut popups_seen = Vec::new();
        loop {
            let (result, popup) = {
                let mut performer = self.performer.borrow_mut();
                let steps = performer.performed();
                let result = self.runtime.block_on(performer.perform(action, &args, source.clone()));
                if performer.performed() > steps {
                    self.operations.set(0);
                }
                (result, performer.pilot.healer.due.take())
            };
            let Some(popup) =
                popup.filter(|_| result.as_ref().is_err_and(|failure| failure.error.code == Code::Skipped))
            else {
                return result.map(from_value).map_err(|failure| raise(*failure));
            };
            popups_seen.push(popup);
            self.handle_popup(popup, popups_seen.iter().filter(|seen| **seen == popup).count(), context.engine())?;
        }
    }

    /// `times` is how often this popup has come up for one step.
    fn handle_popup(&self, index: usize, times: usize, engine: &Engine) -> Outcome<()> {
        let (kept, sign) =
            (self.popups.borrow()[index].clone(), self.performer.borrow().pilot.healer.popups[index].clone());
        if times > MOST_TURNS_OF_A_POPUP {
            let error = Error::failed(format!(
                "The popup {sign} was still there after its block had run {MOST_TURNS_OF_A_POPUP} times"
            ));
            return Err(raise(Failure::at(kept.place.clone(), error)));
        }
        let group =
            Group { action: "on_popup", title: format!("Popup {sign}"), place: kept.place.clone(), after: Vec::new() };
        self.performer.borrow_mut().pilot.healer.is_busy = true;
        let handled = flow::run_group(self, &kept.context.create_context(engine), &kept.block, group, || Ok(()));
        self.performer.borrow_mut().pilot.healer.is_busy = false;
        handled.map(drop).map_err(Into::into)
    }

    pub fn keep_cleanup(&self, kept: KeptBlock) {
        // A setting that clean-up changes is meant to stay, so a standard module does not put it back.
        let is_undoing = kept.place.as_ref().is_some_and(|place| place.file.starts_with("std/"));
        self.cleanups.borrow_mut().extend((!(is_undoing && self.is_cleaning_up.get())).then_some(kept));
    }

    pub fn pause(&self, time: Duration) -> Result<()> {
        let mut performer = self.performer.borrow_mut();
        performer.pilot.forget_screen();
        self.runtime.block_on(performer.bounds().keep(async {
            tokio::time::sleep(time).await;
            Ok(())
        }))
    }

    fn check_limits(&self) -> Result<()> {
        let operations = self.operations.get() + 1;
        self.operations.set(operations);
        let endless = |what: String| Err(Error::new(Code::Limit, what).hint("Look for a loop that never ends."));
        if operations > MOST_OPERATIONS_BETWEEN_STEPS {
            return endless(format!(
                "The script did {MOST_OPERATIONS_BETWEEN_STEPS} operations without a step, which is the limit"
            ));
        }
        if self.printed.get() > MOST_PRINTED_BYTES {
            return endless(format!("The script printed more than the limit of {} MB", MOST_PRINTED_BYTES >> 20));
        }
        if !operations.is_multiple_of(256) {
            return Ok(());
        }
        let _clock = self.runtime.enter();
        self.performer.borrow().bounds().check()
    }

    fn print(&self, text: &str) {
        // Each line also costs its record in the journal.
        self.printed.set(self.printed.get() + text.len() + 100);
        self.recorder.emit(Event::Printed { text: text.to_owned() });
    }
}

pub struct Host {
    engine: Engine,
    shared: Rc<Shared>,
}

impl Host {
    pub fn new(runtime: Rc<Runtime>, library: Rc<Library>, performer: Performer) -> Self {
        let shared = Rc::new(Shared {
            runtime,
            library,
            recorder: performer.environment.recorder.clone(),
            performer: RefCell::new(performer),
            cleanups: RefCell::default(),
            is_cleaning_up: Cell::new(false),
            popups: RefCell::default(),
            graphs: RefCell::default(),
            operations: Cell::new(0),
            printed: Cell::new(0),
        });
        let mut engine = language::engine();
        bindings::register_all(&mut engine, &shared);
        let [limits, print, debug] = [(); 3].map(|()| shared.clone());
        engine.on_progress(move |_| {
            take_fatal().or_else(|| limits.check_limits().err().map(Failure::from)).map(Dynamic::from)
        });
        engine.on_print(move |text| print.print(text)).on_debug(move |text, _, _| debug.print(text));
        engine.set_module_resolver(Imports {
            host: shared.clone(),
            modules: RefCell::default(),
            loading: RefCell::default(),
        });
        Self { engine, shared }
    }

    pub fn performer(&self) -> RefMut<'_, Performer> {
        self.shared.performer.borrow_mut()
    }

    pub fn into_performer(self) -> Performer {
        drop(self.engine);
        Rc::into_inner(self.shared).expect("only the engine shares it").performer.into_inner()
    }

    /// Calls a function of a standard module by itself. What it would undo at a script's end stays as it is.
    pub fn call_standard(
        &self,
        function: &Action,
        args: &Args,
        place: Option<Location>,
    ) -> Result<Value, Box<Failure>> {
        let (mut scope, mut names) = (Scope::new(), Vec::new());
        for (index, value) in args.values(function).into_iter().enumerate() {
            names.push(format!("value{index}"));
            scope.push_dynamic(&names[index], from_value(value));
        }
        let text =
            format!("{} {}({})", standard::import_for(function).unwrap_or_default(), function.name, names.join(", "));
        let ast = self.engine.compile(text).map_err(|cause| Failure::from(Error::usage(cause.to_string())))?;
        self.performer().open_group(function.name, &args.title(), place, Vec::new());
        let result = self.evaluate(&mut scope, &ast);
        self.performer().close_group(result.as_ref().err().map(|failure| &failure.error));
        to_value(&result?).map_err(|error| Box::new(error.into()))
    }

    pub(super) fn runtime(&self) -> &Runtime {
        &self.shared.runtime
    }

    pub(super) fn library(&self) -> &Library {
        &self.shared.library
    }

    /// Runs a script that has passed `check`. Gives its failures, the first one first.
    pub fn run(&self, script: &Script) -> Vec<Failure> {
        let Some(ast) = &script.ast else {
            return if script.is_understood() { self.run_batch(script) } else { script.faults.clone() };
        };
        let ended = self.evaluate(&mut Scope::new(), ast).and_then(|result| match result.as_bool() {
            Ok(false) => {
                let last_line = script
                    .source
                    .tokens
                    .iter()
                    .rposition(|token| token.is("return"))
                    .unwrap_or(script.source.tokens.len() - 1);
                Err(Box::new(script.source.failure_at(last_line, Error::failed("The script gave false"))))
            }
            _ => Ok(()),
        });
        self.with_graph_failures(ended.err().map(|failure| *failure))
    }

    pub(super) fn evaluate(&self, scope: &mut Scope, ast: &rhai::AST) -> Result<Dynamic, Box<Failure>> {
        self.shared.operations.set(0);
        match Stop::of(&self.shared, self.engine.eval_ast_with_scope(scope, ast), ast.source()) {
            Ok(result) => Ok(result),
            Err(Stop::Exited) => Ok(Dynamic::UNIT),
            Err(Stop::Failed(failure)) => Err(Box::new(failure)),
        }
    }

    /// A graph's failures came before whatever ended the script, and a later `skip` does not undo them.
    fn with_graph_failures(&self, last: Option<Failure>) -> Vec<Failure> {
        let mut failures: Vec<_> =
            self.shared.graphs.take().iter().flat_map(Graph::take_failures).chain(last).collect();
        failures
            .iter_mut()
            .filter(|failure| failure.error.code != Code::Skipped)
            .for_each(|failure| self.performer().record_failure(failure));
        failures
    }

    /// Runs the `cleanup` blocks, last first, within new bounds.
    pub fn clean_up(&self, bounds: Bounds) -> Vec<Failure> {
        self.performer().set_bounds(bounds);
        self.shared.is_cleaning_up.set(true);
        self.run_cleanups()
    }

    /// Those that are left, and those that they add.
    pub fn run_cleanups(&self) -> Vec<Failure> {
        let (mut failures, most) = (Vec::new(), self.shared.cleanups.borrow().len() + MOST_LATE_CLEANUPS);
        let blocks = std::iter::from_fn(|| self.shared.cleanups.borrow_mut().pop());
        for (number, KeptBlock { block, place, context }) in blocks.enumerate() {
            if number == most {
                self.shared.cleanups.take();
                let message = format!("Clean-up has added more than the limit of {MOST_LATE_CLEANUPS} blocks");
                failures.push(Failure::at(place, Error::new(Code::Limit, message)));
                break;
            }
            self.shared.operations.set(0);
            self.shared.printed.set(0);
            let group = Group { action: "cleanup", title: "Clean-up".to_owned(), place, after: Vec::new() };
            let stop =
                flow::run_group(&self.shared, &context.create_context(&self.engine), &block, group, || Ok(())).err();
            failures.extend(self.with_graph_failures(if let Some(Stop::Failed(failure)) = stop {
                Some(failure)
            } else {
                None
            }));
        }
        failures
    }
}

/// Finds imports in the project or among the standard modules, and runs each once.
struct Imports {
    host: Rc<Shared>,
    modules: RefCell<HashMap<String, Rc<Module>>>,
    loading: RefCell<Vec<String>>,
}

impl ModuleResolver for Imports {
    fn resolve(&self, engine: &Engine, _: Option<&str>, path: &str, position: Position) -> Outcome<Rc<Module>> {
        self.resolve_raw(engine, &mut engine.new_global_runtime_state(), &mut Scope::new(), path, position)
    }

    fn resolve_raw(
        &self,
        engine: &Engine,
        global: &mut GlobalRuntimeState,
        _: &mut Scope,
        path: &str,
        position: Position,
    ) -> Outcome<Rc<Module>> {
        let place = self.host.library.location(global.source(), position);
        let fail = |error| raise(Failure::at(place.clone(), error));
        let script = self.host.library.import(path).map_err(fail)?;
        let file = script.file().to_owned();
        if let Some(module) = self.modules.borrow().get(&file) {
            return Ok(module.clone());
        }
        if self.loading.borrow().contains(&file) {
            return Err(fail(super::check::import_cycle(&self.loading.borrow(), &file)));
        }
        self.host.recorder.save_import(&file, script.written());
        let fault =
            || script.faults.first().cloned().map_or_else(|| fail(Error::usage("A batch cannot be imported")), raise);
        let ast = script.ast.as_ref().filter(|_| script.faults.is_empty()).ok_or_else(fault)?;
        self.loading.borrow_mut().push(file.clone());
        let module = Module::eval_ast_as_new_raw(engine, &mut Scope::new(), global, ast);
        self.loading.borrow_mut().pop();
        let module = Rc::new(module.map_err(|error| match error.is_system_exception() {
            true => error,
            false => EvalAltResult::ErrorInModule(file.clone(), error, position).into(),
        })?);
        self.modules.borrow_mut().insert(file, module.clone());
        Ok(module)
    }
}
