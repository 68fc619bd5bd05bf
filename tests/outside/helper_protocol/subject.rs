//! The two implementations of the helper, each showing the scene of `helper/standins/standin/Scene.java`.

use crate::support::{Launch, PATIENCE, Port, Running, in_repository};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;
use tapline::demo::{App, Costs, Demo, Page, View};
use tapline::device::adb::Adb;
use tapline::wire::Stream;

pub const BUILD: &str = "build-1";
pub const PACKAGE: &str = "com.example.probe";

#[derive(Clone, Copy)]
pub enum Kind {
    Demo,
    Java { api_level: i32 },
}

pub enum Subject {
    Demo(Demo),
    Java { process: Running, port: Port },
}

fn scene() -> Page {
    let row = |top| [40, top, 1040, top + 140];
    let mut name = View::field("Name", row(200)).id("name");
    name.max_length = 40;
    let press =
        View::button("Press", row(400)).id("press").filled(0x0000ff, 0).on_tap(|phone| phone.toast("Pressed ✓"));
    let offscreen = View::label("", row(2400)).id("offscreen");
    Page::new(".Probe", [name, press, View::label("", row(600)).id("last"), offscreen])
}

impl Kind {
    pub fn api_level(self) -> i32 {
        match self {
            Self::Demo => 34,
            Self::Java { api_level } => api_level,
        }
    }

    pub async fn start(self) -> Subject {
        self.start_with_idle_time(PATIENCE).await
    }

    pub async fn start_with_idle_time(self, idle: Duration) -> Subject {
        let idle_ms = idle.as_millis().to_string();
        if let Self::Java { api_level } = self {
            let port = Port::reserve();
            let arguments = [&api_level.to_string(), &port.number.to_string(), BUILD, &idle_ms];
            let mut process = Command::new(in_repository("helper/run-on-jvm.sh")).args(arguments).start();
            process.wait_to_say("ready\n");
            return Subject::Java { process, port };
        }
        let app = App::new(PACKAGE, "Probe", |phone| phone.open_alone(scene()));
        let demo = Demo::new(Costs::named("instant").unwrap(), vec![app]);
        demo.with(|phone| phone.launch(PACKAGE, None)).unwrap();
        demo.with(|phone| phone.files.insert("/helper.dex".into(), b"dex\n".into()));
        let start = format!("CLASSPATH=/helper.dex exec app_process / tapline.helper.Main probe {BUILD} {idle_ms}");
        assert_eq!(Adb::new("demo", Arc::new(demo.clone())).run(&start).await.unwrap(), "ready\n");
        Subject::Demo(demo)
    }
}

impl Subject {
    pub async fn connect(&self) -> Option<Stream> {
        match self {
            Self::Demo(demo) => demo.open_service("localabstract:probe"),
            Self::Java { port, .. } => Some(Box::new(tokio::net::TcpStream::connect(port.address()).await.ok()?)),
        }
    }

    /// Does not connect, which would count as a client.
    pub async fn has_ended(&mut self) -> bool {
        match self {
            // Only one program at a time can have the automation connection.
            Self::Demo(demo) => Adb::new("demo", Arc::new(demo.clone())).run("uiautomator dump").await.is_ok(),
            Self::Java { process, .. } => process.has_ended(),
        }
    }

    /// The demo's apps hear of taps only, so the label that tells of the last stroke is kept up from here.
    pub fn show_last_stroke(&self) {
        let Self::Demo(demo) = self else { return };
        demo.with(|phone| {
            let Some(touch) = phone.touches.back().cloned() else { return };
            let (fingers, from, to) = (if touch.kind == "two fingers" { 2 } else { 1 }, touch.from, touch.to);
            phone.set_text("last", &format!("{fingers}:{},{}>{},{}", from.x, from.y, to.x, to.y));
        });
    }
}
