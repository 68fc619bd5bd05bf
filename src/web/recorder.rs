//! The recorder's page, and doing a step that was chosen there.

use super::devices::OnDevice;
use super::reply::Reply;
use super::{Site, pages};
use crate::actions::{Action, Args, Value, catalog};
use crate::base::mask::MASK;
use crate::base::text::{quoted, read_file};
use crate::base::{Error, Result, lock};
use crate::script::words::read_value;
use crate::script::{LARGEST_SCRIPT_MB, typed_password};
use crate::session::folder::{RunMeta, names};
use axum::Json;
use axum::extract::{Query, State};
use axum::response::Response;
use serde::Deserialize;
use serde_json::{Map, Value as JsonValue, json};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Start {
    file: Option<String>,
    device: Option<String>,
    /// The folder of a run to repeat.
    again: Option<String>,
}

fn params_of(meta: &RunMeta) -> BTreeMap<String, String> {
    let words = shlex::split(&meta.command).unwrap_or_default();
    let params = words.windows(2).filter(|pair| pair[0] == "--param").filter_map(|pair| pair[1].split_once('='));
    params.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

pub async fn page(State(site): State<Arc<Site>>, Query(mut start): Query<Start>) -> Response {
    let (devices, _) = site.offered().await;
    pages::answer(site, String::new(), move |site| {
        let (project, scripts, mut params) = (site.project()?, site.all_scripts()?, BTreeMap::new());
        let (mut runs_at_once, mut text, mut masked) = (false, String::new(), BTreeMap::new());
        if let Some(run) = start.again.as_deref().map(|name| site.kept(name)).transpose()? {
            let meta = run.meta?;
            let read = |file: &Path| read_file(file, LARGEST_SCRIPT_MB);
            let copy = read(&run.path.join(names::SCRIPT))?;
            start.file = Some(meta.file.clone()).filter(|file| scripts.contains(file));
            (masked, params) = params_of(&meta).into_iter().partition(|(_, value)| value.contains(MASK));
            // Another script may have been saved under that name since.
            let is_same =
                start.file.as_ref().is_some_and(|file| read(&site.root.join(file)).is_ok_and(|now| now == copy));
            runs_at_once =
                is_same && masked.is_empty() && devices.iter().any(|it| it.is_ready && it.id == meta.device.id);
            // What was never saved, and an agent's calls, are only in the run's own copy.
            text.extend(start.file.is_none().then_some(copy));
            start.device = Some(meta.device.id);
        }
        let folder = ["tests", "scripts"].into_iter().find(|name| site.root.join(name).is_dir()).unwrap_or("tests");
        let setup = json!({
            "file": start.file, "text": text, "folder": folder, "app": project.config.app,
            "params": params, "masked_params": masked.keys().collect::<Vec<_>>(), "runs_at_once": runs_at_once,
        });
        site.show(
            &pages::RECORD,
            json!({"devices": devices, "device": start.device, "scripts": scripts, "setup": setup}),
        )
    })
    .await
}

pub async fn apps(State(site): State<Arc<Site>>, Json(OnDevice { device }): Json<OnDevice>) -> Reply {
    site.at_desk(&device, |desk| {
        let function = catalog::named("apps::installed").expect("it is a standard function");
        let args = function.bind(Vec::new())?;
        // Only Android can list them.
        let apps = desk.with_own_live(|live| live.perform_standard(function, &args));
        Ok(json!({"apps": apps.map(|apps| apps.to_json()).unwrap_or_else(|_| json!([]))}))
    })
    .await
}

#[derive(Deserialize)]
pub struct Step {
    device: String,
    action: String,
    values: Map<String, JsonValue>,
    /// Whether what is typed is a secret, though its field does not say so.
    #[serde(default)]
    secret: bool,
}

fn bind(action: &Action, given: Map<String, JsonValue>) -> Result<Args> {
    let value = |(name, json): (String, JsonValue)| {
        let param = action.forms.iter().copied().flatten().chain(action.options).find(|param| param.name == name);
        let param = param.ok_or_else(|| Error::usage(format!("{} takes no {}", action.name, quoted(&name))))?;
        Ok((
            param.name,
            json.as_str().map_or_else(|| Ok(Value::from(json.clone())), |text| read_value(param.kind, text))?,
        ))
    };
    action.bind_named(given.into_iter().map(value).collect::<Result<_>>()?)
}

/// Gives the line that repeats it.
pub async fn step(State(site): State<Arc<Site>>, Json(Step { device, action, values, secret }): Json<Step>) -> Reply {
    let action = catalog::function(&action).filter(|action| action.is_chainable());
    let action = action.ok_or_else(|| Error::usage("There is no such step"))?;
    site.at_desk(&device, move |desk| {
        let args = bind(action, values)?;
        let (site, live) = (desk.site.clone(), desk.live()?);
        let (masker, typed) = (live.recorder().masker().clone(), args.typed().filter(|text| !text.is_empty()));
        typed.iter().filter(|_| secret).for_each(|text| masker.add(text));
        let only_holds_one = typed.as_ref().is_some_and(|text| masker.finds(text) && !masker.knows(text));
        live.perform(action, &args).map_err(|error| masker.apply(error))?;
        // By now the field has said whether it takes a password.
        let Some(text) =
            typed.filter(|text| masker.finds(text)).or_else(|| typed_password(&args).filter(|text| !text.is_empty()))
        else {
            return Ok(json!({"line": args.title() + ";"}));
        };
        let is_password = typed_password(&args).is_some() || !(secret || only_holds_one);
        let name = {
            let _alone = lock(&site.writing);
            site.project()?.keep_secret(&text, if is_password { "PASSWORD" } else { "SECRET" })?
        };
        let line = args.title_typing(&format!("secret({})", quoted(&name))) + ";";
        Ok(json!({"line": line, "secret": name, "only_holds_one": only_holds_one}))
    })
    .await
}
