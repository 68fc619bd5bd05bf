//! The tools that are one action of the catalog, and phone-pilot's names for them and their parameters.

use super::{Spec, Tool, Work};
use crate::actions::catalog::{self, node_json};
use crate::actions::{Action, Effect, Kind, Value};
use crate::base::geometry::Direction;
use crate::base::{Error, Result};
use crate::mcp::Reply;
use crate::mcp::desk::Desk;
use crate::mcp::input::{Field, Input, ignored, optional, required};
use crate::screen::Target;
use crate::screen::target::Matcher;
use serde_json::json;

const MOST_MATCHES: usize = 20;
const INDEX: Field = optional("index", Kind::Count(1)).doc("A number from phone_get_page_state, in place of target");
const SECRET: Field =
    optional("secret", Kind::Text).doc("The name of a value in the project's .env, to type in place of text");
const PACKAGE: Field = required("package", Kind::Text).meaning("app");
const WORDS: Field = required("text", Kind::Target).meaning("target");
const EXACT: Field = optional("exact", Kind::Bool).doc("Unless true, part of a label or an id matches too");
const TIMEOUT_S: Field = optional("timeout_s", Kind::Time).meaning("timeout");
const DURATION_MS: Field = optional("duration_ms", Kind::Time).meaning("duration");
const FINGER_WAYS: [&str; 8] = ["up", "down", "left", "right", "up_down", "down_up", "left_right", "right_left"];

/// A tool that phone-pilot has. It also takes those of the action's parameters that no field stands for.
struct Alias {
    tool: &'static str,
    action: &'static str,
    fields: &'static [Field],
    adapt: fn(&mut Input) -> Result<()>,
    /// Where the action's own would mislead.
    doc: Option<&'static str>,
}

const fn alias(tool: &'static str, action: &'static str, fields: &'static [Field]) -> Alias {
    Alias { tool, action, fields, adapt: |_| Ok(()), doc: None }
}

const ALIASES: &[Alias] = &[
    alias("phone_tap", "tap", &[ignored("wait_s", Kind::Number)]),
    alias("phone_long_press", "long_press", &[DURATION_MS]),
    alias(
        "phone_swipe",
        "swipe",
        &[
            optional("x1", Kind::Coordinate).meaning("x"),
            optional("y1", Kind::Coordinate).meaning("y"),
            optional("x2", Kind::Coordinate).meaning("to_x"),
            optional("y2", Kind::Coordinate).meaning("to_y"),
            DURATION_MS,
        ],
    ),
    alias("phone_keyevent", "press", &[required("keycode", Kind::Key).meaning("key")]),
    alias("phone_go_home", "home", &[]),
    alias("phone_go_back", "back", &[]),
    Alias { adapt: join_activity, ..alias("phone_launch_app", "launch", &[PACKAGE, optional("activity", Kind::Text)]) },
    alias("phone_force_stop", "stop_app", &[PACKAGE]),
    alias("phone_clear_data", "clear_data", &[PACKAGE]),
    alias("phone_install_app", "install", &[required("apk_path", Kind::File).meaning("file")]),
    alias("phone_uninstall_app", "uninstall", &[PACKAGE]),
    alias(
        "phone_open_deeplink",
        "open_link",
        &[required("uri", Kind::Text).meaning("link"), optional("package", Kind::Text).meaning("app")],
    ),
    alias("phone_launch_from_home", "launch_from_home", &[required("query", Kind::Target).meaning("target")]),
    alias("phone_checkpoint_save", "checkpoint", &[]),
    Alias {
        adapt: |input| {
            let grey = input.take::<bool>("grayscale")?;
            grey.into_iter().for_each(|grey| input.set("colour", Value::Bool(!grey)));
            Ok(())
        },
        doc: Some("Waits until a picture of the project, or @res:name, is on the screen, and says where."),
        ..alias(
            "phone_find_image",
            "find_image",
            &[
                required("template_path", Kind::File).meaning("file"),
                optional("grayscale", Kind::Bool).doc("Also take it in other colours"),
                ignored("method", Kind::Text),
                ignored("max_results", Kind::Number),
            ],
        )
    },
    Alias {
        adapt: |input| {
            let (query, exact): (String, _) = (input.get("query")?, input.flag("exact")?);
            let wording = if exact { Target::label(&query) } else { Target::containing(&query) }?;
            input.set("target", Target::from(Matcher::Ocr(Box::new(wording.matcher))));
            Ok(())
        },
        doc: Some("Waits until a Chinese or English text can be read from the screen's pixels, and says where."),
        ..alias(
            "phone_ocr_find",
            "find_text",
            &[
                required("query", Kind::Text),
                optional("exact", Kind::Bool),
                ignored("lang", Kind::Text),
                ignored("case_sensitive", Kind::Bool),
                ignored("limit", Kind::Number),
            ],
        )
    },
    Alias {
        adapt: |input| compare_with_file(input, 0.95),
        doc: Some(
            "Fails unless this share of the screen's pixels is as in a picture of the project. The system bars are left out.",
        ),
        ..alias(
            "phone_compare_screenshot",
            "expect_screen",
            &[required("baseline_path", Kind::File).meaning("file"), optional("threshold", Kind::Number)],
        )
    },
    alias("phone_execute_shell", "shell", &[TIMEOUT_S]),
    Alias {
        adapt: take_id,
        doc: Some("Waits until something with this whole label, or this id, is on the screen, and says where."),
        ..alias(
            "phone_wait_for_element",
            "find_text",
            &[optional("text", Kind::Target).meaning("target"), optional("resource_id", Kind::Text), TIMEOUT_S],
        )
    },
    Alias {
        adapt: |input| {
            let heals = input.take("try_dismiss_popup")?.unwrap_or(true);
            input.set("heal", Value::Bool(heals));
            loosen(input)
        },
        doc: Some("Waits for a label or an id, or else for part of one, and says what was found."),
        ..alias(
            "phone_smart_find",
            "find_text",
            &[
                WORDS,
                EXACT,
                ignored("use_ocr", Kind::Bool),
                optional("try_dismiss_popup", Kind::Bool).doc("True unless given"),
            ],
        )
    },
    Alias {
        adapt: turn_finger_way,
        doc: Some("Scrolls a list to both of its ends, or one way, until a text shows. `inside` picks the list."),
        ..alias(
            "phone_scroll_to_find",
            "scroll_to_find",
            &[
                WORDS,
                optional("direction", Kind::Choice(&FINGER_WAYS)).doc("The finger's motion: up looks further down"),
                EXACT,
                ignored("max_count", Kind::Number),
                ignored("use_ocr", Kind::Bool),
            ],
        )
    },
];

pub(super) const TOOLS: &[Spec] = &[
    Spec {
        name: "phone_tap_element",
        doc: "Taps the element that phone_get_page_state gave this number, wherever it is now. Refuses if it is gone.",
        fields: &[required("index", Kind::Count(1)), ignored("wait_ms", Kind::Number)],
        effect: Effect::Changes,
        work: Work::OnDevice(|desk, input| perform(desk, action("tap"), input)),
    },
    Spec {
        name: "phone_input_text",
        doc: "Types into the field that has the focus, and reads it back. phone_fill finds the field and replaces its text.",
        fields: &[optional("text", Kind::Typed), SECRET, optional("enter", Kind::Bool), optional("verify", Kind::Bool)],
        effect: Effect::Changes,
        work: Work::OnDevice(|desk, mut input| {
            let enter = input.flag("enter")?;
            let reply = perform(desk, action("type_text"), input)?;
            if enter {
                desk.perform("press", vec![("key", "enter".to_owned().into())])?;
            }
            Ok(reply)
        }),
    },
];

/// The actions that other tools stand for.
const COVERED: [&str; 3] = ["type_text", "screenshot", "find_all"];

fn action(name: &str) -> &'static Action {
    catalog::function(name).expect("tools name only actions of the catalog")
}

pub(super) fn derived() -> impl Iterator<Item = Tool> {
    let is_named = |name: &str| {
        COVERED.contains(&name) || (name != "expect_screen" && ALIASES.iter().any(|alias| alias.action == name))
    };
    let others = catalog::functions().filter(move |action| action.stands_alone() && !is_named(action.name));
    let aliased = ALIASES.iter().map(|alias| tool(alias.tool.to_owned(), alias));
    aliased.chain(others.map(|action| tool(format!("phone_{}", action.name), &alias("", action.name, &[]))))
}

fn tool(name: String, alias: &Alias) -> Tool {
    let (action, mut fields) = (action(alias.action), alias.fields.to_vec());
    for param in action.forms.iter().copied().flatten().chain(action.options) {
        let is_adapted = matches!(
            (alias.tool, param.name),
            ("phone_ocr_find", "target") | ("phone_compare_screenshot", "name" | "tolerance") | (_, "colour")
        );
        if is_adapted || fields.iter().any(|field| field.means == param.name) {
            continue;
        }
        let stand_in = match param.kind {
            Kind::Typed => Some(SECRET),
            _ => (param.name == "target" && action.effect != Effect::Looks).then_some(INDEX),
        };
        let is_always_given = action.forms.iter().all(|form| form.iter().any(|other| other.name == param.name));
        fields.push(Field { required: is_always_given && stand_in.is_none(), ..optional(param.name, param.kind) });
        fields.extend(stand_in);
    }
    Tool {
        name,
        doc: alias.doc.unwrap_or(action.doc),
        effect: action.effect,
        fields,
        work: Work::Action(action, alias.adapt),
    }
}

pub(super) fn perform(desk: &mut Desk, action: &Action, mut input: Input) -> Result<Reply> {
    if let Some(name) = input.take::<String>("secret")? {
        let typed = action.forms.iter().copied().flatten().find(|param| param.kind == Kind::Typed);
        input.set(typed.map_or("text", |param| param.name), desk.live()?.performer.environment.secret(&name)?);
    }
    if let Some(index) = input.take("index")? {
        let purpose = if let Effect::Touches(purpose) = action.effect { Some(purpose) } else { None };
        input.set("target", desk.element(index, purpose)?);
    }
    desk.live()?.performer.pilot.healing().unasked = input.flag("heal")? && desk.settings.options.pilot.healing.unasked;
    let value = desk.perform(action.name, input.0);
    desk.live()?.performer.pilot.healing().unasked = false;
    Ok(Reply::new(match value? {
        Value::Target(target) => {
            let pilot = &desk.live()?.performer.pilot;
            let nodes = pilot.last_screen().into_iter().flat_map(|screen| {
                pilot.scene(screen).matches(&target).into_iter().take(MOST_MATCHES).map(|node| node_json(&screen[node]))
            });
            let nodes: Vec<_> = nodes.collect();
            json!({"target": target.to_string(), "node": nodes.first(), "all": (nodes.len() > 1).then_some(&nodes)})
        }
        value @ Value::Map(_) => value.to_json(),
        value => json!({"value": value.to_json()}),
    }))
}

/// `threshold` is the share of pixels that must be the same.
pub(super) fn compare_with_file(input: &mut Input, usual_threshold: f64) -> Result<()> {
    let threshold = input.take("threshold")?.unwrap_or(usual_threshold);
    input.set("tolerance", Value::Float(((1.0 - threshold) * 1e6).round() / 1e4));
    input.set("name", "comparison".to_owned());
    Ok(())
}

fn join_activity(input: &mut Input) -> Result<()> {
    if let Some(activity) = input.take::<String>("activity")? {
        let app: String = input.get("app")?;
        input.set("app", if activity.contains('/') { activity } else { format!("{app}/{activity}") });
    }
    Ok(())
}

fn take_id(input: &mut Input) -> Result<()> {
    match (input.take::<String>("resource_id")?, input.has("target")) {
        (Some(id), false) => input.set("target", Target::id(&id)?),
        (None, true) => {}
        _ => return Err(Error::usage("Give either text or resource_id")),
    }
    Ok(())
}

fn loosen(input: &mut Input) -> Result<()> {
    let (mut target, exact): (Target, _) = (input.get("target")?, input.flag("exact")?);
    if let (Matcher::Label(label), false) = (&target.matcher, exact) {
        target.matcher = Matcher::Loose(label.clone());
    }
    input.set("target", target);
    Ok(())
}

/// A search that names no direction looks both ways.
fn turn_finger_way(input: &mut Input) -> Result<()> {
    let finger = input.take::<String>("direction")?.and_then(|way| Direction::named(&way));
    finger.into_iter().for_each(|finger| input.set("direction", finger.opposite().name().to_owned()));
    loosen(input)
}
