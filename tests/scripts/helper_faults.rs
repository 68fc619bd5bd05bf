//! A helper that goes wrong can only cost time.

use crate::rig::{HELPER, HelperFault, Rig, SIGN_IN, STOCK};
use tapline::wire::helper::Request;

const TAPS: [&str; 5] = ["Email", "Password", "Sign in", "Account", "Orders"];

fn still_passes(rig: &Rig, note: &str) {
    let outcome = rig.run(format!(r#"{SIGN_IN} tap("Account"); tap("Orders"); expect("Order 1001");"#)).passes();
    let notes: Vec<_> = outcome.notes().into_iter().filter(|note| note.contains("helper")).collect();
    assert!(notes.len() == 1 && notes[0].contains(note) && notes[0].contains("slower commands"), "{notes:?}");
    assert!(
        outcome.read("report.html").contains("slower commands")
            && outcome.read("console.log").contains("slower commands")
    );
    assert_eq!(rig.taps(), TAPS);
}

fn at_request(number: u32, fault: HelperFault, counts: fn(&Request) -> bool) -> Rig {
    let (rig, mut seen) = (HELPER.shop(), 0);
    rig.cable.break_helper(move |request| {
        seen += u32::from(counts(request));
        (counts(request) && seen >= number).then_some(fault)
    });
    rig
}

#[test]
fn a_helper_that_aborts_hangs_or_finds_automation_taken_at_its_start_is_left_out() {
    let starts = [
        ("echo Aborted", "Aborted"),
        ("sleep 600", "did not answer"),
        ("echo 'failed: UiAutomation is already registered'", "already registered"),
        ("echo ready", "does not listen"),
    ];
    for (instead, note) in starts {
        let rig = HELPER.shop();
        rig.cable.rewrite(move |service| service.contains("app_process").then(|| format!("exec:{instead}")));
        still_passes(&rig, note);
    }
}

#[test]
fn a_helper_that_fails_its_proof_is_stopped_so_that_the_stock_dump_works() {
    for fault in [HelperFault::Hangs, HelperFault::AnswersGarbage, HelperFault::Refuses, HelperFault::DiesBefore] {
        still_passes(&at_request(1, fault, |_| true), "did not start");
        still_passes(&at_request(1, fault, |request| *request == Request::Read), "did not start");
    }
}

#[test]
fn a_helper_that_breaks_in_any_read_hands_over_to_stock_commands() {
    for fault in [HelperFault::Hangs, HelperFault::AnswersGarbage, HelperFault::Fails, HelperFault::DiesBefore] {
        for read in 2..=12 {
            println!("{fault:?} at read {read}");
            still_passes(&at_request(read, fault, |request| *request == Request::Read), "stopped working");
        }
    }
}

#[test]
fn a_touch_that_arrived_as_the_helper_died_is_not_repeated() {
    for touch in 1..=5 {
        still_passes(
            &at_request(touch, HelperFault::DiesAfter, |request| matches!(request, Request::Touch(_))),
            "stopped working",
        );
    }
    still_passes(
        &at_request(1, HelperFault::DiesAfter, |request| matches!(request, Request::SetText(_))),
        "stopped working",
    );
}

#[test]
fn a_touch_that_may_have_been_lost_is_neither_repeated_nor_passed() {
    let rig = at_request(3, HelperFault::DiesBefore, |request| matches!(request, Request::Touch(_)));
    rig.run(SIGN_IN).ends_unknown("It was not repeated");
    assert_eq!(rig.taps(), TAPS[..2]);
}

#[test]
fn what_the_helper_refuses_is_done_by_a_stock_command() {
    let rig = at_request(1, HelperFault::Refuses, |request| !matches!(request, Request::Hello | Request::Read))
        .with_pictures();
    assert_eq!(rig.run(SIGN_IN).passes().notes(), [""; 0]);
    assert_eq!((rig.taps().len(), rig.cable.sent("input tap").len()), (3, 3));
}

#[test]
fn a_second_run_shares_the_helper_and_it_exits_when_nobody_is_left() {
    let rig = HELPER.shop();
    rig.run(SIGN_IN).passes();
    rig.run(r#"tap("Account");"#).passes();
    assert_eq!(rig.cable.sent("app_process").len(), 1);
    rig.pass_time(11_000);
    rig.run(r#"tap("Orders");"#).passes();
    assert_eq!(rig.cable.sent("app_process").len(), 2);
}

#[test]
fn a_run_without_the_helper_starts_none_and_sends_a_lingering_one_away() {
    let mut rig = HELPER.shop();
    rig.run(SIGN_IN).passes();
    rig.helper = STOCK.helper;
    assert!(rig.run(r#"tap("Account");"#).passes().duration_ms < 4000, "on the simulated clock");
    assert_eq!(rig.cable.sent("app_process").len(), 1);
}
