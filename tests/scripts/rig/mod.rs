//! A project folder, a simulated phone and a way to run a script on it.

mod cable;
mod outcome;

pub use cable::{Cable, HelperFault};
pub use outcome::Outcome;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use tapline::base::geometry::Axis;
use tapline::demo::{App, Costs, Demo, Page, Phone, View, shop};
use tapline::device::adb::Adb;
use tapline::device::android::Android;
use tapline::project::Project;
use tapline::script::Library;
use tapline::suite::run::{self, Options, Run};
use tapline::suite::station::Station;
use tempfile::TempDir;
use tokio::runtime::Runtime;

pub const APP: &str = "com.example.test";
pub const SIGN_IN: &str = r#"launch("com.example.shop"); fill("Email", "ada@example.com"); fill("Password", "correct horse"); tap("Sign in"); expect("Welcome, Ada");"#;

pub struct Rig {
    pub runtime: Rc<Runtime>,
    pub demo: Demo,
    pub cable: Arc<Cable>,
    pub helper: bool,
    pub options: Options,
    pub folder: Rc<TempDir>,
}

/// Runs a test with stock commands, and then with the helper.
pub fn both(test: impl Fn(Setup)) {
    for helper in [false, true] {
        println!("helper: {helper}");
        test(Setup { helper });
    }
}

#[derive(Clone, Copy)]
pub struct Setup {
    pub helper: bool,
}

pub const STOCK: Setup = Setup { helper: false };
pub const HELPER: Setup = Setup { helper: true };

impl Setup {
    /// The demo phone on its home screen, at a real phone's speed.
    pub fn shop(self) -> Rig {
        self.phone(Costs::typical(), vec![shop::app()])
    }

    /// A phone whose test app has just opened a page of these views.
    pub fn showing(self, views: impl IntoIterator<Item = View>) -> Rig {
        let page = page(views);
        let rig = self
            .phone(Costs::typical(), vec![App::new(APP, "Test", move |phone| phone.open(page.clone())), shop::app()]);
        rig.with(|phone| phone.launch(APP, None));
        rig.pass_time(1000);
        rig
    }

    pub fn phone(self, costs: Costs, apps: Vec<App>) -> Rig {
        let runtime =
            Rc::new(tokio::runtime::Builder::new_current_thread().enable_all().start_paused(true).build().unwrap());
        let demo = runtime.block_on(async { Demo::new(costs, apps) });
        let mut options = Options::default();
        (options.pilot.pictures, options.pilot.models) = (false, "no models".into());
        let rig = Rig {
            runtime,
            cable: Arc::new(Cable::new(demo.clone())),
            demo,
            helper: self.helper,
            options,
            folder: Rc::new(TempDir::new().unwrap()),
        };
        rig.file("tapline.toml", "");
        rig
    }
}

impl Rig {
    pub fn with<T>(&self, action: impl FnOnce(&mut Phone) -> T) -> T {
        let _clock = self.runtime.enter();
        self.demo.with(action)
    }

    pub fn pass_time(&self, ms: u64) {
        self.runtime.block_on(async { tokio::time::sleep(Duration::from_millis(ms)).await });
    }

    /// Does something from outside while a script runs.
    pub fn after(&self, ms: u64, action: impl FnOnce() + Send + 'static) {
        self.runtime.spawn(async move {
            tokio::time::sleep(Duration::from_millis(ms)).await;
            action();
        });
    }

    pub fn with_pictures(mut self) -> Self {
        self.options.pilot.pictures = true;
        self
    }

    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    /// Checks and runs a script, as `tapline run` does.
    pub fn run(&self, script: impl AsRef<[u8]>) -> Outcome {
        self.file("test.rhai", script).run_file("test.rhai")
    }

    pub fn run_file(&self, name: &str) -> Outcome {
        let path = self.folder.path().join(name);
        let library = Rc::new(Library::new(Project::around(&path).unwrap()));
        let script = match library.open(&path) {
            Ok(script) => script,
            Err(error) => return Outcome::refused(&library, vec![error.into()]),
        };
        let mistakes = run::check(&library, std::slice::from_ref(&script));
        if !mistakes.is_empty() {
            return Outcome::refused(&library, mistakes);
        }
        let driver =
            self.runtime.block_on(Android::connect(Adb::new("test", self.cable.clone()), self.helper)).unwrap();
        let folder =
            tapline::session::new_folder(&self.folder.path().join("reports"), "test", self.folder.path()).unwrap();
        let run = Run {
            library: &library,
            script: &script,
            path: name.to_owned(),
            folder,
            command: String::new(),
            listener: Box::new(()),
        };
        Outcome::finished(
            Station::private(self.runtime.clone(), Arc::new(driver)).run(run, &self.options),
            self.folder.clone(),
        )
    }

    /// What each touch landed on, without the drags.
    pub fn taps(&self) -> Vec<String> {
        self.with(|phone| {
            phone.touches.iter().filter(|touch| touch.kind != "drag").map(|touch| touch.on.clone()).collect()
        })
    }

    pub fn drags(&self) -> usize {
        self.with(|phone| phone.touches.iter().filter(|touch| touch.kind == "drag").count())
    }

    pub fn text_of(&self, id: &str) -> String {
        self.with(|phone| phone.text_of(id))
    }

    pub fn back_presses(&self) -> usize {
        self.with(|phone| phone.keys.iter().filter(|key| **key == 4).count())
    }
}

pub fn page(views: impl IntoIterator<Item = View>) -> Page {
    Page::new(".Main", views)
}

/// A box as wide as the page, 140 pixels high.
pub fn at(top: i32) -> [i32; 4] {
    [40, top, 1040, top + 140]
}

pub fn label(text: &str, top: i32) -> View {
    View::label(text, at(top))
}

pub fn button(text: &str, top: i32) -> View {
    View::button(text, at(top))
}

/// A tappable row of a list, 200 pixels high.
pub fn row(text: &str, top: i32) -> View {
    View::group([0, top, 1080, top + 200], [View::label(text, [40, top + 70, 700, top + 130])]).on_tap(|_| {})
}

/// Rows `Row 1`, `Row 2` and so on, from 300 down to `bottom`.
pub fn rows(count: i32, bottom: i32) -> View {
    View::list(
        Axis::Vertical,
        [0, 300, 1080, bottom],
        (1..=count).map(|number| row(&format!("Row {number}"), 100 + number * 200)),
    )
    .id("list")
}
