//! Running a script line by line, each line seeing what the earlier ones defined.

use super::check::{Checker, Known};
use super::convert::to_value;
use super::tokens;
use super::{Host, Library};
use crate::actions::Value;
use crate::base::events::Failure;
use rhai::{AST, Scope, Stmt};

#[derive(Default)]
pub struct Conversation {
    scope: Scope<'static>,
    /// The functions and imports so far.
    prelude: AST,
    known: Known,
    entered: usize,
    worked: Vec<String>,
}

impl Conversation {
    /// Whether `text` has a bracket that is still open.
    pub fn is_unfinished(text: &str) -> bool {
        let tokens = tokens::scan(text).tokens;
        tokens.iter().filter(|token| token.opens_bracket()).count()
            > tokens.iter().filter(|token| token.closes_bracket()).count()
    }

    /// Gives the line's value.
    pub fn enter(&mut self, host: &Host, library: &Library, text: &str) -> Result<Value, Vec<Failure>> {
        self.entered += 1;
        let script = library.add(&format!("entry {}", self.entered), text);
        let mut checker = Checker::new(library);
        checker.check(&script, &self.known);
        let mut faults = checker.finish();
        // Here the answer is used: it is shown.
        faults.retain(|fault| !fault.error.message.ends_with("its answer is not used"));
        let (true, Some(ast)) = (faults.is_empty(), &script.ast) else { return Err(faults) };
        let mut whole = self.prelude.merge(ast);
        whole.set_source(script.file());
        let result = host.evaluate(&mut self.scope, &whole).map_err(|failure| vec![*failure])?;
        self.known.learn(&script, &mut |name| library.import(name));
        let imports = whole.statements().iter().filter(|statement| matches!(statement, Stmt::Import(..))).cloned();
        self.prelude = AST::new(imports, whole.shared_lib().clone());
        let value = to_value(&result).unwrap_or_default();
        // A question that was only asked to see its answer would fail `check` in a script.
        let is_question = matches!(value, Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::List(_));
        self.worked.extend((!is_question && !script.source.tokens.is_empty()).then(|| script.source.as_statements()));
        Ok(value)
    }

    /// The lines that worked.
    pub fn script(&self) -> String {
        self.worked.iter().flat_map(|line| [line, "\n"]).collect()
    }
}
