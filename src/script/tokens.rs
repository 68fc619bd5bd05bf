//! Splitting a script into tokens, and mending what keyboards and word processors do to them.

use crate::base::Error;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Number,
    Text,
    Sign,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// As Rhai wants it.
    pub text: String,
    /// The spaces and comments before it.
    pub gap: String,
    /// Where the user wrote it, from 1, and how many characters long.
    pub line: usize,
    pub column: usize,
    pub length: usize,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        self.kind != Kind::Text && self.text == text
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub fn opens_bracket(&self) -> bool {
        self.is_any(&["(", "[", "?[", "{", "#{"])
    }

    pub fn closes_bracket(&self) -> bool {
        self.is_any(&[")", "]", "}"])
    }
}

pub struct Scan {
    pub tokens: Vec<Token>,
    /// What follows the last token.
    pub tail: String,
    /// Each with the index of its token.
    pub faults: Vec<(usize, Error)>,
}

const LONG_SIGNS: [&str; 23] = [
    "..=", "#{", "::", "=>", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "..", "?.", "??", "?[",
    "**", "<<", ">>", "++",
];
const DOUBLE_QUOTES: [char; 7] = ['"', '“', '”', '„', '＂', '「', '」'];
const SINGLE_QUOTES: [char; 4] = ['\'', '‘', '’', '＇'];

/// What a character outside a string was meant to be.
fn plain(c: char) -> char {
    match c {
        '\n' | '\t' => c,
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => ' ',
        _ if c.is_whitespace() => ' ',
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '。' => '.',
        '、' => ',',
        '【' => '[',
        '】' => ']',
        '–' | '−' => '-',
        _ => c,
    }
}

struct Scanner {
    chars: Vec<char>,
    at: usize,
    line: usize,
    line_start: usize,
    faults: Vec<Error>,
}

/// `text` has `\n` for every line end.
pub fn scan(text: &str) -> Scan {
    let mut scanner = Scanner { chars: text.chars().collect(), at: 0, line: 1, line_start: 0, faults: Vec::new() };
    let (mut tokens, mut faults) = (Vec::new(), Vec::new());
    loop {
        let gap = scanner.gap();
        let (start, line, column) = (scanner.at, scanner.line, scanner.at - scanner.line_start + 1);
        let Some((kind, text)) = scanner.token() else { return Scan { tokens, tail: gap, faults } };
        faults.extend(scanner.faults.drain(..).take(1).map(|fault| (tokens.len(), fault)));
        tokens.push(Token { kind, text, gap, line, column, length: scanner.at - start });
    }
}

impl Scanner {
    fn peek(&self, ahead: usize) -> Option<char> {
        self.chars.get(self.at + ahead).copied()
    }

    fn sees(&self, text: &str) -> bool {
        text.chars().enumerate().all(|(ahead, c)| self.peek(ahead).map(plain) == Some(c))
    }

    fn take(&mut self, count: usize) -> String {
        let end = (self.at + count).min(self.chars.len());
        for index in (self.at..end).filter(|index| self.chars[*index] == '\n') {
            (self.line, self.line_start) = (self.line + 1, index + 1);
        }
        self.chars[std::mem::replace(&mut self.at, end)..end].iter().collect()
    }

    fn take_plain(&mut self, count: usize) -> String {
        self.take(count).chars().map(plain).collect()
    }

    fn count_while(&self, from: usize, test: impl Fn(char) -> bool) -> usize {
        from + self.chars.iter().skip(self.at + from).take_while(|c| test(**c)).count()
    }

    fn gap(&mut self) -> String {
        let mut gap = String::new();
        loop {
            gap += &self.take_plain(self.count_while(0, |c| plain(c).is_whitespace()));
            if self.sees("//") || (self.at == 0 && self.sees("#!")) {
                self.take(2);
                gap += "//";
                gap += &self.take(self.count_while(0, |c| c != '\n'));
            } else if let Some(comment) = self.block_comment() {
                gap += &comment;
            } else {
                return gap;
            }
        }
    }

    /// Takes nothing unless one starts here and also ends.
    fn block_comment(&mut self) -> Option<String> {
        let (start, mut comment, mut depth) = ((self.at, self.line, self.line_start), String::new(), 0);
        while self.peek(0).is_some() && (depth > 0 || comment.is_empty() && self.sees("/*")) {
            let change = i32::from(self.sees("/*")) - i32::from(self.sees("*/"));
            comment += &if change == 0 { self.take(1) } else { self.take_plain(2) };
            depth += change;
        }
        if depth > 0 {
            (self.at, self.line, self.line_start) = start;
        }
        (depth == 0 && !comment.is_empty()).then_some(comment)
    }

    fn token(&mut self) -> Option<(Kind, String)> {
        let first = self.peek(0)?;
        let hashes = self.count_while(0, |c| c == '#');
        Some(match plain(first) {
            _ if DOUBLE_QUOTES.contains(&first) => (Kind::Text, self.string(&DOUBLE_QUOTES)),
            _ if SINGLE_QUOTES.contains(&first) => (Kind::Text, self.string(&SINGLE_QUOTES)),
            '`' => (Kind::Text, self.template()),
            '#' if self.peek(hashes) == Some('"') => (Kind::Text, self.raw_string(hashes)),
            '#' if !self.sees("#{") => {
                self.faults.push(Error::usage("A comment starts with //, not with #").hint("Write: // your note"));
                (Kind::Sign, self.take(self.count_while(0, |c| c != '\n')))
            }
            '/' if self.sees("/*") => {
                let error = Error::usage("This comment never ends, so nothing below it would run");
                self.faults.push(error.hint("End it with */. Each /* needs its own."));
                let mark = self.take_plain(2);
                (Kind::Sign, mark + self.take(self.chars.len()).as_str())
            }
            '0'..='9' => (Kind::Number, self.number()),
            c if c.is_alphabetic() || c == '_' => (
                Kind::Word,
                self.take_plain(self.count_while(0, |c| {
                    plain(c).is_alphanumeric() || plain(c) == '_' || unicode_normalization::char::is_combining_mark(c)
                })),
            ),
            _ => (
                Kind::Sign,
                self.take_plain(LONG_SIGNS.iter().find(|sign| self.sees(sign)).map_or(1, |sign| sign.len())),
            ),
        })
    }

    fn number(&mut self) -> String {
        let in_number = |c: char| plain(c).is_ascii_alphanumeric() || c == '_';
        let mut length = self.count_while(0, in_number);
        if self.peek(length).map(plain) == Some('.') && self.peek(length + 1).is_some_and(|c| plain(c).is_ascii_digit())
        {
            length = self.count_while(length + 1, in_number);
        }
        let number = self.take_plain(length);
        if number.len() > 1 && number.starts_with('0') && number.chars().all(|c| c.is_ascii_digit()) {
            self.faults.push(
                Error::usage("A number cannot start with 0, because the 0 would be lost")
                    .hint(format!("Put it in quotes: \"{number}\"")),
            );
        } else if number.ends_with('s') && crate::base::text::parse_duration(&number).is_ok() {
            self.faults.push(Error::usage("A time with a unit goes in quotes").hint(format!("Write: \"{number}\"")));
        }
        number
    }

    /// Whether what follows a quote at `ahead` can only come after a whole string.
    fn ends_string(&self, ahead: usize) -> bool {
        let next = self.count_while(ahead + 1, |c| c != '\n' && plain(c).is_whitespace());
        let word: String = self.chars.iter().skip(self.at + next).take(3).map(|c| plain(*c)).collect();
        self.peek(next).is_none_or(|c| "\n),;.]}+:=!&|<>{/".contains(plain(c)))
            || ["as ", "in "].contains(&word.as_str())
    }

    /// Where the string that starts here ends. The same marks inside it stay as they are.
    fn closing_quote(&self, quotes: &[char]) -> Option<usize> {
        let (mut ahead, mut candidates, mut nested) = (1, Vec::new(), 0);
        while let Some(c) = self.peek(ahead).filter(|c| *c != '\n') {
            match c {
                '\\' => ahead += 1,
                '"' if self.peek(0) == Some('"') => return Some(ahead),
                '“' | '「' if self.peek(0) != Some('"') && !self.ends_string(ahead) => nested += 1,
                '”' | '」' if nested > 0 => nested -= 1,
                _ if quotes.contains(&c) && self.ends_string(ahead) => candidates.push(ahead),
                _ => {}
            }
            // A straight quote further on may still close a straight one, so only others are settled at once.
            if self.peek(0) != Some('"') && !candidates.is_empty() {
                break;
            }
            ahead += 1;
        }
        candidates.first().copied()
    }

    fn string(&mut self, quotes: &[char]) -> String {
        let Some(end) = self.closing_quote(quotes) else {
            let rest = self.take(self.count_while(0, |c| c != '\n'));
            let hint = if rest.contains("\\\"") {
                "A \\ before a quote keeps the text going. For a \\ itself, write \\\\."
            } else {
                "End it with \" on the same line."
            };
            self.faults.push(Error::usage("This text has no closing quote").hint(hint));
            return rest;
        };
        let written = self.take(end + 1);
        let inside: String = written.chars().skip(1).take(end - 1).collect();
        self.faults.extend(string_fault(&inside));
        let is_letter = written.starts_with('\'')
            && written.ends_with('\'')
            && inside.trim_start_matches('\\').chars().count() <= 1
            && !inside.is_empty();
        if is_letter {
            return written;
        }
        let (mut literal, mut chars) = (String::from('"'), inside.chars());
        while let Some(c) = chars.next() {
            match (c, if c == '\\' { chars.next() } else { None }) {
                (_, Some('\'')) => literal.push('\''),
                (_, Some(escaped)) => literal.extend([c, escaped]),
                ('"', None) => literal.push_str("\\\""),
                _ => literal.push(c),
            }
        }
        literal + "\""
    }

    fn raw_string(&mut self, hashes: usize) -> String {
        let (mut literal, end) = (self.take(hashes + 1), format!("\"{}", "#".repeat(hashes)));
        while self.peek(0).is_some() && !self.sees(&end) {
            literal += &self.take(1);
        }
        literal + self.take(end.len()).as_str()
    }

    /// A string in backticks, with the code in its `${…}` left as it is.
    fn template(&mut self) -> String {
        let mut literal = self.take_plain(1);
        // The open braces of each `${`, and `None` for each template inside one.
        let mut open: Vec<Option<usize>> = vec![None];
        while let (Some(c), Some(innermost)) = (self.peek(0), open.last().copied()) {
            match (c, innermost) {
                ('`', None) => _ = open.pop(),
                ('`', Some(_)) => open.push(None),
                ('$', None) if self.peek(1) == Some('{') => open.push(Some(0)),
                ('}', Some(1)) => _ = open.pop(),
                ('{' | '}', Some(depth)) => {
                    *open.last_mut().expect("it is open") = Some(if c == '{' { depth + 1 } else { depth - 1 })
                }
                _ => {}
            }
            literal += &self.take(1);
        }
        if !open.is_empty() {
            self.faults.push(Error::usage("This text has no closing backtick").hint("End it with `."));
        }
        literal
    }
}

/// What Rhai would refuse, or silently get wrong, in a string in plain quotes.
fn string_fault(inside: &str) -> Option<Error> {
    let in_backticks = format!("Write it in backticks: `{inside}`");
    if inside.contains("${") && inside.contains('}') {
        return Some(Error::usage("${…} is only filled in between backticks, not between quotes").hint(in_backticks));
    }
    let is_path = inside.starts_with(|c: char| c.is_ascii_uppercase())
        && inside[1..].starts_with(":\\")
        && !inside[1..].starts_with(":\\\\")
        && !inside[1..].starts_with(":\\n");
    let mut rest = inside;
    while let Some((_, after)) = rest.split_once('\\') {
        let letter = after.chars().next()?;
        let digits =
            [('x', 2), ('u', 4), ('U', 8)].iter().find(|(known, _)| *known == letter).map(|(_, digits)| *digits);
        let is_valid = digits.map_or("\\ntr\"'\n".contains(letter), |digits| {
            after[1..].bytes().take_while(u8::is_ascii_hexdigit).count() >= digits
        });
        if is_path || !is_valid {
            return Some(
                Error::usage(format!("Between quotes, \\{letter} is not a backslash and a {letter}"))
                    .hint(in_backticks),
            );
        }
        rest = &after[letter.len_utf8()..];
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    fn mended(text: &str) -> String {
        let scan = super::scan(text);
        scan.tokens.iter().flat_map(|token| [token.gap.as_str(), &token.text]).chain([scan.tail.as_str()]).collect()
    }

    #[test]
    fn marks_are_mended_outside_strings_and_kept_inside() {
        let cases = [
            ("tap(“Sign in”)；", r#"tap("Sign in");"#),
            ("tap（\"登录（新）\"）；// 好。", "tap(\"登录（新）\");// 好。"),
            ("tap('Don't allow');", r#"tap("Don't allow");"#),
            ("tap('Say \"hi\"');", r#"tap("Say \"hi\"");"#),
            ("tap(“Allow “Shop” now”);", r#"tap("Allow “Shop” now");"#),
            ("fill(\"“A”, B\",\u{a0}\"x”);", "fill(\"“A”, B\", \"x\");"),
            ("s.split(',') + `a ${ #{b: `}`}.b } “c”`", "s.split(',') + `a ${ #{b: `}`}.b } “c”`"),
        ];
        for (typed, clean) in cases {
            assert_eq!(mended(typed), clean);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_clean_string_is_never_changed(text in any::<String>()) {
            let call = format!("tap({});", crate::base::text::quoted(&text));
            prop_assert_eq!(mended(&call), call.clone());
            prop_assert_eq!(rhai::Engine::new_raw().eval::<String>(&call[3..call.len() - 1]).unwrap(), text);
        }

        #[test]
        fn mending_keeps_every_line_where_it_was(text in "[a1 \n\"'“”`#/*\\\\${}（；]{0,40}") {
            prop_assert_eq!(mended(&text).matches('\n').count(), text.matches('\n').count());
        }
    }
}
