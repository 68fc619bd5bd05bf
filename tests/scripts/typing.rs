//! Text arrives exactly, or the step fails.

use crate::rig::{HELPER, STOCK, at, both, page};
use tapline::base::text::quoted;
use tapline::demo::View;
use tapline::screen::Flags;

fn field() -> View {
    View::field("Name", at(300)).id("name")
}

#[test]
fn signs_that_a_shell_would_read_arrive_as_they_are() {
    both(|setup| {
        for text in ["a.b+c@example.com", r#"50%s $HOME & 'x' "y" ;`id`"#, "-n", "a\\b  c ", "; rm -f /sdcard/keep"] {
            let rig = setup.showing([field()]);
            rig.with(|phone| phone.files.insert("/sdcard/keep".into(), Vec::new()));
            rig.run(format!(r#"fill("Name", {0}); type_text({0});"#, quoted(text))).passes();
            assert_eq!(rig.text_of("name"), text.repeat(2));
            assert!(rig.with(|phone| phone.files.contains_key("/sdcard/keep")));
        }
    });
}

#[test]
fn links_packages_extras_and_command_words_are_never_read_by_a_shell() {
    let rig = STOCK.shop();
    rig.with(|phone| phone.files.insert("/sdcard/keep".into(), Vec::new()));
    let text = "x'; rm -f /sdcard/keep; echo $HOME &";
    let outcome = rig.run(format!(r#"launch("com.example.shop", #{{extras: #{{note: "{text}", count: 3}}}}); open_link("shop://{text}"); print(shell(["echo", "{text}"]));"#)).passes();
    assert!(outcome.read("logcat/logcat.txt").contains(&format!("Cannot open the link {text}")));
    assert_eq!((outcome.printed()[0].as_str(), rig.with(|phone| phone.stored("extra:note")).as_str()), (text, text));
    for step in ["launch", "stop_app", "clear_data", "uninstall"] {
        rig.run(format!(r#"{step}("{text}");"#)).fails("is not installed");
    }
    assert!(rig.with(|phone| phone.files.contains_key("/sdcard/keep")));
}

#[test]
fn any_script_arrives_with_the_helper_and_none_of_it_without() {
    for text in ["Grüße 中文 👍🏽", "שלום!"] {
        let script = format!(r#"fill("Name", "{text}"); type_text("{text}");"#);
        let rig = HELPER.showing([field()]);
        rig.with(|phone| phone.clipboard = "mine".into());
        rig.run(&script).passes();
        assert_eq!(
            (rig.text_of("name"), rig.with(|phone| phone.clipboard.clone())),
            (text.repeat(2), "mine".to_owned())
        );

        let rig = STOCK.showing([field().text("old")]);
        rig.run(script.replace("\"Name\"", "id(\"name\")")).fails("needs tapline's helper").saying("Nothing was typed");
        assert_eq!((rig.text_of("name"), rig.taps().len()), ("old".to_owned(), 0));
    }
}

#[test]
fn a_field_that_gets_the_focus_late_gets_all_of_the_text() {
    both(|setup| {
        let mut late = field();
        late.focus_delay_ms = 1800;
        let rig = setup.showing([View::field("Other", at(100)).id("other"), late]);
        rig.run(r#"fill("Other", "first"); fill("Name", "Ada Lovelace");"#).passes();
        assert_eq!([rig.text_of("other"), rig.text_of("name")], ["first", "Ada Lovelace"]);
    });
}

#[test]
fn keys_that_a_field_drops_are_typed_again_or_fail_the_step() {
    both(|setup| {
        let dropping = |times: usize| {
            field().on_change(move |phone| {
                let (dropped, text) = (phone.stored("dropped"), phone.text_of("name"));
                if dropped.len() < times && text.starts_with('A') {
                    phone.store("dropped", dropped + "x");
                    phone.set_text("name", &text[1..]);
                }
            })
        };
        let rig = setup.showing([dropping(1)]);
        assert!(rig.run(r#"fill("Name", "Ada");"#).passes().read("console.log").contains("typed again"));
        assert_eq!((rig.text_of("name"), rig.taps().len()), ("Ada".to_owned(), 1));
        setup.showing([dropping(9)]).run(r#"fill("Name", "Ada");"#).fails(r#"shows "da" after "Ada" was typed"#);
        setup.showing([dropping(9)]).run(r#"tap("Name"); type_text("Ada");"#).fails(r#"shows "da""#);
        setup.showing([dropping(9)]).run(r#"fill("Name", "Ada", #{verify: false});"#).passes();
    });
}

#[test]
fn fill_replaces_all_that_was_there_wherever_the_caret_is() {
    both(|setup| {
        let rig = setup.showing([field().text(&"0123456789".repeat(6))]);
        rig.run(r#"fill(id("name"), "new");"#).passes();
        assert_eq!(rig.text_of("name"), "new");
        rig.run(r#"fill(id("name"), "");"#).passes();
        assert_eq!(rig.text_of("name"), "");
    });
}

#[test]
fn a_field_that_cannot_be_emptied_fails_where_its_hint_is_known() {
    let stuck = || [field().text("stuck").on_change(|phone| phone.set_text("name", "stuck"))];
    HELPER.showing(stuck()).run(r#"fill(id("name"), "");"#).fails(r#"shows "stuck""#);
    let outcome = STOCK.showing(stuck()).run(r#"fill(id("name"), "");"#).passes();
    assert!(outcome.read("console.log").contains("taken for its hint"));
}

#[test]
fn formatting_dots_and_boxes_that_submit_themselves_are_no_failure() {
    both(|setup| {
        let checkout = r#"tap("Add".right_of("Notebook")); tap("Cart"); tap("Checkout"); fill("Phone", "5551234567"); expect_text(id("phone"), "(555) 123-4567");"#;
        setup.shop().run(format!("{} {checkout}", crate::rig::SIGN_IN)).passes();
        let by_code = r#"launch("com.example.shop"); fill("Email", "ada@example.com"); tap("Email me a code");
            fill("Code", extract(expect_log("the code is"), `is (\d{6})`)); expect("Welcome, Ada");"#;
        setup.shop().run(by_code).passes();
        setup
            .shop()
            .run(
                by_code
                    .replace(r#"extract(expect_log("the code is"), `is (\d{6})`)"#, "\"000001\"")
                    .replace("Welcome, Ada", "That code is wrong"),
            )
            .passes();
    });
}

#[test]
fn a_password_field_that_takes_too_little_fails() {
    both(|setup| {
        let mut short = field().flag(Flags::PASSWORD);
        short.max_length = 4;
        let outcome = setup.showing([short]).run(r#"fill("Name", "hunter2!");"#).fails("took 4 of the 8 characters");
        assert!(!outcome.said.contains("hunter2"));
    });
}

#[test]
fn a_search_box_that_opens_another_page_is_followed_there() {
    both(|setup| {
        let opens = |phone: &mut tapline::demo::Phone| {
            phone.open(page([View::field("What are you after?", at(120)).id("real")]));
            phone.focus("real");
        };
        let mut decoy = field().on_tap(opens);
        decoy.focus_delay_ms = 60_000;
        let rig = setup.showing([decoy]);
        rig.run(r#"fill("Name", "mug");"#).passes();
        assert_eq!(rig.text_of("real"), "mug");
    });
}

#[test]
fn a_search_field_is_filled_again_after_its_results_have_changed_the_page() {
    let script = r#"fill("Search", "mug"); fill("Search", "lamp"); expect("Desk lamp"); expect_gone("Enamel mug");"#;
    both(|setup| _ = setup.shop().run(format!("{} {script}", crate::rig::SIGN_IN)).passes());
}

#[test]
fn typing_with_no_field_in_focus_fails() {
    both(|setup| _ = setup.showing([field()]).run(r#"type_text("lost");"#).fails("No field had the focus"));
}
