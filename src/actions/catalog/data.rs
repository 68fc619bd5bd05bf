//! Secrets, parameters, tables and other data.

use super::{NAME, TEXT, TIMEOUT};
use crate::actions::Handler::{Data, Pure, Query};
use crate::actions::args::param;
use crate::actions::number::number_in;
use crate::actions::{Action, Args, Effect, Environment, Kind, Param, Value, http};
use crate::base::secret_names::{is_credential, is_secret_by_name};
use crate::base::text::quoted;
use crate::base::{Error, Result};
use crate::project::rows::{self, Row};
use chrono::format::StrftimeItems;

const URL: Param = param("url", Kind::Text);
const HTTP_OPTIONS: &[Param] = &[param("headers", Kind::Map), param("status", Kind::Count(100)), TIMEOUT];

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

fn mask_cells(environment: &Environment, rows: &[Row], is_secret: fn(&str, &str) -> bool) {
    let cells = rows.iter().flatten().filter_map(|(column, cell)| Some((column, cell.as_str()?)));
    environment.recorder.add_secrets(cells.filter(|(column, cell)| is_secret(column, cell)).map(|(_, cell)| cell));
}

pub static ACTIONS: &[Action] = &[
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
            let rows = rows::load(&environment.file(&name)?, &name)?;
            mask_cells(environment, &rows, is_secret_by_name);
            Ok(Value::List(rows.into_iter().map(|row| serde_json::Value::from(row).into()).collect()))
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
            let row = environment.lease(&args.get::<String>("pool")?)?;
            mask_cells(environment, std::slice::from_ref(&row), is_credential);
            Ok(serde_json::Value::from(row).into())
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
        doc: "The one number in a text. A lone comma before three digits groups thousands; a lone dot is a decimal point. `1.2K` and `($5.00)` are errors.",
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
