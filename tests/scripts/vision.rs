//! Targets that are pictures or OCR, baselines and checkpoints.

use crate::rig::{HELPER, Rig, SIGN_IN, at, both, button, label};
use image::{DynamicImage, Rgba, RgbaImage, imageops};
use std::path::Path;
use tapline::base::geometry::Axis;
use tapline::demo::View;
use tapline::demo::model::Icon;
use tapline::vision::picture::stored_png;

pub const CHEST: &[u8] = include_bytes!("../../scripts/resources/chest.png");

fn chest(left: i32, top: i32, name: &str) -> View {
    View::icon(Icon::Parcel, [left, top, left + 220, top + 220])
        .filled(0xf5b83d, 44)
        .ink(0x5b3a06)
        .id(name)
        .on_tap(|_| {})
}

fn canvas(views: impl IntoIterator<Item = View>) -> View {
    View::new("android.view.SurfaceView", [0, 320, 1080, 2400]).id("board").filled(0x1d1b3a, 0).holding(views)
}

fn with_chest(rig: Rig) -> Rig {
    rig.file("resources/chest.png", CHEST);
    rig
}

fn with_ocr(mut rig: Rig) -> Rig {
    let folder = rig.folder.path().join("models");
    let wheel = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools/ocr/rapidocr/models");
    tapline::suite::setup::install_ocr(wheel.to_str().unwrap(), &folder, &|_| {}).unwrap();
    rig.options.pilot.models = folder;
    rig
}

#[test]
fn a_picture_from_another_phone_is_found_and_its_grey_twin_is_not() {
    let original = image::load_from_memory(CHEST).unwrap();
    for side in [115, 300, 430] {
        let rig = HELPER
            .showing([canvas([chest(100, 500, "grey").filled(0xb0b0b0, 44).ink(0x404040), chest(600, 1200, "gold")])]);
        rig.file("a.png", stored_png(&original.resize(side, side, imageops::FilterType::CatmullRom)));
        rig.run(r#"find_image("a.png").tap(); expect_count(image("a.png", #{colour: false}), 2);"#).passes();
        assert_eq!(rig.taps(), ["gold"]);
    }
}

#[test]
fn a_miss_gives_its_best_candidate_and_marks_it() {
    let rig = with_chest(HELPER.showing([canvas([chest(100, 500, "grey").filled(0xb0b0b0, 44).ink(0x404040)])]))
        .with_pictures();
    let outcome = rig.run(r#"tap("@res:chest");"#).fails("nearest thing was at 210,610").saying("as if greyed out");
    assert!(
        outcome.read("steps.jsonl").contains(r#""mark":[100,500,320,720]"#)
            && outcome.folder.join("screenshots/0001.jpg").is_file()
    );
    rig.with(|phone| {
        phone
            .edit("grey", |view| *view = View::icon(Icon::Bag, [100, 500, 320, 720]).filled(0xf5b83d, 44).ink(0x5b3a06))
    });
    rig.run(r#"tap("@res:chest");"#).fails("where 0.90 is needed");
    assert_eq!(rig.taps(), [""; 0]);
}

#[test]
fn one_other_digit_is_another_picture() {
    let level = |text: &str| canvas([View::button(text, [290, 1240, 790, 1390])]);
    let rig = HELPER.showing([level("Level 1")]);
    rig.run(r#"screenshot("a", #{file: "a.png"});"#).passes();
    rig.file("b.png", stored_png(&image::open(rig.folder.path().join("a.png")).unwrap().crop_imm(280, 1230, 520, 170)));
    rig.run(r#"expect(image("b.png"));"#).passes();
    rig.with(|phone| phone.edit("board", |view| *view = level("Level 7")));
    rig.run(r#"expect(image("b.png"));"#).fails("Could not find");
}

#[test]
fn what_is_transparent_in_a_picture_is_left_out() {
    let original = image::load_from_memory(CHEST).unwrap().into_rgba8();
    let only = |keeps: &dyn Fn(&Rgba<u8>) -> bool| {
        let mut padded = RgbaImage::new(280, 280);
        original
            .enumerate_pixels()
            .filter(|(_, _, pixel)| keeps(pixel))
            .for_each(|(x, y, pixel)| padded[(x + 30, y + 30)] = *pixel);
        stored_png(&padded.into())
    };
    let rig =
        HELPER.showing([canvas([View::group([0, 1000, 700, 1320], []).filled(0x22cc88, 0), chest(600, 1200, "gold")])]);
    rig.file("chest.png", only(&|pixel| pixel[0] > 0x40))
        .file("glyph.png", only(&|pixel| (0x50..0x70).contains(&pixel[0]) && pixel[2] < 0x20));
    rig.run(r#"tap(image("chest.png")); tap(image("glyph.png", #{threshold: 0.7}));"#).passes();
    assert_eq!(rig.taps(), ["gold", "gold"]);
}

#[test]
fn a_picture_is_a_target_like_any_other() {
    both(|setup| {
        let row = |(top, name): (i32, &str)| {
            View::group([0, top, 1080, top + 700], [label(name, top), chest(800, top + 100, name)]).filled(0x1d1b3a, 0)
        };
        let rows = (300..).step_by(700).zip(["Ada", "Bob"]).map(row).chain([label("End", 4000)]);
        let far = View::group([0, 3300, 1080, 4000], [chest(100, 3500, "far")]).filled(0x1d1b3a, 0);
        let rig = with_chest(setup.showing([View::list(Axis::Vertical, [0, 300, 1080, 2200], rows.chain([far]))]));
        rig.run(r#"tap(image("@res:chest"));"#).fails("2 matches");
        let script = r#"let chest = image("@res:chest"); tap(chest.near("Bob")); long_press(chest.nth(1));
            scroll_to_find(chest.inside(region("left"))).tap();"#;
        rig.run(script).passes();
        assert_eq!(rig.taps(), ["Bob", "Ada", "far"]);
    });
}

#[test]
fn a_picture_that_stays_in_place_is_tapped_once_for_each_page() {
    fn page(number: u32) -> View {
        canvas([chest(400, 900, &format!("page {number}"))
            .on_tap(move |phone| phone.after(300, move |phone| phone.edit("board", |view| *view = page(number + 1))))])
    }
    let rig = with_chest(HELPER.showing([page(1)]));
    rig.run(r#"for turn in 0..3 { tap("@res:chest"); }"#).passes();
    assert_eq!(rig.taps(), ["page 1", "page 2", "page 3"]);
}

#[test]
fn a_game_that_never_rests_needs_no_tree_and_a_black_picture_proves_nothing() {
    let rig = with_chest(crate::rig::STOCK.showing([canvas([chest(400, 900, "gold")])]));
    rig.with(|phone| phone.page().unwrap().restless = true);
    rig.run(r#"tap("@res:chest"); tap("@res:chest");"#).passes();
    assert_eq!((rig.taps().len(), rig.with(|phone| phone.dumps)), (2, 1));
    rig.with(|phone| phone.page().unwrap().secure = true);
    rig.run(r#"expect_gone("@res:chest");"#).ends_unknown("is black");
}

#[test]
fn a_bad_picture_is_named_with_its_fault() {
    let rig = HELPER.showing([label("Hello", 400)]);
    let drawn = |width, height, is_dark: fn(u32, u32) -> bool| {
        stored_png(&DynamicImage::from(image::GrayImage::from_fn(width, height, |x, y| {
            [if is_dark(x, y) { 0 } else { 200 }].into()
        })))
    };
    let mut huge = Vec::new();
    let mut encoder = png::Encoder::new(&mut huge, 50_000, 50_000).write_header().unwrap();
    encoder.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
    drop(encoder);
    for (bytes, words) in [
        (CHEST[..CHEST.len() / 2].to_vec(), "not a whole PNG or JPEG"),
        (b"<svg/>".to_vec(), "not a whole PNG or JPEG"),
        (Vec::new(), "not a whole PNG or JPEG"),
        (huge, "50000 by 50000 pixels, past the limit"),
        (drawn(50, 50, |_, _| true), "all one colour"),
        (stored_png(&RgbaImage::new(50, 50).into()), "all one colour"),
        (drawn(50, 50, |x, _| x > 20), "only a line or an edge"),
        (drawn(300, 4, |x, y| x == y), "too small"),
        (drawn(2400, 60, |x, y| (x / 20 + y / 20) % 2 == 0), "too large to be on a screen of 1080 by 2400"),
    ] {
        rig.file("a.png", bytes).run(r#"expect_gone(image("a.png"));"#).fails("The picture \"a.png\" ").saying(words);
    }
    with_chest(rig).run(r#"tap(image("@res:chset"));"#).gets_refused("Did you mean chest?");
}

#[test]
fn without_the_models_a_blind_screen_says_how_to_get_them() {
    let rig = HELPER.showing([canvas([label("Game over", 900).ink(0xffffff)])]);
    rig.run(r#"tap(ocr("Game over"));"#).fails("tapline setup ocr");
    rig.run(r#"tap("Game over");"#).fails("tapline setup ocr");
    rig.run(r#"expect_gone("Game over");"#).ends_unknown("tapline setup ocr");
}

#[test]
#[ignore = "needs the OCR models"]
fn a_label_is_read_from_pixels_only_where_the_tree_is_blind() {
    let painted = [
        button("Start game", 900),
        label("Not logged in", 1200).ink(0xffffff),
        label("Coins", 1400).ink(0xffffff),
        View::label("250", [800, 1400, 1000, 1540]).ink(0xffffff),
    ];
    let banner =
        View::new("android.view.SurfaceView", [0, 100, 300, 200]).holding([View::label("Advert", [20, 110, 280, 190])]);
    let rig = with_ocr(HELPER.showing([banner, View::field("Name", [400, 150, 1040, 290]), canvas(painted)]));
    rig.run(
        r#"tap("start game"); expect(ocr("Advert")); expect_equal(matching(`^\d+$`).right_of("Coins").number, 250);"#,
    )
    .passes();
    assert_eq!(rig.taps(), ["Start game"]);
    for (script, words) in [
        (r#"expect("Advert");"#, "Could not find"),
        (r#"expect("logged in");"#, "Did you mean expect(\"Not logged in\")"),
        (r#"expect_gone("Coins");"#, "still on the screen"),
        (r#"expect_gone(ocr("logged in"));"#, "Not logged in"),
        (r#"expect(ocr("9:41"));"#, "Could not find"),
        (r#"fill("Name", "Grace"); expect(ocr("Grace"));"#, "Could not find"),
    ] {
        rig.run(script).fails(words);
    }
}

#[test]
#[ignore = "needs the OCR models"]
fn the_manuals_game_is_played_by_its_pixels_alone() {
    let example =
        include_str!("../../docs/vision.md").split("```rhai,ocr\n").nth(1).unwrap().split("```").next().unwrap();
    both(|setup| _ = with_chest(with_ocr(setup.shop())).run(format!("{SIGN_IN}\n{example}")).passes());
}

#[test]
fn a_baseline_is_missing_then_written_then_held_to() {
    both(|setup| {
        let views = [label("Balance", 400).id("title"), label("12:00", 700).id("clock"), label("hunter2-token", 1000)];
        let mut rig = setup.showing(views).with_pictures();
        let script = r#"mask("hunter2-token"); expect_screen("Main page", #{ignore: id("clock"), timeout: 0.3});"#;
        rig.run(script)
            .fails("no baseline baselines/tapline-demo-phone-simulated_android-14_1080x2400/main-page.png")
            .saying("--update-baselines");
        rig.options.updates_baselines = true;
        assert!(rig.run(script).passes().read("console.log").contains("wrote the baseline"));
        assert!(!rig.run(script).passes().read("console.log").contains("wrote the baseline"));
        rig.options.updates_baselines = false;
        let file = walkdir::WalkDir::new(rig.folder.path().join("baselines")).into_iter().flatten().last().unwrap();
        let baseline = image::open(file.path()).unwrap().into_rgba8();
        assert!(
            (1000..1140).all(|y| baseline[(100, y)] == baseline[(900, 1001)] && baseline[(100, y)][3] == 0)
                && baseline[(80, 50)][3] == 0
        );
        rig.with(|phone| phone.set_text("clock", "12:01"));
        rig.run(script).passes();
        rig.with(|phone| phone.set_text("title", "Balance."));
        let outcome = rig.run(script).fails("in 1 region");
        assert!(["main-page.png", "main-page-expected.png", "main-page-changes.png"].iter().all(|name| {
            std::fs::read_dir(outcome.folder.join("screenshots"))
                .unwrap()
                .any(|file| file.unwrap().file_name().eq_ignore_ascii_case(name))
        }));
        assert!(outcome.read("report.html").contains(r#""compared":{"expected":"data:image/jpeg"#));
        rig.run(script.replace("timeout", "tolerance")).passes();
        rig.run(script.replace("id(\"clock\")", "region(0, 0, 1080, 2400)")).fails("everything in it is ignored");
    });
}

#[test]
fn a_checkpoint_says_what_changed() {
    let next = button("Next", 900).on_tap(|phone| {
        phone.open(tapline::demo::Page::new(".Second", [label("Done", 400), View::label("Same", at(1500))]))
    });
    let rig = HELPER.showing([next, label("Same", 1500)]);
    let script = r#"checkpoint("a"); print(checkpoint_diff("a").changed_pixels); tap("Next"); let d = checkpoint_diff("a");
        print(`${d.text_added} ${d.text_removed} ${d.activity_changed} ${d.activity} ${d.regions.len()}`); checkpoint_diff("b");"#;
    let outcome = rig.run(script).fails("no checkpoint called \"b\"");
    assert_eq!(outcome.printed(), ["0", r#"["Done"] ["Next"] true com.example.test/.Second 2"#]);
}
