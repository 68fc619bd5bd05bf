//! Telling questions, which only give an answer, from steps, which fail by themselves.

use crate::actions::{Handler, catalog};
use crate::script::Script;
use crate::script::language::DEEPEST_CALL;
use rhai::{Expr, FnCallExpr, FnPtr, Position, ScriptFuncPayload, Stmt};
use std::cell::Cell;
use std::collections::HashMap;

const COMPARISONS: [&str; 6] = ["==", "!=", "<", ">", "<=", ">="];
/// Rhai's own. `in` is parsed as `contains`.
const TESTS: [&str; 6] = ["contains", "starts_with", "ends_with", "is_empty", "all", "some"];
/// They look once, and finding nothing is no failure.
pub const SEARCHES: [&str; 3] = ["exists", "find_all", "search_log"];
const READINGS: [&str; 3] = ["read_sms", "notifications", "clipboard"];
const STATES: [&str; 3] = ["enabled", "selected", "checked"];

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Comparison,
    /// Anything else that is true or false.
    Test,
    False,
    Exists,
    /// One of the script's functions that may give `false`.
    Own,
    List,
    Target,
    Reading,
    Variable,
}

impl Answer {
    pub fn may_be_false(self) -> bool {
        matches!(self, Self::Comparison | Self::Test | Self::False | Self::Exists | Self::Own)
    }
}

/// A function's statements, and whether they may give `false` once that is known.
type Function<'a> = (usize, &'a [Stmt], Cell<Option<bool>>);

/// What the expressions of one script give.
#[derive(Default)]
pub struct Answers<'a> {
    /// Each with the number of values that it takes.
    functions: HashMap<&'a str, Vec<Function<'a>>>,
    /// By their names after `as`.
    pub modules: HashMap<&'a str, Answers<'a>>,
    depth: Cell<usize>,
}

impl<'a> Answers<'a> {
    pub fn of(script: &'a Script) -> Self {
        let mut answers = Self::default();
        for function in script.ast.iter().flat_map(|ast| ast.iter_fn_def()) {
            let ScriptFuncPayload::Statements(body) = &function.body;
            let known = (function.params.len(), body.statements(), Cell::default());
            answers.functions.entry(function.name.as_str()).or_default().push(known);
        }
        answers
    }

    pub fn bodies(&self) -> impl Iterator<Item = &'a [Stmt]> {
        self.functions.values().flatten().map(|(_, body, _)| *body)
    }

    /// The statements of a `|| { … }`.
    pub fn block(&self, expression: &Expr) -> Option<&'a [Stmt]> {
        match expression {
            // With variables to capture, it is parsed as sharing them and then currying.
            Expr::Stmt(block) => match block.statements() {
                [Stmt::Share(_), Stmt::Expr(curry)] => self.block(curry),
                _ => None,
            },
            Expr::FnCall(call, _) if call.name == "curry" => self.block(call.args.first()?),
            Expr::DynamicConstant(value, _) => Some(self.functions.get(value.read_lock::<FnPtr>()?.fn_name())?[0].1),
            _ => None,
        }
    }

    pub fn to(&self, expression: &Expr) -> Option<(Position, Answer)> {
        match expression {
            Expr::FnCall(call, at) | Expr::MethodCall(call, at) => self.to_call(call, *at),
            Expr::Dot(link, ..) => self.to(&link.rhs),
            Expr::Index(link, ..) if matches!(link.rhs, Expr::Dot(..)) => self.to(&link.rhs),
            Expr::And(_, at) | Expr::Or(_, at) => Some((*at, Answer::Test)),
            Expr::BoolConstant(false, at) => Some((*at, Answer::False)),
            Expr::Property(property, at) => match property.2.as_str() {
                name if STATES.contains(&name) || TESTS.contains(&name) => Some((*at, Answer::Test)),
                _ => Some((*at, Answer::Reading)),
            },
            Expr::StringConstant(_, at) => Some((*at, Answer::Target)),
            Expr::Variable(.., at) => Some((*at, Answer::Variable)),
            _ => None,
        }
    }

    fn to_call(&self, call: &FnCallExpr, at: Position) -> Option<(Position, Answer)> {
        if call.name == "!" {
            return self
                .to(call.args.first()?)
                .filter(|(_, answer)| answer.may_be_false())
                .or(Some((at, Answer::Test)));
        }
        self.by_name(call).map(|answer| (at, answer))
    }

    fn by_name(&self, call: &FnCallExpr) -> Option<Answer> {
        let (name, is_imported) = (call.name.as_str(), !call.namespace.is_empty());
        let home = if is_imported { self.modules.get(call.namespace.root())? } else { self };
        match home.function(name, call.args.len()) {
            Some(may_be_false) => may_be_false.then_some(Answer::Own),
            None if is_imported => None,
            None if COMPARISONS.contains(&name) => Some(Answer::Comparison),
            None if TESTS.contains(&name) => Some(Answer::Test),
            None if name == "exists" => Some(Answer::Exists),
            None if SEARCHES.contains(&name) => Some(Answer::List),
            None if READINGS.contains(&name) || ["len", "number"].contains(&name) => Some(Answer::Reading),
            None => matches!(catalog::function(name)?.handler, Handler::Pure(_)).then_some(Answer::Target),
        }
    }

    /// Whether it may give `false`, if there is such a function.
    fn function(&self, name: &str, values: usize) -> Option<bool> {
        let (_, body, known) = self.functions.get(name)?.iter().find(|(count, ..)| *count == values)?;
        if known.get().is_none() && self.depth.get() < DEEPEST_CALL {
            // Said first, for a function that calls itself.
            known.set(Some(false));
            self.depth.update(|depth| depth + 1);
            known.set(Some(self.gives_false(body)));
            self.depth.update(|depth| depth - 1);
        }
        Some(known.get() == Some(true))
    }

    /// Whether a function's or a script's statements may end by giving `false`.
    pub fn gives_false(&self, statements: &[Stmt]) -> bool {
        let is_false = |answer: Option<Answer>| answer.is_some_and(Answer::may_be_false);
        let mut found = false;
        each_statement(statements, true, &mut |statement, is_last| {
            found |= match statement {
                Stmt::Return(Some(value), flags, _) if !flags.contains(rhai::ASTFlags::BREAK) => {
                    is_false(self.to(value).map(|(_, answer)| answer))
                }
                _ => is_last && is_false(self.to_statement(statement).map(|(_, answer)| answer)),
            }
        });
        found
    }

    pub fn to_statement(&self, statement: &Stmt) -> Option<(Position, Answer)> {
        if let Stmt::Expr(expression) = statement { self.to(expression) } else { None }
    }
}

/// The statements within `if`, loops and the like, each with whether its value is that of the whole.
pub fn each_statement(statements: &[Stmt], gives_value: bool, visit: &mut dyn FnMut(&Stmt, bool)) {
    for (index, statement) in statements.iter().enumerate() {
        let is_last = gives_value && index + 1 == statements.len();
        match statement {
            Stmt::If(flow, _) => {
                each_statement(flow.body.statements(), is_last, visit);
                each_statement(flow.branch.statements(), is_last, visit);
            }
            Stmt::TryCatch(flow, _) => {
                each_statement(flow.body.statements(), is_last, visit);
                each_statement(flow.branch.statements(), false, visit);
            }
            Stmt::While(flow, _) | Stmt::Do(flow, ..) => each_statement(flow.body.statements(), false, visit),
            Stmt::For(each, _) => each_statement(each.2.body.statements(), false, visit),
            Stmt::Block(block) => each_statement(block.statements(), is_last, visit),
            Stmt::Switch(switch, _) => {
                for case in &switch.1.expressions {
                    match &case.rhs {
                        Expr::Stmt(block) => each_statement(block.statements(), is_last, visit),
                        value => visit(&Stmt::Expr(Box::new(value.clone())), is_last),
                    }
                }
            }
            _ => visit(statement, is_last),
        }
    }
}
