//! Targets: what a script asks for. They print as the script would write them.

use super::fold::fold;
use super::selector::Selector;
use crate::base::geometry::{Coordinate, Direction, Rect, Size};
use crate::base::text::quoted;
use crate::base::{Error, Result};
use regex::{Regex, RegexBuilder};
use std::fmt;

/// Deep enough for any target that a person can read.
const MAX_PARTS: usize = 32;
/// Starts the name of a picture that the project keeps.
pub const RESOURCE: &str = "@res:";

#[derive(Clone, Debug)]
pub struct Target {
    pub matcher: Matcher,
    pub narrowings: Vec<Narrowing>,
}

/// A text as it was written, and folded.
#[derive(Clone, Debug)]
pub struct Phrase {
    pub written: String,
    pub folded: String,
}

#[derive(Clone, Debug)]
pub enum Matcher {
    Label(Phrase),
    Containing(Phrase),
    /// A label or an id, and failing that, part of one.
    Loose(Phrase),
    Matching(Regex),
    Id(String),
    Selector(Selector),
    Image(ImageTarget),
    /// A text that is read from the pixels.
    Ocr(Box<Matcher>),
}

#[derive(Clone, Debug, Default)]
pub struct ImageTarget {
    /// As the script names it.
    pub file: String,
    pub threshold: Option<f64>,
    pub any_colour: bool,
}

impl Matcher {
    /// Whether only a picture can show it.
    pub fn is_visual(&self) -> bool {
        matches!(self, Self::Image(_) | Self::Ocr(_))
    }

    /// Whether it goes by what a text says.
    pub fn is_worded(&self) -> bool {
        matches!(self, Self::Label(_) | Self::Containing(_) | Self::Loose(_) | Self::Matching(_))
    }

    /// The text that it looks for.
    pub fn words(&self) -> Option<&str> {
        match self {
            Self::Label(phrase) | Self::Containing(phrase) | Self::Loose(phrase) => Some(&phrase.written),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Narrowing {
    /// On that side of the anchor.
    Beside(Direction, Target),
    Near(Target),
    Inside(Target),
    InRegion(Region),
    /// Counted from 1, in reading order.
    Nth(usize),
    /// Also what is in the page but not showing.
    OrHidden,
}

/// Left, top, right and bottom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region(pub [Coordinate; 4]);

impl Region {
    pub const NAMES: [&str; 4] = ["top", "bottom", "left", "right"];

    /// A half of the screen.
    pub fn named(name: &str) -> Option<Self> {
        let percents = [[0., 0., 100., 50.], [0., 50., 100., 100.], [0., 0., 50., 100.], [50., 0., 100., 100.]];
        Self::NAMES.iter().position(|known| *known == name).map(|index| Self(percents[index].map(Coordinate::Percent)))
    }

    pub fn on(self, size: Size) -> Rect {
        let [left, top, right, bottom] = self.0;
        [left.within(size.width), top.within(size.height), right.within(size.width), bottom.within(size.height)].into()
    }
}

impl Phrase {
    pub(super) fn new(text: &str) -> Result<Self> {
        let folded = fold(text);
        if folded.is_empty() {
            return Err(Error::usage("A target cannot be an empty text"));
        }
        Ok(Self { written: text.to_owned(), folded })
    }
}

/// Compiles a regular expression that a user wrote.
pub fn regex(pattern: &str) -> Result<Regex> {
    RegexBuilder::new(pattern).size_limit(4 << 20).build().map_err(|cause| {
        let cause = cause.to_string();
        let reason = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::usage(format!("{} is not a valid pattern: {reason}", quoted(pattern)))
    })
}

impl From<Matcher> for Target {
    fn from(matcher: Matcher) -> Self {
        Self { matcher, narrowings: Vec::new() }
    }
}

impl Target {
    /// A plain string: a `@res:` picture or a selector if it is shaped like one, else a label.
    pub fn parse(text: &str) -> Result<Self> {
        if text.starts_with(RESOURCE) {
            return Ok(Matcher::Image(ImageTarget { file: text.to_owned(), ..ImageTarget::default() }).into());
        }
        if Selector::is_shaped(text) { Ok(Matcher::Selector(Selector::parse(text)?).into()) } else { Self::label(text) }
    }

    pub fn label(text: &str) -> Result<Self> {
        Ok(Matcher::Label(Phrase::new(text)?).into())
    }

    pub fn containing(text: &str) -> Result<Self> {
        Ok(Matcher::Containing(Phrase::new(text)?).into())
    }

    pub fn loosely(text: &str) -> Result<Self> {
        Ok(Matcher::Loose(Phrase::new(text)?).into())
    }

    pub fn matching(pattern: &str) -> Result<Self> {
        Ok(Matcher::Matching(regex(pattern)?).into())
    }

    pub fn id(name: &str) -> Result<Self> {
        Ok(Matcher::Id(Phrase::new(name)?.written).into())
    }

    pub fn narrowed(mut self, narrowing: Narrowing) -> Result<Self> {
        self.narrowings.push(narrowing);
        if self.parts() > MAX_PARTS {
            return Err(Error::usage(format!("A target can have at most {MAX_PARTS} parts")));
        }
        Ok(self)
    }

    fn parts(&self) -> usize {
        1 + self.narrowings.iter().map(|narrowing| narrowing.anchor().map_or(1, Self::parts)).sum::<usize>()
    }

    /// Whether it only says what a text is like, and so can be held against any text.
    pub fn is_wording(&self) -> bool {
        self.narrowings.is_empty() && self.matcher.is_worded() && !matches!(self.matcher, Matcher::Loose(_))
    }

    /// The target without its narrowings.
    pub fn bare(&self) -> Self {
        self.matcher.clone().into()
    }
}

impl Narrowing {
    pub fn anchor(&self) -> Option<&Target> {
        match self {
            Self::Beside(_, anchor) | Self::Near(anchor) | Self::Inside(anchor) => Some(anchor),
            Self::InRegion(_) | Self::Nth(_) | Self::OrHidden => None,
        }
    }
}

impl fmt::Display for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Matcher::Label(label) if Selector::is_shaped(&label.written) || label.written.starts_with(RESOURCE) => {
                write!(f, "label({})", quoted(&label.written))
            }
            Matcher::Label(label) => f.write_str(&quoted(&label.written)),
            Matcher::Containing(part) => write!(f, "containing({})", quoted(&part.written)),
            Matcher::Loose(text) => write!(f, "loosely({})", quoted(&text.written)),
            Matcher::Matching(pattern) => write!(f, "matching({})", quoted(pattern.as_str())),
            Matcher::Id(name) => write!(f, "id({})", quoted(name)),
            Matcher::Selector(selector) => f.write_str(&quoted(&selector.written)),
            Matcher::Ocr(wording) => write!(f, "ocr({wording})"),
            Matcher::Image(ImageTarget { file, threshold, any_colour }) => {
                let options = threshold
                    .map(|it| format!("threshold: {it}"))
                    .into_iter()
                    .chain(any_colour.then(|| "colour: false".into()));
                match options.collect::<Vec<_>>().join(", ").as_str() {
                    "" => write!(f, "image({})", quoted(file)),
                    options => write!(f, "image({}, #{{{options}}})", quoted(file)),
                }
            }
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.matcher.fmt(f)?;
        self.narrowings.iter().try_for_each(|narrowing| match narrowing {
            Narrowing::Beside(Direction::Up, anchor) => write!(f, ".above({anchor})"),
            Narrowing::Beside(Direction::Down, anchor) => write!(f, ".below({anchor})"),
            Narrowing::Beside(side, anchor) => write!(f, ".{}_of({anchor})", side.name()),
            Narrowing::Near(anchor) => write!(f, ".near({anchor})"),
            Narrowing::Inside(anchor) => write!(f, ".inside({anchor})"),
            Narrowing::InRegion(region) => write!(f, ".inside({region})"),
            Narrowing::Nth(number) => write!(f, ".nth({number})"),
            Narrowing::OrHidden => f.write_str(".or_hidden()"),
        })
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [left, top, right, bottom] = self.0;
        match Self::NAMES.into_iter().find(|name| Self::named(name) == Some(*self)) {
            Some(name) => write!(f, "region(\"{name}\")"),
            None => write!(f, "region({left}, {top}, {right}, {bottom})"),
        }
    }
}
