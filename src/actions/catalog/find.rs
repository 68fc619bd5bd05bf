//! Finding elements, and reading them.

use super::{TARGET, TIMEOUT, done};
use crate::actions::Handler::{Property, Query, Step};
use crate::actions::args::param;
use crate::actions::kinds::DIRECTION;
use crate::actions::number::number_in;
use crate::actions::{Action, Args, Effect, Kind, Param, Value};
use crate::base::Result;
use crate::pilot::{Pilot, Search, States};
use crate::screen::choose::Purpose;
use crate::screen::target::Narrowing;
use crate::screen::{Flags, Node, NodeId, Screen, Target};

/// Beyond this many matches, looking for a neighbour to name each by would be slow.
const MOST_NAMED: usize = 50;

pub fn node_json(node: &Node) -> serde_json::Value {
    let centre = node.showing().centre();
    serde_json::json!({
        "type": node.short_class(), "text": node.text, "description": node.description, "id": node.short_id(),
        "center": [centre.x, centre.y], "bounds": node.showing(),
    })
}

pub static ACTIONS: &[Action] = &[
    Action {
        name: "find_text",
        doc: "Waits until something matches, and gives an element, which looks again each time that it is used.",
        example: r#"find_text("Account").tap();"#,
        forms: &[&[TARGET]],
        options: &[TIMEOUT],
        effect: Effect::Looks,
        handler: Step(|pilot, _, args| {
            Box::pin(async move {
                let target = args.get("target")?;
                done(pilot.expect(&target, States::default()).await.map(|()| target))
            })
        }),
    },
    Action {
        name: "find_all",
        doc: "A list of the elements that match on a settled screen, in reading order. It waits only if given a `timeout`.",
        example: r#"for price in find_all(id("price")) { print(price.text); }"#,
        forms: &[&[TARGET]],
        options: &[TIMEOUT],
        effect: Effect::Looks,
        handler: Query(|pilot, _, args| {
            Box::pin(async move {
                let target: Target = args.get("target")?;
                let (screen, nodes) = pilot.find_all(&target).await?;
                if pilot.scene(&screen).passes_over_some(&target) {
                    return Err(crate::pilot::only_the_nearest(&target));
                }
                let element = |(number, node): (usize, &NodeId)| {
                    let named = (nodes.len() <= MOST_NAMED).then(|| pilot.scene(&screen).keep_hold_of(&target, *node));
                    done(named.flatten().map_or_else(|| target.clone().narrowed(Narrowing::Nth(number)), Ok))
                };
                (1..).zip(&nodes).map(element).collect::<Result<_>>().map(Value::List)
            })
        }),
    },
    Action {
        name: "exists",
        doc: "Whether something matches on a settled screen. It is for `if`, and waits only if given a `timeout`.",
        example: r#"if exists("Kitchen") { tap("Kitchen"); }"#,
        forms: &[&[TARGET]],
        options: &[TIMEOUT],
        effect: Effect::Looks,
        handler: Query(|pilot, _, args| {
            Box::pin(async move { Ok(Value::Bool(!pilot.find_all(&args.get("target")?).await?.1.is_empty())) })
        }),
    },
    Action {
        name: "scroll_to_find",
        doc: "Looks down a list and then up it, and gives the element, ready to tap. `direction` looks one way only, and `inside` picks the list.",
        example: r#"scroll_to_find("Gifts", #{inside: id("categories")}).tap();"#,
        forms: &[&[TARGET]],
        options: &[param("direction", DIRECTION), param("inside", Kind::Target), TIMEOUT],
        effect: Effect::Changes,
        handler: Step(|pilot, _, args| {
            Box::pin(async move {
                let (target, inside): (Target, Option<Target>) = (args.get("target")?, args.optional("inside")?);
                done(
                    pilot
                        .scroll_to_find(&Search {
                            target: &target,
                            direction: args.optional("direction")?,
                            inside: inside.as_ref(),
                        })
                        .await,
                )
            })
        }),
    },
];

const OF_ELEMENT: &[&[Param]] = &[&[TARGET]];

async fn read(pilot: &mut Pilot, args: &Args, purpose: Purpose, value: fn(&Screen, NodeId) -> Value) -> Result<Value> {
    let (screen, node) = pilot.read(&args.get("target")?, purpose).await?;
    let value = value(&screen, node);
    pilot.remark(format!("is {value}"));
    Ok(value)
}

async fn read_text(pilot: &mut Pilot, args: &Args) -> Result<Value> {
    read(pilot, args, Purpose::Read, |screen, node| crate::pilot::text_of(screen, node).to_owned().into()).await
}

pub static PROPERTIES: &[Action] = &[
    Action {
        name: "text",
        doc: "What the element says. For a field, what is in it.",
        example: r#"print(find_text(id("title")).text);"#,
        forms: OF_ELEMENT,
        options: &[],
        effect: Effect::Looks,
        handler: Property(|pilot, _, args| Box::pin(read_text(pilot, args))),
    },
    Action {
        name: "number",
        doc: "The one number in the element's text, so 1234.5 for `$1,234.50`.",
        example: r#"expect_that(id("price").near("Notebook").number < 10);"#,
        forms: OF_ELEMENT,
        options: &[],
        effect: Effect::Looks,
        handler: Property(|pilot, _, args| Box::pin(async move { number_in(&read_text(pilot, args).await?.plain()) })),
    },
    Action {
        name: "x",
        doc: "Its centre, in pixels from the left.",
        example: r#"print(find_text("Cart").x);"#,
        forms: OF_ELEMENT,
        options: &[],
        effect: Effect::Looks,
        handler: Property(|pilot, _, args| {
            Box::pin(read(pilot, args, Purpose::Read, |screen, node| {
                Value::Int(screen[node].showing().centre().x.into())
            }))
        }),
    },
    Action {
        name: "y",
        doc: "Its centre, in pixels from the top.",
        example: r#"print(find_text("Cart").y);"#,
        forms: OF_ELEMENT,
        options: &[],
        effect: Effect::Looks,
        handler: Property(|pilot, _, args| {
            Box::pin(read(pilot, args, Purpose::Read, |screen, node| {
                Value::Int(screen[node].showing().centre().y.into())
            }))
        }),
    },
    Action {
        name: "enabled",
        doc: "Whether it can be used.",
        example: r#"expect_that(find_text("Cart").enabled);"#,
        forms: OF_ELEMENT,
        options: &[],
        effect: Effect::Looks,
        handler: Property(|pilot, _, args| {
            Box::pin(read(pilot, args, Purpose::Tap, |screen, node| Value::Bool(screen.is_enabled(node))))
        }),
    },
    Action {
        name: "selected",
        doc: "Whether it is selected, as the current tab is.",
        example: r#"expect_that(find_text("Home").selected);"#,
        forms: OF_ELEMENT,
        options: &[],
        effect: Effect::Looks,
        handler: Property(|pilot, _, args| {
            Box::pin(read(pilot, args, Purpose::Tap, |screen, node| Value::Bool(screen.is_selected(node))))
        }),
    },
    Action {
        name: "checked",
        doc: "Whether its switch or checkbox is on.",
        example: "chain().tap(\"Account\").tap(\"Settings\");\nprint(find_text(\"Newsletter\").checked);",
        forms: OF_ELEMENT,
        options: &[],
        effect: Effect::Looks,
        handler: Property(|pilot, _, args| {
            Box::pin(read(pilot, args, Purpose::Switch, |screen, node| Value::Bool(screen[node].is(Flags::CHECKED))))
        }),
    },
];
