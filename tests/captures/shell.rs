//! Reading real `dumpsys` and `logcat` output.

use crate::{files, name};
use tapline::base::geometry::{Rect, Size};
use tapline::device::android::logcat::Incidents;
use tapline::device::android::windows;
use tapline::device::{IncidentKind, IncidentReader};
use tapline::screen::WindowKind;

fn text(start: &str) -> String {
    encoding_rs::UTF_8.decode(&std::fs::read(&files("android-shell", start, ".txt")[0]).unwrap()).0.into_owned()
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn the_front_app_is_read_from_every_dump_that_names_one() {
    const LAUNCHER: &str = "com.google.android.apps.nexuslauncher/.NexusLauncherActivity";
    for path in [files("android-shell", "window-", ".txt"), files("android-shell", "activit", ".txt")].concat() {
        let wanted = match name(&path) {
            "window-full-a13" | "activities-a13" => Some("com.mediatek.camera/.CameraLauncher"),
            "window-other" | "activities-2" | "activities-utf16" => Some(LAUNCHER),
            "window-popup" => Some("com.zillow.android.zillowmap/com.zillow.android.appshell.MainTabActivity"),
            "window-vendor-utf16" => Some("com.kryptoloot.app/com.example.MainActivity"),
            "activity-all-utf16" => Some("com.nexon.bluearchive/.MxUnityPlayerActivity"),
            _ => Some("com.android.settings/.Settings"),
        };
        let dump = text(&format!("{}.", name(&path)));
        assert_eq!(windows::front_app(&dump).map(|front| front.to_string()).as_deref(), wanted, "{}", name(&path));
    }
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn the_display_and_the_bars_are_read_and_a_closed_keyboard_covers_nothing() {
    assert_eq!(windows::display_size(&text("window-full-a13")), Some(Size::new(480, 800)));
    for path in files("android-shell", "window-api", ".txt") {
        let display = if name(&path) == "window-api36" { Size::new(2076, 2152) } else { Size::new(1080, 2400) };
        let covers = windows::covers(&text(name(&path)), display);
        assert!(covers.iter().all(|cover| cover.kind == WindowKind::Bar), "{}: {covers:?}", name(&path));
        assert!(covers.iter().any(|cover| cover.bounds.top == 0), "{}: {covers:?}", name(&path));
    }
    // No capture has the keyboard up, so one is made to say that it is.
    let dump = text("window-api34").replace("isVisible=false", "isVisible=true");
    let keyboard =
        windows::covers(&dump, Size::new(1080, 2400)).into_iter().find(|cover| cover.kind == WindowKind::Keyboard);
    assert_eq!(keyboard.map(|keyboard| keyboard.bounds), Some(Rect::new(0, 2274, 1080, 2400)));
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn each_crash_and_hang_is_blamed_on_its_own_process_and_no_other() {
    let cases = [
        ("logcat-anr.", IncidentKind::Hang, "com.mojojojoo.sosifyapp", "is not responding"),
        (
            "logcat-java-crash-compose.",
            IncidentKind::Crash,
            "com.deepeye.musicpro.debug",
            "Placement happened before lookahead",
        ),
        (
            "logcat-java-crash-rn.",
            IncidentKind::Crash,
            "com.nareshkumarbalamurugan.YuvaUpdate",
            "performLaunchActivity",
        ),
        (
            "logcat-java-crash-short.",
            IncidentKind::Crash,
            "io.github.clash_verge_rev.clash_verge_rev.debug",
            "UnsatisfiedLinkError",
        ),
        ("logcat-java-crash.", IncidentKind::Crash, "org.cosmosmataro.skymap", "ClassNotFoundException"),
        (
            "logcat-native-crash.",
            IncidentKind::Crash,
            "/vendor/bin/hw/vendor.qti.hardware.umd-camera-service",
            "SIGABRT",
        ),
        ("logcat-native-sigbus.", IncidentKind::Crash, "/apex/com.android.art/bin/artd", "SIGBUS"),
    ];
    assert_eq!(files("android-shell", "logcat-", ".txt").len(), cases.len());
    for (file, kind, process, words) in cases {
        let mut reader = Incidents::default();
        text(file).lines().for_each(|line| reader.read(line));
        let incidents = reader.incidents();
        assert!(incidents[0].trace.contains(words), "{file}: {}", incidents[0].trace);
        assert!(
            incidents.iter().all(|incident| incident.kind == kind && incident.package == process),
            "{file}: {:?}",
            incidents.iter().map(|one| &one.package).collect::<Vec<_>>()
        );
    }
}
