//! Finding pictures and reading text on real screens.

use crate::files;
use tapline::base::geometry::{Point, Rect};
use tapline::vision::ocr::{Models, Reader};
use tapline::vision::template::{Pyramid, Strictness, Template};

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn each_real_pair_is_found_unless_it_is_turned_or_see_through() {
    let pairs = std::fs::read_to_string(&files("templates", "PAIRS", ".tsv")[0]).unwrap();
    for pair in pairs.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let [screen, template] = [pair[0], pair[1]].map(|name| image::open(&files("templates", name, "")[0]).unwrap());
        let search =
            Template::new(&template).unwrap().find(&Pyramid::new(screen.into_rgb8()), 1.0, Strictness::default());
        match Rect::parse(&pair[2..6].join(" ")).filter(|_| pair[8].is_empty()) {
            Some(Rect { left, top, right: width, bottom: height }) => {
                let centre = Point::new(left + width / 2, top + height / 2);
                assert!(
                    search.matches.iter().any(|found| found.area.centre().distance(centre) < 4.0),
                    "{pair:?} {search:?}"
                );
            }
            None => assert_eq!(search.matches, [], "{pair:?}"),
        }
    }
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn few_real_screens_have_a_blind_region() {
    let screens = crate::screens::screens();
    let blind: Vec<_> = screens
        .iter()
        .filter(|(_, screen)| !screen.blind_regions().is_empty())
        .map(|(name, _)| name.as_str())
        .collect();
    let expected = "a11y-calendar-month adobe-whats-new-webview axisight-camera chrome-offline chrome-opaque-webview \
        ebay-terms filemanager-banner-ad game-surface-landscape google-setup-skip lockscreen picsart-promo";
    assert_eq!(blind.join(" "), expected);
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES and the OCR models"]
fn chinese_is_read_in_an_app_and_in_a_game_and_a_change_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let wheel = concat!(env!("CARGO_MANIFEST_DIR"), "/target/tools/ocr/rapidocr/models");
    tapline::suite::setup::install_ocr(wheel, folder.path(), &|_| {}).unwrap();
    let mut reader = Reader::new(Models::load(folder.path()).unwrap().into());
    let mut read = |image: &image::RgbImage| reader.read(image, |_| true).unwrap();
    let open = |folder, name| image::open(&files(folder, name, ".png")[0]).unwrap().into_rgb8();
    let mut screen = open("android-screens", "bili-mine-zh");
    let before = read(&screen);
    let [wallet, history] =
        ["我的钱包", "历史记录"].map(|label| before.iter().find(|text| text.text == label).expect(label).area);
    // The history's label is drawn over the wallet's.
    let label = image::imageops::crop_imm(
        &screen,
        history.left as u32,
        history.top as u32,
        history.width() as u32,
        history.height() as u32,
    )
    .to_image();
    image::imageops::replace(&mut screen, &label, wallet.left.into(), wallet.top.into());
    let after = read(&screen);
    let count = |label: &str| after.iter().filter(|text| text.text == label).count();
    assert_eq!((count("我的钱包"), count("历史记录"), count("游戏中心"), after.len()), (0, 2, 1, before.len()));
    assert!(read(&open("templates", "xyq-screen.")).iter().any(|text| text.text.contains('宝')));
}
