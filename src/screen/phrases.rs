//! The word lists of `phrases.toml`, and holding a label against them.

use super::fold::{fold, holds_words};
use serde::Deserialize;
use std::sync::LazyLock;

#[derive(Deserialize)]
pub struct Phrases {
    pub dismiss: List,
    pub skip: List,
    pub decline: List,
    pub deferring: List,
    pub error: List,
    pub risky: List,
    pub consent: List,
    pub confirm: List,
}

pub static PHRASES: LazyLock<Phrases> =
    LazyLock::new(|| toml::from_str(include_str!("phrases.toml")).expect("the built-in phrases are valid"));

#[derive(Deserialize)]
#[serde(from = "Vec<String>")]
pub struct List(Vec<(String, bool)>);

impl From<Vec<String>> for List {
    fn from(phrases: Vec<String>) -> Self {
        Self(phrases.iter().map(|phrase| (words(phrase), phrase.ends_with('*'))).collect())
    }
}

/// Folded, with single spaces in place of punctuation.
pub fn words(text: &str) -> String {
    let folded = fold(text);
    folded
        .split(|c: char| !c.is_alphanumeric() && c != '\'')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

impl List {
    pub fn has(&self, label: &str) -> bool {
        let label = words(label);
        self.0.iter().any(|(phrase, _)| *phrase == label)
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        let text = words(text);
        let starts_a_word = |stem: &str| text.match_indices(stem).any(|(at, _)| at == 0 || text[..at].ends_with(' '));
        // Korean joins its endings to the word.
        let is_korean = |phrase: &str| phrase.starts_with(|c| ('가'..='힣').contains(&c));
        self.0.iter().any(|(phrase, is_stem)| {
            if *is_stem || is_korean(phrase) { starts_a_word(phrase) } else { holds_words(&text, phrase) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::PHRASES;

    #[test]
    fn a_phrase_is_whole_words_in_any_case_and_punctuation() {
        assert!(
            ["No, thanks!", "SPÄTER", "不用了，谢谢", "J’ai compris"].iter().all(|label| PHRASES.dismiss.has(label))
        );
        assert!(!["Watch later", "稍后再看", "OK", "Not now, delete"].iter().any(|label| PHRASES.dismiss.has(label)));
        assert!(
            ["Deleting…", "btn_send", "确认删除吗", "삭제하시겠습니까"]
                .iter()
                .all(|text| PHRASES.risky.occurs_in(text))
        );
        assert!(!["Display", "Silver", "Poster"].iter().any(|text| PHRASES.risky.occurs_in(text)));
    }

    #[test]
    fn nothing_that_healing_may_tap_is_also_forbidden() {
        for (phrase, _) in &PHRASES.dismiss.0 {
            assert!(
                ![&PHRASES.decline, &PHRASES.skip, &PHRASES.confirm].iter().any(|list| list.has(phrase)),
                "{phrase}"
            );
            assert!(
                ![&PHRASES.risky, &PHRASES.consent, &PHRASES.error].iter().any(|list| list.occurs_in(phrase)),
                "{phrase}"
            );
        }
    }
}
