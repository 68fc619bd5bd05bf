//! Suites on phones that go away, behind the real adb server.

use crate::support::adb::{Lab, OWN_SERIAL, Phone};
use crate::support::{Hook, Launch, PASSES, Running, attempts};
use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use tapline::session::suite::SuiteMeta;

/// The phones of a lab, which a hook can unplug.
#[derive(Clone)]
struct Rack(Arc<Mutex<Vec<Phone>>>);

impl Rack {
    fn new(lab: &Lab, count: usize) -> Self {
        Self(Arc::new(Mutex::new((0..count).map(|_| lab.phone()).collect())))
    }

    fn run(&self, lab: &Lab, flags: &str) -> Running {
        let devices: String =
            self.0.lock().unwrap().iter().map(|phone| format!(" --device {}", phone.serial)).collect();
        lab.tapline(&format!("run tests {flags}{devices}")).start()
    }

    fn unplug(&self, serial: &str) {
        self.0.lock().unwrap().iter_mut().filter(|phone| phone.serial == serial).for_each(Phone::unplug);
    }
}

/// A hook's thread may hold the rack for longer than the test lives, so any owner's end stops the phones.
impl Drop for Rack {
    fn drop(&mut self) {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner).clear();
    }
}

/// Writes 20 scripts, of which the sixth unplugs its phone the first time that it runs.
fn drop_out_in_the_sixth(lab: &Lab, rack: &Rack, header: &str) -> Hook {
    let (rack, is_first) = (rack.clone(), std::sync::Once::new());
    let hook = Hook::start(move |serial, _| {
        is_first.call_once(|| rack.unplug(serial));
        String::new()
    });
    let sixth = format!("{header}\nlet serial = {OWN_SERIAL};\n{PASSES}{};\n{PASSES}", hook.call("${serial}"));
    lab.write_scripts(20, |number| if number == 6 { &sixth } else { PASSES }.into());
    hook
}

fn assert_the_rest_passed(suite: &SuiteMeta) {
    let others = suite.scripts.iter().filter(|script| script.file != "tests/006.rhai");
    assert_eq!(others.map(|script| script.verdict()).collect::<Vec<_>>(), ["passed"; 19]);
}

fn attempts_at_the_sixth(header: &str, flags: &str, exit_code: i32) -> Vec<&'static str> {
    let lab = Lab::new();
    let rack = Rack::new(&lab, 2);
    let _hook = drop_out_in_the_sixth(&lab, &rack, header);
    rack.run(&lab, flags).finish().exits(exit_code).never_says("flaky");
    let suite = lab.suite("reports");
    assert_the_rest_passed(&suite);
    attempts(&suite.scripts[5])
}

#[test]
#[ignore = "needs adb"]
fn a_script_that_loses_its_phone_is_unknown_and_the_rest_run_on_the_other() {
    assert_eq!(attempts_at_the_sixth("", "", 5), ["error"]);
}

#[test]
#[ignore = "needs adb"]
fn with_retries_it_runs_again_and_is_not_called_flaky() {
    assert_eq!(attempts_at_the_sixth("", "--retries 1", 0), ["error", "passed"]);
}

#[test]
#[ignore = "needs adb"]
fn a_script_that_forbids_retries_does_not_run_again() {
    assert_eq!(attempts_at_the_sixth("//! retries: 0", "--retries 1", 5), ["error"]);
}

#[test]
#[ignore = "needs adb"]
fn the_only_phone_takes_up_the_queue_when_it_is_back() {
    let lab = Lab::new();
    let rack = Rack::new(&lab, 1);
    let _hook = drop_out_in_the_sixth(&lab, &rack, "");
    let mut run = rack.run(&lab, "");
    run.wait_to_say("006.rhai");
    lab.plug_in(&mut rack.0.lock().unwrap()[0]);
    run.finish().exits(5);
    assert_the_rest_passed(&lab.suite("reports"));
}

#[test]
#[ignore = "needs adb"]
fn when_the_only_phone_stays_away_the_rest_are_unknown() {
    let lab = Lab::new();
    let rack = Rack::new(&lab, 1);
    let _hook = drop_out_in_the_sixth(&lab, &rack, "");
    rack.run(&lab, "").finish().exits(5).says("No device was left").says("5 passed, 15 unknown");
    assert_eq!(lab.suite("reports").scripts.len(), 20);
}

#[test]
#[ignore = "needs adb"]
fn a_script_that_had_not_acted_runs_again_without_a_retry() {
    let lab = Lab::new();
    let mut phone = lab.phone();
    lab.write_scripts(1, |_| "//! retries: 0\nexpect(\"Email\");".into());
    let mut run = lab.tapline("run tests").start();
    run.wait_for("the script begins", |_| lab.folders("reports").iter().any(|suite| suite.join("001_001").is_dir()));
    phone.unplug();
    run.wait_to_say("so it runs again");
    lab.plug_in(&mut phone);
    lab.adb("shell monkey -p com.example.shop 1").run().exits(0);
    run.finish().exits(0);
    assert_eq!(attempts(&lab.suite("reports").scripts[0]).first(), Some(&"error"));
}

/// Starts 200 scripts on 8 phones. Each tells the hook when it has come to its end.
fn start_large_suite(lab: &Lab, rack: &Rack, hook: &Hook, flags: &str) -> Running {
    lab.write_scripts(200, |number| format!("{PASSES}{};", hook.call(&format!("tests/{number:03}.rhai"))));
    rack.run(lab, flags)
}

/// Every script is listed once in each of the suite's files, and those that passed really came to their end.
fn account_for_every_script(lab: &Lab, hook: &Hook) -> SuiteMeta {
    let (suite, folder) = (lab.suite("reports"), lab.only_folder("reports"));
    let listed: Vec<_> = suite.scripts.iter().map(|script| script.file.clone()).collect();
    assert_eq!(listed, (1..=200).map(|number| format!("tests/{number:03}.rhai")).collect::<Vec<_>>());
    assert_eq!(std::fs::read_to_string(folder.join("junit.xml")).unwrap().matches("<testcase ").count(), 200);
    let ends = hook.calls();
    for script in &suite.scripts {
        let times = ends.iter().filter(|file| **file == script.file).count();
        let least = usize::from(script.verdict() == "passed");
        assert!((least..=script.attempts.len()).contains(&times), "{times} ends of {script:?}");
    }
    let kept = suite.scripts.iter().flat_map(|script| &script.attempts).flat_map(|attempt| &attempt.folder);
    assert_eq!(kept.count(), lab.folders(folder.to_str().unwrap()).len());
    suite
}

#[test]
#[ignore = "needs adb"]
fn two_hundred_scripts_pass_on_eight_phones_of_which_two_drop_out() {
    let (lab, hook, mut random) = (Lab::new(), Hook::counting(), fastrand::Rng::with_seed(1));
    let rack = Rack::new(&lab, 8);
    let mut run = start_large_suite(&lab, &rack, &hook, "--retries 2");
    for moment in [random.usize(30..80), random.usize(80..140)] {
        run.wait_for("a phone's time has come", |_| hook.calls().len() >= moment);
        let mut phones = rack.0.lock().unwrap();
        let chosen = random.usize(..phones.len());
        phones.remove(chosen);
    }
    run.finish().exits(0).says("200 passed");
    let suite = account_for_every_script(&lab, &hook);
    let all = || suite.scripts.iter().flat_map(|script| &script.attempts);
    assert_eq!(all().map(|attempt| &attempt.device).collect::<HashSet<_>>().len(), 8);
    assert!(all().count() > 200, "no script noticed that its phone was gone");
}

#[test]
#[ignore = "needs adb"]
fn sigterm_midway_through_two_hundred_scripts_loses_none() {
    let (lab, hook) = (Lab::new(), Hook::counting());
    let rack = Rack::new(&lab, 8);
    let mut run = start_large_suite(&lab, &rack, &hook, "--retries 2");
    run.wait_for("half have run", |_| hook.calls().len() >= 100);
    run.signal("TERM");
    run.finish().exits(130);
    let suite = account_for_every_script(&lab, &hook);
    let count = |status| suite.scripts.iter().filter(|script| attempts(script) == [status]).count();
    assert_eq!(count("passed") + count("interrupted"), 200, "{}", suite.tally());
    assert!(count("passed") >= 100 - 8 && count("interrupted") > 0, "{}", suite.tally());
}
