//! hon's selector grammar: an optional type, then any number of `[attribute=value]` and `:state` tests.

use super::fold::fold_keeping_case;
use super::{Flags, Node};
use crate::base::text::{offer, quoted};
use crate::base::{Error, Result};

#[derive(Clone, Debug)]
pub struct Selector {
    pub written: String,
    class: Option<String>,
    tests: Vec<Test>,
}

#[derive(Clone, Debug)]
enum Test {
    Compare(Attribute, Operator, String),
    Present(Attribute),
    State(Flags),
}

#[derive(Clone, Copy, Debug)]
enum Attribute {
    Text,
    Description,
    Hint,
    Label,
    Id,
    Class,
    Package,
    State(Flags),
}

#[derive(Clone, Copy, Debug)]
enum Operator {
    Equals,
    Contains,
    Starts,
    Ends,
}

const OPERATORS: [(&str, Operator); 4] =
    [("=", Operator::Equals), ("~=", Operator::Contains), ("^=", Operator::Starts), ("$=", Operator::Ends)];

const ATTRIBUTES: [(&str, Attribute); 12] = [
    ("text", Attribute::Text),
    ("description", Attribute::Description),
    ("desc", Attribute::Description),
    ("content-desc", Attribute::Description),
    ("hint", Attribute::Hint),
    ("id", Attribute::Id),
    ("resource-id", Attribute::Id),
    ("resourceId", Attribute::Id),
    ("type", Attribute::Class),
    ("class", Attribute::Class),
    ("package", Attribute::Package),
    ("bundleName", Attribute::Package),
];

/// Only what is showing is ever matched, so `visible` asks for nothing more.
const STATES: [(&str, Flags); 9] = [
    ("visible", Flags::empty()),
    ("clickable", Flags::CLICKABLE),
    ("enabled", Flags::ENABLED),
    ("focused", Flags::FOCUSED),
    ("checked", Flags::CHECKED),
    ("selected", Flags::SELECTED),
    ("scrollable", Flags::SCROLLABLE),
    ("checkable", Flags::CHECKABLE),
    ("longClickable", Flags::LONG_CLICKABLE),
];

const TEXT_TESTS: [(&str, Operator); 2] = [("has-text", Operator::Contains), ("text-is", Operator::Equals)];

fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
}

fn names<T>(table: &[(&'static str, T)]) -> Vec<&'static str> {
    table.iter().map(|(name, _)| *name).collect()
}

/// Splits a leading name off `text`.
fn name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c)).unwrap_or(text.len()))
}

fn class(text: &str) -> (Option<&str>, &str) {
    match text.strip_prefix('*') {
        Some(rest) => (None, rest),
        None => {
            let (class, rest) = name(text);
            (Some(class).filter(|class| !class.is_empty()), rest)
        }
    }
}

impl Selector {
    /// Whether `text` is meant as a selector. `Total: 5` and `[Ad] Shoes` are not.
    pub fn is_shaped(text: &str) -> bool {
        let (_, rest) = class(text.trim());
        if let Some(inside) = rest.strip_prefix('[') {
            let (attribute, after) = name(inside.trim_start());
            let after = after.trim_start();
            let compares = after.strip_prefix(['~', '^', '$', '*', '!', '|']).unwrap_or(after).starts_with('=');
            let ends = after.strip_prefix(']').is_some_and(|next| next.is_empty() || next.starts_with(['[', ':']));
            return (compares && !attribute.is_empty()) || (ends && look_up(&ATTRIBUTES, attribute).is_some());
        }
        rest.strip_prefix(':').map(name).is_some_and(|(state, after)| {
            let ends = after.is_empty() || after.starts_with(['[', ':']);
            (ends && look_up(&STATES, state).is_some()) || look_up(&TEXT_TESTS, state).is_some()
        })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let (class, mut rest) = class(text.trim());
        let mut tests = Vec::new();
        while !rest.is_empty() {
            let parsed = match (rest.strip_prefix('['), rest.strip_prefix(':')) {
                (Some(inside), _) => attribute_test(inside),
                (_, Some(state)) => state_test(state),
                _ => Err(Error::usage(format!("{} cannot follow there", quoted(rest)))
                    .hint("A selector has no spaces or > between its parts. Narrow it with .inside(…) instead.")),
            };
            let (test, after) = parsed.map_err(|error| {
                Error { message: format!("In the selector {}, {}", quoted(text), error.message), ..error }
                    .hint(format!("If this is a text on the screen, write label({}).", quoted(text)))
            })?;
            tests.push(test);
            rest = after;
        }
        Ok(Self { written: text.to_owned(), class: class.map(str::to_owned), tests })
    }

    pub fn matches(&self, node: &Node) -> bool {
        let class_fits = |class: &String| class.rsplit('.').next() == Some(node.short_class());
        self.class.as_ref().is_none_or(class_fits) && self.tests.iter().all(|test| test.passes(node))
    }
}

fn attribute_test(text: &str) -> Result<(Test, &str)> {
    let (name, rest) = name(text.trim_start());
    let attribute = look_up(&ATTRIBUTES, name).or(look_up(&STATES, name).map(Attribute::State)).ok_or_else(|| {
        Error::usage(format!("{} is not an attribute", quoted(name))).hint(offer(name, &names(&ATTRIBUTES)))
    })?;
    let rest = rest.trim_start();
    if let Some(rest) = rest.strip_prefix(']') {
        return Ok((Test::Present(attribute), rest));
    }
    let (operator, rest) = OPERATORS
        .iter()
        .find_map(|(sign, operator)| Some((*operator, rest.strip_prefix(sign)?)))
        .ok_or_else(|| Error::usage(format!("{name} must be followed by =, ~=, ^= or $=")))?;
    let (value, rest) = value(rest, ']')?;
    Ok((Test::Compare(attribute, operator, value), rest))
}

fn state_test(text: &str) -> Result<(Test, &str)> {
    let (name, rest) = name(text);
    if let Some(flags) = look_up(&STATES, name) {
        return Ok((Test::State(flags), rest));
    }
    let operator = look_up(&TEXT_TESTS, name).ok_or_else(|| {
        Error::usage(format!(":{name} is not a state"))
            .hint(offer(name, &[names(&STATES), names(&TEXT_TESTS)].concat()))
    })?;
    let rest = rest.strip_prefix('(').ok_or_else(|| Error::usage(format!(":{name} needs a text in brackets")))?;
    let (value, rest) = value(rest, ')')?;
    Ok((Test::Compare(Attribute::Label, operator, value), rest))
}

/// Reads a value, quoted or not, and the bracket that closes it.
fn value(text: &str, close: char) -> Result<(String, &str)> {
    let unclosed = |mark: char| Error::usage(format!("a closing {mark} is missing"));
    let text = text.trim_start();
    let Some(quote) = text.chars().next().filter(|c| matches!(c, '"' | '\'')) else {
        let (value, rest) = text.split_once(close).ok_or_else(|| unclosed(close))?;
        return Ok((fold_keeping_case(value), rest));
    };
    let (mut value, mut chars) = (String::new(), text[1..].chars());
    loop {
        match chars.next().ok_or_else(|| unclosed(quote))? {
            '\\' => value.extend(chars.next()),
            c if c == quote => break,
            c => value.push(c),
        }
    }
    let rest = chars.as_str().trim_start().strip_prefix(close).ok_or_else(|| unclosed(close))?;
    Ok((fold_keeping_case(&value), rest))
}

impl Test {
    fn passes(&self, node: &Node) -> bool {
        match self {
            Self::State(flags) | Self::Present(Attribute::State(flags)) => node.is(*flags),
            Self::Present(attribute) => !attribute.values(node)[0].is_empty(),
            Self::Compare(attribute, operator, wanted) => {
                attribute.values(node).into_iter().map(fold_keeping_case).any(|value| match operator {
                    Operator::Equals => *value == *wanted,
                    Operator::Contains => value.contains(wanted),
                    Operator::Starts => value.starts_with(wanted),
                    Operator::Ends => value.ends_with(wanted),
                })
            }
        }
    }
}

impl Attribute {
    /// The long and the short spelling of the node's value.
    fn values(self, node: &Node) -> [&str; 2] {
        match self {
            Self::Text => [&node.text; 2],
            Self::Description => [&node.description; 2],
            Self::Hint => [&node.hint; 2],
            Self::Label => [node.label(); 2],
            Self::Id => [&node.id, node.short_id()],
            Self::Class => [&node.class, node.short_class()],
            Self::Package => [&node.package; 2],
            Self::State(flags) => [if node.is(flags) { "true" } else { "false" }; 2],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn field() -> Node {
        Node {
            class: "android.widget.EditText".into(),
            id: "com.example:id/email".into(),
            hint: "邮箱地址".into(),
            flags: Flags::ENABLED | Flags::CLICKABLE,
            ..Node::default()
        }
    }

    #[test]
    fn each_form_of_the_grammar_selects() {
        let selects = |text| Selector::is_shaped(text) && Selector::parse(text).unwrap().matches(&field());
        for text in [
            "[id=email]",
            "EditText[hint~=邮箱]:visible",
            "*[hint^='邮箱']",
            "[hint$=\"地址\"]:clickable",
            "[hint]",
            "EditText:has-text(\"箱\")",
            ":text-is(邮箱地址)",
            "[resource-id=com.example:id/email]",
            "[checked=false]",
        ] {
            assert!(selects(text), "{text}");
        }
        for text in ["[id=Email]", "Button[id=email]", "[id=email]:checked", "[text]", ":text-is(邮箱)"] {
            assert!(!selects(text), "{text}");
        }
    }

    #[test]
    fn ordinary_texts_are_not_selectors() {
        for text in ["Total: 5", "[Ad] Shoes", "Button", "12:30", "Status:enabled for all", "https://a.b/?x=1", "[1]"] {
            assert!(!Selector::is_shaped(text), "{text}");
        }
    }

    #[test]
    fn a_fault_names_itself() {
        let fault = |text| Selector::parse(text).map(|_| ()).unwrap_err();
        assert_eq!(fault("[txet=OK]").hints[0], "Did you mean text?");
        assert_eq!(fault("[id=a]:enabeld").hints[0], "Did you mean enabled?");
        assert!(fault("[id=a").message.ends_with("a closing ] is missing"));
        assert!(fault("[id*=a]").message.ends_with("id must be followed by =, ~=, ^= or $="));
        assert!(fault("[id=a] > Text").message.contains("cannot follow"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_quoted_value_selects_the_node_with_that_text(text in "\\PC{0,20}") {
            let selector = format!("[text=\"{}\"]", text.replace('\\', "\\\\").replace('"', "\\\""));
            let node = Node { text, ..Node::default() };
            prop_assert!(Selector::parse(&selector).unwrap().matches(&node));
        }

        #[test]
        fn any_text_is_a_selector_or_a_usage_error(text in "[a-z\\[\\]:=~\"'()\\\\ 邮]{0,16}|\\[id=.{0,8}") {
            match Selector::parse(&text) {
                Ok(selector) => prop_assert_eq!(selector.written, text),
                Err(error) => prop_assert_eq!(error.code, crate::base::Code::Usage),
            }
        }
    }
}
