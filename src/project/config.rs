//! `tapline.toml`.

use crate::base::text::{offer, parse_duration, read_file};
use crate::base::{Error, Result};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use toml::Value;

const KEYS: [&str; 17] = [
    "app",
    "device",
    "timeout",
    "script_timeout",
    "out",
    "retries",
    "helper",
    "pictures",
    "heal",
    "log",
    "hosts",
    "before_each",
    "after_each",
    "params",
    "accounts",
    "programs",
    "capabilities",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// The app that `launch()` and the like mean when they name none.
    pub app: Option<String>,
    pub device: Option<String>,
    pub timeout: Option<Duration>,
    pub script_timeout: Option<Duration>,
    pub out: Option<String>,
    pub retries: Option<u32>,
    pub helper: Option<bool>,
    pub pictures: Option<bool>,
    pub heal: Option<bool>,
    pub log: Option<bool>,
    /// What `http_get` and `http_post` may reach: `host` or `host:port`.
    pub hosts: Vec<String>,
    pub before_each: Option<String>,
    pub after_each: Option<String>,
    pub params: BTreeMap<String, String>,
    /// The CSV file of each pool that `account` leases from.
    pub accounts: BTreeMap<String, String>,
    /// What `launch` may start on the desktop: each name with its program and arguments.
    pub programs: BTreeMap<String, Vec<String>>,
    /// What a WebDriver session asks for.
    pub capabilities: serde_json::Map<String, serde_json::Value>,
}

impl Config {
    pub fn load(file: &Path) -> Result<Self> {
        Self::parse(&read_file(file, 1)?)
            .map_err(|error| Error { message: format!("In {}, {}", file.display(), error.message), ..error })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let table: toml::Table = text.parse().map_err(|cause| syntax_error(&text, &cause))?;
        let mut config = Self::default();
        for (written, value) in &table {
            config.set(&written.to_lowercase().replace('-', "_"), value)?;
        }
        Ok(config)
    }

    fn set(&mut self, key: &str, value: &Value) -> Result<()> {
        let wrong = |wanted: &str| Error::usage(format!("{key} must be {wanted}, and is {value}"));
        let text_of =
            |value: &Value| value.as_str().map(|text| text.trim().to_owned()).ok_or_else(|| wrong("text in quotes"));
        let text = || text_of(value).map(Some);
        let switch = || value.as_bool().map(Some).ok_or_else(|| wrong("true or false, with no quotes"));
        let time =
            || parse_duration(&plain(value)).map(Some).map_err(|_| wrong("seconds, or a time such as \"500ms\""));
        let table = || {
            let entries = value.as_table().ok_or_else(|| wrong(&format!("a section that starts with [{key}]")))?;
            // Every line below a section belongs to it, so a setting added at the end of the file would be lost.
            match entries.keys().find(|name| KEYS.contains(&name.as_str())) {
                Some(name) => Err(Error::usage(format!("the setting {name} stands below [{key}]"))
                    .hint(format!("Move that line above [{key}]."))
                    .hint("If it is not meant as that setting, give it another name.")),
                None => Ok(entries.iter().map(|(name, value)| (name.clone(), plain(value))).collect()),
            }
        };
        match key {
            "app" => self.app = text()?,
            "device" => self.device = text()?,
            "out" => self.out = text()?,
            "before_each" => self.before_each = text()?,
            "after_each" => self.after_each = text()?,
            "timeout" => self.timeout = time()?,
            "script_timeout" => self.script_timeout = time()?,
            "helper" => self.helper = switch()?,
            "pictures" => self.pictures = switch()?,
            "heal" => self.heal = switch()?,
            "log" => self.log = switch()?,
            "retries" => self.retries = Some(plain(value).parse().map_err(|_| wrong("a whole number"))?),
            "hosts" => {
                self.hosts = value
                    .as_array()
                    .map_or(std::slice::from_ref(value), Vec::as_slice)
                    .iter()
                    .map(text_of)
                    .collect::<Result<_>>()?
            }
            "params" => self.params = table()?,
            "accounts" => self.accounts = table()?,
            "programs" => {
                for (name, line) in table()? {
                    let words = value[&name].as_array().map(|words| words.iter().map(plain).collect());
                    self.programs
                        .insert(name, words.unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect()));
                }
            }
            "capabilities" => {
                let all = serde_json::to_value(value).and_then(serde_json::from_value);
                self.capabilities =
                    all.map_err(|_| Error::usage("capabilities must be a section that starts with [capabilities]"))?;
            }
            _ => return Err(Error::usage(format!("{key} is not a setting")).hint(offer(key, &KEYS))),
        }
        Ok(())
    }
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn syntax_error(text: &str, cause: &toml::de::Error) -> Error {
    let number = text.bytes().take(cause.span().map_or(0, |span| span.start)).filter(|byte| *byte == b'\n').count();
    let line = text.lines().nth(number).unwrap_or_default();
    let hint = match () {
        () if line.contains(['“', '”', '‘', '’']) => "It has curly quotes. Use straight ones: \".",
        () if line.contains(['\u{a0}', '\u{3000}', '\u{200b}', '＝']) => {
            "It has a special space or a full-width sign. Type the line again with an English keyboard."
        }
        () if line.contains('\\') => "Write paths with / and not with \\.",
        () => "A setting is written as name = \"text\", name = 10 or name = true.",
    };
    Error::usage(format!("line {} cannot be read: {}", number + 1, cause.message())).detail(line).hint(hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_as_people_type_it_reads_as_the_clean_one() {
        let clean = Config::parse(
            "app = \"a.b\"\ntimeout = 2.5\nscript_timeout = 120\nhosts = [\"x\"]\n[params]\nuser = \"ada\"\n",
        )
        .unwrap();
        assert_eq!(clean.timeout, Some(Duration::from_millis(2500)));
        let typed = "App='a.b '\r\n\r\nTIMEOUT = \"2500 ms\" # slow\r\nscript-timeout = '2min'\r\nhosts = 'x'\r\n[Params]\r\nuser = 'ada'";
        assert_eq!(Config::parse(typed).unwrap(), clean);
    }

    #[test]
    fn a_mistake_is_named_with_its_fix() {
        let hint = |text| Config::parse(text).unwrap_err().hints[0].clone();
        assert_eq!(hint("timout = 3"), "Did you mean timeout?");
        assert_eq!(hint("\napp = “a.b”"), "It has curly quotes. Use straight ones: \".");
        assert_eq!(hint("[params]\ntimeout = 3"), "Move that line above [params].");
        assert_eq!(
            Config::parse("helper = \"no\"").unwrap_err().message,
            "helper must be true or false, with no quotes, and is \"no\""
        );
    }
}
