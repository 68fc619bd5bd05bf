//! What a test defines and never uses, so that steps which it seems to have do not run.

use super::answers::Answers;
use crate::base::Error;
use crate::base::events::Failure;
use crate::script::Script;
use crate::script::tokens::Kind;
use rhai::{ASTNode, Stmt};
use std::collections::HashSet;

pub fn definitions(script: &Script) -> Vec<Failure> {
    let (source, mut used) = (&script.source, HashSet::new());
    let after = |index: usize, back: usize, words: &[&str]| index >= back && source.tokens[index - back].is_any(words);
    for (index, token) in source.tokens.iter().enumerate() {
        let is_key = after(index, 1, &["."]) || source.tokens.get(index + 1).is_some_and(|next| next.is(":"));
        if token.kind == Kind::Text && after(index, 2, &["Fn"]) {
            used.insert(token.text.trim_matches('"'));
        } else if token.kind == Kind::Text {
            let code = token.text.split("${").skip(1).map(|rest| rest.rsplit_once('}').map_or(rest, |(code, _)| code));
            used.extend(code.flat_map(|code| code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')));
        } else if !after(index, 1, &["fn", "let", "const"]) && (!is_key || source.end_of_call(index) > index) {
            used.insert(token.text.as_str());
        }
    }
    let is_idle = |name: &str| !used.contains(name) && !name.starts_with('_');
    let names = source.tokens.windows(2).enumerate().filter(|(_, pair)| pair[0].is("fn") && is_idle(&pair[1].text));
    let never_called = |name: &str, call: &str| {
        Error::usage(format!("{name} is never called, so its steps never run"))
            .hint(format!("Add {name}{call}; where they belong, or remove it."))
    };
    let mut failures: Vec<_> =
        names.map(|(index, pair)| source.failure_at(index + 1, never_called(&pair[1].text, "()"))).collect();
    let answers = Answers::of(script);
    script.ast.iter().for_each(|ast| {
        ast.walk(&mut |path| {
            if let Some(ASTNode::Stmt(Stmt::Var(variable, ..))) = path.last()
                && is_idle(&variable.0.name)
            {
                let error = match answers.to(&variable.1) {
                    Some((_, answer)) => answer.may_be_false().then(|| {
                        let name = &variable.0.name;
                        Error::usage(format!("{name} checks nothing, because its answer is not used"))
                            .hint(format!("To fail when it is false, write expect_that({name}). If it does not matter, call it _{name}."))
                    }),
                    None => answers.block(&variable.1).map(|_| never_called(&variable.0.name, ".call()")),
                };
                let is_constant = matches!(variable.1, rhai::Expr::BoolConstant(..));
                let place = source.location(variable.0.pos);
                failures.extend(error.filter(|_| !is_constant).map(|error| Failure::at(place, error)));
            }
            true
        });
    });
    failures
}
