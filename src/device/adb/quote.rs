//! The one place where arguments are quoted for the device's shell.

/// A command line that passes each word on unchanged.
pub fn command<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

fn quote(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:,@+".contains(c)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_plain_words_go_unquoted() {
        assert_eq!(super::command(["input", "a b", "", "it's", "$HOME", "~"]), r"input 'a b' '' 'it'\''s' '$HOME' '~'");
    }
}
