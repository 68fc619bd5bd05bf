//! The project's `@res:` pictures.

use super::reply::{Reply, blocking};
use super::runs::{Named, escaped};
use super::{Site, pages};
use crate::base::Error;
use crate::base::geometry::Rect;
use crate::base::text::read_file;
use crate::project::resources;
use axum::Json;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::json;
use std::sync::Arc;

pub async fn list(State(site): State<Arc<Site>>) -> Response {
    pages::answer(site, String::new(), |site| {
        let project = site.project()?;
        let text_of = |file: String| Some((read_file(&project.file(&file).ok()?, 2).ok()?.to_lowercase(), file));
        let scripts: Vec<_> = site.all_scripts()?.into_iter().filter_map(text_of).collect();
        let picture = |(name, file): (String, std::path::PathBuf)| {
            let users: Vec<_> =
                scripts.iter().filter(|(text, _)| resources::is_mentioned(&name, text)).map(|(_, file)| file).collect();
            json!({"name": name, "escaped": escaped(&name), "size": image::image_dimensions(file).ok(), "users": users})
        };
        site.show(
            &pages::PICTURES,
            json!({"pictures": project.resources().into_iter().map(picture).collect::<Vec<_>>()}),
        )
    })
    .await
}

pub async fn show(State(site): State<Arc<Site>>, Path(name): Path<String>) -> Reply<Response> {
    blocking(move || {
        let file = site.project()?.resource(&name)?;
        let bytes = std::fs::read(&file).map_err(|cause| Error::io("read", &file, cause))?;
        Ok(([(header::CONTENT_TYPE, "image/png")], bytes).into_response())
    })
    .await
}

pub async fn delete(State(site): State<Arc<Site>>, Json(Named { name }): Json<Named>) -> Reply {
    blocking(move || site.project()?.remove_resource(&name).map(|()| Json(json!({})))).await
}

#[derive(Deserialize)]
pub struct Cut {
    device: String,
    name: String,
    area: Rect,
}

pub async fn cut(State(site): State<Arc<Site>>, Json(Cut { device, name, area }): Json<Cut>) -> Reply {
    site.at_desk(&device, move |desk| {
        let image = desk.live()?.look("Cut out a picture", async |pilot| pilot.cut_out(area).await)?;
        Ok(json!({"resource": desk.site.project()?.add_resource(&name, &image, false)?}))
    })
    .await
}
