//! Finding a script's mistakes before it runs: all at once, each with its line and its fix.

mod answers;
mod calls;
mod foreign;
mod idle;
mod names;
pub(super) mod syntax;
mod unused;

pub(super) use answers::SEARCHES;
pub(super) use names::Known;

use super::batch::Does;
use super::{Library, Script};
use crate::base::Error;
use crate::base::events::Failure;
use answers::{Answer, Answers};
use std::collections::HashSet;
use std::rc::Rc;

const DEEPEST_IMPORT: usize = 32;

/// Checks scripts and what they import, each file once.
pub struct Checker<'a> {
    library: &'a Library,
    done: HashSet<String>,
    importing: Vec<String>,
    failures: Vec<Failure>,
}

impl<'a> Checker<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, done: HashSet::new(), importing: Vec::new(), failures: Vec::new() }
    }

    /// A script that is to be run, and so must do something.
    pub fn test(&mut self, script: &Rc<Script>) {
        let known = self.failures.len();
        self.module(script);
        let does_nothing = script
            .ast
            .as_ref()
            .map_or(script.batch.is_empty() && script.is_understood(), |ast| ast.statements().is_empty());
        if does_nothing && self.failures.len() == known {
            let defined =
                script.ast.iter().flat_map(|ast| ast.iter_functions()).find(|function| !function.name.contains('$'));
            let hint = match defined {
                Some(function) => format!(
                    "It defines {0} and never calls it. Add {0}(); at the end, or move the file under lib/.",
                    function.name
                ),
                None if script.ast.is_none() => "Write one command on each line, as in: tap \"Sign in\"".to_owned(),
                None => "Write its steps from the top, as in: launch(\"com.example.shop\");".to_owned(),
            };
            self.failures
                .push(Error::usage(format!("Nothing would run: {} has no steps", script.file())).hint(hint).into());
        }
        if self.failures.len() == known {
            self.failures.extend(idle::definitions(script));
        }
    }

    pub fn module(&mut self, script: &Rc<Script>) {
        self.check(script, &names::Known::default());
    }

    /// A line of the REPL, which sees what earlier lines defined.
    pub(super) fn check(&mut self, script: &Rc<Script>, known: &names::Known) {
        if !self.done.insert(script.file().to_owned()) {
            return;
        }
        self.importing.push(script.file().to_owned());
        let mut failures = script.faults.clone();
        let library = self.library;
        failures.extend(calls::check(script, library, known, &mut |name| self.import(name)));
        for line in &script.batch {
            if let Does::Run(file) = &line.does {
                let other = library.batch(file).and_then(|other| self.may_enter(&other).map(|()| self.test(&other)));
                failures.extend(other.err().map(|error| Failure::at(Some(line.place.clone()), error)));
            }
        }
        failures.sort_by_key(|failure| failure.trace.first().map(|location| (location.line, location.column)));
        failures.dedup_by_key(|failure| {
            (failure.trace.first().map(|location| location.line), failure.error.message.clone())
        });
        self.failures.extend(failures);
        self.importing.pop();
    }

    fn import(&mut self, name: &str) -> Result<Rc<Script>, Error> {
        let script = self.library.import(name)?;
        self.may_enter(&script)?;
        self.module(&script);
        if script.ast.as_ref().is_some_and(|ast| Answers::of(&script).to_all(ast.statements()) == Some(Answer::Own)) {
            return Err(Error::usage(format!("{} may end by giving false, which fails no import", script.file()))
                .hint("To fail there, write throw \"why\";"));
        }
        Ok(script)
    }

    fn may_enter(&self, script: &Script) -> Result<(), Error> {
        if self.importing.iter().any(|file| file == script.file()) {
            return Err(import_cycle(&self.importing, script.file()));
        }
        if self.importing.len() > DEEPEST_IMPORT {
            return Err(Error::usage(format!("Imports are nested past the limit of {DEEPEST_IMPORT} levels")));
        }
        Ok(())
    }

    pub fn finish(self) -> Vec<Failure> {
        self.failures
    }
}

pub(super) fn import_cycle(importing: &[String], again: &str) -> Error {
    let circle: Vec<_> =
        importing.iter().map(String::as_str).skip_while(|file| *file != again).chain([again]).collect();
    Error::usage(format!("These files import each other in a circle: {}", circle.join(" → ")))
        .hint("Move what they share into a file of its own.")
}
