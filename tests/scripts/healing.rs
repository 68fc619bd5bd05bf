//! Popups, permission prompts and learned fixes.

use crate::rig::{APP, HELPER, Rig, STOCK, Setup, both, button, label, rows};
use tapline::demo::{Page, Phone, View};
use tapline::screen::Flags;

const FIXES: &str = "tapline.fixes.toml";

fn dialog(text: &str, buttons: &[&str]) -> Page {
    let choice = |(top, text): (i32, &&str)| View::button(text, [150, top, 930, top + 130]).on_tap(Phone::close_dialog);
    let buttons = (1100..).step_by(160).zip(buttons).map(choice);
    Page::dialog([90, 880, 990, 1600], [View::label(text, [130, 950, 950, 1050])].into_iter().chain(buttons))
}

/// A page with Go on it, under a dialog.
fn covered(setup: Setup, dialog: Page) -> Rig {
    let rig = setup.showing([button("Go", 300)]);
    rig.with(|phone| phone.show_dialog(dialog));
    rig
}

fn nag() -> Page {
    dialog("Enjoying the app?", &["Rate us", "No thanks"])
}

fn fixes(rig: &Rig) -> String {
    std::fs::read_to_string(rig.folder.path().join(FIXES)).unwrap_or_default()
}

fn fix(action: &str, target: &str, remedy: &str) -> String {
    format!(
        "format = 1\n[[fix]]\napp = '{APP}'\nactivity = '.Main'\naction = '{action}'\ntarget = '\"{target}\"'\n{remedy}\n"
    )
}

#[test]
fn a_question_a_consent_form_and_an_error_are_named_and_left_alone() {
    let cases: [(_, &[_]); 7] = [
        ("Delete account?", &["OK", "Cancel"]),
        ("Delete account?", &["Delete", "Not now"]),
        ("Stop your subscription?", &["Yes, cancel", "Keep it"]),
        ("We use cookies", &["Accept", "No thanks"]),
        ("Your card was declined", &["OK"]),
        ("Something went wrong", &["Got it"]),
        ("What is new", &["Close", "Dismiss", "Skip"]),
    ];
    both(|setup| {
        for (text, buttons) in cases {
            let rig = covered(setup, dialog(text, buttons));
            rig.run(r#"tap("Go");"#).fails(text);
            assert_eq!(rig.taps(), [""; 0], "{text}");
        }
    });
}

#[test]
fn an_ordinary_page_is_left_alone_whatever_its_buttons_say() {
    both(|setup| {
        for words in ["Cancel order", "Skip", "跳过", "Rate this app", "Skip 10", "Watch later"] {
            let rig = setup.showing([label("Now playing", 300), button(words, 500)]);
            rig.run(r#"tap("Go");"#).fails("Could not find");
            assert_eq!(rig.taps(), [""; 0], "{words}");
        }
        let replies = ["Got it", "Later", "On my way", "Thanks"];
        let rig = setup.showing((300..).step_by(200).zip(replies).map(|(top, reply)| button(reply, top)));
        rig.run(r#"tap("Go");"#).fails("Could not find");
        assert_eq!(rig.taps(), [""; 0]);
    });
}

#[test]
fn a_nag_is_dismissed_once_and_reported() {
    both(|setup| {
        for words in ["No thanks", "Later", "Got it", "以后再说"] {
            let rig = covered(setup, dialog("Enjoying the app?", &["Rate us", words]));
            let outcome = rig.run(r#"tap("Go");"#).passes().saying("healed");
            assert_eq!(rig.taps(), [words, "Go"]);
            assert!(
                outcome
                    .read("steps.jsonl")
                    .contains(&format!(r#"on_popup(\"Enjoying the app?\", || tap(\"{words}\"));"#))
            );
            assert!(outcome.read("report.html").contains("id=\"healings\""));
        }
    });
}

#[test]
fn a_splash_is_skipped_while_its_countdown_runs() {
    both(|setup| {
        let skip = button("跳过 9", 200).id("skip").on_tap(|phone| phone.redraw(crate::rig::page([button("Go", 900)])));
        let rig = setup.showing([label("夏日大促", 900), skip]);
        for second in 1..9 {
            rig.with(|phone| {
                phone.after(second * 1000, move |phone| phone.set_text("skip", &format!("跳过 {}", 9 - second)))
            });
        }
        rig.run(r#"tap("Go");"#).passes();
        assert!(
            matches!(rig.taps().as_slice(), [skip, go] if skip.starts_with("跳过") && go == "Go"),
            "{:?}",
            rig.taps()
        );
    });
}

#[test]
fn a_nag_that_stays_is_tapped_only_once() {
    both(|setup| {
        let mut stubborn = nag();
        stubborn.root.children[2] = stubborn.root.children[2].clone().on_tap(|_| {});
        let rig = covered(setup, stubborn);
        rig.run(r#"tap("Go");"#).fails("Enjoying the app?");
        assert_eq!((rig.taps(), fixes(&rig)), (vec!["No thanks".to_owned()], String::new()));
    });
}

#[test]
fn a_permission_prompt_is_answered_by_id_and_only_as_the_script_says() {
    let prompt = || {
        let mut prompt = dialog("Zulassen, dass Test Fotos aufnimmt?", &["Zulassen", "Ablehnen"]);
        for (view, name) in prompt.root.children.iter_mut().zip(["message", "allow_button", "deny_button"]) {
            view.id = format!("com.android.permissioncontroller:id/permission_{name}");
        }
        prompt
    };
    both(|setup| {
        let rig = covered(setup, prompt());
        rig.run(r#"tap("Go");"#).fails("//! permissions: allow");
        assert_eq!(rig.taps(), [""; 0]);
        for (answer, button) in [("allow", "Zulassen"), ("deny", "Ablehnen")] {
            let rig = covered(setup, prompt());
            rig.run(format!("//! permissions: {answer}\ntap(\"Go\");")).passes();
            assert_eq!(rig.taps(), [button, "Go"]);
        }
    });
    STOCK.shop().run("//! permissions: maybe\nback();").gets_refused("allow or deny");
}

#[test]
fn another_apps_hang_is_waited_out_and_the_apps_own_fails_the_run() {
    let hang = |package: &'static str| {
        button("Start", 500).on_tap(move |phone| {
            phone.log.write(
                1400,
                'E',
                "ActivityManager",
                &format!("ANR in {package}\nReason: Input dispatching timed out"),
            );
            let mut dialog = dialog("An app isn't responding", &["Close app", "Wait"]);
            dialog.root.children[2].id = "android:id/aerr_wait".to_owned();
            phone.show_dialog(dialog);
        })
    };
    both(|setup| {
        let script = r#"tap("Start"); tap("Go");"#;
        let rig = setup.showing([button("Go", 300), hang("com.android.launcher3")]);
        rig.run(script).passes();
        assert_eq!(rig.taps(), ["Start", "Wait", "Go"]);
        let rig = setup.showing([button("Go", 300), hang(APP)]);
        rig.run(script).fails("stopped responding");
        assert_eq!(rig.taps(), ["Start"]);
    });
}

#[test]
fn a_popup_that_the_script_is_about_is_left_to_it() {
    both(|setup| {
        let mut late = nag();
        late.root.children[1] = late.root.children[1].clone().id("rate").flag_if(Flags::ENABLED, false);
        let rig = covered(setup, late);
        rig.with(|phone| phone.after(7000, |phone| phone.edit("rate", |view| view.flags |= Flags::ENABLED)));
        rig.run(r#"expect("Enjoying the app?"); tap("Rate us");"#).passes();
        assert_eq!(rig.taps(), ["Rate us"]);
        let rig = covered(setup, nag());
        rig.run(r#"expect("Enjoying");"#).fails("Could not find");
        assert_eq!(rig.taps(), [""; 0]);
    });
}

#[test]
fn a_question_an_absence_and_no_heal_dismiss_nothing() {
    both(|setup| {
        let mut rig = covered(setup, nag());
        rig.run(r#"expect_that(!exists("Go", #{timeout: 3})); expect_gone("Enjoying the app?");"#).fails("still");
        rig.options.pilot.healing.unasked = false;
        rig.run(r#"tap("Go");"#).fails(r#"on_popup("Enjoying the app?", || tap("No thanks"));"#);
        assert_eq!(rig.taps(), [""; 0]);
    });
}

#[test]
fn on_popup_runs_its_block_and_the_step_starts_again() {
    both(|setup| {
        let rig = covered(setup, dialog("What is new", &["Close"]));
        rig.run(r#"on_popup("Never", || back()); on_popup("What is new", || tap("Close")); tap("Go");"#).passes();
        assert_eq!((rig.taps(), rig.back_presses()), (vec!["Close".to_owned(), "Go".to_owned()], 0));
        let rig = covered(setup, dialog("What is new", &["Close"]));
        rig.run(r#"on_popup("What is new", || print("hm")); tap("Go");"#).fails("was still there after its block");
        rig.run("on_popup(\"What is new\", || tap(\"Shut\"));\ntap(\"Go\");").fails("\"Shut\"").saying("test.rhai:1:");
    });
}

#[test]
fn a_step_is_not_done_twice_for_a_popup_that_it_brought_up() {
    both(|setup| {
        let welcome = |phone: &mut Phone| phone.show_dialog(dialog("What is new", &["Close"]));
        let field = View::field("Name", crate::rig::at(500)).on_tap(welcome);
        let rig = setup.showing([button("Go", 300).on_tap(welcome), field]);
        rig.run(r#"on_popup("What is new", || tap("Close")); tap("Go"); fill("Name", "Ada");"#);
        assert_eq!(
            rig.taps().iter().filter(|tap| ["Go", "Name"].contains(&tap.as_str())).count(),
            2,
            "{:?}",
            rig.taps()
        );
    });
}

#[test]
fn the_guard_costs_a_step_that_succeeds_no_read_and_no_time() {
    both(|setup| {
        let costs = [true, false].map(|unasked| {
            let mut rig = setup.shop();
            rig.options.pilot.healing.unasked = unasked;
            let outcome = rig.run(crate::rig::SIGN_IN).passes();
            (outcome.duration_ms, rig.with(|phone| phone.dumps), rig.cable.sent("").len())
        });
        assert_eq!(costs[0], costs[1]);
    });
}

#[test]
fn a_fix_that_worked_is_tried_at_once_next_time_and_dropped_when_it_stops_working() {
    let rig = covered(HELPER, nag());
    let first = rig.run(r#"tap("Go");"#).passes().duration_ms;
    assert!(fixes(&rig).contains("label = \"No thanks\""), "{}", fixes(&rig));
    rig.with(|phone| phone.show_dialog(nag()));
    let second = rig.run(r#"tap("Go");"#).passes();
    assert!(second.read("console.log").contains("as learned before") && second.duration_ms + 700 < first);
    rig.with(|phone| {
        phone.redraw(crate::rig::page([label("Empty", 300)]));
        phone.show_dialog(nag());
    });
    rig.run(r#"tap("Go");"#).fails("Could not find");
    assert!(!fixes(&rig).contains("No thanks"));
}

#[test]
fn a_learned_fix_renames_scrolls_and_waits() {
    both(|setup| {
        let rig = setup.showing([button("Continue", 150), rows(30, 2300)]);
        rig.file(FIXES, fix("tap", "Next", "do = 'rename'\nlabel = 'Continue'")).run(r#"tap("Next");"#).passes();
        rig.file(FIXES, fix("tap", "Row 25", "do = 'scroll'")).run(r#"tap("Row 25");"#).passes();
        assert_eq!(rig.taps(), ["Continue", "Row 25"]);
        let rig = setup.showing([label("Loading", 300)]);
        rig.with(|phone| phone.after(16_000, |phone| phone.add(label("Done", 500))));
        rig.file(FIXES, fix("expect", "Done", "do = 'wait'\nseconds = 10")).run(r#"expect("Done");"#).passes();
    });
}

#[test]
fn a_fix_written_by_hand_is_held_to_the_same_rules() {
    let rig = HELPER.showing([button("Delete account", 300), button("Failed", 500)]);
    rig.file(FIXES, fix("tap", "Next", "do = 'rename'\nlabel = 'Delete account'")).run(r#"tap("Next");"#).fails("Next");
    rig.file(FIXES, fix("expect", "Paid", "do = 'rename'\nlabel = 'Failed'")).run(r#"expect("Paid");"#).fails("Paid");
    rig.with(|phone| phone.show_dialog(dialog("Sure?", &["OK"])));
    rig.file(FIXES, fix("tap", "Next", "do = 'dismiss'\nlabel = 'OK'")).run(r#"tap("Next");"#).fails("Next");
    assert_eq!(rig.taps(), [""; 0]);
}

#[test]
fn a_fix_whose_target_is_a_secret_is_not_kept() {
    let rig = HELPER.showing([button("pa\"ss\\word", 300)]);
    rig.with(|phone| phone.show_dialog(nag()));
    rig.run(r#"mask("pa\"ss\\word"); tap("pa\"ss\\word");"#).passes().saying("healed");
    assert_eq!(fixes(&rig), "");
}

#[test]
fn a_damaged_or_newer_file_of_fixes_is_named_and_kept() {
    for (contents, words) in [("<<<<<<< HEAD\n", "cannot be read"), ("format = 2\n", "newer tapline")] {
        let rig = covered(HELPER, nag());
        let outcome = rig.file(FIXES, contents).run(r#"tap("Go");"#).passes();
        assert!(outcome.notes().iter().any(|note| note.contains(words)), "{:?}", outcome.notes());
        assert_eq!(fixes(&rig), contents);
    }
}
