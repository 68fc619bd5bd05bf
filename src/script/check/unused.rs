//! Answers that a script throws away, and results that it takes where there are none.

use super::answers::{Answer, Answers, each_statement};
use super::calls::{Fault, Walker};
use super::names::variable_name;
use crate::actions::{Action, catalog};
use crate::base::Error;
use rhai::{ASTNode, Expr, FnCallExpr, Position, Stmt};

/// They change a list in place and give nothing.
const GIVE_NOTHING: [&str; 7] = ["sort", "reverse", "push", "append", "insert", "clear", "truncate"];

/// What becomes of a statement's value.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Dropped,
    /// At the end of a script or a block, where `false` is a failure.
    Judged,
    Used,
}

fn checks_nothing(answer: Answer) -> Error {
    let (what, hint) = match answer {
        Answer::Comparison => ("This comparison", "To fail when it is false, put it in expect_that(…)."),
        Answer::Test => ("This", "To fail when it is false, put it in expect_that(…)."),
        Answer::False => ("This false", "To fail here, write throw \"why\";"),
        Answer::List => ("This", "To fail when there is none, write expect(…) or expect_log(…)."),
        Answer::Exists => (
            "This",
            "To fail when it is not there, write expect(…); for the opposite, expect_gone(…). To choose, write if exists(…) { … }.",
        ),
        Answer::Own => {
            ("This", "It may give false. To fail then, put it in expect_that(…); to go on either way, in print(…).")
        }
        Answer::Target => ("This", "It only describes something. Put it in expect(…) or tap(…)."),
        Answer::Reading | Answer::Variable => ("This", "Put it in expect_that(…) or expect_equal(…)."),
    };
    Error::usage(format!("{what} checks nothing, because its answer is not used")).hint(hint)
}

impl Walker<'_> {
    /// A question on a line of its own checks nothing, though it looks as if it did.
    pub fn unused_answers(&self, answers: &Answers) -> Vec<Fault> {
        let (mut faults, source) = (Vec::new(), &self.script.source);
        let is_closed = source.tokens.last().is_some_and(|last| last.is(";"))
            || source.semicolon_follows(source.tokens.len().saturating_sub(1));
        let whole =
            self.script.ast.iter().map(|ast| (ast.statements(), if is_closed { Fate::Dropped } else { Fate::Judged }));
        for (statements, fate) in whole.chain(answers.bodies().map(|body| (body, Fate::Used))) {
            self.unused_in(statements, fate, answers, &mut faults);
        }
        faults
    }

    fn unused_in(&self, statements: &[Stmt], last: Fate, answers: &Answers, faults: &mut Vec<Fault>) {
        each_statement(statements, true, &mut |statement, is_last| {
            let Stmt::Expr(expression) = statement else { return };
            let fate = if is_last { last } else { Fate::Dropped };
            if let Some(fault) = self.never_runs(expression, fate, answers) {
                return faults.push(fault);
            }
            let is_lost = |(at, answer): &(Position, Answer)| match fate {
                Fate::Dropped => true,
                Fate::Judged => !answer.may_be_false() && *answer != Answer::Variable,
                // With a semicolon, it was not meant as the function's result.
                Fate::Used => !answer.may_be_false() && *answer != Answer::Variable && self.is_closed(*at),
            };
            let lost = answers.to(expression).filter(is_lost);
            faults.extend(lost.map(|(at, answer)| (at, checks_nothing(answer))));
            if let Expr::FnCall(call, _) | Expr::MethodCall(call, _) = last_link(expression)
                && fate != Fate::Used
            {
                self.unused_in_blocks(call, answers, faults);
            }
        });
    }

    /// The answers of the blocks that are given to a call whose own is not used.
    fn unused_in_blocks(&self, call: &FnCallExpr, answers: &Answers, faults: &mut Vec<Fault>) {
        let is_lost = |(at, answer): &(Position, Answer)| match call.name.as_str() {
            "for_each" | "map" | "filter" => *answer != Answer::Variable,
            name if catalog::function(name).is_some() => matches!(answer, Answer::List | Answer::Target),
            // Who knows what the function does with it, but a semicolon says that it was not meant as an answer.
            _ => answer.may_be_false() && self.is_closed(*at),
        };
        for block in call.args.iter().filter_map(|value| answers.block(value)) {
            each_statement(block, true, &mut |statement, is_last| {
                let lost = answers.to_statement(statement).filter(|it| is_last && is_lost(it));
                faults.extend(lost.map(|(at, answer)| (at, checks_nothing(answer))));
            });
        }
    }

    /// Whether the statement that goes on at this place ends with a semicolon, and its braces with it.
    fn is_closed(&self, at: Position) -> bool {
        let (source, mut depth) = (&self.script.source, 0);
        let mut rest = source.tokens.iter().skip(source.token_at(at).unwrap_or(usize::MAX));
        let end = rest.find(|token| {
            depth += i32::from(token.opens_bracket()) - i32::from(token.closes_bracket());
            depth < 0 || depth == 0 && token.is(";")
        });
        end.is_some_and(|token| token.is(";")) && rest.next().is_some_and(|token| token.is("}"))
    }

    /// A step, a function or a block that is named and not called.
    fn never_runs(&self, expression: &Expr, fate: Fate, answers: &Answers) -> Option<Fault> {
        let needs_brackets = |name: &str, dot: &str| {
            Error::usage(format!("{name} needs round brackets to run")).hint(format!("Write {dot}{name}()"))
        };
        match last_link(expression) {
            Expr::Property(property, at) if catalog::function(&property.2).is_some_and(Action::is_chainable) => {
                // As a result, it may be a row's column of that name.
                let is_of_variable = matches!(expression, Expr::Dot(link, ..) if variable_name(&link.lhs).is_some());
                (fate != Fate::Used || !is_of_variable).then(|| (*at, needs_brackets(&property.2, ".")))
            }
            Expr::Variable(.., at) => {
                let name = variable_name(expression).filter(|name| !self.known.variables.contains(*name))?;
                (self.known.functions.contains_key(name) || catalog::function(name).is_some())
                    .then(|| (*at, needs_brackets(name, "")))
            }
            _ => answers.block(expression).filter(|_| fate != Fate::Used).map(|_| {
                let error = Error::usage("This block never runs");
                (expression.position(), error.hint("Take away its ||, or put it in step(…) or retry(…)."))
            }),
        }
    }

    /// `value` is what a variable is given.
    pub fn gives_nothing(&self, value: &Expr) -> Option<Fault> {
        let Expr::MethodCall(call, at) = last_link(value) else { return None };
        let name = call.name.as_str();
        (GIVE_NOTHING.contains(&name) && !self.known.functions.contains_key(name)).then(|| {
            let error = Error::usage(format!("{name} changes its list and gives nothing"));
            (*at, error.hint("Call it on a line of its own, and then use the list."))
        })
    }
}

/// A block that runs after its loop sees only the last value of the loop's variable. `path` leads to its capture.
pub(super) fn kept_past_its_loop(path: &[ASTNode], name: &str, at: Position) -> Option<Fault> {
    let is_copy = |statement: &Stmt| matches!(statement, Stmt::Var(variable, ..) if variable.0.name == name);
    let is_its_loop = |node: &ASTNode| {
        let ASTNode::Stmt(Stmt::For(each, _)) = node else { return false };
        [&each.0].into_iter().chain(&each.1).any(|it| it.name == name) && !each.2.body.iter().any(is_copy)
    };
    let is_kept = |node: &ASTNode| matches!(node, ASTNode::Expr(Expr::FnCall(call, _) | Expr::MethodCall(call, _)) if ["cleanup", "on_popup"].contains(&call.name.as_str()));
    path.iter().skip_while(|node| !is_its_loop(node)).any(is_kept).then(|| {
        let error = Error::usage(format!("This block runs later, when {name} has its last value"));
        (at, error.hint(format!("Write let each = {name}; above it, and use each in the block.")))
    })
}

fn last_link(expression: &Expr) -> &Expr {
    if let Expr::Dot(link, ..) = expression { last_link(&link.rhs) } else { expression }
}
