//! Checking every call and name in a parsed script, also in branches that never run.

use super::answers::Answers;
use super::names::{Import, Known, functions_of, variable_name};
use super::{foreign, unused};
use crate::actions::{Action, Handler, Kind, Value, catalog};
use crate::base::events::Failure;
use crate::base::text::{count, nearest};
use crate::base::{Error, Result};
use crate::script::convert::to_value;
use crate::script::{Library, Script, language};
use rhai::{ASTNode, Expr, FnCallExpr, Position, Stmt};
use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

/// Rhai's own functions.
static STANDARD: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let names = language::engine().collect_fn_metadata(None, |function| Some(function.metadata.name.to_string()), true);
    let keywords = [
        "Fn",
        "call",
        "curry",
        "type_of",
        "is_def_fn",
        "is_def_var",
        "is_shared",
        "print",
        "debug",
        "done",
        "check_values",
        "get$message",
        "get$code",
    ];
    // `sleep` could be neither interrupted nor reported.
    names.into_iter().filter(|name| name != "sleep").chain(keywords.map(str::to_owned)).collect()
});

pub fn check(script: &Script, library: &Library, earlier: &Known, import: Import) -> Vec<Failure> {
    let mut known = earlier.clone();
    let mut faults = known.learn(script, import);
    let walker = Walker { script, library, known };
    let mut answers = Answers::of(script);
    let modules = walker.known.modules.iter();
    answers.modules.extend(modules.filter_map(|(alias, module)| Some((alias.as_str(), Answers::of(module.as_ref()?)))));
    faults.extend(walker.unused_answers(&answers));
    script.ast.iter().for_each(|ast| {
        ast.walk(&mut |path| {
            faults.extend(walker.visit(path));
            true
        });
    });
    // What is not known at all needs no second complaint.
    faults.reverse();
    let mut places = HashSet::new();
    faults.retain(|(at, _)| places.insert(*at));
    let failure = |(position, error)| Failure::at(script.source.location(position), error);
    faults.into_iter().map(failure).collect()
}

pub(super) struct Walker<'a> {
    pub script: &'a Script,
    library: &'a Library,
    pub known: Known,
}

/// What a method is called on.
#[derive(Clone)]
enum Receiver {
    None,
    /// A chain or a graph, which is not one of the call's values.
    Builder,
    /// It may be a builder or a value.
    Unclear,
    Value(Value),
    /// What a step such as `tap` gives, which no other step can follow.
    Done,
}

pub(super) type Fault = (Position, Error);

impl Walker<'_> {
    fn visit(&self, path: &[ASTNode]) -> Vec<Fault> {
        let mut faults = Vec::new();
        match path {
            [.., ASTNode::Stmt(Stmt::Share(shared))] => {
                faults.extend(shared.iter().find_map(|(it, _)| unused::kept_past_its_loop(path, &it.name, it.pos)))
            }
            [.., ASTNode::Stmt(Stmt::Var(variable, ..))] => faults.extend(self.gives_nothing(&variable.1)),
            [.., ASTNode::Expr(Expr::FnCall(call, at))] => _ = self.call(call, *at, Receiver::None, &mut faults),
            // After `[…]`, Rhai keeps the index where the start of a row would be.
            [.., ASTNode::Expr(Expr::Index(link, ..)), ASTNode::Expr(rest @ Expr::Dot(next, ..))]
                if std::ptr::eq(&link.rhs, *rest) =>
            {
                self.follow(Receiver::Unclear, &next.rhs, &mut faults);
            }
            // The links of a row of dots are checked together, from its start.
            [.., parent, ASTNode::Expr(dots @ Expr::Dot(..))] if !continues(parent, dots) => {
                _ = self.value(dots, &mut faults)
            }
            [.., ASTNode::Expr(variable @ Expr::Variable(.., at))] => {
                faults.extend(
                    variable_name(variable).and_then(|name| self.unknown_variable(name)).map(|error| (*at, error)),
                );
            }
            _ => {}
        }
        faults
    }

    fn unknown_variable(&self, name: &str) -> Option<Error> {
        if self.known.variables.contains(name)
            || self.known.in_blocks.contains(name)
            || self.known.functions.contains_key(name)
        {
            return None;
        }
        let hint = match (name, nearest(name, self.known.variables.iter().map(String::as_str))) {
            ("True" | "False" | "TRUE" | "FALSE", _) => format!("Write {}.", name.to_lowercase()),
            _ if self.known.modules.contains_key(name) => {
                format!("What is imported is followed by ::, as in {name}::sign_in().")
            }
            _ if catalog::function(name).is_some() => format!("To run it, write {name}()."),
            (_, Some(meant)) => format!("Did you mean {meant}?"),
            (_, None) => {
                format!("If it is text, put it in quotes: \"{name}\". For a new variable, write let {name} = …;")
            }
        };
        Some(Error::usage(format!("Nothing is called {name}")).hint(hint))
    }

    /// What can be known of an expression without running it. Only faults in its own row of dots are added.
    fn value(&self, expression: &Expr, faults: &mut Vec<Fault>) -> Receiver {
        let plain = |expression: &Expr| self.plain_value(expression);
        Receiver::Value(match expression {
            Expr::StringConstant(text, _) => Value::Text(text.to_string()),
            Expr::CharConstant(letter, _) => Value::Text(letter.to_string()),
            Expr::IntegerConstant(number, _) => Value::Int(*number),
            Expr::FloatConstant(number, _) => Value::Float(**number),
            Expr::DynamicConstant(value, _) => to_value(value).unwrap_or(Value::Unknown),
            Expr::BoolConstant(value, _) => Value::Bool(*value),
            Expr::Array(items, _) => Value::List(items.iter().map(plain).collect()),
            Expr::Map(map, _) => {
                // Rhai keeps the constant entries in a template, apart from those that it has to work out.
                let worked_out =
                    |key: &str| map.0.iter().find(|(name, _)| name.name == key).map(|(_, value)| plain(value));
                let value = |key: &str, constant| {
                    worked_out(key).unwrap_or_else(|| to_value(constant).unwrap_or(Value::Unknown))
                };
                Value::Map(map.1.iter().map(|(key, constant)| (key.to_string(), value(key, constant))).collect())
            }
            Expr::FnCall(call, at) => return self.call(call, *at, Receiver::None, &mut Vec::new()),
            Expr::Dot(link, ..) => return self.follow(self.value(&link.lhs, &mut Vec::new()), &link.rhs, faults),
            _ => return Receiver::Unclear,
        })
    }

    fn plain_value(&self, expression: &Expr) -> Value {
        if let Receiver::Value(value) = self.value(expression, &mut Vec::new()) { value } else { Value::Unknown }
    }

    fn follow(&self, receiver: Receiver, link: &Expr, faults: &mut Vec<Fault>) -> Receiver {
        match link {
            Expr::Dot(next, ..) => self.follow(self.follow(receiver, &next.lhs, faults), &next.rhs, faults),
            Expr::Index(next, ..) => {
                self.follow(receiver, &next.lhs, faults);
                Receiver::Unclear
            }
            Expr::MethodCall(call, at) => self.call(call, *at, receiver, faults),
            Expr::Property(property, at) if matches!(receiver, Receiver::Value(Value::Target(_))) => {
                let names: Vec<_> =
                    catalog::all().filter(|action| action.is_property()).map(|action| action.name).collect();
                if !names.contains(&property.2.as_str()) && catalog::function(&property.2).is_none() {
                    faults.push((
                        *at,
                        Error::usage(format!("An element has no .{}", property.2))
                            .hint(crate::base::text::offer(&property.2, &names)),
                    ));
                }
                Receiver::Value(Value::Unknown)
            }
            _ => Receiver::Unclear,
        }
    }

    fn call(&self, call: &FnCallExpr, at: Position, receiver: Receiver, faults: &mut Vec<Fault>) -> Receiver {
        self.checked_call(call, receiver).unwrap_or_else(|error| {
            faults.push((at, error));
            Receiver::Unclear
        })
    }

    fn checked_call(&self, call: &FnCallExpr, receiver: Receiver) -> Result<Receiver> {
        let (name, is_method) = (call.name.as_str(), !matches!(receiver, Receiver::None));
        if !call.namespace.is_empty() {
            return self.module_call(call).map(|()| Receiver::Unclear);
        }
        if call.is_operator_call() {
            // `555-1234` is a sum, where text was meant.
            let values: Vec<_> =
                call.args.iter().filter(|_| name == "-").map(|value| self.plain_value(value)).collect();
            let difference =
                if let [Value::Int(a), Value::Int(b)] = values.as_slice() { a.checked_sub(*b) } else { None };
            return Ok(Receiver::Value(difference.map_or(Value::Unknown, Value::Int)));
        }
        let own = self.known.functions.get(name);
        if own.is_some_and(|counts| counts.contains(&call.args.len())) || (is_method && self.known.keys.contains(name))
        {
            return Ok(Receiver::Unclear);
        }
        match (catalog::function(name), own) {
            (Some(action), _) => self.catalog_call(action, call, receiver),
            (None, Some(counts)) if is_method && counts.contains(&(call.args.len() + 1)) => {
                Err(Error::usage(format!("Your own function {name} cannot follow a dot"))
                    .hint(format!("Write {name}(…), with all its values in the brackets.")))
            }
            (None, Some(counts)) => Err(wrong_count(name, counts, call.args.len())),
            // On its own, a word such as `log` or `find` is meant as another tool's, and not as Rhai's.
            (None, None) if STANDARD.contains(name) && (is_method || foreign::ours(name).is_none()) => {
                Ok(Receiver::Unclear)
            }
            (None, None) => Err(self.unknown_function(name)),
        }
    }

    fn catalog_call(&self, action: &Action, call: &FnCallExpr, receiver: Receiver) -> Result<Receiver> {
        let is_step = |value: &Expr| matches!(value, Expr::FnCall(inner, _) if catalog::function(&inner.name).is_some_and(Action::is_chainable));
        if action
            .forms
            .iter()
            .any(|form| form.iter().zip(&call.args).any(|(param, value)| param.kind == Kind::Block && is_step(value)))
        {
            return Err(Error::usage("A block needs || in front of it").hint("Write: || { … }"));
        }
        let values: Vec<_> = call.args.iter().map(|value| self.plain_value(value)).collect();
        let bind_after = |first: Value| action.bind([vec![first], values.clone()].concat());
        let args = match receiver.clone() {
            // Rhai has its own `extract` for lists.
            Receiver::Unclear | Receiver::Value(Value::List(_) | Value::Unknown) if STANDARD.contains(action.name) => {
                return Ok(Receiver::Unclear);
            }
            Receiver::Builder if !action.is_chainable() && !matches!(action.handler, Handler::Flow) => {
                return Err(Error::usage(format!("{} cannot be part of a chain", action.name))
                    .hint("Write it on a line of its own."));
            }
            Receiver::Done if action.is_chainable() => {
                return Err(Error::usage(format!("{} cannot follow this step with a dot", action.name))
                    .hint("Write each step on a line of its own, or start the row with chain()."));
            }
            Receiver::None => action.bind(values.clone())?,
            Receiver::Value(first) => bind_after(first)?,
            // In a chain, a step may act on the element that the one before it found.
            Receiver::Builder | Receiver::Unclear | Receiver::Done => {
                action.bind(values.clone()).or_else(|error| bind_after(Value::Unknown).map_err(|_| error))?
            }
        };
        for (param, value) in args.all() {
            match (param.kind, value) {
                (Kind::File, Value::Text(file)) if action.name != "install" => {
                    _ = self.library.caller.file(&self.library.project, file)?
                }
                (Kind::Text, Value::Text(url)) if param.name == "url" => {
                    _ = crate::actions::allowed_address(url, &self.library.project.config.hosts)?
                }
                _ => {}
            }
        }
        let is_known = args.all().count() > 0 && args.all().all(|(_, value)| !matches!(value, Value::Unknown));
        Ok(match (action.handler, action.name, receiver) {
            (_, "chain" | "graph", _) | (_, _, Receiver::Builder) => Receiver::Builder,
            (_, _, Receiver::Unclear) => Receiver::Unclear,
            (Handler::Pure(build), ..) if is_known => Receiver::Value(build(&args)?),
            (_, "find_text" | "scroll_to_find", _) if is_known => Receiver::Value(Value::Target(args.get("target")?)),
            (Handler::Step(_), name, _) if !["find_text", "find_image", "scroll_to_find"].contains(&name) => {
                Receiver::Done
            }
            _ => Receiver::Value(Value::Unknown),
        })
    }

    fn module_call(&self, call: &FnCallExpr) -> Result<()> {
        let (alias, name) = (call.namespace.root(), call.name.as_str());
        let Some(module) = self.known.modules.get(alias) else {
            let standard = crate::actions::standard::MODULES
                .iter()
                .find(|(path, _)| path.strip_prefix("std/") == Some(alias))
                .map(|(path, _)| (*path).to_owned());
            let hint = match nearest(alias, self.known.modules.keys().map(String::as_str)) {
                Some(meant) => format!("Did you mean {meant}?"),
                None => format!(
                    "Put import \"{}\" as {alias}; at the top of the file.",
                    standard.unwrap_or_else(|| format!("lib/{alias}"))
                ),
            };
            return Err(Error::usage(format!("Nothing is imported as {alias}")).hint(hint));
        };
        let Some(module) = module.as_ref().filter(|_| call.namespace.path.len() == 1) else { return Ok(()) };
        let functions = functions_of(module);
        match functions.get(name) {
            Some(counts) if counts.contains(&call.args.len()) => Ok(()),
            Some(counts) => Err(wrong_count(&format!("{alias}::{name}"), counts, call.args.len())),
            None => {
                let names: Vec<_> = functions.keys().map(String::as_str).filter(|name| !name.contains('$')).collect();
                Err(Error::usage(format!("{} has no function called {name}", module.file()))
                    .hint(crate::base::text::offer(name, &names)))
            }
        }
    }

    fn unknown_function(&self, name: &str) -> Error {
        let holder = self
            .known
            .modules
            .iter()
            .find(|(_, module)| module.as_ref().is_some_and(|module| functions_of(module).contains_key(name)));
        let ours = catalog::functions()
            .map(|action| action.name)
            .chain(["print", "done"])
            .chain(self.known.functions.keys().map(String::as_str));
        let meant = foreign::ours(name)
            .or_else(|| nearest(name, ours))
            .or_else(|| nearest(name, STANDARD.iter().map(String::as_str)));
        let hint = match (holder, meant, meant.and_then(catalog::function)) {
            (Some((alias, _)), ..) => format!("Did you mean {alias}::{name}?"),
            _ if self.known.variables.contains(name) => {
                format!("To run a block that is kept in a variable, write {name}.call().")
            }
            _ if catalog::all().any(|action| action.name == name) => format!("Write .{name} with no brackets."),
            (_, Some(meant), Some(action)) => {
                format!("Did you mean {meant}? As in: {}", action.example.lines().last().unwrap_or_default())
            }
            (_, Some(meant), None) => format!("Did you mean {meant}?"),
            (_, None, _) => "`tapline reference` lists every function.".to_owned(),
        };
        Error::usage(format!("There is no function called {name}")).hint(hint)
    }
}

fn wrong_count(name: &str, counts: &[usize], given: usize) -> Error {
    Error::usage(format!(
        "{name} takes {}, but is given {given}",
        counts.iter().map(|wanted| count(*wanted, "value")).collect::<Vec<_>>().join(" or ")
    ))
}

/// Whether `dots` is the rest of its parent's row.
fn continues(parent: &ASTNode, dots: &Expr) -> bool {
    matches!(parent, ASTNode::Expr(Expr::Dot(link, ..)) if std::ptr::eq(&link.rhs, dots))
}
