//! A simulated phone with the conformance form, for the stand-ins of hdc and WebDriverAgent to show in their own terms.

use axum::http::{HeaderMap, Method, StatusCode, Uri};
use std::sync::{Arc, Mutex};
use tapline::base::geometry::Axis;
use tapline::demo::{App, Costs, Demo, Page, Phone, View, adbd};
use tapline::device::adb::Adb;
use tapline::device::android::Android;
use tapline::screen::Flags;
use tokio::net::TcpListener;

pub const APP: &str = "com.example.form";

pub struct Bridge {
    pub url: String,
    pub adbd: String,
    /// Each request's method and path, and its Authorization header.
    pub requests: Arc<Mutex<Vec<(String, String)>>>,
    _runtime: tokio::runtime::Runtime,
}

fn form() -> Page {
    let at = |top: i32| [40, top, 1040, top + 120];
    let greet = |phone: &mut Phone| {
        let times = phone.stored("times").len() + 1;
        phone.store("times", "x".repeat(times));
        let text = format!("Hello {times}, {}, with {}", phone.text_of("name"), phone.text_of("password").len());
        phone.set_text("status", &text);
    };
    let row = |number: i32| {
        View::button(&format!("Row {number}"), at(1000 + number * 140))
            .on_tap(move |phone| phone.set_text("status", &format!("Chose Row {number}")))
    };
    let views = [
        View::label("Nobody yet", at(140)).id("status"),
        View::button("Greet", [40, 280, 500, 400]).on_tap(greet),
        View::button("Locked", [540, 280, 1040, 400]).flag_if(Flags::ENABLED, false),
        View::field("Name", at(440)).id("name"),
        View::field("Password", at(600)).id("password").flag(Flags::PASSWORD),
        View::label("Newsletter", [40, 780, 700, 900]),
        View::switch([850, 790, 1000, 890]).on_change(|phone| phone.set_text("status", "Newsletter is on")),
        View::list(Axis::Vertical, [0, 1120, 1080, 2300], (1..=40).map(row)),
    ];
    Page::new(".Form", views)
}

impl Bridge {
    pub fn start() -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let [http, adb] = [(); 2].map(|()| runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap());
        let (url, adbd) = (format!("http://{}", http.local_addr().unwrap()), adb.local_addr().unwrap().to_string());
        let demo = runtime.block_on(async {
            Demo::new(Costs::named("instant").unwrap(), vec![App::new(APP, "Form", |phone| phone.open(form()))])
        });
        runtime.spawn(adbd::serve(demo.clone(), adb));
        let (phone, requests) = (Arc::new(tokio::sync::OnceCell::new()), Arc::<Mutex<Vec<_>>>::default());
        let seen = requests.clone();
        let answer = async move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
            let phone = phone
                .get_or_init(async || Android::connect(Adb::new("form", Arc::new(demo.clone())), true).await.unwrap())
                .await;
            let authorization = headers.get("authorization").map_or("", |value| value.to_str().unwrap()).to_owned();
            seen.lock().unwrap().push((format!("{method} {}", uri.path()), authorization));
            match uri.path() {
                "/tool" => (
                    StatusCode::OK,
                    super::harmony::tool(phone, &body.split_terminator('\0').collect::<Vec<_>>()).await,
                ),
                path => super::webdriver::agent(phone, &format!("{method} {path}"), &body).await,
            }
        };
        runtime.spawn(axum::serve(http, axum::Router::new().fallback(answer)).into_future());
        Self { url, adbd, requests, _runtime: runtime }
    }
}
