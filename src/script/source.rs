//! One script's text: as the user wrote it, as Rhai wants it, and the way from a place in one to the other.

use super::semicolons;
use super::tokens::{self, Kind, Token};
use crate::base::Error;
use crate::base::events::{Failure, Location};
use rhai::Position;
use std::collections::HashMap;

pub struct Source {
    /// From the project's root.
    pub file: String,
    /// As written, with `\n` for every line end.
    pub written: String,
    pub clean: String,
    pub tokens: Vec<Token>,
    /// Where in `clean` the last token ends.
    end: usize,
    /// The line and column of each token in `clean`.
    places: Vec<(usize, usize)>,
    /// The tokens that got a semicolon.
    semicolons: Vec<usize>,
    /// For each round bracket that is closed, the token that does it.
    closers: HashMap<usize, usize>,
    faults: Vec<(usize, Error)>,
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}

fn closers(tokens: &[Token]) -> HashMap<usize, usize> {
    let mut open = Vec::new();
    let pair = |(index, token): (usize, &Token)| {
        open.extend(token.is("(").then_some(index));
        token.is(")").then(|| open.pop())?.map(|opener| (opener, index))
    };
    tokens.iter().enumerate().filter_map(pair).collect()
}

impl Source {
    /// For a file that is not Rhai.
    pub fn without_tokens(file: &str, text: &str) -> Self {
        let written = with_plain_line_ends(text);
        Self { clean: written.clone(), written, ..Self::new(file, "") }
    }

    pub fn new(file: &str, text: &str) -> Self {
        let written = with_plain_line_ends(text);
        let scan = tokens::scan(&written);
        let semicolons = semicolons::missing(&scan.tokens);
        let (mut clean, mut places, mut column) = (String::with_capacity(written.len()), Vec::new(), 1);
        let mut append = |text: &str| {
            clean.push_str(text);
            column = text.rsplit_once('\n').map_or(column + text.chars().count(), |(_, last)| 1 + last.chars().count());
            column
        };
        for (index, token) in scan.tokens.iter().enumerate() {
            places.push((token.line, append(&token.gap)));
            append(&token.text);
            append(if semicolons.binary_search(&index).is_ok() { ";" } else { "" });
        }
        append(&scan.tail);
        let end = clean.len() - scan.tail.len();
        Self {
            file: file.to_owned(),
            written,
            clean,
            end,
            closers: closers(&scan.tokens),
            tokens: scan.tokens,
            places,
            semicolons,
            faults: scan.faults,
        }
    }

    /// Whether one that was left out has been put after this token.
    pub fn semicolon_follows(&self, token: usize) -> bool {
        self.semicolons.binary_search(&token).is_ok()
    }

    /// The clean form, closed so that more statements can follow it.
    pub fn as_statements(&self) -> String {
        let code = self.clean[..self.end].trim();
        let is_block = code.ends_with('}') && !self.tokens[0].is_any(&["let", "const"]);
        format!("{code}{}", if is_block || code.ends_with(';') { "" } else { ";" })
    }

    /// The mistakes that splitting it into tokens showed.
    pub fn faults(&self) -> impl Iterator<Item = Failure> {
        self.faults.iter().map(|(token, error)| self.failure_at(*token, error.clone()))
    }

    pub fn failure_at(&self, token: usize, error: Error) -> Failure {
        Failure::at(self.location_of(token), error)
    }

    /// The token that one of Rhai's positions lies in or after.
    pub fn token_at(&self, position: Position) -> Option<usize> {
        let place = (position.line()?, position.position().unwrap_or(1));
        Some(self.places.partition_point(|start| *start <= place).saturating_sub(1))
    }

    pub fn location(&self, position: Position) -> Option<Location> {
        self.location_of(self.token_at(position)?)
    }

    /// The token, with its arguments if it is called.
    fn location_of(&self, index: usize) -> Option<Location> {
        let first = self.tokens.get(index)?;
        let last =
            self.tokens[index..=self.end_of_call(index)].iter().take_while(|token| token.line == first.line).last()?;
        Some(Location {
            file: self.file.clone(),
            line: first.line,
            column: first.column,
            length: last.column + last.length - first.column,
        })
    }

    /// The bracket that closes the call at `index`, or `index` itself if that is no call.
    pub fn end_of_call(&self, index: usize) -> usize {
        let name = index + if self.tokens.get(index + 1).is_some_and(|next| next.is("::")) { 2 } else { 0 };
        let closer = self.closers.get(&(name + 1)).filter(|_| self.tokens[index].kind == Kind::Word);
        closer.copied().unwrap_or(index)
    }
}

#[cfg(test)]
mod tests {
    use super::Source;

    const CLEAN: &str = r#"import "lib/a" as a;
const LIMIT = 3;
fn 登录(name) {
    let found = if name == "" { 1 } else { 2 };
    fill("Email", name); // who
    found + 1
}
fn is_home() {
    exists("Home")
}
let user = #{
    name: "Ada"
};
chain()
    .tap("Account")
    .done();
if exists("A") {
    tap("A");
}
else {
    back();
}
retry(|| {
    tap("B");
    expect("C");
});
switch user.name {
    "Ada" => tap("x"),
    _ => { back() }
}
do {
    back();
}
while exists("D");
let total = 1 +
    2;
try { tap("E") }
catch (error) {
    print(error);
}
expect("F");
"#;

    #[test]
    fn a_clean_script_is_left_alone() {
        assert_eq!(Source::new("a", CLEAN).clean, CLEAN);
    }

    #[test]
    fn every_semicolon_that_was_left_out_comes_back() {
        assert_eq!(Source::new("a", &CLEAN.replace(';', "").replace('\n', "\r\n")).clean, CLEAN);
    }

    #[test]
    fn a_position_after_a_mended_string_is_the_users_own() {
        let source = Source::new("a", "tap('\"\"'); expect(\"x\")");
        let column = source.clean.find("expect").unwrap() as u16 + 1;
        let location = source.location(rhai::Position::new(1, column)).unwrap();
        assert_eq!((location.column, location.length), (12, 11));
    }
}
