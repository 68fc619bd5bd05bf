//! The list of runs, their reports and files, and deleting one.

use super::reply::{Reply, blocking};
use super::{Site, pages};
use crate::base::text::{quoted, shortened};
use crate::base::{Code, Error, Result};
use crate::report::html;
use crate::session::archive::{self, Kept};
use crate::session::folder::{self, names};
use crate::session::suite::{self, SuiteMeta};
use axum::Json;
use axum::extract::{Path, Query, Request, State};
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use tower_http::services::ServeFile;

const RUNS_ON_A_PAGE: usize = 100;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Filter {
    status: String,
    device: String,
    script: String,
    search: String,
    page: usize,
}

fn verdict(run: &Kept) -> &'static str {
    run.meta.as_ref().map_or("damaged", |meta| meta.status.name())
}

impl Filter {
    /// By all but its status.
    fn admits(&self, run: &Kept) -> bool {
        let meta = run.meta.as_ref().ok();
        let is =
            |wanted: &str, actual: Option<&String>| wanted.is_empty() || actual.is_some_and(|actual| actual == wanted);
        let words = || {
            let said = meta.into_iter().flat_map(|meta| {
                [&meta.file].into_iter().chain(&meta.tags).chain(meta.failures.iter().map(|it| &it.error.message))
            });
            said.chain([&run.name]).map(|text| text.to_lowercase()).collect::<Vec<_>>().join("\n")
        };
        is(&self.device, meta.map(|meta| &meta.device.id))
            && is(&self.script, meta.map(|meta| &meta.file))
            && (self.search.trim().is_empty() || words().contains(&self.search.trim().to_lowercase()))
    }
}

pub fn escaped(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

fn link(folder: &str, page: &str) -> String {
    format!("run/{}/{page}", folder.split('/').map(escaped).collect::<Vec<_>>().join("/"))
}

/// A run as the pages show it.
pub fn row(run: &Kept) -> Value {
    let mut row = json!({
        "name": run.name, "verdict": verdict(run), "commit": run.commit(),
        "started": run.started.with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M:%S").to_string(),
        "suite": run.name.split_once('/').map(|(suite, _)| link(suite, suite::INDEX)),
    });
    let more = match &run.meta {
        Err(error) => json!({"title": run.name, "message": shortened(&error.message, 200)}),
        Ok(meta) => json!({
            "title": if meta.file == names::SCRIPT { &meta.path } else { &meta.file },
            "link": link(&run.name, names::REPORT), "tags": meta.tags, "device": meta.device.id, "duration_ms": meta.duration_ms,
            "message": meta.failures.first().map(|failure| shortened(&failure.error.message, 200)),
            "again": format!("record?again={}", escaped(&run.name)),
        }),
    };
    more.as_object().into_iter().flatten().for_each(|(key, value)| row[key] = value.clone());
    row
}

pub async fn list(State(site): State<Arc<Site>>, Query(filter): Query<Filter>) -> Response {
    pages::answer(site, String::new(), move |site| {
        let all = archive::runs_in(&site.reports()?);
        let devices: BTreeSet<_> = all.iter().filter_map(|run| Some(&run.meta.as_ref().ok()?.device.id)).collect();
        let mut runs: Vec<_> = all.iter().filter(|run| filter.admits(run)).collect();
        let (mut counts, total) = (BTreeMap::<_, usize>::new(), runs.len());
        runs.iter().for_each(|run| *counts.entry(verdict(run)).or_default() += 1);
        runs.retain(|run| filter.status.is_empty() || filter.status == verdict(run));
        let last_page = runs.len().div_ceil(RUNS_ON_A_PAGE).max(1);
        let page = filter.page.clamp(1, last_page);
        let rows: Vec<_> = runs.into_iter().skip((page - 1) * RUNS_ON_A_PAGE).take(RUNS_ON_A_PAGE).map(row).collect();
        let view = json!({
            "rows": rows, "has_runs": !all.is_empty(), "total": total, "counts": counts, "devices": devices,
            "filter": filter, "page": page, "last_page": last_page,
        });
        site.show(&pages::RUNS, view)
    })
    .await
}

impl Site {
    /// A file or a folder among the reports.
    fn in_reports(&self, name: &str) -> Result<PathBuf> {
        let found = html::Folder::new(&self.reports()?).child(name).map(|found| found.path().to_owned());
        found
            .ok_or_else(|| Error::new(Code::NotFound, format!("The reports hold no {}", quoted(&shortened(name, 200)))))
    }

    pub(super) fn kept(&self, name: &str) -> Result<Kept> {
        Kept::at(name.to_owned(), self.in_reports(name)?)
            .ok_or_else(|| Error::usage(format!("{} is no run", quoted(name))))
    }

    /// A file inside a run's folder. With `out = "."` the reports lie among the project's other files.
    fn evidence(&self, name: &str) -> Result<PathBuf> {
        let (file, reports) = (self.in_reports(name)?, self.reports()?);
        let mut above = file.ancestors().skip(1).take_while(|folder| *folder != reports);
        let is_evidence =
            file.is_file() && above.any(|folder| folder.join(names::META).is_file() || archive::is_suite(folder));
        is_evidence.then_some(file).ok_or_else(|| Error::usage(format!("{} is no file of a run", quoted(name))))
    }

    /// Pages are made anew, because a stored one could be anybody's, and would see the token.
    fn report(&self, folder: &str, page: &str) -> Result<Response> {
        if page == names::REPORT {
            let run = self.kept(folder)?;
            let meta = run.meta?;
            return pages::html(|out| html::render_into(out, &run.path, &meta));
        }
        self.in_reports(&format!("{folder}/{}", suite::META))?;
        let path = self.in_reports(folder)?;
        let meta = SuiteMeta::load(&path)?;
        pages::html(|out| html::render_suite_into(out, &path, &meta))
    }
}

pub async fn open(State(site): State<Arc<Site>>, Path(name): Path<String>, request: Request) -> Response {
    let up = "../".repeat(request.uri().path().matches('/').count().saturating_sub(1));
    if let Some((folder, page @ (names::REPORT | suite::INDEX))) = name.rsplit_once('/') {
        let (folder, page) = (folder.to_owned(), page.to_owned());
        return pages::answer(site, up, move |site| site.report(&folder, &page)).await;
    }
    let file = match site.evidence(&name) {
        Ok(file) => file,
        Err(error) => return pages::answer(site, up, |_| Err(error)).await,
    };
    let kind = match file.extension().and_then(|ending| ending.to_str()) {
        Some("jpg") => "image/jpeg",
        Some("png") => "image/png",
        Some("mp4") => "video/mp4",
        Some("hprof") => "application/octet-stream",
        _ => "text/plain; charset=utf-8",
    };
    match ServeFile::new(file).try_call(request).await {
        Ok(mut response) => {
            response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(kind));
            response.into_response()
        }
        Err(cause) => pages::answer(site, up, move |_| Err(Error::io("read", name.as_ref(), cause))).await,
    }
}

#[derive(Deserialize)]
pub struct Named {
    pub name: String,
}

pub async fn delete(State(site): State<Arc<Site>>, Json(Named { name }): Json<Named>) -> Reply {
    blocking(move || {
        let path = site.kept(&name)?.path;
        if folder::is_being_written(&path) {
            return Err(Error::new(Code::Refused, "This run is still going").hint("Delete it once it has ended."));
        }
        std::fs::remove_dir_all(&path).map_err(|cause| Error::io("delete", &path, cause))?;
        // A suite's page holds pictures of its runs.
        if let Some(suite) =
            path.parent().filter(|above| above.join(suite::INDEX).is_file() && archive::is_suite(above))
        {
            html::render_suite(suite, &SuiteMeta::load(suite)?)?;
        }
        Ok(Json(json!({})))
    })
    .await
}
