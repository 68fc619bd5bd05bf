//! `tapline web`: pages to browse runs, and to write a script by pointing at the screen.

mod desk;
mod devices;
mod editing;
mod history;
mod pages;
mod pictures;
mod recorder;
mod reply;
mod runs;
mod studio;
mod trial;
mod view;

use crate::base::{Cancel, Result};
use crate::device::open::Wiring;
use crate::loopback::{Entrance, LARGEST_REQUEST, Loopback};
use crate::pilot;
use crate::project::{Config, Project};
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, header};
use axum::response::{Redirect, Response};
use axum::routing::{get, post};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub const HOME: &str = "runs";

/// What the command line's flags make of a project's settings.
pub type Configure = Box<dyn Fn(&Config) -> (Wiring, pilot::Settings) + Send + Sync>;

pub struct Site {
    root: PathBuf,
    /// Those of the command line or `tapline.toml`. Besides them, a page can use only `demo` and what is attached.
    named_devices: Vec<String>,
    configure: Configure,
    studios: studio::Studios,
    /// Held from comparing a file until it is written.
    writing: Mutex<()>,
    cancel: Cancel,
}

impl Site {
    pub fn new(
        project: &Project,
        named_devices: Vec<String>,
        configure: Configure,
        cancel: Cancel,
    ) -> Result<Arc<Self>> {
        let (studios, writing) = Default::default();
        let site = Self { root: project.root.clone(), named_devices, configure, studios, writing, cancel };
        site.reports().map(|_| Arc::new(site))
    }

    /// With `tapline.toml` as it is now.
    fn project(&self) -> Result<Project> {
        Project::at(self.root.clone())
    }

    fn reports(&self) -> Result<PathBuf> {
        let project = self.project()?;
        let out = project.config.out.as_deref().unwrap_or("reports");
        let relative = std::path::Path::new(out).strip_prefix(&self.root).ok().map(|path| path.to_string_lossy());
        project.place_for(relative.as_deref().unwrap_or(out))
    }

    /// Lets a script that is running write its report.
    pub fn close(&self) {
        self.cancel.cancel();
        self.studios.close_all();
    }
}

async fn with_safe_headers(mut response: Response) -> Response {
    let headers = [
        // The address holds the token.
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

pub async fn serve(site: Arc<Site>, door: Loopback, invitation: Option<String>) -> Result<()> {
    let pages = Router::new()
        .route("/runs", get(runs::list))
        .route("/run/{*path}", get(runs::open))
        .route("/scripts", get(history::list))
        .route("/record", get(recorder::page))
        .route("/devices", get(devices::list))
        .route("/pictures", get(pictures::list))
        .route("/picture/{name}", get(pictures::show))
        .route("/api/delete-run", post(runs::delete))
        .route("/api/devices", get(devices::states))
        .route("/api/doctor", post(devices::examine))
        .route("/api/delete-picture", post(pictures::delete))
        .route("/api/cut", post(pictures::cut))
        .route("/api/view", get(view::follow))
        .route("/api/apps", post(recorder::apps))
        .route("/api/step", post(recorder::step))
        .route("/api/open", post(editing::open))
        .route("/api/check", post(editing::check))
        .route("/api/save", post(editing::save))
        .route("/api/run", post(trial::run))
        .route("/api/stop", post(trial::stop));
    let routes = Router::new()
        .route("/{token}/", get(async || Redirect::to(HOME)))
        .nest(&format!("/{}", door.token), pages)
        .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
        .layer(axum::middleware::map_response(with_safe_headers))
        .with_state(site.clone());
    door.serve(routes, Entrance::Path { home: HOME, invitation: Mutex::new(invitation) }, site.cancel.clone()).await
}
