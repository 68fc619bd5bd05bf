//! Rhai as tapline speaks it: its limits, and the defaults that would mislead a tester changed.

use super::convert::{Element, to_value};
use super::errors::raise;
use crate::base::Error;
use crate::project::rows::column_name;
use rhai::packages::{Package, StandardPackage};
use rhai::{Array, Dynamic, Engine, EvalAltResult, FLOAT, FnPtr, INT, ImmutableString, Map, OptimizationLevel};
use std::any::TypeId;

pub const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
pub const DEEPEST_CALL: usize = 64;
const DEEPEST_EXPRESSION: usize = 256;
pub const LONGEST_TEXT: usize = 16 << 20;
pub const MOST_ITEMS: usize = 1_000_000;

/// Parses, and can run nothing.
pub fn parser() -> Engine {
    let mut engine = Engine::new_raw();
    // The optimiser would drop a dead branch before `check` has seen it.
    engine.set_optimization_level(OptimizationLevel::None).set_max_expr_depths(DEEPEST_EXPRESSION, DEEPEST_EXPRESSION);
    engine.disable_symbol("eval");
    engine
}

thread_local! {
    /// Building it takes a millisecond, which a suite need not pay for each script.
    static STANDARD: StandardPackage = StandardPackage::new();
}

pub fn engine() -> Engine {
    let mut engine = parser();
    STANDARD.with(|package| _ = package.register_into_engine(&mut engine));
    engine
        .set_max_call_levels(DEEPEST_CALL)
        .set_max_string_size(LONGEST_TEXT)
        .set_max_array_size(MOST_ITEMS)
        .set_max_map_size(MOST_ITEMS);
    refuse_mixed_comparisons(&mut engine);
    give_results_of_edits(&mut engine);
    show_constants_to_functions(&mut engine);
    refuse_missing_keys(&mut engine);
    // Rhai's own would swallow a step that fails in the block.
    engine.register_fn("dedup", |_: &mut Array, _: FnPtr| {
        Err::<(), _>(raise(Error::usage("dedup takes no block").hint("Use filter(…) to choose items.").into()))
    });
    engine
}

/// Rhai calls `"5" > 3` false, and `"$9.99" > "$10.00"` true.
fn refuse_mixed_comparisons(engine: &mut Engine) {
    // With them on, no comparison can be overridden.
    engine.set_fast_operators(false);
    let [text, whole, decimal, truth, element] = [
        TypeId::of::<ImmutableString>(),
        TypeId::of::<INT>(),
        TypeId::of::<FLOAT>(),
        TypeId::of::<bool>(),
        TypeId::of::<Element>(),
    ];
    let types = [text, whole, decimal, truth, element, TypeId::of::<Array>(), TypeId::of::<Map>()];
    for operator in COMPARISONS {
        for (left, right) in types.into_iter().flat_map(|left| types.map(|right| (left, right))) {
            let are_numbers = [whole, decimal].contains(&left) && [whole, decimal].contains(&right);
            let are_alike = left == right && left != element && ["==", "!="].contains(&operator);
            if !are_numbers && !are_alike {
                engine.register_raw_fn(operator, [left, right], |_, values| {
                    Err::<(), _>(raise(mixed_comparison(values[0], values[1]).into()))
                });
            }
        }
    }
}

fn mixed_comparison(left: &Dynamic, right: &Dynamic) -> Error {
    let described = |value: &Dynamic| to_value(value).unwrap_or_default().described();
    let hint = match () {
        () if left.is_array() || right.is_array() => "For the number of its items, add .len() to the list.",
        () if left.is_map() || right.is_map() => "Compare one of its entries, as in row.name.",
        () if left.is::<Element>() || right.is::<Element>() => "Add .text or .number to the element.",
        () if left.is_bool() || right.is_bool() => "Compare like with like: text with text, and numbers with numbers.",
        () => "To compare amounts, use .number on an element, or number(text).",
    };
    Error::usage(format!("Cannot compare {} with {}", described(left), described(right))).hint(hint)
}

/// In Rhai these change their text and give nothing, so `let t = s.trim();` would leave `t` empty.
fn give_results_of_edits(engine: &mut Engine) {
    let (text, letter) = (TypeId::of::<ImmutableString>(), TypeId::of::<char>());
    engine.register_raw_fn("trim", [text], |_, values| {
        let trimmed = values[0].to_string().trim().to_owned();
        Ok(edited(values[0], trimmed))
    });
    for types in [[text, text, text], [text, text, letter], [text, letter, text], [text, letter, letter]] {
        engine.register_raw_fn("replace", types, |context, values| {
            let [text, old, new] = [0, 1, 2].map(|index| values[index].to_string());
            if text.matches(&old).count().saturating_mul(new.len()) > LONGEST_TEXT {
                return Err(EvalAltResult::ErrorDataTooLarge("Length of string".into(), context.call_position()).into());
            }
            Ok(edited(values[0], text.replace(&old, &new)))
        });
    }
}

/// Still changes a variable, as Rhai's own manual says.
fn edited(variable: &mut Dynamic, text: String) -> ImmutableString {
    let text = ImmutableString::from(text);
    if !variable.is_read_only() {
        variable.write_lock::<ImmutableString>().into_iter().for_each(|mut old| *old = text.clone());
    }
    text
}

fn show_constants_to_functions(engine: &mut Engine) {
    engine.on_var(|name, index, context| {
        let constants =
            context.global_runtime_state().constants.as_ref().filter(|_| index == 0 && !context.scope().contains(name));
        Ok(constants.and_then(|constants| constants.borrow().get(name).cloned()))
    });
}

/// Rhai gives an empty value for `row.emial`.
fn refuse_missing_keys(engine: &mut Engine) {
    engine.set_fail_on_invalid_map_property(true);
    engine.on_map_missing_property(|map, key, _| {
        let names: Vec<_> = map.keys().map(|name| name.to_string()).collect();
        match map.get_mut(column_name(key).as_str()) {
            Some(value) => value.try_into(),
            None => {
                let hint =
                    crate::base::text::offer(key, &names.iter().map(String::as_str).take(30).collect::<Vec<_>>());
                Err(raise(Error::usage(format!("There is nothing called {key} in this row or map")).hint(hint).into()))
            }
        }
    });
}
