//! The scripts of a project and the standard modules, each read and parsed once.

use super::check::syntax;
use super::header::Header;
use super::source::Source;
use super::{batch, language};
use crate::actions::standard::{self, MODULES as STANDARD_MODULES};
use crate::actions::{Action, Caller};
use crate::base::events::{Failure, Location};
use crate::base::text::{offer, read_file};
use crate::base::{Error, Result};
use crate::project::Project;
use rhai::{AST, Engine, Position};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

pub const LARGEST_SCRIPT_MB: u64 = 2;
/// Rhai counts lines in 16 bits.
const MOST_LINES: usize = 60_000;

pub struct Script {
    pub(super) source: Source,
    pub header: Header,
    /// Nothing if it could not be parsed, or is a batch.
    pub(super) ast: Option<AST>,
    pub(super) batch: Vec<batch::Line>,
    pub(super) faults: Vec<Failure>,
}

impl Script {
    pub fn file(&self) -> &str {
        &self.source.file
    }

    pub fn written(&self) -> &str {
        &self.source.written
    }

    /// Whether it could be parsed, with nothing in it left in doubt.
    pub fn is_understood(&self) -> bool {
        self.faults.is_empty()
    }

    /// With quotes, marks and semicolons as Rhai wants them.
    pub fn clean(&self) -> &str {
        &self.source.clean
    }
}

pub struct Library {
    pub project: Project,
    pub(super) caller: Caller,
    parser: Engine,
    scripts: RefCell<HashMap<String, Rc<Script>>>,
}

impl Library {
    pub fn new(project: Project) -> Self {
        Self { project, caller: Caller::Script, parser: language::parser(), scripts: RefCell::default() }
    }

    #[must_use]
    pub fn used_by(self, caller: Caller) -> Self {
        Self { caller, ..self }
    }

    /// A script that has been loaded, by its name from the project's root.
    pub fn loaded(&self, file: &str) -> Option<Rc<Script>> {
        self.scripts.borrow().get(file).cloned()
    }

    /// Frees a script that has run, of which a suite may have thousands.
    pub fn forget(&self, file: &str) {
        self.scripts.borrow_mut().remove(file);
    }

    pub(super) fn all_loaded(&self) -> Vec<Rc<Script>> {
        self.scripts.borrow().values().cloned().collect()
    }

    pub fn open(&self, path: &Path) -> Result<Rc<Script>> {
        let file = self.project.name_of(path);
        if let Some(script) = self.loaded(&file) {
            return Ok(script);
        }
        self.add_within_limits(&file, &read_file(path, LARGEST_SCRIPT_MB)?)
    }

    pub fn add_within_limits(&self, file: &str, text: &str) -> Result<Rc<Script>> {
        if text.split(['\n']).count() > MOST_LINES || text.len() as u64 > LARGEST_SCRIPT_MB << 20 {
            let limit = format!("{MOST_LINES} lines or {LARGEST_SCRIPT_MB} MB");
            return Err(Error::usage(format!("{file} is longer than the limit of {limit}")));
        }
        Ok(self.add(file, text))
    }

    /// What `import "name"` means.
    pub fn import(&self, name: &str) -> Result<Rc<Script>> {
        let bare = name.trim_end_matches(".rhai");
        if !bare.starts_with("std/") {
            return self.open(&self.caller.file(&self.project, &format!("{bare}.rhai"))?);
        }
        let (file, text) = STANDARD_MODULES.iter().find(|(known, _)| *known == bare).ok_or_else(|| {
            Error::usage(format!("There is no standard module {bare}"))
                .hint(offer(bare, &STANDARD_MODULES.map(|(name, _)| name)))
        })?;
        Ok(self.loaded(file).unwrap_or_else(|| self.add(file, text)))
    }

    /// What `run name` means in a batch.
    pub(super) fn batch(&self, name: &str) -> Result<Rc<Script>> {
        let file = self.caller.file(&self.project, name)?;
        if !batch::is_batch(&file.to_string_lossy()) {
            return Err(Error::usage(format!("A batch can only run other .hon files, and {name} is none")));
        }
        self.open(&file)
    }

    pub fn add(&self, file: &str, text: &str) -> Rc<Script> {
        let script = Rc::new(if batch::is_batch(file) {
            let source = Source::without_tokens(file, text);
            let ((header, slips), (batch, faults)) = (Header::read(&source), batch::parse(file, &source.written));
            let faults = [slips, faults].concat();
            Script { source, header, ast: None, batch, faults }
        } else {
            self.compile(file, text)
        });
        self.scripts.borrow_mut().insert(file.to_owned(), script.clone());
        script
    }

    fn compile(&self, file: &str, text: &str) -> Script {
        let source = Source::new(file, text);
        let (header, mut faults) = Header::read(&source);
        let slips: Vec<_> = source.faults().chain(syntax::slips(&source)).collect();
        let ast = match self.parser.compile(&source.clean) {
            Ok(mut ast) => {
                ast.set_source(file);
                Some(ast)
            }
            // A slip explains the same mistake better than the parser can.
            Err(cause) => {
                faults.extend(slips.is_empty().then(|| syntax::explain(&source, &cause)));
                None
            }
        };
        faults.extend(slips);
        Script { source, header, ast, batch: Vec::new(), faults }
    }

    /// The standard function that `place` is in. A file that only has its name declares nothing.
    pub(super) fn standard_function(&self, place: &Location) -> Option<&'static Action> {
        let (_, text) = STANDARD_MODULES.iter().find(|(module, _)| *module == place.file)?;
        standard::function_at(&place.file, place.line)
            .filter(|_| self.loaded(&place.file).is_some_and(|it| it.written() == *text))
    }

    pub(super) fn location(&self, file: Option<&str>, position: Position) -> Option<Location> {
        self.scripts.borrow().get(file?)?.source.location(position)
    }
}
