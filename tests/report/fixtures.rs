//! Run folders to render: real ones from the demo phone, and written ones for what it cannot do quickly.

use serde_json::{Value, json};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use tapline::base::Error;
use tapline::base::events::{Failure, Location, Status, StepId};
use tapline::report::html;
use tapline::session::folder::{self, DeviceMeta, RunMeta, names};
use tapline::session::suite::{Attempt, Entry, SuiteMeta};
use tempfile::TempDir;

pub const HOSTILE: &str = "</script><img src=x onerror=alert(1)><!--<script>\"'{{ 7*7 }}\x1b[2J\0\u{202e}";
/// How the pages show [`HOSTILE`].
pub const TAMED: &str = "</script><img src=x onerror=alert(1)><!--<script>\"'{{ 7*7 }}␛[2J␀\u{fffd}";

pub const SIGN_IN: &str = r#"launch("com.example.shop", #{fresh: true});
fill("Email", "ada@example.com");
fill("Password", "correct horse");
tap("Sign in");
expect("Welcome, Ada");
"#;

pub struct Run {
    _project: TempDir,
    pub folder: PathBuf,
}

impl Run {
    pub fn on_demo(script: &str) -> Self {
        let project = TempDir::new().unwrap();
        fs::write(project.path().join("test.rhai"), script).unwrap();
        let mut tapline = Command::new(env!("CARGO_BIN_EXE_tapline"));
        let output = tapline.current_dir(&project).args(["run", "test.rhai", "--device", "demo"]).output().unwrap();
        let reports = fs::read_dir(project.path().join("reports")).unwrap_or_else(|_| panic!("{output:?}"));
        let folder = reports.map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap();
        Self { _project: project, folder }
    }

    /// A run of taps, each with its own tree, its own picture of that many bytes, and one line of the log.
    pub fn written(steps: u32, failing: Option<u32>, picture_bytes: usize) -> Self {
        let project = TempDir::new().unwrap();
        let run = Self { folder: project.path().join("run"), _project: project };
        let mut meta = RunMeta { status: Status::Passed, ..RunMeta::new("test.rhai", DeviceMeta::default()) };
        let (error, picture) = (Error::failed("It went wrong"), picture());
        run.write(names::SCRIPT, "tap(\"Next\");\n");
        for step in 1..=steps {
            let fails = failing == Some(step);
            let (status, source) = (if fails { "failed" } else { "passed" }, place("test.rhai", 1));
            run.record(
                step - 1,
                json!({"event": "started", "step": step, "action": "tap", "title": "tap(\"Next\")", "source": source}),
            );
            run.record(step, json!({"event": "shot", "step": step, "shot": step, "mark": [0, 0, 500, 100]}));
            run.record(
                step,
                json!({"event": "ended", "step": step, "status": status, "error": fails.then_some(&error)}),
            );
            run.write(&format!("screens/{step:04}.json"), tree(&format!("Page {step}")));
            let mut bytes = [&picture[..], &step.to_be_bytes()].concat();
            bytes.resize(picture_bytes.max(bytes.len()), 0);
            run.write(&format!("screenshots/{step:04}.jpg"), bytes);
            if fails {
                meta.status = Status::Failed;
                meta.failures.push(Failure { error: error.clone(), trace: vec![source], step: Some(StepId(step)) });
            }
        }
        run.write(names::LOG, (0..steps).map(|line| log_line(&format!("line {line}"))).collect::<String>());
        run.write(names::META, json!(meta).to_string());
        run
    }

    /// [`HOSTILE`] in every place that an app, a script, a phone or git can fill.
    pub fn hostile() -> Self {
        let run = Self::written(1, Some(1), 0);
        let error = Error::failed(HOSTILE).hint(HOSTILE).detail(HOSTILE);
        let trace = vec![place("test.rhai", 1), place(HOSTILE, 2)];
        run.edit_meta(|meta| {
            meta.device = DeviceMeta { id: HOSTILE.into(), model: HOSTILE.into(), system: HOSTILE.into() };
            (meta.tags, meta.command, meta.tapline) = (vec![HOSTILE.into()], HOSTILE.into(), HOSTILE.into());
            meta.apps.insert(HOSTILE.into(), Some(HOSTILE.into()));
            meta.failures = vec![Failure { error: error.clone(), trace, step: Some(StepId(2)) }];
        });
        for event in [
            json!({"event": "note", "text": HOSTILE}),
            json!({"event": "printed", "text": HOSTILE}),
            json!({"event": "started", "step": 2, "action": HOSTILE, "title": HOSTILE, "after": [HOSTILE]}),
            json!({"event": "shot", "step": 2, "shot": 1}),
            json!({"event": "attached", "step": 2, "file": "javascript:alert(1)"}),
            json!({"event": "ended", "step": 2, "status": "failed", "error": error, "remarks": [HOSTILE]}),
        ] {
            run.record(0, event);
        }
        let git =
            json!({"repository": true, "commit": HOSTILE, "summary": HOSTILE, "branch": HOSTILE, "changed": [HOSTILE]});
        run.write(names::GIT_INFO, git.to_string());
        run.write(names::GIT_DIFF, format!("+{HOSTILE}\n"));
        run.write(names::SCRIPT, HOSTILE);
        run.write(names::LOG, log_line(HOSTILE));
        run.write("screens/0001.json", tree(HOSTILE));
        run
    }

    pub fn write(&self, file: &str, bytes: impl AsRef<[u8]>) {
        folder::write(&self.folder.join(file), bytes).unwrap();
    }

    pub fn append(&self, file: &str, text: &str) {
        let mut file = fs::File::options().create(true).append(true).open(self.folder.join(file)).unwrap();
        file.write_all(text.as_bytes()).unwrap();
    }

    pub fn record(&self, log_lines: u32, mut event: Value) {
        (event["ms"], event["log_lines"]) = (log_lines.into(), log_lines.into());
        self.append(names::JOURNAL, &format!("{event}\n"));
    }

    pub fn edit_meta(&self, edit: impl FnOnce(&mut RunMeta)) {
        let mut meta = RunMeta::load(&self.folder).unwrap();
        edit(&mut meta);
        self.write(names::META, json!(meta).to_string());
    }

    pub fn render(&self) -> Page {
        Page::at(html::render(&self.folder).unwrap())
    }

    /// Renders a suite in the folder above, where this run is the attempt called `run`.
    pub fn render_suite(&self, scripts: Vec<Entry>) -> Page {
        self.render();
        Page::at(html::render_suite(self.outside(), &SuiteMeta::new(scripts)).unwrap())
    }

    pub fn outside(&self) -> &Path {
        self.folder.parent().unwrap()
    }
}

pub struct Page {
    pub path: PathBuf,
    pub html: String,
}

impl Page {
    fn at(path: PathBuf) -> Self {
        Self { html: fs::read_to_string(&path).unwrap(), path }
    }

    /// What can be read with scripts blocked.
    pub fn markup(&self) -> &str {
        self.html.split_once("<body>").unwrap().1.split_once("<script").unwrap().0
    }

    pub fn data(&self) -> Value {
        let json = self.html.split_once("id=\"data\">").unwrap().1.split_once("</script>").unwrap().0;
        serde_json::from_str(json).unwrap()
    }

    pub fn embedded_pictures(&self) -> usize {
        self.html.matches("data:image/jpeg").count()
    }
}

pub fn place(file: &str, line: usize) -> Location {
    Location { file: file.into(), line, column: 1, length: 11 }
}

pub fn log_line(message: &str) -> String {
    format!("01-02 10:15:00.000  4074  4074 I Shop    : {message}\n")
}

/// An attempt that failed at that line, or passed.
pub fn attempt(device: &str, failed_at: Option<Location>) -> Attempt {
    Attempt {
        healed: 0,
        folder: Some("run".into()),
        status: if failed_at.is_some() { Status::Failed } else { Status::Passed },
        device: device.into(),
        duration_ms: 1000,
        failure: failed_at.map(|place| Failure { trace: vec![place], ..Error::failed("It went wrong").into() }),
    }
}

pub fn entry(file: &str, tag: &str, attempts: Vec<Attempt>) -> Entry {
    Entry { file: file.into(), path: file.into(), tags: vec![tag.into()], attempts }
}

fn tree(title: &str) -> String {
    let node = |row: usize| {
        let text = if row == 0 { title.to_owned() } else { format!("Row {row}") };
        json!({"class": "Button", "text": text, "bounds": [0, row * 100, 500, row * 100 + 100], "flags": "CLICKABLE | ENABLED"})
    };
    let nodes: Vec<_> = (0..20).map(node).collect();
    let window = json!({"kind": "app", "bounds": [0, 0, 1080, 2400], "active": true, "nodes": nodes});
    json!({"format": 1, "size": {"width": 1080, "height": 2400}, "activity": title, "windows": [window]}).to_string()
}

fn picture() -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(9, 20).write_to(&mut bytes, image::ImageFormat::Jpeg).unwrap();
    bytes.into_inner()
}
