//! Answers that a script throws away, and results that it takes where there are none.

use super::calls::{Fault, Walker};
use crate::actions::{Action, Handler, catalog};
use crate::base::Error;
use rhai::{Expr, FnCallExpr, Position};

/// They change a list in place and give nothing.
const GIVE_NOTHING: [&str; 7] = ["sort", "reverse", "push", "append", "insert", "clear", "truncate"];

impl Walker<'_> {
    pub fn unused_expression(&self, expression: &Expr) -> Option<Fault> {
        match expression {
            Expr::FnCall(call, at) => self.unused(call, *at),
            Expr::Dot(..) => match last_link(expression) {
                Expr::MethodCall(call, at) => self.unused(call, *at),
                Expr::Property(property, at) if catalog::function(&property.2).is_some_and(Action::is_chainable) => {
                    Some((
                        *at,
                        Error::usage(format!("{} needs round brackets to run", property.2))
                            .hint(format!("Write .{}()", property.2)),
                    ))
                }
                Expr::Property(property, at) => {
                    let is_read = catalog::all().any(|action| action.is_property() && action.name == property.2);
                    let error = Error::usage(format!(".{} checks nothing, because its answer is not used", property.2));
                    (is_read && self.ends_statement(self.script.source.token_at(*at)?, None))
                        .then(|| (*at, error.hint("Put it in expect_that(…) or expect_equal(…).")))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether a semicolon follows what runs from token `first` to `last`, and it is not all of a block such as
    /// `|| exists("x")`, whose answer it would be.
    fn ends_statement(&self, first: usize, last: Option<usize>) -> bool {
        let (source, last) = (&self.script.source, last.unwrap_or(first));
        let before = source.tokens[..first].iter().rev();
        let mut statement =
            before.take_while(|token| token.line == source.tokens[first].line && !token.is_any(&["{", ";"]));
        source.has_semicolon_after(last)
            && !source.tokens[last].is("}")
            && !statement.any(|token| token.is_any(&["|", "||"]))
    }

    /// A question on a line of its own checks nothing, though it looks as if it did.
    pub fn unused(&self, call: &FnCallExpr, at: Position) -> Option<Fault> {
        let source = &self.script.source;
        let first = source.token_at(at)?;
        if call.name == "!" {
            return self.unused_expression(call.args.first()?);
        }
        let is_comparison = ["==", "!=", "<", ">", "<=", ">="].contains(&call.name.as_str());
        let last = if is_comparison {
            (first..source.tokens.len())
                .take_while(|index| {
                    source.tokens[*index].line == source.tokens[first].line && !source.tokens[*index].is(";")
                })
                .last()?
        } else {
            source.end_of_call(first)
        };
        if !self.ends_statement(first, Some(last)) || self.known.functions.contains_key(call.name.as_str()) {
            return None;
        }
        let is_target = catalog::function(&call.name).is_some_and(|action| matches!(action.handler, Handler::Pure(_)));
        let (what, hint) = match call.name.as_str() {
            _ if is_comparison => ("This comparison", "To fail when it is false, put it in expect_that(…)."),
            "exists" | "find_all" => (
                "This",
                "To fail when it is not there, write expect(…); for the opposite, expect_gone(…). To choose, write if exists(…) { … }.",
            ),
            _ if is_target => ("This", "It only describes something. Put it in expect(…) or tap(…)."),
            _ => return None,
        };
        Some((at, Error::usage(format!("{what} checks nothing, because its answer is not used")).hint(hint)))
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

fn last_link(expression: &Expr) -> &Expr {
    if let Expr::Dot(link, ..) = expression { last_link(&link.rhs) } else { expression }
}
