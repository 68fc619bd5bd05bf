//! The tools that are one action of the catalog, or one function of a standard module.

use super::aliases::{ALIASES, Alias, alias};
use super::{Spec, Tool, Work};
use crate::actions::catalog::{self, node_json};
use crate::actions::{Action, Effect, Kind, Value, standard};
use crate::base::Result;
use crate::mcp::Reply;
use crate::mcp::desk::Desk;
use crate::mcp::input::{Field, Input, ignored, optional, required};
use serde_json::json;

const MOST_MATCHES: usize = 20;
const INDEX: Field = optional("index", Kind::Count(1)).doc("A number from phone_get_page_state, in place of target");
const SECRET: Field =
    optional("secret", Kind::Text).doc("The name of a value in the project's .env, to type in place of text");

pub(super) static TOOLS: &[Spec] = &[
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
    catalog::named(name).expect("tools name only actions of the catalog")
}

pub(super) fn derived() -> impl Iterator<Item = Tool> {
    let is_named = |name: &str| {
        COVERED.contains(&name) || (name != "expect_screen" && ALIASES.iter().any(|alias| alias.action == name))
    };
    let others = catalog::functions().filter(|action| action.stands_alone()).chain(standard::listed());
    let others = others.filter(move |action| !is_named(action.name));
    let name = |action: &Action| format!("phone_{}", action.name.trim_start_matches("phone::").replace("::", "_"));
    let aliased = ALIASES.iter().map(|alias| tool(alias.tool.to_owned(), alias));
    aliased.chain(others.map(move |action| tool(name(action), &alias("", action.name, &[]))))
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
        _ if desk.never_saw_it() => json!({"never_seen": true}),
        value @ Value::Map(_) => value.to_json(),
        value => json!({"value": value.to_json()}),
    }))
}
