//! Reading real screens, naming what is on them, and touching it.

use crate::{files, name};
use std::collections::HashMap;
use std::path::Path;
use tapline::base::geometry::Size;
use tapline::device::Driver;
use tapline::device::capture::Capture;
use tapline::screen::choose::Purpose;
use tapline::screen::matching::Scene;
use tapline::screen::page::Page;
use tapline::screen::reach::{self, Obstacle};
use tapline::screen::{Flags, NodeId, Screen, Target};
use tapline::script::parse_target;

const DAMAGED: [&str; 3] = ["appium-gbk-zh", "appium-ms-privacy-webview", "openfood-damaged"];

fn read(path: &Path) -> Screen {
    let capture = Capture::open(path).unwrap_or_else(|error| panic!("{error}"));
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(capture.read()).unwrap()
}

pub fn screens() -> Vec<(String, Screen)> {
    files("android-screens", "", ".xml")
        .iter()
        .filter(|path| !DAMAGED.contains(&name(path)))
        .map(|path| (name(path).to_owned(), read(path)))
        .collect()
}

fn screen(name: &str) -> Screen {
    read(&files("android-screens", name, ".xml")[0])
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn every_undamaged_screen_is_read_whole_and_a_damaged_one_is_named() {
    let labels = std::fs::read_to_string(&files("android-screens", "LABELS", ".tsv")[0]).unwrap();
    let nodes: HashMap<_, _> =
        labels.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()).map(|row| (row[0], row[8])).collect();
    for (name, screen) in screens() {
        assert_eq!(screen.all().count().to_string(), nodes[format!("{name}.xml").as_str()], "{name}");
    }
    for damaged in DAMAGED {
        let message = Capture::open(&files("android-screens", damaged, ".xml")[0]).err().unwrap().message;
        assert!(message.contains(damaged) && message.contains("line "), "{message}");
    }
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn every_control_has_a_target_that_resolves_to_it() {
    all_targets_resolve(screens(), false);
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn every_harmony_and_ios_screen_is_read_and_each_of_its_targets_resolves() {
    let screens: Vec<_> = [files("harmony", "", ".json"), files("ios", "", ".xml")]
        .concat()
        .iter()
        .map(|path| (name(path).to_owned(), read(path)))
        .collect();
    let named = |wanted: &str| &screens.iter().find(|(name, _)| name == wanted).unwrap().1;
    let (login, settings) = (named("login-password"), named("settings-keyboard"));
    assert!(login[login.focused_field().unwrap()].is(Flags::PASSWORD) && login.keyboard().unwrap().top >= 1299);
    assert_eq!(login.name(), "com.hicorenational.antifraud.hmy/EntryAbility");
    let is_on = |label| {
        settings[Scene::from(settings).choose(&Target::label(label).unwrap(), Purpose::Switch).unwrap()]
            .is(Flags::CHECKED)
    };
    assert_eq!((is_on("Auto-Correction"), is_on("Smart Punctuation"), screens.len()), (false, true, 20));
    all_targets_resolve(screens, true);
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn a_real_bundle_gives_its_main_ability() {
    use tapline::device::harmony::apps::{bundle, main_ability};
    let bundle = bundle(&std::fs::read_to_string(&files("harmony", "bm-dump-bundle", ".txt")[0]).unwrap()).unwrap();
    assert_eq!((main_ability(&bundle), bundle["versionName"].as_str()), (Some("EntryAbility"), Some("1.0.0")));
}

fn all_targets_resolve(screens: Vec<(String, Screen)>, with_texts: bool) {
    let (mut total, mut wrong) = (0, Vec::new());
    for (name, screen) in screens {
        let scene = Scene::from(&screen);
        let items = scene.items(with_texts);
        let is_control = |id: &NodeId| screen[*id].is_control() || screen[*id].is(Flags::CHECKABLE);
        wrong.extend(
            screen
                .showing()
                .filter(is_control)
                .filter(|id| !items.iter().any(|item| item.node == *id))
                .map(|id| format!("{name}: no target for {:?}", screen[id].bounds)),
        );
        for item in items {
            total += 1;
            let chosen =
                parse_target(&item.target.to_string()).ok().and_then(|target| scene.choose(&target, item.purpose).ok());
            if !chosen.is_some_and(|chosen| chosen == item.node || screen[chosen].control() == Some(item.node)) {
                wrong.push(format!("{name}: {}", item.target));
            }
        }
    }
    println!("{total} controls");
    assert_eq!(wrong, [""; 0]);
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn nearly_every_label_that_stands_once_is_touched_inside_its_own_box() {
    let (mut touched, mut refused) = (0, Vec::new());
    for (name, screen) in screens() {
        let labelled: Vec<_> = screen.showing().filter(|id| Target::label(screen[*id].label()).is_ok()).collect();
        let folded = |id: NodeId| tapline::screen::fold::fold(screen[id].label());
        for &node in labelled.iter().filter(|node| {
            labelled.iter().filter(|other| screen[**other].folded().contains(&folded(**node))).count() == 1
        }) {
            let chosen = Scene::from(&screen).choose(&Target::label(screen[node].label()).unwrap(), Purpose::Tap);
            match chosen.map(|chosen| reach::touch_point(&screen, chosen)) {
                Ok(Ok(point)) => {
                    assert!(
                        screen[node].bounds.contains(point),
                        "{name}: {:?} is touched at {point}",
                        screen[node].label()
                    );
                    touched += 1;
                }
                Ok(Err(Obstacle::Control(cover))) => {
                    refused.push(format!("{name}: {:.30} is under {:.30}", screen[node].label(), screen.caption(cover)))
                }
                other => refused.push(format!("{name}: {:.30} {other:?}", screen[node].label())),
            }
        }
    }
    // Covered labels count against it too, so that calling one covered is no way to pass.
    println!("{}\n{touched} touched, {} refused", refused.join("\n"), refused.len());
    assert!(touched * 100 >= (touched + refused.len()) * 97);
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn a_dialog_or_a_system_bar_as_the_first_window_misleads_nothing() {
    for (name, size, package, is_dialog) in [
        ("bili-consent-zh", Size::new(1080, 2400), "tv.danmaku.bili", true),
        ("perm-storage-anki", Size::new(1080, 1920), "com.google.android.packageinstaller", true),
        ("tablet-home-multiwin", Size::new(1200, 1920), "com.android.launcher", false),
        ("pixel-search-keyboard-multiwin", Size::new(1080, 2220), "com.google.android.apps.nexuslauncher", false),
    ] {
        let screen = screen(name);
        assert_eq!(
            (screen.size, screen.package(), screen.dialog().is_some(), screen.keyboard().is_some()),
            (size, package, is_dialog, name.contains("keyboard")),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn the_page_state_is_an_eighth_of_the_xml_and_every_control_can_be_tapped_by_its_number() {
    let (mut sizes, mut worst, mut wrong) = ([0; 3], (0.0, String::new()), Vec::new());
    for (name, screen) in screens() {
        let (scene, xml) = (
            Scene::from(&screen),
            files("android-screens", &format!("{name}."), "xml")[0].metadata().unwrap().len() as usize,
        );
        let page = Page::of(scene, false);
        let own = [xml, page.to_string().len(), serde_json::to_string(&page).unwrap().len()];
        sizes.iter_mut().zip(own).for_each(|(total, size)| *total += size);
        if own[1] as f64 / xml as f64 > worst.0 {
            worst = (own[1] as f64 / xml as f64, name.clone());
        }
        for control in scene.items(false) {
            let element =
                page.elements.iter().find(|element| element.node == control.node && !element.label.is_empty());
            let purposes = [control.purpose, Purpose::Tap];
            if element.is_none()
                || purposes.iter().any(|purpose| scene.recognise(scene, control.node, *purpose).is_none())
            {
                wrong.push(format!("{name}: {}", control.target));
            }
        }
    }
    println!("bytes of XML, text and JSON: {sizes:?}; the largest share of text: {worst:.3?}");
    assert_eq!(wrong, [""; 0]);
    assert!(worst.0 <= 0.125 && sizes[2] * 8 <= sizes[0]);
}
