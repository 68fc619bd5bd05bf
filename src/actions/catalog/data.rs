//! Secrets, parameters, tables and other data.

use super::{NAME, TEXT, TIMEOUT};
use crate::actions::Handler::{Data, Pure, Query};
use crate::actions::args::param;
use crate::actions::{Action, Args, Effect, Environment, Kind, Param, Value, http};
use crate::base::text::quoted;
use crate::base::{Error, Result};
use crate::project::rows::{self, Row};
use crate::screen::fold::fold_keeping_case;
use chrono::format::StrftimeItems;
use regex::Regex;
use std::sync::LazyLock;

const URL: Param = param("url", Kind::Text);
const HTTP_OPTIONS: &[Param] = &[param("headers", Kind::Map), param("status", Kind::Count(100)), TIMEOUT];
/// A column with one of these in its name holds secrets.
const SECRET_COLUMNS: [&str; 5] = ["password", "passwd", "secret", "token", "密码"];

/// The one number in a text, however its country groups digits.
pub fn number_in(text: &str) -> Result<Value> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?<sign>(?:^|[^A-Za-z0-9])-[^A-Za-z0-9 ]?)?(?<digits>[0-9]+(?:[.,][0-9]+|[ '][0-9]{3}(?-u:\b))*|\.[0-9]+)").expect("the pattern is valid")
    });
    let folded = fold_keeping_case(text);
    let fault = |what: &str| Error::failed(format!("{} has {what}", quoted(text)));
    let found: Vec<_> = NUMBER.captures_iter(&folded).take(2).collect();
    let [found] = found.as_slice() else {
        return Err(if found.is_empty() {
            fault("no number in it")
        } else {
            fault("several numbers in it").hint("Pick one with number(extract(text, pattern)).")
        });
    };
    let digits = found["digits"].replace([' ', '\''], "");
    let marks: Vec<_> = digits.match_indices(['.', ',']).collect();
    let point = match marks.as_slice() {
        // 1,234 is over a thousand, while 0,125 and 12,50 are not.
        [(at, ",")] if digits.len() - at == 4 && !digits.starts_with('0') => None,
        [.., (_, before), (_, last)] if before == last => None,
        [.., (at, _)] => Some(*at),
        [] => None,
    };
    let (whole, fraction) = digits.split_at(point.unwrap_or(digits.len()));
    if whole.split(['.', ',']).skip(1).any(|group| !(2..=3).contains(&group.len()))
        || whole.rsplit_once(['.', ',']).is_some_and(|(_, last)| last.len() != 3)
    {
        return Err(fault("digits that are not one number"));
    }
    let plain = format!(
        "{}{}{}",
        if found.name("sign").is_some() { "-" } else { "" },
        whole.replace(['.', ','], ""),
        fraction.replace(',', ".")
    );
    plain.parse().map(Value::Int).or_else(|_| plain.parse().map(Value::Float)).map_err(|_| fault("no number in it"))
}

fn parameter(environment: &Environment, args: &Args) -> Result<Value> {
    let (name, default): (String, Option<Value>) = (args.get("name")?, args.optional("default")?);
    let Some(given) = environment.params.get(&name).or_else(|| environment.project.config.params.get(&name)) else {
        return default.ok_or_else(|| {
            Error::usage(format!("The parameter {name} is not set"))
                .hint(format!("Run with --param {name}=…, or give it a default: param(\"{name}\", \"…\")."))
        });
    };
    let converted = match default {
        Some(Value::Int(_) | Value::Float(_)) => {
            given.parse().map(Value::Int).or_else(|_| given.parse().map(Value::Float)).map_err(|_| "a number")
        }
        Some(Value::Bool(_)) => given.to_lowercase().parse().map(Value::Bool).map_err(|_| "true or false"),
        _ => Ok(given.clone().into()),
    };
    converted.map_err(|wanted| {
        Error::usage(format!("The parameter {name} must be {wanted} like its default, but it is {}", quoted(given)))
    })
}

fn mask(environment: &Environment, value: &Value) {
    match value {
        Value::List(items) => items.iter().for_each(|item| mask(environment, item)),
        Value::Map(entries) => entries.iter().for_each(|(_, item)| mask(environment, item)),
        Value::Nothing | Value::Bool(_) => {}
        _ => environment.recorder.add_secret(&value.plain()),
    }
}

fn with_secrets_masked(environment: &Environment, row: Row) -> Value {
    let secrets = row.iter().filter(|(column, _)| SECRET_COLUMNS.iter().any(|word| column.contains(word)));
    secrets.filter_map(|(_, cell)| cell.as_str()).for_each(|secret| environment.recorder.add_secret(secret));
    serde_json::Value::from(row).into()
}

pub const ACTIONS: &[Action] = &[
    Action {
        name: "secret",
        doc: "A value from the environment, or else from `.env`. It is masked in all that the run writes.",
        example: r#"let password = secret("SHOP_PASSWORD");"#,
        forms: &[&[NAME]],
        options: &[],
        effect: Effect::Looks,
        handler: Data(|environment, args| environment.secret(&args.get::<String>("name")?).map(Into::into)),
    },
    Action {
        name: "mask",
        doc: "Makes a value a secret, also in what is already written, and gives it back.",
        example: r#"let card = mask("4111 1111 1111 1111");"#,
        forms: &[&[param("value", Kind::Any)]],
        options: &[],
        effect: Effect::Looks,
        handler: Data(|environment, args| args.get::<Value>("value").inspect(|value| mask(environment, value))),
    },
    Action {
        name: "param",
        doc: "A value from `--param NAME=VALUE`, or else from `[params]` in `tapline.toml`, or else the default.",
        example: r#"fill("Search", param("product", "mug"));"#,
        forms: &[&[NAME, param("default", Kind::Any)], &[NAME]],
        options: &[],
        effect: Effect::Looks,
        handler: Data(parameter),
    },
    Action {
        name: "rows",
        doc: "The rows of a CSV or JSON file. The column `First Name` is `row.first_name`, and CSV cells are text.",
        example: r#"for row in rows("data/users.csv") { print(row.email); }"#,
        forms: &[&[param("file", Kind::File)]],
        options: &[],
        effect: Effect::Looks,
        handler: Data(|environment, args| {
            let name: String = args.get("file")?;
            Ok(Value::List(
                rows::load(&environment.file(&name)?, &name)?
                    .into_iter()
                    .map(|row| serde_json::Value::from(row).into())
                    .collect(),
            ))
        }),
    },
    Action {
        name: "account",
        doc: "A row of a CSV file that no other script of this run is using. The pool is the file, or its name under `[accounts]` in `tapline.toml`. Its password is masked.",
        example: r#"print(account("data/users.csv").email);"#,
        forms: &[&[param("pool", Kind::Text)]],
        options: &[],
        effect: Effect::Looks,
        handler: Data(|environment, args| {
            Ok(with_secrets_masked(environment, environment.lease(&args.get::<String>("pool")?)?))
        }),
    },
    Action {
        name: "extract",
        doc: "The part of a text that a regular expression's first brackets match, or else all that it matches.",
        example: r#"expect_equal(extract("Your code is 4821.", `code is (\d+)`), "4821");"#,
        forms: &[&[TEXT, param("pattern", Kind::Pattern)]],
        options: &[],
        effect: Effect::Looks,
        handler: Data(|_, args| {
            let (text, pattern): (String, String) = (args.get("text")?, args.get("pattern")?);
            let found = crate::screen::target::regex(&pattern)?
                .captures(&text)
                .and_then(|found| found.iter().skip(1).flatten().next().or(found.get(0)));
            found
                .map(|found| found.as_str().to_owned().into())
                .ok_or_else(|| Error::failed(format!("Nothing in {} fits the pattern `{pattern}`", quoted(&text))))
        }),
    },
    Action {
        name: "number",
        doc: "The one number in a text. A lone comma before three digits groups thousands; a lone dot is a decimal point.",
        example: r#"expect_equal(number("1.234,50 €"), 1234.5);"#,
        forms: &[&[TEXT]],
        options: &[],
        effect: Effect::Looks,
        handler: Pure(|args| number_in(&args.get::<String>("text")?)),
    },
    Action {
        name: "unique",
        doc: "Ten random letters and digits, for a name that must be new each time.",
        example: r#"let email = `ada+${unique()}@example.com`;"#,
        forms: &[&[]],
        options: &[],
        effect: Effect::Looks,
        handler: Data(|_, _| {
            Ok([fastrand::lowercase()]
                .into_iter()
                .chain((0..9).map(|_| fastrand::digit(36)))
                .collect::<String>()
                .into())
        }),
    },
    Action {
        name: "today",
        doc: "Today's date on this computer, as `2027-01-31` or in a strftime format. `days` moves it.",
        example: r#"print(today("%d/%m/%Y", #{days: 7}));"#,
        forms: &[&[], &[param("format", Kind::Text)]],
        options: &[param("days", Kind::Number)],
        effect: Effect::Looks,
        handler: Data(|_, args| {
            let format = args.optional::<String>("format")?.unwrap_or_else(|| "%Y-%m-%d".to_owned());
            let unknown = || {
                Error::usage(format!("{} is not a date format", quoted(&format)))
                    .hint("Use %Y for the year, %m for the month and %d for the day.")
            };
            let items =
                StrftimeItems::new(&format).parse().ok().filter(|_| format.contains('%')).ok_or_else(unknown)?;
            let days = chrono::TimeDelta::days(
                args.optional::<f64>("days")?.unwrap_or(0.0).clamp(-100_000.0, 100_000.0) as i64,
            );
            let mut text = String::new();
            (chrono::Local::now().fixed_offset() + days)
                .format_with_items(items.iter())
                .write_to(&mut text)
                .map_err(|_| unknown())?;
            Ok(text.into())
        }),
    },
    Action {
        name: "http_get",
        doc: "Asks a host that `tapline.toml` names, and gives `.status`, `.text` and `.json`. It fails on any status but 2xx, or but `status`.",
        example: r#"print(http_get(`${param("api")}/health`).status);"#,
        forms: &[&[URL]],
        options: HTTP_OPTIONS,
        effect: Effect::Looks,
        handler: Query(|pilot, environment, args| {
            pilot.forget_screen();
            Box::pin(http::request(environment, args, None))
        }),
    },
    Action {
        name: "http_post",
        doc: "As `http_get`, with a body. A map or a list is sent as JSON.",
        example: r#"http_post(`${param("api")}/orders`, #{product: "Notebook"});"#,
        forms: &[&[URL, param("body", Kind::Any)]],
        options: HTTP_OPTIONS,
        effect: Effect::Changes,
        handler: Query(|pilot, environment, args| {
            pilot.forget_screen();
            Box::pin(async move { http::request(environment, args, Some(args.get("body")?)).await })
        }),
    },
];

#[cfg(test)]
mod tests {
    use super::number_in;

    #[test]
    fn numbers_are_read_as_their_country_writes_them() {
        let cases = [
            ("$1,234.50", "1234.5"),
            ("1.234,50 €", "1234.5"),
            ("1\u{202f}234 kr", "1234"),
            ("12,50", "12.5"),
            ("1,234 items", "1234"),
            ("-$5", "-5"),
            ("Total: −3.5", "-3.5"),
            ("¥１２", "12"),
            ("₹1,00,000", "100000"),
            ("Order-1042", "1042"),
            ("It costs 5.", "5"),
            ("$.99", "0.99"),
        ];
        for (text, number) in cases {
            assert_eq!(number_in(text).unwrap().to_string(), number, "{text}");
        }
        for text in ["Free", "3 of 5", "2.4.1", "2027-01-02"] {
            assert!(number_in(text).is_err(), "{text}");
        }
    }
}
