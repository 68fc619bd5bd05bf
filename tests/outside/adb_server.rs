//! tapline and the demo phone, with the real adb between them or in the place of one.

use crate::support::adb::{self, Lab};
use crate::support::{Launch, PASSES, Workspace, in_repository};

fn write_first_example(workspace: &Workspace) {
    workspace.write("first.rhai", std::fs::read(in_repository("easy_use/first.rhai")).unwrap());
}

/// Gives the files that the run left on the phone.
fn pass_first_example(flags: &str) -> String {
    let lab = Lab::new();
    let phone = lab.phone();
    write_first_example(&lab);
    lab.tapline(&format!("run first.rhai {flags}")).run().exits(0).says("report.html").never_says("The helper");
    let run = Workspace::whole_run(&lab.only_folder("reports"));
    assert_eq!((run.status.name(), run.device.id), ("passed", phone.serial));
    assert!(run.counts.pictures > 0 && run.counts.log_lines > 0, "{:?}", run.counts);
    lab.adb("shell ls /data/local/tmp").run().exits(0).text()
}

#[test]
#[ignore = "needs adb"]
fn the_first_example_passes_with_the_helper() {
    assert!(pass_first_example("").contains("tapline-helper"));
}

#[test]
#[ignore = "needs adb"]
fn the_first_example_passes_without_the_helper() {
    assert!(!pass_first_example("--no-helper").contains("tapline-helper"));
}

#[test]
#[ignore = "needs adb"]
fn adb_shell_gets_output_errors_and_the_exit_code() {
    let lab = Lab::new();
    let _phone = lab.phone();
    let ended = lab.adb("shell").arg("echo out; cat /missing; exit 7").run().exits(7).says("No such file");
    assert_eq!(ended.text(), "out\n");
}

#[test]
#[ignore = "needs adb"]
fn adb_shell_runs_what_is_piped_to_it() {
    let lab = Lab::new();
    let _phone = lab.phone();
    let ended = lab.adb("shell").start_with_input("echo one\ngetprop ro.build.version.sdk\nexit 3\n").finish();
    assert_eq!(ended.exits(3).text(), "one\n34\n");
}

#[test]
#[ignore = "needs adb"]
fn adb_exec_out_gets_an_undamaged_screenshot() {
    let lab = Lab::new();
    let _phone = lab.phone();
    let png = lab.adb("exec-out screencap -p").run().exits(0).stdout;
    let picture = image::load_from_memory_with_format(&png, image::ImageFormat::Png).unwrap();
    assert_eq!((picture.width(), picture.height()), (1080, 2400));
}

#[test]
#[ignore = "needs adb"]
fn adb_logcat_shows_old_lines_and_follows_new_ones() {
    let lab = Lab::new();
    let _phone = lab.phone();
    lab.adb("shell log -t probe earlier").run().exits(0);
    lab.adb("logcat -d").run().exits(0).says("earlier");
    let mut logcat = lab.adb("logcat").start();
    logcat.wait_to_say("earlier");
    lab.adb("shell log -t probe afterwards").run().exits(0);
    logcat.wait_to_say("afterwards");
}

#[test]
#[ignore = "needs adb"]
fn adb_pulls_back_what_it_pushed() {
    let lab = Lab::new();
    let _phone = lab.phone();
    let mut bytes = vec![0; 3_000_001];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    lab.write("sent.bin", &bytes);
    lab.adb("push sent.bin /sdcard/").run().exits(0);
    lab.adb("pull /sdcard/sent.bin back.bin").run().exits(0);
    assert!(std::fs::read(lab.path("back.bin")).unwrap() == bytes);
    lab.adb("pull /sdcard/missing").run().exits(1).says("does not exist");
}

#[test]
#[ignore = "needs adb"]
fn the_server_is_started_when_none_runs() {
    let lab = Lab::with_no_server();
    assert!(!lab.has_server());
    lab.tapline("devices").run().exits(0).says("No device is attached");
    assert!(lab.has_server());
}

#[test]
#[ignore = "needs adb"]
fn no_server_is_started_on_the_port_of_a_tunnel_that_is_down() {
    let lab = Lab::with_no_server();
    let tunnel = format!("tcp:{}", lab.adb_port.address());
    lab.tapline("devices").env("ADB_SERVER_SOCKET", tunnel).run().exits(5).says("adb start-server");
    assert!(!lab.has_server());
}

#[test]
#[ignore = "needs adb"]
fn adb_is_found_in_android_home() {
    let lab = Lab::with_no_server();
    std::fs::create_dir_all(lab.path("sdk/platform-tools")).unwrap();
    std::os::unix::fs::symlink(adb::program(), lab.path("sdk/platform-tools/adb")).unwrap();
    lab.tapline("devices").env("PATH", lab.path("home")).env("ANDROID_HOME", lab.path("sdk")).run().exits(0);
    assert!(lab.has_server());
}

#[test]
#[ignore = "needs adb"]
fn another_machines_server_is_used_with_no_adb_installed() {
    let (rack, job) = (Lab::new(), Workspace::new());
    let phone = rack.phone();
    job.write("a.rhai", PASSES);
    let mut run = job.tapline("run a.rhai");
    run.env("PATH", job.path("home")).env("ADB_SERVER_SOCKET", format!("tcp:{}", rack.adb_port.address()));
    run.run().exits(0).says(&phone.serial);
}

#[test]
#[ignore = "needs adb"]
fn watching_devices_shows_one_come_and_go() {
    let lab = Lab::new();
    let mut watch = lab.tapline("devices --watch --json").start();
    let mut wait_for_list = |wanted: &str| {
        watch.wait_for(wanted, |said| said.lines().last().is_some_and(|line| line.contains(wanted)));
    };
    wait_for_list(r#""devices":[]"#);
    let phone = lab.phone();
    wait_for_list(&format!(r#""serial":"{}","state":"device""#, phone.serial));
    lab.adb("disconnect").run().exits(0);
    wait_for_list(r#""devices":[]"#);
}

#[test]
#[ignore = "needs adb"]
fn doctor_finds_a_served_phone_well() {
    let lab = Lab::new();
    let _phone = lab.phone();
    // The second time, the helper of the first is still in the stock dump's way.
    for _ in 0..2 {
        let answer = lab.tapline("doctor --json").run().exits(0).json();
        let findings = answer["findings"].as_array().unwrap();
        assert!(findings.iter().all(|finding| finding["status"] == "passed"), "{answer:#}");
        for subject in ["adb server", "device", "log", "stock dump", "helper read", "trees"] {
            assert!(findings.iter().any(|finding| finding["subject"] == subject), "no {subject} in {answer:#}");
        }
    }
}
