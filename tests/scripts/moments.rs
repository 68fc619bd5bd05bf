//! Touching at the right moment and in the right place.

use crate::rig::{HELPER, STOCK, at, both, button, label, page};
use std::time::Duration;
use tapline::base::geometry::Size;
use tapline::demo::{Page, Phone, View};

fn wizard(number: u32) -> Page {
    let next = button("Next", 2000).on_tap(move |phone| {
        phone.store(&format!("taps on {number}"), phone.stored(&format!("taps on {number}")) + "x");
        phone.after(300, move |phone| phone.open(wizard(number + 1)));
    });
    page([label(&format!("Page {number}"), 200), label("10:00:00", 400).id("clock"), next])
}

fn tick(phone: &mut Phone, second: u32) {
    phone.set_text("clock", &format!("10:00:{:02}", second % 60));
    phone.after(100, move |phone| tick(phone, second + 1));
}

#[test]
fn next_in_the_same_place_is_tapped_once_on_each_page() {
    both(|setup| {
        for transition in [0, 250] {
            let rig = setup.showing(wizard(1).root.children);
            rig.with(|phone| phone.costs.transition = Duration::from_millis(transition));
            // A running clock is no reaction. Only the helper can read a screen that has one.
            rig.with(|phone| setup.helper.then(|| tick(phone, 0)));
            rig.run(r#"tap("Next"); tap("Next"); tap("Next"); expect("Page 4");"#).passes();
            assert_eq!([1, 2, 3].map(|page| rig.with(|phone| phone.stored(&format!("taps on {page}")))), ["x"; 3]);
        }
    });
}

#[test]
fn a_key_waits_for_the_reaction_to_the_tap_before_it() {
    both(|setup| {
        _ = setup.showing(wizard(1).root.children).run(r#"tap("Next"); back(); wait(1); expect("Page 1");"#).passes()
    });
}

#[test]
fn a_toggle_that_looks_the_same_on_and_off_is_tapped_once() {
    both(|setup| {
        let rig = setup.showing([button("Mute", 300)]);
        rig.run(r#"tap("Mute"); expect("Mute");"#).passes();
        assert_eq!(rig.taps(), ["Mute"]);
    });
}

#[test]
fn a_sheet_that_slides_in_is_tapped_after_it_stops() {
    both(|setup| {
        let sheet = View::group([0, 1700, 1080, 2400], [View::button("Share", [42, 1800, 1038, 1950])]);
        let rig = setup.showing([button("More", 300).on_tap(move |phone| phone.slide_in(sheet.clone(), 700, 900))]);
        rig.run(r#"tap("More"); tap("Share");"#).passes();
        let (more, share) = rig.with(|phone| (phone.touches[0].clone(), phone.touches[1].clone()));
        assert_eq!((share.on.as_str(), share.from.y), ("Share", 1875));
        assert!(share.at - more.at > Duration::from_millis(870));
    });
}

#[test]
fn a_still_button_beside_a_stopwatch_needs_no_wait_with_the_helper_and_is_explained_without() {
    both(|setup| {
        let rig = setup.showing([label("", 200).id("clock"), button("Lap", 600)]);
        rig.with(|phone| tick(phone, 0));
        let outcome = rig.run(r#"expect("Lap"); tap("Lap");"#);
        if setup.helper {
            let records = outcome.passes().records();
            let ended: Vec<_> = records
                .iter()
                .filter(|record| matches!(record.event, tapline::base::events::Event::Ended { .. }))
                .map(|record| record.ms)
                .collect();
            assert!(ended[1] - ended[0] < 50, "{ended:?} on the simulated clock");
        } else {
            outcome.ends_unknown("The screen never stopped moving").saying("a stopwatch");
        }
        assert_eq!(rig.taps().len(), usize::from(setup.helper));
    });
}

#[test]
fn a_keyboard_over_the_button_is_closed_first_however_late_it_comes() {
    both(|setup| {
        for delay in [0, 400] {
            let rig = setup.showing([View::field("Name", at(300)).id("name"), button("Save", 1930)]);
            rig.with(|phone| phone.costs.reaction_ms = delay..=delay);
            rig.run(r#"fill("Name", "Ada"); tap("Save");"#).passes();
            assert_eq!(
                (rig.taps(), rig.text_of("name"), rig.back_presses()),
                (vec!["Name".to_owned(), "Save".to_owned()], "Ada".to_owned(), 1)
            );
        }
    });
}

#[test]
fn hide_keyboard_never_presses_back_with_no_keyboard_up() {
    both(|setup| {
        let rig = setup.showing([View::field("Name", at(300))]);
        rig.with(|phone| phone.costs.reaction_ms = 300..=300);
        rig.run(r#"hide_keyboard(); tap("Name"); hide_keyboard(); hide_keyboard(); tap("Name"); wait(1); press("enter"); hide_keyboard(); expect("Name");"#).passes();
        assert_eq!(rig.back_presses(), 1);
    });
}

#[test]
fn touches_follow_an_overridden_size_and_a_rotation() {
    both(|setup| {
        // Below what an app may use of a 2340 pixel display with bars and a cutout.
        let rig =
            setup.showing([View::button("Low", [40, 2170, 1040, 2270]), View::button("Wide", [1900, 400, 2300, 540])]);
        rig.with(|phone| (phone.panel, phone.natural_size) = (Size::new(1440, 3120), Size::new(1080, 2340)));
        rig.run(r#"tap("Low"); tap("50%", "50%"); rotate("landscape"); tap("Wide"); tap("50%", "50%");"#).passes();
        assert_eq!(rig.taps(), ["Low", "", "Wide", ""]);
        assert_eq!(
            rig.with(|phone| [1, 3].map(|index| phone.touches[index].from.to_string())),
            ["540,1170", "1170,540"]
        );
        assert_eq!(
            rig.with(|phone| (phone.rotation(), phone.settings["system/accelerometer_rotation"].clone())),
            (0, "1".to_owned())
        );
    });
}

#[test]
fn the_picture_is_of_the_panel_in_use_and_warnings_before_it_are_dropped() {
    let rig = STOCK.showing([button("Go", 300)]).with_pictures();
    rig.cable.tamper("--display-id", |_, said| [said.as_slice(), b"Display 222 (HWC display 1): port=1\n"].concat());
    rig.cable.tamper("dumpsys display", |_, _| {
        b"mViewports=[DisplayViewport{type=INTERNAL, valid=true, isActive=false, displayId=3, uniqueId='local:111'}, \
            DisplayViewport{type=INTERNAL, valid=true, isActive=true, displayId=0, uniqueId='local:222'}]"
            .to_vec()
    });
    rig.cable.tamper("screencap", |command, picture| {
        if command.ends_with("-d 222") { [vec![b'w'; 347], picture].concat() } else { Vec::new() }
    });
    let outcome = rig.run(r#"tap("Go"); screenshot("open");"#).passes();
    assert_eq!(image::image_dimensions(outcome.folder.join("screenshots/open.png")).unwrap(), (1080, 2400));
    assert_eq!(outcome.notes(), [""; 0]);
}

#[test]
fn a_secure_screen_does_not_stop_the_script_and_the_report_says_why_it_has_no_picture() {
    both(|setup| {
        let rig = setup.showing([button("Go", 300)]).with_pictures();
        rig.with(|phone| phone.page().unwrap().secure = true);
        assert!(rig.run(r#"tap("Go"); screenshot("x");"#).passes().read("report.html").contains("forbids screenshots"));
    });
    let rig = STOCK.showing([button("Go", 300)]).with_pictures();
    rig.cable.tamper("screencap", |_, _| Vec::new());
    assert_eq!(
        rig.run(r#"tap("Go"); screenshot("x");"#).passes().notes(),
        ["A picture is missing. The phone gave no picture, as it does when an app forbids screenshots."]
    );
}

#[test]
fn stock_commands_take_one_dump_for_each_tap() {
    let rig = STOCK.showing(wizard(1).root.children).with_pictures();
    rig.run(r#"find_text("Next").tap(); expect("Page 2"); tap("Next"); tap("Next"); expect("Page 4");"#).passes();
    assert_eq!((rig.cable.sent("input tap").len(), rig.cable.sent("uiautomator dump").len()), (3, 4));
}

#[test]
fn a_long_wait_reads_on_events_and_seldom_by_the_timer() {
    let rig = HELPER.showing([label("Loading", 300).id("state")]);
    let reads = std::sync::Arc::new(std::sync::atomic::AtomicU32::new(0));
    let counted = reads.clone();
    rig.cable.break_helper(move |_| Some(counted.fetch_add(1, std::sync::atomic::Ordering::Relaxed)).and(None));
    rig.with(|phone| phone.after(8010, |phone| phone.set_text("state", "Loaded")));
    let outcome = rig.run(r#"expect("Loaded");"#).passes();
    assert!(outcome.duration_ms < 8010 + 80, "{} ms on the simulated clock", outcome.duration_ms);
    assert!(reads.load(std::sync::atomic::Ordering::Relaxed) < 40);
}
