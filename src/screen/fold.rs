//! Folding a text to what a person would type for it.

use unicode_normalization::UnicodeNormalization;

/// Folds case, compatibility forms, kinds of space, quote and dash, and invisible marks.
pub fn fold(text: &str) -> String {
    let mut folded = fold_keeping_case(text);
    if folded.is_ascii() {
        folded.make_ascii_lowercase();
        return folded;
    }
    // Through upper case, so that a button in capitals matches: STRASSE and Straße, ΟΔΟΣ and οδος.
    let lower = folded.chars().flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    lower.collect::<String>().replace("i\u{307}", "i").nfkc().collect()
}

pub fn fold_keeping_case(text: &str) -> String {
    if text.is_ascii() {
        tidy(text.chars(), text.len())
    } else {
        tidy(text.chars().filter(|c| !is_invisible(*c)).map(plain).nfkc().map(plain), text.len())
    }
}

fn tidy(chars: impl Iterator<Item = char>, capacity: usize) -> String {
    let mut tidy = String::with_capacity(capacity);
    for c in chars.filter(|c| !is_invisible(*c)) {
        if !c.is_whitespace() {
            tidy.push(if c == '`' { '\'' } else { c });
        } else if !tidy.is_empty() && !tidy.ends_with(' ') {
            tidy.push(' ');
        }
    }
    tidy.truncate(tidy.trim_end().len());
    tidy
}

fn plain(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' | 'ʼ' | '´' | '′' => '\'',
        '“' | '”' | '„' | '‟' | '«' | '»' | '″' => '"',
        '\u{2010}'..='\u{2015}' | '−' => '-',
        c => c,
    }
}

fn is_invisible(c: char) -> bool {
    (c.is_control() && !c.is_whitespace())
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
            | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{fffc}')
}

/// A folded text without what OCR gets wrong or adds: spaces, and signs at its ends, as an arrow or an icon gives.
pub fn skeleton(folded: &str) -> String {
    let is_stray = |c: char| !c.is_alphanumeric() && !"$€£¥%-+#@".contains(c);
    let core = Some(folded.trim_matches(is_stray)).filter(|core| !core.is_empty()).unwrap_or(folded);
    core.replace(' ', "")
}

/// Whether the folded `text` holds the folded `words` with no word cut in two.
pub fn holds_words(text: &str, words: &str) -> bool {
    // Chinese, Japanese and Thai are written without spaces, so a word may end anywhere.
    let in_word = |c: char| c.is_alphanumeric() && !matches!(c, '\u{e00}'..='\u{e7f}' | '\u{2e80}'..='\u{9fff}');
    let joins = |left: Option<char>, right: Option<char>| left.is_some_and(in_word) && right.is_some_and(in_word);
    !words.is_empty()
        && text.match_indices(words).any(|(start, _)| {
            !joins(text[..start].chars().next_back(), words.chars().next())
                && !joins(words.chars().next_back(), text[start + words.len()..].chars().next())
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn what_shows_folds_to_what_is_typed() {
        let pairs = [
            ("keep\u{a0}going", "Keep going"),
            ("Sign\nin ", "sign in"),
            ("Don’t allow", "Don't allow"),
            ("Wi\u{2011}Fi", "wi-fi"),
            ("9:41\u{202f}AM", "9:41 am"),
            ("\u{200e}Energy\u{200f}", "Energy"),
            ("STRASSE", "Straße"),
            ("İPTAL", "iptal"),
            ("Loading…", "loading..."),
            ("（登录）", "(登录)"),
            ("❤\u{fe0f}", "❤"),
        ];
        for (shown, typed) in pairs {
            assert_eq!(fold(shown), fold(typed), "{shown}");
        }
        assert_ne!(fold("Sign in"), fold("Signin"));
    }

    #[test]
    fn whole_words_are_not_parts_of_words() {
        assert!(holds_words("error: timeout", "error"));
        assert!(holds_words("登录失败了", "失败"));
        assert!(!holds_words("book now", "ok"));
        assert!(!holds_words("105", "10"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn case_padding_and_marks_never_matter(text in "[a-zA-Zà-öа-яα-ω0-9 .'一-龥-]{0,20}") {
            let disguised = format!("\u{200e} {}\u{a0}\n", text.to_uppercase().replace(' ', "\u{3000}"));
            prop_assert_eq!(fold(&disguised), fold(&text));
        }
    }
}
