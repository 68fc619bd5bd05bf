//! Where a script leaves out the semicolons at its line ends.

use super::tokens::{Kind, Token};

/// A statement that starts with one of these ends at its closing brace.
const BLOCK_STARTS: [&str; 9] = ["if", "while", "for", "loop", "fn", "private", "try", "switch", "{"];
/// Words after which a statement cannot end.
const LEADING_WORDS: [&str; 17] = [
    "if", "else", "while", "until", "for", "in", "loop", "do", "fn", "private", "let", "const", "import", "export",
    "as", "try", "switch",
];
/// Words with which a statement cannot start.
const FOLLOWING_WORDS: [&str; 5] = ["else", "catch", "in", "as", "until"];

struct Level {
    /// Whether statements stand in it, and not arguments, items or cases.
    holds_statements: bool,
    /// The first token of the statement that is under way.
    start: usize,
    switch_pending: bool,
}

/// The tokens after which a semicolon belongs. A script that lacks none gets none.
pub fn missing(tokens: &[Token]) -> Vec<usize> {
    let (mut needed, mut customary) = (Vec::new(), Vec::new());
    let mut levels = vec![Level { holds_statements: true, start: 0, switch_pending: false }];
    for (index, token) in tokens.iter().enumerate() {
        let innermost = levels.len() - 1;
        if token.opens_bracket() {
            let holds_statements = token.is("{") && !std::mem::take(&mut levels[innermost].switch_pending);
            levels.push(Level { holds_statements, start: index + 1, switch_pending: false });
            continue;
        }
        if token.closes_bracket() && innermost > 0 {
            levels.pop();
        }
        let level = levels.last_mut().expect("the top level is never closed");
        level.switch_pending |= token.is("switch");
        let (first, next) = (&tokens[level.start.min(index)], tokens.get(index + 1));
        let goes_on = next.is_some_and(|next| next.is_any(&FOLLOWING_WORDS) || (next.is("while") && first.is("do")));
        if token.is(";") || (token.is("}") && first.is_any(&BLOCK_STARTS) && !goes_on) {
            level.start = index + 1;
        } else if level.holds_statements && can_end(token) && !goes_on && !first.is_any(&BLOCK_STARTS) {
            match next {
                Some(next) if !next.gap.contains('\n') => {}
                Some(next) if next.kind != Kind::Sign || next.is_any(&["!", "#{"]) => {
                    needed.push(index);
                    level.start = index + 1;
                }
                // A last `exists(…)` is the block's answer.
                _ if next.is_none_or(|next| next.is("}")) && token.is(")") && !first.is_any(&["exists", "!"]) => {
                    customary.push(index)
                }
                _ => {}
            }
        }
    }
    if !needed.is_empty() {
        needed.extend(customary);
        needed.sort_unstable();
    }
    needed
}

fn can_end(token: &Token) -> bool {
    match token.kind {
        Kind::Word => !token.is_any(&LEADING_WORDS),
        Kind::Number | Kind::Text => true,
        Kind::Sign => token.closes_bracket(),
    }
}
