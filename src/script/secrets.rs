//! The secrets that scripts show in their text, known before any of them runs.
//!
//! A run that fails early, or another script's git diff, would otherwise show a secret that was never reached.

use super::Library;
use super::batch::{self, Does};
use super::source::Source;
use super::tokens::{self, Token};
use crate::actions::{Args, Kind, Value};
use crate::base::mask::Masker;
use crate::base::secret_names::{SHORTEST_TELLING_PART, is_secret_by_name, names_password};
use std::collections::BTreeMap;

const MOST_TOKENS_OF_A_CALL: usize = 200;
const TOKENS_OF_A_TARGET: usize = 12;

/// What a call types, if its words alone say that this is a password.
pub fn typed_password(args: &Args) -> Option<String> {
    let is_secret = |name| name == "pin" || args.get::<Value>("target").is_ok_and(|it| names_password(&it.plain()));
    args.all().find(|(param, _)| param.kind == Kind::Typed && is_secret(param.name)).map(|(_, typed)| typed.plain())
}

/// Also one with a mistake in it, which the message about that mistake would show.
fn text(token: &Token) -> Option<String> {
    match token.kind {
        tokens::Kind::Text => super::language::parser()
            .eval_expression(&token.text)
            .ok()
            .or_else(|| Some(token.text.trim_matches('"').to_owned()).filter(|_| token.text.starts_with('"'))),
        tokens::Kind::Number => Some(token.text.clone()).filter(|number| number.len() >= SHORTEST_TELLING_PART),
        _ => None,
    }
}

/// The values in the brackets after the name at `at`. Where they are not closed, the rest of its line.
fn values_of(source: &Source, at: usize) -> &[Token] {
    let rest = source.tokens.get(at + 2..).unwrap_or_default();
    let rest = &rest[..rest.len().min(MOST_TOKENS_OF_A_CALL)];
    let on_its_line = || rest.iter().take_while(|token| token.line == source.tokens[at].line && !token.is(";")).count();
    let values = rest.get(..source.end_of_call(at).checked_sub(at + 2).unwrap_or_else(on_its_line)).unwrap_or(rest);
    let options = values.windows(2).position(|pair| pair[0].is(",") && pair[1].text.starts_with('#'));
    &values[..options.unwrap_or(values.len())]
}

fn any_names_password<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> bool {
    tokens.into_iter().any(|token| names_password(&token.text))
}

/// In `["Password", "…"]` and `#{Password: "…"}`, as the forms module takes them.
fn in_pairs(tokens: &[Token]) -> impl Iterator<Item = String> {
    let is_forms = tokens.iter().any(|token| token.is_any(&["fill_all", "submit", "expect_refused"]));
    tokens.windows(5).filter(move |_| is_forms).filter_map(|five| {
        let [before, name, sign, value, after] = five else { return None };
        let is_pair = before.is("[") && sign.is(",") && after.is("]") || sign.is(":") && after.is_any(&[",", "}"]);
        (is_pair && names_password(&name.text)).then(|| text(value))?
    })
}

impl Library {
    /// From all the scripts that have been loaded.
    pub fn foreseen_secrets(&self, params: &BTreeMap<String, String>) -> Masker {
        let masker = Masker::default();
        self.foresee_secrets(params, &masker);
        masker
    }

    pub fn foresee_secrets(&self, params: &BTreeMap<String, String>, masker: &Masker) {
        let scripts = self.all_loaded();
        let calls = scripts.iter().flat_map(|script| (0..script.source.tokens.len()).map(move |at| (script, at)));
        let secret_at = |(script, at): (&std::rc::Rc<super::Script>, usize)| {
            let (name, source) = (&script.source.tokens[at], &script.source);
            if !name.is_any(&["secret", "mask", "fill", "unlock"]) {
                return None;
            }
            match (name.text.as_str(), values_of(source, at)) {
                ("secret", [only]) => self.caller.secret(&self.project, &text(only)?).ok(),
                ("mask" | "unlock", [only]) => text(only),
                ("mask", [param, _, key, ..]) if param.is("param") => {
                    let key = text(key)?;
                    params.get(&key).or_else(|| self.project.config.params.get(&key)).cloned()
                }
                ("fill", [target @ .., comma, typed]) if comma.is(",") => {
                    any_names_password(target).then(|| text(typed))?
                }
                ("fill", [typed]) => {
                    let before = source.tokens[..at].iter().rev().take(TOKENS_OF_A_TARGET);
                    any_names_password(before.take_while(|token| !token.is(";") && !token.is("fill")))
                        .then(|| text(typed))?
                }
                _ => None,
            }
        };
        let in_batches = scripts.iter().flat_map(|script| &script.batch).filter_map(|line| match &line.does {
            Does::Perform(call) => typed_password(&call.args),
            _ => None,
        });
        let as_written = scripts.iter().filter(|script| script.source.tokens.is_empty());
        let as_written = as_written.flat_map(|script| script.written().lines().filter_map(batch::password_as_written));
        let in_forms = scripts.iter().flat_map(|script| in_pairs(&script.source.tokens));
        let all_params = params.iter().chain(&self.project.config.params);
        let in_params =
            all_params.filter(|(name, value)| is_secret_by_name(name, value)).map(|(_, value)| value.clone());
        let all: Vec<_> =
            calls.filter_map(secret_at).chain(in_forms).chain(in_batches).chain(as_written).chain(in_params).collect();
        masker.add_all(all.iter().map(String::as_str));
    }
}

#[cfg(test)]
mod tests {
    use super::Library;
    use crate::project::Project;

    fn masked(file: &str, text: &str) -> String {
        let library = Library::new(Project { root: Default::default(), config: Default::default() });
        library.add(file, text);
        library.foreseen_secrets(&Default::default()).text(text).into_owned()
    }

    #[test]
    fn a_password_is_known_however_its_line_is_written() {
        let scripts = [
            r#"find_text("Password").fill("x4815");"#,
            r#"forms::fill_all([["Email", "ada"], ["Password", "x4815"]]);"#,
            r#"forms::submit(#{Password: "x4815"}, "Go");"#,
            r#"fill("Password", 48151623);"#,
            r#"fill("Password", "x\d4815");"#,
            "fill(\"Password\", \"x4815\";\nback();",
        ];
        let batches = [r"fill Password x\4815", "fill 'New password' x 4815 --first", "fill Password x'4815"];
        for (file, text) in scripts.map(|it| ("a.rhai", it)).into_iter().chain(batches.map(|it| ("a.hon", it))) {
            assert!(!masked(file, text).contains("4815"), "{text}");
        }
    }

    #[test]
    fn what_only_stands_near_a_password_is_no_secret() {
        let text = r#"expect_text("Password", "Too short"); id("email").fill("ada@"); print(["Password", "Email"]);"#;
        assert_eq!(masked("a.rhai", text), text);
    }
}
