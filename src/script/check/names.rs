//! What a script defines and imports.

use crate::base::{Error, Result};
use crate::script::Script;
use rhai::{ASTNode, Expr, Position, Stmt};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// The names that a script has defined.
#[derive(Clone, Default)]
pub struct Known {
    pub variables: BTreeSet<String>,
    /// What blocks take or capture, which Rhai does not tell apart.
    pub in_blocks: BTreeSet<String>,
    /// With the numbers of values that each takes.
    pub functions: BTreeMap<String, Vec<usize>>,
    /// `None` for a module that could not be read.
    pub modules: HashMap<String, Option<Rc<Script>>>,
    /// The keys of its maps, which may hold blocks.
    pub keys: BTreeSet<String>,
}

pub fn functions_of(script: &Script) -> BTreeMap<String, Vec<usize>> {
    let mut functions = BTreeMap::<_, Vec<_>>::new();
    for function in script.ast.iter().flat_map(|ast| ast.iter_functions()) {
        functions.entry(function.name.to_owned()).or_default().push(function.params.len());
    }
    functions
}

pub type Import<'a> = &'a mut dyn FnMut(&str) -> Result<Rc<Script>>;

impl Known {
    /// Adds what `script` defines. Gives the imports that failed.
    pub fn learn(&mut self, script: &Script, import: Import) -> Vec<(Position, Error)> {
        let Some(ast) = &script.ast else { return Vec::new() };
        self.functions.extend(functions_of(script));
        for function in ast.iter_functions() {
            let names = if function.name.contains('$') { &mut self.in_blocks } else { &mut self.variables };
            names.extend(function.params.into_iter().map(str::to_owned));
        }
        let mut failed = Vec::new();
        ast.walk(&mut |path| {
            match path.last() {
                Some(ASTNode::Stmt(Stmt::Var(variable, ..))) => _ = self.variables.insert(variable.0.name.to_string()),
                Some(ASTNode::Stmt(Stmt::For(each, _))) => {
                    self.variables.extend([&each.0].into_iter().chain(&each.1).map(|name| name.name.to_string()))
                }
                Some(ASTNode::Stmt(Stmt::TryCatch(caught, _))) => {
                    self.variables.extend(variable_name(&caught.expr).map(str::to_owned))
                }
                Some(ASTNode::Stmt(Stmt::Import(what, _))) => {
                    let module = if let Expr::StringConstant(name, at) = &what.0 {
                        import(name).map_err(|error| failed.push((*at, error))).ok()
                    } else {
                        None
                    };
                    self.modules.insert(what.1.name.to_string(), module.filter(|module| module.ast.is_some()));
                }
                Some(ASTNode::Expr(Expr::Map(map, _))) => {
                    self.keys.extend(map.0.iter().map(|(key, _)| key.name.to_string()))
                }
                _ => {}
            }
            true
        });
        failed
    }
}

pub fn variable_name(expression: &Expr) -> Option<&str> {
    if let Expr::Variable(variable, ..) = expression {
        Some(variable.1.as_str()).filter(|_| variable.2.is_empty())
    } else {
        None
    }
}
