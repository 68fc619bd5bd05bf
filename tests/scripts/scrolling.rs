//! Finding rows in lists, and getting them clear.

use crate::rig::{both, row, rows};
use tapline::base::geometry::Axis;
use tapline::demo::{Phone, View};

fn tab_bar(top: i32) -> View {
    View::group(
        [0, top, 1080, 2400],
        [View::button("Home", [0, top, 540, 2340]), View::button("Mine", [540, top, 1080, 2340])],
    )
}

#[test]
fn a_sliver_and_a_row_under_the_tab_bar_are_scrolled_clear() {
    both(|setup| {
        // The label of row 10 spans 2170 to 2230.
        for views in [[rows(30, 2179), tab_bar(2179)], [rows(30, 2340), tab_bar(2150)]] {
            let rig = setup.showing(views);
            rig.run(r#"tap("Row 10");"#).passes();
            assert_eq!((rig.taps(), rig.drags()), (vec!["Row 10".to_owned()], 1));
        }
    });
}

#[test]
fn a_last_row_that_can_never_come_out_from_under_the_bar_is_not_tapped() {
    both(|setup| {
        let rig = setup.showing([rows(11, 2340).scrolled_to(160), tab_bar(2150)]);
        rig.run(r#"tap("Row 11");"#).fails("covers it");
        assert!(rig.taps().is_empty());
    });
}

#[test]
fn the_simulated_list_flings_as_a_real_one_does() {
    let rig = crate::rig::STOCK.showing([rows(60, 2340)]);
    let moved = rig.run(r#"let y = find_text("Row 10").y; swipe(540, 1800, 540, 902, #{duration: 0.3}); print(y - find_text("Row 10").y);"#).passes().printed();
    assert!((1400..1600).contains(&moved[0].parse().unwrap()), "{moved:?}");
}

#[test]
fn no_row_is_skipped_however_far_the_list_flings() {
    both(|setup| {
        for (bottom, is_slippery) in [(2340, false), (900, false), (2340, true)] {
            for wanted in (12..=45).step_by(3) {
                let rig = setup.showing([rows(120, bottom)]);
                // Every stock swipe is made at five times its speed.
                rig.cable.rewrite(move |service| {
                    let (swipe, ms) =
                        service.rsplit_once(' ').filter(|_| is_slippery && service.contains("input swipe"))?;
                    Some(format!("{swipe} {}", ms.parse::<u32>().ok()? / 5))
                });
                rig.run(format!(r#"scroll_to_find("Row {wanted}", #{{direction: "down"}}).tap();"#)).passes();
                assert_eq!(rig.taps(), [format!("Row {wanted}")]);
            }
        }
    });
}

#[test]
fn a_row_far_down_and_a_row_above_the_start_are_found() {
    both(|setup| {
        for (offset, wanted) in [(0, "Row 180"), (30_000, "Row 120")] {
            let rig = setup.showing([rows(200, 2340).scrolled_to(offset)]);
            rig.run(format!(r#"scroll_to_find("{wanted}").tap();"#)).passes();
            assert_eq!(rig.taps(), [wanted]);
        }
    });
}

fn load_more(phone: &mut Phone) {
    phone.after(500, |phone| {
        phone.edit("list", |list| {
            let count = list.children.len() as i32;
            list.children.extend(
                (count + 1..=(count + 20).min(60)).map(|number| row(&format!("Row {number}"), 100 + number * 200)),
            );
        });
    });
}

#[test]
fn a_list_that_loads_more_at_its_end_is_waited_for() {
    both(|setup| {
        let rig = setup.showing([rows(20, 2340).on_end(load_more)]);
        rig.run(r#"scroll_to_find("Row 55", #{direction: "down"}).tap();"#).passes();
        assert_eq!(rig.taps(), ["Row 55"]);
    });
}

#[test]
fn reaching_the_ends_and_running_out_of_time_are_different_failures() {
    both(|setup| {
        let short = setup.showing([rows(30, 2340)]);
        short.run(r#"scroll_to_find("Row thirty");"#).fails("after scrolling to both ends of the list");
        assert!(short.drags() <= 10, "{} drags", short.drags());
        setup
            .showing([rows(900, 2340)])
            .run(r#"scroll_to_find("Row 899", #{timeout: 5});"#)
            .fails("Ran out of time looking for");
        setup.showing([rows(3, 2340)]).run(r#"scroll_to_find("Row 9");"#).fails("nothing on the screen scrolled");
    });
}

#[test]
fn inside_and_direction_pick_a_strip_above_a_list() {
    both(|setup| {
        for options in [r#"#{inside: id("strip")}"#, r#"#{inside: "Tab 1"}"#, r#"#{direction: "right"}"#] {
            let tabs = (0..20)
                .map(|index| View::button(&format!("Tab {}", index + 1), [index * 300, 140, index * 300 + 280, 280]));
            let rig =
                setup.showing([View::list(Axis::Horizontal, [0, 120, 1080, 300], tabs).id("strip"), rows(30, 2340)]);
            rig.run(format!(
                r#"scroll_to_find("Tab 17", {options}).tap(); expect("Row 1"); scroll_to_find("Row 25").tap();"#
            ))
            .passes();
            assert_eq!(rig.taps(), ["Tab 17", "Row 25"]);
        }
    });
}

#[test]
fn a_pager_is_gone_through_page_by_page() {
    both(|setup| {
        _ = setup
            .shop()
            .run(format!(
                r#"{} tap("Videos"); scroll_to_find("Video 6"); scroll_to_find("Video 2");"#,
                crate::rig::SIGN_IN
            ))
            .passes()
    });
}
