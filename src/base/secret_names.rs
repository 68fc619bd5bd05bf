//! Telling from the name of a field, a column or a setting that it holds a secret.

/// Slips included.
const PASSWORD_PARTS: [&str; 6] = ["passw", "pasw", "pwd", "passcode", "密码", "密碼"];
const KEY_PARTS: [&str; 3] = ["token", "apikey", "accesskey"];
/// Masking a shorter value would blot out half of every text.
pub const SHORTEST_TELLING_PART: usize = 4;

pub fn names_password(name: &str) -> bool {
    let name = name.to_lowercase();
    let last_word = name.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    PASSWORD_PARTS.iter().any(|part| name.contains(part)) || last_word == Some("pin")
}

/// A password or a key. `has` says where in the name a key's word counts.
fn names_one(name: &str, has: fn(&str, &str) -> bool) -> bool {
    let joined = name.to_lowercase().replace(['_', '-'], "");
    names_password(name) || joined.contains("secret") || KEY_PARTS.iter().any(|part| has(&joined, part))
}

/// For credentials, where masking too much does no harm.
pub fn names_secret(name: &str) -> bool {
    names_one(name, |name, part| name.contains(part))
}

/// For a setting that nobody has called a secret, and that may be none, as `use_token=true` and `token_url` are.
pub fn is_secret_by_name(name: &str, value: &str) -> bool {
    names_one(name, |name, part| name.ends_with(part)) && value.len() >= SHORTEST_TELLING_PART && !is_switch(value)
}

/// For an account's column. Its password is a real one, however short.
pub fn is_credential(name: &str, value: &str) -> bool {
    (names_password(name) || names_secret(name) && value.len() >= SHORTEST_TELLING_PART) && !is_switch(value)
}

fn is_switch(value: &str) -> bool {
    value.to_lowercase().parse::<bool>().is_ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_credential_is_known_by_a_word_anywhere_in_its_name() {
        assert!(["accessKeyId", "token_value", "apiKey2"].into_iter().all(super::names_secret));
        assert!(!super::names_secret("platformName"));
    }

    #[test]
    fn a_secret_is_known_by_its_name_unless_it_is_a_switch() {
        for name in ["SHOP_PASSWORD", "userPwd", "card pin", "PIN2", "api-key", "登录密码"] {
            assert!(super::is_secret_by_name(name, "4821"), "{name}");
        }
        for (name, value) in [
            ("shipping", "fast"),
            ("use_token", "True"),
            ("pin", "1"),
            ("max_tokens", "1042"),
            ("Pin name", "London"),
            ("passenger", "Ada L"),
        ] {
            assert!(!super::is_secret_by_name(name, value), "{name}");
        }
    }
}
