//! Telling questions, which only give an answer, from steps, which fail by themselves.

use super::names::variable_name;
use crate::actions::{Handler, catalog};
use crate::script::Script;
use crate::script::language::{COMPARISONS, DEEPEST_CALL};
use rhai::{ASTFlags, ASTNode, Expr, FnCallExpr, FnPtr, Ident, Position, ScriptFuncPayload, Stmt};
use std::cell::Cell;
use std::collections::{HashMap, HashSet};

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

struct Function<'a> {
    values: usize,
    body: &'a [Stmt],
    /// What it gives, once that has been worked out.
    answer: Cell<Option<Option<Answer>>>,
}

/// What the expressions of one script give.
#[derive(Default)]
pub struct Answers<'a> {
    functions: HashMap<&'a str, Vec<Function<'a>>>,
    /// For each variable or key that holds a block, the name that Rhai gave the block.
    kept: HashMap<String, &'a str>,
    /// By their names after `as`.
    pub modules: HashMap<&'a str, Answers<'a>>,
    depth: Cell<usize>,
}

impl<'a> Answers<'a> {
    pub fn of(script: &'a Script) -> Self {
        let (mut answers, mut kept) = (Self::default(), HashMap::new());
        let Some(ast) = &script.ast else { return answers };
        for function in ast.iter_fn_def() {
            let ScriptFuncPayload::Statements(body) = &function.body;
            let known = Function { values: function.params.len(), body: body.statements(), answer: Cell::default() };
            answers.functions.entry(function.name.as_str()).or_default().push(known);
        }
        let mut keep = |name: &Ident, value: &Expr| {
            kept.extend(answers.block_name(value).map(|block| (name.name.to_string(), block)))
        };
        ast.walk(&mut |path| {
            match path.last() {
                Some(ASTNode::Stmt(Stmt::Var(variable, ..))) => keep(&variable.0, &variable.1),
                Some(ASTNode::Expr(Expr::Map(map, _))) => map.0.iter().for_each(|(key, value)| keep(key, value)),
                _ => {}
            }
            true
        });
        Self { kept, ..answers }
    }

    pub fn bodies(&self) -> impl Iterator<Item = &'a [Stmt]> {
        self.functions.values().flatten().map(|function| function.body)
    }

    /// The statements of a `|| { … }`.
    pub fn block(&self, expression: &Expr) -> Option<&'a [Stmt]> {
        Some(self.functions[self.block_name(expression)?][0].body)
    }

    fn block_name(&self, expression: &Expr) -> Option<&'a str> {
        match expression {
            // With variables to capture, it is parsed as sharing them and then currying.
            Expr::Stmt(block) => match block.statements() {
                [Stmt::Share(_), Stmt::Expr(curry)] => self.block_name(curry),
                _ => None,
            },
            Expr::FnCall(call, _) if call.name == "curry" => self.block_name(call.args.first()?),
            Expr::DynamicConstant(value, _) => {
                self.functions.get_key_value(value.read_lock::<FnPtr>()?.fn_name()).map(|(name, _)| *name)
            }
            _ => None,
        }
    }

    /// The block that a variable or a key of this name holds.
    fn kept(&self, name: &str) -> Option<&Function<'a>> {
        self.functions.get(self.kept.get(name)?)?.first()
    }

    pub fn to(&self, expression: &Expr) -> Option<(Position, Answer)> {
        match expression {
            Expr::MethodCall(call, at) if self.kept.contains_key(call.name.as_str()) => {
                self.of_function(self.kept(&call.name)?).map(|answer| (*at, answer))
            }
            Expr::FnCall(call, at) | Expr::MethodCall(call, at) => self.to_call(call, *at),
            Expr::Dot(link, ..) => match (&link.lhs, &link.rhs) {
                (holder, Expr::MethodCall(call, at)) if call.name == "call" => {
                    let name = if let Expr::Property(key, _) = holder { &key.2 } else { variable_name(holder)? };
                    self.of_function(self.kept(name)?).map(|answer| (*at, answer))
                }
                (_, rest) => self.to(rest),
            },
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
        match home.functions.get(name).and_then(|all| all.iter().find(|it| it.values == call.args.len())) {
            Some(function) => home.of_function(function),
            None if is_imported => None,
            None if COMPARISONS.contains(&name) => Some(Answer::Comparison),
            None if TESTS.contains(&name) => Some(Answer::Test),
            None if name == "exists" => Some(Answer::Exists),
            None if SEARCHES.contains(&name) => Some(Answer::List),
            None if READINGS.contains(&name) || ["len", "number"].contains(&name) => Some(Answer::Reading),
            None => matches!(catalog::function(name)?.handler, Handler::Pure(_)).then_some(Answer::Target),
        }
    }

    fn of_function(&self, function: &Function) -> Option<Answer> {
        if function.answer.get().is_none() && self.depth.get() < DEEPEST_CALL {
            // Said first, for a function that calls itself.
            function.answer.set(Some(None));
            self.depth.update(|depth| depth + 1);
            function.answer.set(Some(self.to_all(function.body)));
            self.depth.update(|depth| depth - 1);
        }
        function.answer.get().flatten()
    }

    /// What a function's or a script's statements may end by giving, if that reads as a check.
    pub fn to_all(&self, statements: &[Stmt]) -> Option<Answer> {
        let (mut flags, mut found) = (HashSet::new(), None);
        each_statement(statements, true, &mut |statement, is_last| {
            let answer = |value: &Expr| match variable_name(value) {
                Some(name) => flags.contains(name).then_some(Answer::Own),
                None => self.to(value).map(|(_, answer)| answer),
            };
            let (variable, given) = match statement {
                Stmt::Var(variable, ..) => (Some(variable.0.name.as_str()), answer(&variable.1)),
                Stmt::Assignment(sides) => {
                    (Some(variable_name(&sides.1.lhs).unwrap_or_default()), answer(&sides.1.rhs))
                }
                // A `throw` is a return with this flag.
                Stmt::Return(Some(value), kind, _) if !kind.contains(ASTFlags::BREAK) => (None, answer(value)),
                Stmt::Expr(value) if is_last => (None, answer(value)),
                _ => return,
            };
            match (variable, given) {
                (Some(name), Some(given)) if given.may_be_false() => _ = flags.insert(name.to_owned()),
                (None, Some(given)) if given.may_be_false() => found = Some(Answer::Own),
                (None, Some(Answer::List)) => found = found.or(given),
                _ => {}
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
