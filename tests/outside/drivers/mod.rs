//! Every driver against the same script, and then what is particular to each.

mod bridge;
#[cfg(target_os = "linux")]
mod desktop;
mod harmony;
mod webdriver;

use crate::support::{Ended, Launch, Workspace, adb::Lab};

const CONFORMANCE: &str = include_str!("conformance.rhai");

/// `run` is given the rest of tapline's command line.
fn conforms(workspace: &Workspace, app: &str, run: impl FnOnce(&str) -> Ended) {
    workspace.write("conformance.rhai", CONFORMANCE);
    run(&format!("run conformance.rhai --param app={app}")).exits(0);
    let folder = workspace.only_folder("reports");
    assert!(Workspace::whole_run(&folder).counts.pictures >= 10);
    assert!(!workspace.all_text("reports").contains("correct horse"));
    let picture = image::open(folder.join("screenshots/end.png")).unwrap().into_rgb8();
    assert!(picture.pixels().collect::<std::collections::HashSet<_>>().len() > 20);
}

#[test]
#[ignore = "needs adb"]
fn android_conforms() {
    let (lab, bridge) = (Lab::new(), bridge::Bridge::start());
    lab.adb(&format!("connect {}", bridge.adbd)).run().says("connected");
    conforms(&lab, bridge::APP, |line| lab.tapline(line).run());
}
