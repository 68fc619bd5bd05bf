//! Ways in which a run could pass although the app did not do its job.

use crate::rig::{APP, HELPER, STOCK, at, both, button, label, page};
use tapline::base::events::Status;
use tapline::demo::{Page, View};

#[test]
fn a_chain_with_a_failing_expectation_fails_with_or_without_done() {
    both(|setup| {
        for end in [".done();", ";"] {
            let rig = setup.showing([button("Go", 300), button("Then", 500)]);
            rig.run(format!(r#"chain().tap("Go").expect("Nowhere").tap("Then"){end}"#))
                .fails(r#"Could not find "Nowhere" within 10 s"#);
            assert_eq!(rig.taps(), ["Go"]);
        }
    });
}

#[test]
fn throw_exit_and_false_fail_the_run() {
    let cases = [
        (r#"throw "x";"#, "✗ x"),
        ("exit(3);", "exit(3)"),
        ("try { exit(3); } catch { }", "exit(3)"),
        ("return false;", "The script gave false"),
        (r#"step("s", || { return false; });"#, "The block of step gave false"),
        (r#"retry(|| exists("Nowhere"));"#, "The block of retry gave false"),
    ];
    both(|setup| {
        for (ending, words) in cases {
            let rig = setup.showing([button("Go", 300), button("Then", 500)]);
            rig.run(format!("tap(\"Go\");\n{ending}\ntap(\"Then\");")).fails(words).saying("test.rhai:2:");
            assert_eq!(rig.taps(), ["Go"]);
        }
    });
}

#[test]
fn a_script_that_performs_no_step_says_that_nothing_ran() {
    let rig = STOCK.showing([button("Go", 300)]);
    rig.run("// later").gets_refused("Nothing would run");
    rig.run(r#"fn main() { tap("Go"); }"#).gets_refused("It defines main and never calls it");
    assert!(rig.cable.sent("").is_empty());
    rig.run(r#"if false { tap("Go"); } print("done");"#).fails("Nothing ran");
}

#[test]
fn an_interruption_runs_the_clean_up_and_writes_the_report() {
    both(|setup| {
        let rig = setup.showing([button("Tidy", 300)]);
        let cancel = rig.options.cancel.clone();
        rig.after(3000, move || cancel.cancel());
        let outcome =
            rig.run(r#"cleanup(|| tap("Tidy")); expect("Nowhere");"#).ends(Some(Status::Interrupted), "interrupted");
        assert_eq!(rig.taps(), ["Tidy"]);
        assert!(outcome.read("report.html").contains("interrupted"));
    });
}

#[test]
fn an_unplugged_phone_satisfies_no_absence() {
    both(|setup| {
        for step in [
            r#"expect_gone("Error");"#,
            r#"expect_no_log("Error");"#,
            r#"expect_count("Error", 0);"#,
            r#"if !exists("Error") { print("fine"); }"#,
        ] {
            let rig = setup.showing([label("Ready", 300)]);
            let plug = rig.cable.plug.clone();
            rig.after(4000, move || plug.cancel());
            let outcome =
                rig.run(format!(r#"expect("Ready"); wait(5); {step}"#)).ends_unknown("The connection to test was lost");
            assert_eq!(outcome.status.unwrap().exit_code(), 5);
        }
    });
}

#[test]
fn a_failed_dump_is_neither_an_empty_screen_nor_the_last_one() {
    for step in [r#"expect("Ready");"#, r#"expect_gone("Ready");"#] {
        let rig = STOCK.showing([label("Ready", 300)]);
        // Files of earlier dumps stay behind.
        let mut dumps = 0;
        rig.cable.fail_dumps("ERROR: could not get idle state.", move || {
            dumps += 1;
            dumps > 1
        });
        rig.cable.rewrite(|service| Some(service.replace("rm -f", "true")));
        rig.run(format!(r#"expect("Ready"); wait(1); {step}"#)).ends_unknown("The screen never stopped moving");
    }
}

#[test]
fn a_dead_log_satisfies_no_expectation_about_it() {
    both(|setup| {
        for step in [r#"expect_no_log("Error");"#, r#"expect_log("Error");"#] {
            let rig = setup.showing([button("Go", 300).on_tap(|phone| phone.log.drop_followers())]);
            rig.run(format!(r#"tap("Go"); {step}"#)).ends_unknown("log is not arriving");
        }
    });
}

#[test]
fn launching_an_app_that_is_not_installed_offers_the_nearest() {
    both(|setup| {
        _ = setup
            .shop()
            .run(r#"launch("com.example.shopp");"#)
            .fails("is not installed")
            .saying(r#"Did you mean "com.example.shop"?"#)
    });
}

#[test]
fn a_crash_fails_the_step_although_its_target_is_on_the_launcher() {
    both(|setup| {
        for step in [r#"expect("Shop");"#, r#"tap("Shop");"#, ""] {
            let rig = setup.showing([button("Go", 300)
                .on_tap(|phone| phone.after(200, |phone| phone.crash("java.lang.NullPointerException: cart")))]);
            rig.run(format!(r#"tap("Go"); {step}"#))
                .fails("The app com.example.test crashed")
                .saying("NullPointerException: cart")
                .saying("Main.kt:42");
            assert_eq!(rig.taps(), ["Go"]);
        }
    });
}

#[test]
fn a_hang_fails_the_step_and_another_apps_crash_does_not() {
    both(|setup| {
        let hang = |phone: &mut tapline::demo::Phone| {
            phone.log.write(
                1400,
                'E',
                "ActivityManager",
                &format!("ANR in {APP} ({APP}/.Main)\nReason: Input dispatching timed out"),
            )
        };
        setup
            .showing([button("Go", 300).on_tap(hang)])
            .run(r#"tap("Go"); expect("Go");"#)
            .fails("stopped responding")
            .saying("Input dispatching timed out");
        let other = |phone: &mut tapline::demo::Phone| {
            phone.log.write(77, 'E', "AndroidRuntime", &format!("FATAL EXCEPTION: main\nProcess: {APP}.other, PID: 77"))
        };
        setup.showing([button("Go", 300).on_tap(other)]).run(r#"tap("Go"); expect("Go");"#).passes();
    });
}

#[test]
fn an_error_that_shows_just_after_the_tap_is_not_gone() {
    both(|setup| {
        let go = button("Go", 300).id("go").on_tap(|phone| {
            phone.set_text("go", "Sending");
            phone.after(200, |phone| phone.add(label("Error", 600)));
        });
        setup
            .showing([go])
            .run(r#"tap("Go"); expect_gone("Error");"#)
            .fails(r#""Error" was still on the screen after 10 s"#);
    });
}

#[test]
fn a_line_logged_before_the_run_does_not_match() {
    both(|setup| {
        let rig = setup.showing([button("Go", 300).on_tap(|phone| phone.say('I', "Pay", "payment 2 done"))]);
        rig.with(|phone| phone.say('I', "Pay", "payment 1 done"));
        rig.run(r#"tap("Go"); expect_log("payment 2"); expect_no_log("payment 1"); expect_log("payment 1");"#)
            .fails(r#"The log had no line with "payment 1""#);
        rig.run(r#"tap("Go"); expect_no_log(matching(`payment \d`));"#).fails("payment 2 done");
        assert!(rig.cable.sent("logcat -c").is_empty());
    });
}

#[test]
fn a_misspelt_option_attribute_or_setting_offers_the_nearest() {
    let rig = STOCK.showing([button("Go", 300)]);
    rig.run(r#"tap("Go", #{timout: 3});"#).gets_refused("Did you mean timeout?");
    rig.run(r#"let options = #{timout: 3}; tap("Go", options);"#).fails("Did you mean timeout?");
    rig.run(r#"tap("[txt=Go]");"#).gets_refused("Did you mean text?");
    rig.run("//! tag: smoke\ntap(\"Go\");").gets_refused("Did you mean tags?");
    assert!(rig.taps().is_empty());
}

#[test]
fn a_failure_that_was_caught_or_retried_stays_in_the_journal() {
    both(|setup| {
        let go = button("Go", 300).on_tap(|phone| {
            if phone.touches.iter().any(|touch| touch.on == "Go") {
                phone.add(label("Done", 600))
            }
        });
        let outcome = setup
            .showing([go])
            .run(r#"retry(|| { tap("Go"); expect("Done"); }); try { expect("Nowhere"); } catch (e) { print(e); }"#)
            .passes();
        let expectations: Vec<_> = outcome
            .steps()
            .into_iter()
            .filter(|(title, _)| title.starts_with("expect"))
            .map(|(_, status)| status)
            .collect();
        assert_eq!(expectations, [Status::Failed, Status::Passed, Status::Failed]);
        assert_eq!(outcome.printed(), [r#"Could not find "Nowhere" within 10 s"#]);
    });
}

#[test]
fn a_label_that_is_only_part_of_a_showing_text_is_not_gone() {
    both(|setup| {
        let rig = setup.showing([label("Error: timeout", 300)]);
        rig.run(r#"expect_gone("Error");"#).fails(r#"expect_gone(containing("Error"))"#);
        assert!(rig.run(r#"expect_gone("Terror");"#).passes().read("console.log").contains("never seen"));
    });
}

#[test]
fn what_the_script_typed_and_what_has_no_box_satisfy_nothing() {
    both(|setup| {
        let rig = setup.showing([View::field("Search", at(300)), View::label("Ghost", [40, 600, 40, 600])]);
        rig.run(r#"fill("Search", "Mug"); expect("Mug");"#).fails("only what this script typed");
        rig.run(r#"expect("Ghost");"#).fails("in the page but not showing");
    });
}

#[test]
fn a_page_hidden_by_a_dialog_is_not_gone() {
    both(|setup| {
        let dialog = Page::dialog(
            [90, 900, 990, 1400],
            [View::button("Close", [200, 1200, 800, 1340]).on_tap(|phone| phone.close_dialog())],
        );
        let rig = setup
            .showing([label("Unpaid", 100), button("Pay", 300).on_tap(move |phone| phone.show_dialog(dialog.clone()))]);
        rig.run(r#"tap("Pay"); expect_gone("Unpaid");"#).fails("a dialog still hid the page");
        rig.run(r#"tap("Close"); expect_gone("Close");"#).passes();
        rig.run(r#"tap("Pay"); expect_that(!exists("Retry")); expect_that(!exists("Unpaid"));"#)
            .ends_unknown(r#"whether "Unpaid" is still there"#);
        rig.run(r#"tap("Close"); tap("Pay"); if !exists("Unpaid") { tap("Close"); } expect_that(exists("Unpaid"));"#)
            .passes();
    });
}

#[test]
fn a_label_of_the_page_that_is_sliding_out_satisfies_nothing() {
    both(|setup| {
        let rig = setup.showing([
            label("Total", 100),
            button("Next", 300).on_tap(|phone| phone.open(page([label("Receipt", 100)]))),
        ]);
        rig.run(r#"tap("Next"); expect("Total");"#).fails(r#"Could not find "Total""#);
    });
}

#[test]
fn nothing_catches_a_crash_a_lost_device_an_interruption_or_a_skip() {
    both(|setup| {
        for guard in [
            "try { STEP } catch { }",
            "retry(|| { STEP });",
            "[1].for_each(|| { try { STEP } catch { } });",
            r#"graph().step("a", || { STEP });"#,
        ] {
            let script = |step: &str| format!("{} tap(\"Then\");", guard.replace("STEP", step));
            let rig = || {
                setup.showing([button("Go", 300).on_tap(|phone| phone.crash("java.lang.Error")), button("Then", 500)])
            };
            let (crashed, unplugged, interrupted, skipped) = (rig(), rig(), rig(), rig());
            crashed.run(script(r#"tap("Go"); expect("Nowhere");"#)).fails("crashed");
            for (rig, stop) in
                [(&unplugged, unplugged.cable.plug.clone()), (&interrupted, interrupted.options.cancel.clone())]
            {
                rig.after(3000, move || stop.cancel());
            }
            unplugged.run(script(r#"expect("Nowhere");"#)).ends_unknown("was lost");
            interrupted.run(script(r#"expect("Nowhere");"#)).ends(Some(Status::Interrupted), "");
            skipped.run(script(r#"skip("not today");"#)).ends(Some(Status::Skipped), "not today");
            assert_eq!([crashed, unplugged, interrupted, skipped].map(|rig| rig.taps().len()), [1, 0, 0, 0]);
        }
    });
}

#[test]
fn only_a_toast_since_the_last_touch_counts() {
    let views =
        || [button("Save", 300).on_tap(|phone| phone.after(300, |phone| phone.toast("Saved"))), button("Dead", 500)];
    HELPER
        .showing(views())
        .run(r#"tap("Save"); expect_toast("saved"); tap("Dead"); expect_toast("Saved");"#)
        .fails(r#"No toast had said "Saved""#)
        .saying("test.rhai:1:50");
    STOCK.showing(views()).run(r#"tap("Save"); expect_toast("Saved");"#).fails("needs tapline's helper");
}

#[test]
fn one_log_line_does_not_prove_two_actions() {
    both(|setup| {
        let send = |phone: &mut tapline::demo::Phone| {
            let number = phone.touches.iter().filter(|touch| touch.on == "Send").count() + 1;
            phone.after(300, move |phone| phone.say('I', "Code", &format!("sent {number}")));
        };
        let rig = setup.showing([button("Send", 300).on_tap(send), button("Dead", 500)]);
        let script = r#"tap("Send"); tap("Send"); print(expect_log("sent")); tap("Dead"); expect_log("sent");"#;
        assert!(rig.run(script).fails("no further line").printed()[0].ends_with("sent 2"));
    });
}

#[test]
fn an_app_that_was_opened_by_a_tap_on_its_icon_is_under_test() {
    let steps = crate::rig::SIGN_IN.replace(r#"launch("com.example.shop")"#, r#"tap("Shop")"#);
    let script = format!(r#"{steps} tap("Account"); tap("Settings"); tap("Crash the app");"#);
    both(|setup| _ = setup.shop().run(&script).fails("crashed"));
}

#[test]
fn typing_that_was_edited_by_keys_and_a_log_line_in_another_case_are_seen_for_what_they_are() {
    both(|setup| {
        let rig = setup.showing([
            View::field("Search", at(300)),
            button("Go", 600).on_tap(|phone| phone.say('W', "A", "Refused")),
        ]);
        rig.run(r#"fill("Search", "Zebras"); press("backspace"); expect("Zebra");"#)
            .fails("only what this script typed");
        rig.run(r#"tap("Go"); expect_no_log("refused");"#).fails("The log has a line");
        rig.run(r#"find_text("Go").selected; back();"#).gets_refused("checks nothing");
    });
}

#[test]
fn with_no_log_a_crash_cannot_be_ruled_out_unless_the_project_does_without() {
    both(|setup| {
        for logcat in ["exec:sleep 9999", "exec:true"] {
            let mut rig = setup.showing([button("Go", 300)]);
            rig.cable.rewrite(move |service| service.contains("logcat").then(|| logcat.to_owned()));
            rig.run(r#"tap("Go");"#).ends_unknown("a crash would have gone unseen").saying("log = false");
            rig.run(r#"expect_no_log("Error");"#).ends_unknown("log is not arriving");
            rig.options.pilot.log = false;
            assert!(rig.run(r#"tap("Go");"#).passes().notes()[0].contains("would have gone unseen"));
            rig.run(r#"expect_no_log("Error");"#).ends_unknown("turned off by log = false");
        }
    });
}

#[test]
fn a_log_that_breaks_off_is_taken_up_again() {
    both(|setup| {
        let rig = setup.showing([button("Go", 300), button("Crash", 500).on_tap(|phone| phone.crash("Broken"))]);
        let line = "01-01 00:00:00.000  1  1 I Early: the only line";
        rig.cable.rewrite(move |service| {
            (service.contains("logcat") && !service.contains("01-01")).then(|| format!("exec:echo '{line}'"))
        });
        assert!(rig.run(r#"tap("Go");"#).passes().notes()[0].contains("taken up again"));
        rig.run(r#"tap("Crash");"#).fails("crashed");
    });
}
