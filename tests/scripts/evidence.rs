//! What a run's folder holds, and what it must not.

use crate::rig::{Outcome, Rig, STOCK, at, both, button, label, page};
use git2::{Repository, Signature};
use tapline::base::events::Event;
use tapline::demo::View;
use tapline::screen::Flags;
use tapline::session::folder::{picture_file, tree_file};

const PASSWORD: &str = "tr0ub4dor&3";

fn commit_all(rig: &Rig) -> Repository {
    let repository = Repository::init(rig.folder.path()).unwrap();
    let mut index = repository.index().unwrap();
    index.add_all(["*"], git2::IndexAddOption::FORCE, None).unwrap();
    index.write().unwrap();
    let author = Signature::now("Test", "test@example.com").unwrap();
    repository
        .commit(
            Some("HEAD"),
            &author,
            &author,
            "First",
            &repository.find_tree(index.write_tree().unwrap()).unwrap(),
            &[],
        )
        .unwrap();
    repository
}

fn files_holding(outcome: &Outcome, text: &str) -> Vec<String> {
    let files =
        walkdir::WalkDir::new(&outcome.folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files
        .filter(|file| String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).contains(text))
        .map(|file| file.file_name().to_string_lossy().into_owned())
        .collect()
}

/// The colour at a point of the display, in the picture of each step that has one.
fn colours_at(outcome: &Outcome, x: u32, y: u32) -> Vec<[u8; 3]> {
    let shots = outcome
        .records()
        .into_iter()
        .filter_map(|record| if let Event::Shot { shot, .. } = record.event { Some(shot) } else { None });
    shots
        .map(|shot| image::open(outcome.folder.join(picture_file(shot))).unwrap().into_rgb8())
        .map(|picture| picture.get_pixel(x * picture.width() / 1080, y * picture.height() / 2400).0)
        .collect()
}

#[test]
fn a_password_is_in_no_text_and_no_picture_even_where_it_showed_before_it_was_known() {
    both(|setup| {
        let leak = |phone: &mut tapline::demo::Phone| phone.say('D', "Login", &format!("password={PASSWORD}"));
        let views = [
            label(&format!("Hint: {PASSWORD}"), 200),
            button("Start", 400).on_tap(leak),
            View::field("Password", at(600)).flag(Flags::PASSWORD),
            button("Go", 800).on_tap(leak),
        ];
        let rig = setup.showing(views).with_pictures();
        rig.file("test.rhai", "back();")
            .file("notes.txt", "")
            .file(".env", "")
            .file("release.pem", "")
            .file("users.csv", "");
        commit_all(&rig);
        rig.file("notes.txt", PASSWORD).file(".env", "OTHER=from-dot-env").file("release.pem", "private-key-text");
        rig.file("users.csv", "bob,from-a-table");
        let script = format!(
            r#"print("{PASSWORD}"); tap("Start"); screenshot("early"); expect_log("password="); fill("Password", "{PASSWORD}"); tap("Go"); tap("Hint: {PASSWORD}!");"#
        );
        let outcome = rig.run(script).fails("Hint: ••••••");
        for secret in ["tr0ub4dor", "from-dot-env", "private-key-text", "from-a-table"] {
            assert_eq!(files_holding(&outcome, secret), [""; 0], "{secret}");
        }
        assert!(!outcome.said.contains("tr0ub4dor"));
        assert!(
            outcome.read("git_diff.patch").contains("+••••••")
                && outcome.read("logcat/logcat.txt").matches("password=••••••").count() == 2
        );
        let colours = colours_at(&outcome, 1000, 270);
        assert!(colours.len() >= 5 && colours.iter().all(|colour| colour[0] < 80), "{colours:?}");
        assert!(
            image::open(outcome.folder.join("screenshots/early.png")).unwrap().into_rgb8().get_pixel(1000, 270).0[0]
                < 80
        );
    });
}

#[test]
fn a_secret_that_is_a_common_word_or_digit_damages_no_file() {
    let outcome =
        STOCK.showing([button("Go", 300)]).run(r#"tap("Go"); mask("1"); mask("pass"); mask("e"); tap("Go");"#).passes();
    assert_eq!(outcome.steps().len(), 2);
    assert!(tapline::screen::saved::from_json(&outcome.read("screens/0001.json")).is_ok());
}

#[test]
fn each_steps_picture_and_tree_show_the_screen_that_it_acted_on() {
    fn coloured(number: u32) -> tapline::demo::Page {
        let next = button(&format!("To {}", number + 1), 300).on_tap(move |phone| phone.open(coloured(number + 1)));
        page([next, View::new("View", [0, 1000, 1080, 1400]).filled((number * 50) << 16, 0)])
    }
    both(|setup| {
        let outcome = setup
            .showing(coloured(1).root.children)
            .with_pictures()
            .run(r#"tap("To 2"); expect("To 3"); tap("To 3"); tap("To 4"); expect("To 5");"#)
            .passes();
        for x in [20, 1060] {
            assert_eq!(
                colours_at(&outcome, x, 1200).iter().map(|colour| (colour[0] + 5) / 50).collect::<Vec<_>>(),
                [1, 2, 2, 3, 4]
            );
        }
        for record in outcome.records() {
            if let Event::Shot { shot, mark, .. } = record.event {
                let screen = tapline::screen::saved::from_json(&outcome.read(&tree_file(shot))).unwrap();
                assert!(mark == Some(at(300).into()) && screen.showing().any(|node| Some(screen[node].bounds) == mark));
            }
        }
    });
}

#[test]
fn text_from_an_app_cannot_steer_the_terminal() {
    let hostile = "</script><img onerror=x>\u{1b}[2J\0";
    let rig =
        STOCK.showing([button(&format!("Buy {hostile}"), 300).id("buy").on_tap(move |phone| phone.crash(hostile))]);
    let outcome = rig
        .run(r#"print(id("buy").text); try { tap("Buy"); } catch (e) { print(e); } tap(id("buy")); wait(1);"#)
        .fails("onerror=x>␛[2J␀");
    assert!(outcome.read("console.log").contains("» Buy </script><img onerror=x>␛[2J␀"));
    assert!(
        !outcome.read("report.html").contains("<img onerror")
            && !outcome.read("report.html").contains(['\0', '\u{1b}'])
    );
}

#[test]
fn any_state_of_git_is_recorded_and_a_huge_change_is_only_named() {
    let rig = STOCK.showing([button("Go", 300)]);
    let git_info = || {
        let outcome = rig.run(r#"tap("Go");"#).passes();
        (serde_json::from_str::<tapline::session::git::Info>(&outcome.read("git_info.json")).unwrap(), outcome)
    };
    assert!(!git_info().0.repository);
    Repository::init(rig.folder.path()).unwrap();
    assert!(matches!(git_info().0, info if info.repository && info.commit.is_none() && info.branch.is_some()));
    std::fs::remove_dir_all(rig.folder.path().join("reports")).unwrap();
    let repository = commit_all(rig.file("big.txt", "small").file("small.txt", "old\n"));
    let commit = repository.refname_to_id("HEAD").unwrap();
    repository.set_head_detached(commit).unwrap();
    rig.file("big.txt", "0123456789\n".repeat(10_000_000)).file("small.txt", "new\n");
    let (info, outcome) = git_info();
    assert_eq!(
        (info.commit, info.branch, info.changed),
        (Some(commit.to_string()), None, vec!["big.txt".to_owned(), "small.txt".to_owned()])
    );
    assert!(outcome.read("git_diff.patch").ends_with("-old\n+new\n") && outcome.read("git_diff.patch").len() < 500);
    assert!(outcome.folder.to_string_lossy().contains(&format!("test_{}_", &commit.to_string()[..7])));
}

#[test]
fn two_runs_in_one_second_each_get_a_folder() {
    let reports = tempfile::tempdir().unwrap();
    let folders: std::collections::BTreeSet<_> =
        (0..3).map(|_| tapline::session::new_folder(reports.path(), "a b/c", reports.path()).unwrap()).collect();
    assert!(folders.len() == 3 && folders.iter().all(|folder| folder.parent() == Some(reports.path())));
    assert_eq!(std::fs::read_to_string(reports.path().join(".gitignore")).unwrap(), "*\n");
}

fn flood(phone: &mut tapline::demo::Phone, tenths_left: u32) {
    phone.say('V', "Chatty", &"a line that says nothing at all, over and over, until the disk is full\n".repeat(5000));
    match tenths_left {
        0 => phone.say('I', "Shop", "the needle"),
        _ => phone.after(100, move |phone| flood(phone, tenths_left - 1)),
    }
}

#[test]
fn a_flood_of_log_lines_is_kept_whole_on_disk_and_is_searched_there() {
    let run = |rest: &str| {
        let rig = STOCK.showing([button("Go", 300).on_tap(|phone| flood(phone, 40))]);
        rig.run(format!(r#"shell("log first"); tap("Go"); expect_log("the needle"); {rest}"#))
    };
    run(r#"mask("first"); expect_no_log(matching("f.rst"));"#).ends_unknown("cannot be searched");
    let outcome =
        run(r#"expect_no_log("absent"); expect_equal(search_log("first").len(), 1); expect_no_log("first");"#)
            .fails(r#"The log has a line with "first""#);
    assert_eq!(outcome.read("logcat/logcat.txt").matches("Chatty").count(), 41 * 5000);
    assert!(outcome.read("report.html").len() < 10 << 20);
}

#[test]
fn a_secret_stays_hidden_behind_a_dialog_and_as_its_field_formats_it() {
    both(|setup| {
        for (before, after) in [("mask(#{who: \"ada@example.com\"});", ""), ("", "mask([\"ada@example.com\"]);")] {
            let script = format!(r#"{before} tap("Account"); tap("Sign out"); screenshot("dialog"); {after}"#);
            let outcome = setup.shop().with_pictures().run(format!("{} {script}", crate::rig::SIGN_IN)).passes();
            let picture = image::open(outcome.folder.join("screenshots/dialog.png")).unwrap().into_rgb8();
            assert_eq!(picture.get_pixel(900, 450).0, [0x33, 0x33, 0x3d]);
        }
        let checkout = r#"tap("Add".nth(1)); tap("Cart"); tap("Checkout"); fill("Phone", mask("5551234567")); print(id("phone").text);"#;
        let outcome = setup.shop().run(format!("{} {checkout}", crate::rig::SIGN_IN)).passes();
        assert_eq!(files_holding(&outcome, "123-4567"), [""; 0]);
    });
}

#[test]
fn a_secret_code_is_hidden_in_boxes_that_hold_a_digit_each() {
    for (before, after) in [("mask(\"4827\");", ""), ("", "mask(\"4827\");")] {
        let rig = STOCK.showing(
            (1..)
                .zip(["4", "8", "2", "7"])
                .map(|(row, digit)| View::new("EditText", at(row * 200)).text(digit).flag(Flags::EDITABLE)),
        );
        let outcome = rig.with_pictures().run(format!("{before} screenshot(); {after}")).passes();
        assert_eq!(outcome.read("screens/0001.json").matches(r#""text":"••••••""#).count(), 4);
        assert!(matches!(colours_at(&outcome, 900, 470).as_slice(), [[..80, _, _]]));
    }
}

#[test]
fn a_sparse_checkout_has_no_changes_and_an_unreadable_index_is_not_called_clean() {
    let rig = STOCK.showing([button("Go", 300)]);
    let repository = commit_all(rig.file("elsewhere.txt", "a"));
    let mut index = repository.index().unwrap();
    let mut entry = index.get_path("elsewhere.txt".as_ref(), 0).unwrap();
    entry.flags_extended |= git2::IndexEntryExtendedFlag::SKIP_WORKTREE.bits();
    index.add(&entry).and_then(|()| index.write()).unwrap();
    std::fs::remove_file(rig.folder.path().join("elsewhere.txt")).unwrap();
    let info = || tapline::session::git::State::gather(rig.folder.path()).info;
    assert_eq!((info().changed_count, info().problem), (0, None));
    let outcome = rig.file(".git/index", "damaged").run(r#"tap("Go");"#).passes();
    assert!(outcome.read("report.html").contains("<span data-t>The git state could not be read"));
}
