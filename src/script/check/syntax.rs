//! Habits from other languages, and Rhai's syntax errors in a tester's words.

use crate::base::events::Failure;
use crate::base::{Code, Error};
use crate::script::source::Source;
use crate::script::tokens::{Kind, Token};
use rhai::{LexError, ParseError, ParseErrorType};

/// A word of another language, and what to write for it.
const OTHER_WORDS: [(&[&str], &str); 7] = [
    (&["def", "function", "func", "fun"], "A function is written: fn name() { … }"),
    (&["var", "val"], "A variable is written: let name = …;"),
    (&["elif", "elsif", "elseif"], "Write: else if"),
    (&["and"], "Write && for and."),
    (&["or"], "Write || for or."),
    (&["not"], "Write ! for not, as in: if !exists(\"Sale\") { … }"),
    (&["await", "async"], "Leave it out: every step waits by itself."),
];

/// Rhai's own words that a value may follow.
const KEYWORDS: [&str; 9] = ["if", "while", "until", "switch", "return", "throw", "import", "in", "break"];

/// Mistakes that show in the tokens alone, so that several can be told at once.
pub fn slips(source: &Source) -> Vec<Failure> {
    let (tokens, mut open, mut slips) = (&source.tokens, Vec::<usize>::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let is_at = |offset: isize, texts: &[&str]| {
            index.checked_add_signed(offset).and_then(|at| tokens.get(at)).is_some_and(|token| token.is_any(texts))
        };
        let starts_argument = is_at(-1, &["(", ","]) && open.last().is_some_and(|bracket| tokens[*bracket].is("("));
        let starts_statement = index == 0 || token.gap.contains('\n') || is_at(-1, &[";", "{"]);
        let slip = match token.kind {
            Kind::Word if starts_argument && is_at(1, &["=", ":"]) && !is_definition(tokens, &open) => {
                Some(named_argument(token, tokens.get(index + 2)))
            }
            Kind::Sign if token.is("{") && is_at(-1, &["(", ",", "="]) && is_at(2, &[":"]) => Some(
                Error::usage("A map starts with #{, not with {")
                    .hint(format!("Write: #{{{}: …}}", tokens[index + 1].text)),
            ),
            Kind::Sign if token.is("{") && starts_argument => {
                Some(Error::usage("A block needs || in front of it").hint("Write: || { … }"))
            }
            Kind::Sign if token.is("=>") && is_at(-1, &[")"]) && is_at(-2, &["("]) => {
                Some(Error::usage("A block starts with ||, not with () =>").hint("Write: || { … }"))
            }
            Kind::Word if starts_argument && !token.is_any(&KEYWORDS) => unquoted_text(&tokens[index..]),
            Kind::Word if !token.is_any(&KEYWORDS) && starts_statement => {
                let text = tokens.get(index + 1).filter(|next| next.kind == Kind::Text && next.line == token.line);
                text.map(|text| {
                    Error::usage(format!("What {} works on goes in round brackets", token.text))
                        .hint(format!("Write: {}({});", token.text, text.text))
                })
            }
            Kind::Text if tokens.get(index + 1).is_some_and(|next| next.kind == Kind::Word && next.gap.is_empty()) => {
                Some(
                    Error::usage("A quote inside a text ends it")
                        .hint("Write \\\" for a quote inside quotes, or put the text in backticks."),
                )
            }
            _ => None,
        };
        slips.extend(slip.map(|error| source.failure_at(index, error)));
        if token.opens_bracket() {
            open.push(index);
        } else if token.closes_bracket() {
            open.pop();
        }
    }
    slips
}

/// Words in a row, where one value belongs.
fn unquoted_text(tokens: &[Token]) -> Option<Error> {
    let words: Vec<_> = tokens
        .iter()
        .take_while(|token| matches!(token.kind, Kind::Word | Kind::Number))
        .map(|token| token.text.as_str())
        .collect();
    let is_text = words.len() > 1 && tokens.get(words.len())?.is_any(&[")", ","]) && !matches!(words[..], [_, "in", _]);
    is_text.then(|| Error::usage("Text goes in quotes").hint(format!("Write: \"{}\"", words.join(" "))))
}

fn is_definition(tokens: &[Token], open: &[usize]) -> bool {
    open.last().and_then(|bracket| bracket.checked_sub(2)).is_some_and(|at| tokens[at].is("fn"))
}

fn named_argument(name: &Token, value: Option<&Token>) -> Error {
    let value = value.map_or("…", |value| &value.text);
    let error = Error::usage(format!("An option goes in a last map, and not as {}=…", name.text));
    match name.text.as_str() {
        "wait" => error.hint(format!(
            "Write #{{timeout: {value}}} to wait longer for the target. No pause is needed after a step."
        )),
        name => error.hint(format!("Write: #{{{name}: {value}}}")),
    }
}

pub fn explain(source: &Source, ParseError(cause, position): &ParseError) -> Failure {
    let tokens = &source.tokens;
    let index = source.token_at(*position).unwrap_or(tokens.len().saturating_sub(1));
    let Some(token) = tokens.get(index) else {
        return Error::usage(format!("{} cannot be read: {cause}", source.file)).into();
    };
    let mut line = tokens.iter().enumerate().filter(|(at, other)| other.line == token.line || *at + 1 == index);
    let other_word =
        |(at, word): (usize, &Token)| Some((at, OTHER_WORDS.iter().find(|(words, _)| word.is_any(words))?.1));
    if let Some((at, hint)) = line.find_map(other_word) {
        return source
            .failure_at(at, Error::usage(format!("{} is a word of another language", tokens[at].text)).hint(hint));
    }
    let reserved = |word: &str| {
        Error::usage(format!("{word} is a reserved word, and cannot be a name"))
            .hint(format!("Choose another, such as my_{word}."))
    };
    let (at, error) = match &**cause {
        _ if tokens[index..].iter().take(2).any(|token| token.is("_"))
            && tokens[index.saturating_sub(1)..=index].iter().any(|token| token.is("let")) =>
        {
            (index, Error::usage("_ alone cannot be a name").hint("Write, for example: let _answer = …;"))
        }
        ParseErrorType::Reserved(word) => (index, reserved(word)),
        ParseErrorType::ExprTooDeep => (
            index,
            Error::new(Code::Usage, "This is nested more deeply than a script may be")
                .hint("Split it into several lines."),
        ),
        ParseErrorType::FnDuplicatedDefinition(name, _) => {
            (index, Error::usage(format!("The function {name} is defined twice")))
        }
        ParseErrorType::WrongFnDefinition => (
            index,
            Error::usage("A function cannot be defined inside a block")
                .hint("Move it to the top level, or look above for a missing }."),
        ),
        ParseErrorType::DuplicatedProperty(name) => (index, Error::usage(format!("{name} is given twice in this map"))),
        ParseErrorType::AssignmentToConstant(name) => {
            (index, Error::usage(format!("{name} is a constant, and cannot be changed")).hint("Declare it with let."))
        }
        ParseErrorType::LoopBreak => (
            index,
            Error::usage(format!("{} only works inside a loop", token.text))
                .hint("Inside a block that starts with ||, use return."),
        ),
        ParseErrorType::MismatchedType(..) if token.kind == Kind::Text => (
            index,
            Error::usage("A condition must be true or false, but this is text")
                .hint(format!("Did you mean exists({})?", token.text)),
        ),
        _ => match unbalanced(tokens).filter(|(at, _)| tokens[*at].line <= token.line) {
            Some(unbalanced) => unbalanced,
            None => match &**cause {
                _ if token.is("=")
                    && tokens[..index]
                        .iter()
                        .rev()
                        .take_while(|other| other.line == token.line)
                        .any(|other| other.is_any(&["if", "while"])) =>
                {
                    (index, Error::usage("To compare, write ==, not ="))
                }
                ParseErrorType::MissingToken(wanted, _) if wanted == "{" => (
                    index,
                    Error::usage("A { is missing here")
                        .hint("What if, for and while control goes between { and }, also when it is one line."),
                ),
                ParseErrorType::MissingToken(wanted, _) => {
                    (index, Error::usage(format!("A {wanted} is missing before this")))
                }
                ParseErrorType::VariableExpected | ParseErrorType::PropertyExpected | ParseErrorType::FnMissingName
                    if token.kind == Kind::Word =>
                {
                    (index, reserved(&token.text))
                }
                ParseErrorType::VariableExpected | ParseErrorType::PropertyExpected | ParseErrorType::FnMissingName => {
                    (index, Error::usage("A name is missing here"))
                }
                ParseErrorType::FnMissingParams(name) => (
                    index,
                    Error::usage(format!("The function {name} needs round brackets"))
                        .hint(format!("Write: fn {name}() {{ … }}")),
                ),
                ParseErrorType::UnexpectedEOF => (index, Error::usage("The script ends in the middle of this")),
                ParseErrorType::BadInput(LexError::MalformedNumber(_)) => (
                    index,
                    Error::usage(format!("{} is not a number", token.text)).hint("If it is text, put it in quotes."),
                ),
                _ if token.is("++") => (index, Error::usage("There is no ++").hint("Write: n += 1;")),
                _ => (index, Error::usage(format!("{} is not expected here", token.text))),
            },
        },
    };
    source.failure_at(at, error)
}

/// The first bracket that has no partner.
fn unbalanced(tokens: &[Token]) -> Option<(usize, Error)> {
    let partner = |open: &Token| match open.text.chars().last() {
        Some('(') => ")",
        Some('[') => "]",
        _ => "}",
    };
    let unclosed = |at: usize| {
        (
            at,
            Error::usage(format!("This {} is never closed", tokens[at].text))
                .hint(format!("Add the missing {}.", partner(&tokens[at]))),
        )
    };
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.opens_bracket() {
            open.push(index);
        } else if token.closes_bracket() {
            match open.pop() {
                Some(at) if token.is(partner(&tokens[at])) => {}
                Some(at) => return Some(unclosed(at)),
                None => {
                    return Some((
                        index,
                        Error::usage(format!("This {} closes nothing", token.text))
                            .hint("Remove it, or add its opening bracket."),
                    ));
                }
            }
        }
    }
    open.pop().map(unclosed)
}
