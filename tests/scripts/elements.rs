//! Touching the element that was meant, and no other.

use crate::rig::{Rig, STOCK, at, both, button, label};
use tapline::base::geometry::{Axis, Rect};
use tapline::demo::{Page, View};
use tapline::screen::Flags;

fn last_point_is_in(rig: &Rig, area: [i32; 4]) -> bool {
    rig.with(|phone| Rect::from(area).contains(phone.touches.back().unwrap().from))
}

#[test]
fn a_label_is_never_part_of_a_text_or_an_id() {
    both(|setup| {
        let rig = setup.showing([
            button("Book now", 300),
            button("Not logged in", 500),
            button("105", 700),
            View::new("View", at(900)).id("error"),
        ]);
        for (label, offer) in [
            ("OK", r#"tap("Book now")"#),
            ("logged in", r#"tap("Not logged in")"#),
            ("15", r#"tap("105")"#),
            ("error", r#"tap(id("error"))"#),
        ] {
            rig.run(format!(r#"tap("{label}", #{{}});"#))
                .fails("Could not find")
                .saying(&format!("Did you mean {offer}?"));
        }
        assert!(rig.taps().is_empty());
    });
}

#[test]
fn a_miss_reads_as_the_style_guide_shows_it() {
    both(|setup| {
        let outcome = setup.shop().run("launch(\"com.example.shop\");\ntap(\"Sign In now\");").fails("");
        let wanted = "✗ Could not find \"Sign In now\" within 10 s\n   ╭─[test.rhai:2:1]\n 2 │ tap(\"Sign In now\");\n   · ───────────────────\n   ╰────\n  \
            The screen was com.example.shop/.LoginActivity and did not change.\n  Did you mean tap(\"Sign in\")?";
        assert_eq!(outcome.said, wanted);
    });
}

#[test]
fn the_status_bar_holds_no_labels() {
    crate::rig::HELPER.showing([label("Hello", 300)]).run(r#"expect("9:41");"#).fails("only in the system bars");
}

#[test]
fn a_label_is_found_by_what_a_person_would_type() {
    let pairs = [
        ("Terms & Conditions", "terms & conditions"),
        ("keep\u{a0}going", "Keep going"),
        ("Sign\nin", "Sign in"),
        ("Don’t allow", "Don't allow"),
        ("Wi\u{2011}Fi", "Wi-Fi"),
        ("9:42\u{202f}AM", "9:42 AM"),
        ("\u{200e}\u{202a}Energy\u{202c}", "Energy"),
        ("Like 👍", "Like 👍"),
        ("Total: 5", "Total: 5"),
        ("[Ad] Shoes", "[Ad] Shoes"),
    ];
    both(|setup| {
        let rig = setup.showing((200..).step_by(160).zip(pairs).map(|(top, (shown, _))| button(shown, top)));
        rig.run(pairs.map(|(_, typed)| format!("tap(\"{typed}\");")).concat()).passes();
        assert_eq!(rig.taps(), pairs.map(|(shown, _)| shown));
    });
}

#[test]
fn a_button_wins_over_a_title_and_then_the_same_case_wins() {
    both(|setup| {
        let rig =
            setup.showing([label("Sign in", 200), button("SIGN IN", 600), button("Edit", 800), button("EDIT", 1000)]);
        rig.run(r#"tap("Sign in"); tap("EDIT"); expect_count("edit", 2);"#).passes();
        assert_eq!(rig.taps(), ["SIGN IN", "EDIT"]);
    });
}

fn people(with_bobs_button: bool) -> Vec<View> {
    let person = |(top, name): (i32, &str)| {
        let remove =
            (with_bobs_button || name != "Bob").then(|| View::button("Remove", [760, top + 20, 1040, top + 140]));
        View::group(
            [0, top, 1080, top + 160],
            [View::label(name, [40, top + 50, 500, top + 110]).id("name")].into_iter().chain(remove),
        )
    };
    vec![View::group([0, 300, 1080, 780], (300..).step_by(160).zip(["Alice", "Bob", "Carol"]).map(person))]
}

#[test]
fn repeated_buttons_are_an_error_that_lists_a_target_for_each() {
    both(|setup| {
        let rig = setup.showing(people(true));
        let outcome = rig.run(r#"tap("Remove");"#).fails(r#"Found 3 matches for "Remove""#);
        assert!(
            ["Alice", "Bob", "Carol"]
                .iter()
                .all(|name| outcome.said.contains(&format!(r#"tap("Remove".right_of("{name}"))"#))),
            "{}",
            outcome.said
        );
        assert!(rig.taps().is_empty());
    });
}

#[test]
fn each_narrowing_takes_the_one_that_it_says() {
    let targets = [
        r#""Remove".right_of("Bob")"#,
        r#""Remove".near("Bob")"#,
        r#""Remove".nth(2)"#,
        r#""Remove".below("Alice")"#,
        r#""Remove".above("Carol")"#,
        r#"containing("mov").inside(region(0, 460, "100%", 620))"#,
        r#"matching("^Rem").right_of(id("name").below("Alice"))"#,
        r#""Button:has-text(\"Rem\")".nth(2)"#,
    ];
    both(|setup| {
        for target in targets {
            let rig = setup.showing(people(true));
            rig.run(format!("tap({target});")).passes();
            assert!(last_point_is_in(&rig, [760, 480, 1040, 600]), "{target}");
        }
    });
}

#[test]
fn a_row_without_the_button_does_not_borrow_its_neighbours() {
    both(|setup| {
        let rig = setup.showing(people(false));
        for relation in ["right_of", "near"] {
            rig.run(format!(r#"tap("Remove".{relation}("Bob"));"#)).fails("none in that place");
        }
        assert!(rig.taps().is_empty());
    });
}

#[test]
fn the_elements_of_find_all_stay_on_their_rows_when_rows_go() {
    both(|setup| {
        let rig = setup.shop();
        let script = r#"for name in ["Notebook", "Desk lamp", "Tea glass"] { tap("Add".right_of(name)); } tap("Cart");
            for button in find_all("Remove") { button.tap(); } expect("Your cart is empty");"#;
        rig.run(format!("{} {script}", crate::rig::SIGN_IN)).passes();
    });
}

#[test]
fn the_touch_lands_on_the_label_and_not_on_the_middle_of_its_row() {
    both(|setup| {
        let row = View::group(
            at(300),
            [View::label("Deals", [60, 330, 300, 410]), View::button("Sell", [400, 310, 700, 430])],
        )
        .on_tap(|_| {});
        let list = View::list(Axis::Vertical, [0, 600, 1080, 1600], [label("Downloads", 600), button("Install", 1030)])
            .flag(Flags::CLICKABLE);
        let card = View::group([40, 1700, 1040, 2000], [View::button("Share", [340, 1750, 740, 1950])])
            .described("Holiday photo")
            .on_tap(|_| {});
        let rig = setup.showing([row, list, card]);
        for (name, area) in
            [("Deals", [60, 330, 300, 410]), ("Downloads", at(600)), ("Holiday photo", [40, 1700, 1040, 2000])]
        {
            rig.run(format!("tap(\"{name}\");")).passes();
            assert!(last_point_is_in(&rig, area), "{name}");
        }
        assert_eq!(rig.taps(), ["Deals", "Downloads", "Holiday photo"]);
    });
}

#[test]
fn a_disabled_button_is_tapped_once_after_it_is_enabled() {
    both(|setup| {
        let rig = setup.showing([
            label("Pay", 100),
            button("Pay", 300).id("pay").flag_if(Flags::ENABLED, false).on_tap(|phone| phone.set_text("pay", "Paid")),
        ]);
        rig.run(r#"expect(id("pay"), #{enabled: false}); tap("Pay", #{timeout: 1});"#).fails("it is disabled");
        rig.with(|phone| phone.after(2000, |phone| phone.edit("pay", |pay| pay.flags.insert(Flags::ENABLED))));
        rig.run(r#"tap("Pay"); expect("Paid");"#).passes();
        assert_eq!(rig.taps(), ["Pay"]);
    });
}

#[test]
fn a_dump_with_things_that_xml_forbids_is_read() {
    let rig = STOCK.showing([View::new("o.沉", at(100)).text("bell \u{7}"), label("HALF", 300), button("Go", 500)]);
    rig.cable.tamper("uiautomator dump", |_, dump| {
        String::from_utf8(dump)
            .unwrap()
            .replace("HALF", "&#55357;")
            .replace("><node", ">\n<node")
            .replace('\n', "\r\r\n")
            .replace(" package=\"com.example.test\"", "")
            .into()
    });
    rig.run(r#"expect("bell"); tap("Go");"#).passes();
    assert_eq!(rig.taps(), ["Go"]);
}

#[test]
fn fill_finds_a_field_by_its_own_text_a_child_or_a_neighbour() {
    both(|setup| {
        let field = |id: &str, bounds| View::field("", bounds).id(id);
        let rig = setup.showing([
            View::field("City", at(150)).id("own"),
            field("parent", at(320)).holding([View::label("Street", [60, 340, 400, 400])]),
            View::label("Zip", [40, 520, 300, 600]),
            field("right", [320, 490, 1040, 630]),
            View::label("Country", [40, 700, 1040, 760]),
            field("under", at(770)),
        ]);
        rig.run(r#"fill("City", "a"); fill("Street", "b"); fill("Zip", "c"); fill("Country", "d"); fill("City", "e"); expect_text("City", "e"); expect_text("Zip", "c");"#).passes();
        assert_eq!(["own", "parent", "right", "under"].map(|id| rig.text_of(id)), ["e", "b", "c", "d"]);
    });
}

#[test]
fn set_checked_finds_a_switch_with_no_label_and_reads_it_back() {
    both(|setup| {
        let row = |top: i32, name: &str, switch: View| {
            View::group(at(top), [View::label(name, [60, top + 40, 700, top + 100]), switch.id(name)])
        };
        let switch = |top: i32| View::switch([880, top + 20, 1020, top + 120]);
        let stuck = switch(700).on_change(|phone| phone.edit("Stuck", |stuck| stuck.flags.remove(Flags::CHECKED)));
        let rig = setup.showing([
            row(300, "Wi-Fi", switch(300)),
            row(500, "Bluetooth", switch(500).flag(Flags::CHECKED)),
            row(700, "Stuck", stuck),
        ]);
        rig.run(r#"set_checked("Wi-Fi", true); set_checked("Bluetooth", true); expect("Wi-Fi", #{checked: true}); expect_that(find_text("Bluetooth").checked);"#).passes();
        rig.run(r#"set_checked("Stuck", true);"#).fails("was tapped, but was not seen to be on");
        assert_eq!(rig.taps(), ["Wi-Fi", "Stuck"]);
    });
}

#[test]
fn a_dialog_does_not_change_the_size_of_the_screen() {
    both(|setup| {
        let rig = setup.showing([label("Behind", 200)]);
        rig.with(|phone| {
            phone.show_dialog(Page::dialog([90, 900, 990, 1400], [View::button("OK", [600, 1200, 900, 1340])]))
        });
        rig.run(r#"expect_that(!exists("Behind")); tap("OK"); tap("50%", "90%");"#).passes();
        assert_eq!(rig.taps()[0], "OK");
        assert!(last_point_is_in(&rig, [540, 2160, 541, 2161]));
    });
}

#[test]
fn a_control_that_lies_under_another_is_not_tapped() {
    both(|setup| {
        let rig = setup.showing([
            button("Buy", 600),
            View::group([0, 400, 1080, 1000], [label("Try Premium", 420)]).on_tap(|_| {}),
        ]);
        rig.run(r#"tap("Buy");"#).fails(r#""Try Premium" covers it"#);
        assert!(rig.taps().is_empty());
    });
}

#[test]
fn each_gesture_arrives_as_its_kind() {
    both(|setup| {
        let rig = setup.showing([button("A", 300), button("B", 900)]);
        rig.run(r#"double_tap("A"); long_press("B"); drag("A", "B"); swipe("left");"#).passes();
        let touches = rig.with(|phone| {
            phone.touches.iter().map(|touch| format!("{} {} {}", touch.kind, touch.on, touch.to)).collect::<Vec<_>>()
        });
        assert_eq!(
            touches,
            ["tap A 540,370", "second tap A 540,370", "long press B 540,970", "drag A 540,970", "drag  216,1200"]
        );
        let pinched = rig.run(r#"pinch(2); rotate("A", 90);"#);
        if setup.helper {
            pinched.passes()
        } else {
            pinched.fails("two fingers needs tapline's helper")
        };
        assert_eq!(
            rig.with(|phone| phone.touches.iter().filter(|touch| touch.kind == "two fingers").count()),
            if setup.helper { 2 } else { 0 }
        );
    });
}

#[test]
fn an_element_of_find_all_does_not_become_another_row_when_the_list_scrolls() {
    both(|setup| {
        for target in [r#"id("name")"#, r#""Add""#] {
            let rig = setup.shop();
            let script = format!(r#"let all = find_all({target}); swipe("up"); all[0].tap();"#);
            rig.run(format!("{} {script}", crate::rig::SIGN_IN)).fails("Could not find");
            assert_eq!(rig.taps().len(), 3);
        }
    });
}

#[test]
fn a_label_does_not_take_the_field_or_the_switch_of_the_next_label_in_its_row() {
    both(|setup| {
        let rig = setup.showing([
            View::label("Country", [40, 300, 240, 400]),
            View::label("Zip", [560, 300, 660, 400]),
            View::field("", [680, 280, 1040, 420]),
            View::label("Wi-Fi", [40, 900, 240, 1000]),
            View::switch([560, 900, 1040, 1000]).text("Bluetooth").flag(Flags::CHECKED),
        ]);
        rig.run(r#"fill("Country", "x");"#).fails("no field that belongs to it");
        rig.run(r#"set_checked("Wi-Fi", true);"#).fails("no switch that belongs to it");
    });
}
