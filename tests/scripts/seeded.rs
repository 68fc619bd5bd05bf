//! Many runs of one flow on a phone with random delays and failed reads.

use crate::rig::{HELPER, HelperFault, Rig, STOCK, Setup};
use std::sync::Arc;
use std::time::Duration;
use tapline::base::Code;
use tapline::base::events::Status;
use tapline::demo::{Costs, Phone, shop};
use tapline::wire::helper::Request;

const FLOW: &str = r#"
    launch("com.example.shop");
    fill("Email", "ada@example.com");
    fill("Password", "correct horse");
    tap("Sign in");
    tap("Add".right_of("Notebook"));
    tap("Cart");
    set_checked("Gift wrap", true);
    expect_text(id("total"), "$9.99");
    tap("Account");
    tap("Orders");
    scroll_to_find("Order 1023");
    tap("Order 1023");
    tap("Refresh");
    expect_gone("On its way");
    expect("Delivered");
"#;
const TAPS: [&str; 10] =
    ["Email", "Password", "Sign in", "Add", "Cart", "", "Account", "Orders", "Order 1023", "Refresh"];

/// Each is a page, and what goes wrong on it.
type Defect = (&'static str, fn(&mut Phone));
const DEFECTS: [Defect; 6] = [
    (".CartActivity", |phone| phone.set_text("total", "$19.99")),
    (".CartActivity", |phone| phone.edit("items", |items| *items = items.clone().holding(items.children.clone()))),
    (".OrderActivity", |phone| phone.edit("refresh", |refresh| *refresh = refresh.clone().on_tap(|_| {}))),
    (".OrdersActivity", |phone| phone.edit("orders", |orders| _ = orders.children.remove(22))),
    (".LoginActivity", |phone| phone.edit("password", |password| password.max_length = 9)),
    (".OrderActivity", |phone| {
        let deliver_then_crash = |phone: &mut Phone| {
            phone.crash("java.lang.IllegalStateException: planted");
        };
        phone.edit("refresh", |refresh| *refresh = refresh.clone().on_tap(deliver_then_crash));
    }),
];

fn shaky_phone(setup: Setup, seed: u64, defect: Option<Defect>) -> Rig {
    let mut random = fastrand::Rng::with_seed(seed);
    let ms = Duration::from_millis;
    let costs = Costs {
        reaction_ms: 0..=400,
        transition: ms(random.u64(0..=400)),
        helper_read: ms(random.u64(2..=90)),
        ..Costs::typical()
    };
    let mut app = shop::app();
    if let Some((activity, plant)) = defect {
        app.on_page = Some(Arc::new(move |phone| {
            if phone.page().is_some_and(|page| page.activity == activity) { plant(phone) } else { Default::default() }
        }));
    }
    let rig = setup.phone(costs, vec![app]);
    rig.with(|phone| phone.random = random.fork());
    let (mut dumps, mut has_proved) = (random.fork(), false);
    rig.cable.fail_dumps("ERROR: null root node returned by UiTestAutomationBridge.", move || dumps.u32(..10) == 0);
    rig.cable.break_helper(move |request| {
        (*request == Request::Read && std::mem::replace(&mut has_proved, true) && random.u32(..10) == 0)
            .then_some(HelperFault::Fails)
    });
    rig
}

fn soak(setup: Setup, runs: u64) {
    for seed in 0..runs {
        println!("seed {seed}");
        let rig = shaky_phone(setup, seed, None);
        assert_eq!(rig.run(FLOW).passes().notes(), [""; 0]);
        assert_eq!(rig.taps(), TAPS);
        assert_eq!(rig.with(|phone| ["cart:Notebook", "wrap:Notebook"].map(|key| phone.stored(key))), ["true"; 2]);
    }
}

fn soak_with_defects(setup: Setup, runs: u64) {
    for (seed, defect) in (0..runs).zip(DEFECTS.into_iter().cycle()) {
        let rig = shaky_phone(setup, seed, Some(defect));
        let outcome = rig.run(FLOW);
        // When the last three reads of a wait all fail, the true verdict is that nothing is known.
        let is_unknown = outcome.status == Some(Status::Error) && outcome.failures[0].error.code == Code::Unreadable;
        assert!(outcome.status == Some(Status::Failed) || is_unknown, "seed {seed}: {}", outcome.said);
        assert!(
            TAPS.starts_with(&rig.taps().iter().map(String::as_str).collect::<Vec<_>>()),
            "seed {seed}: {:?}",
            rig.taps()
        );
    }
}

/// `TAPLINE_SEEDS` raises it, as CI does to 1,000.
fn runs() -> u64 {
    std::env::var("TAPLINE_SEEDS").map_or(60, |seeds| seeds.parse().unwrap())
}

#[test]
fn a_shaky_phone_gets_no_wrong_touch_and_no_false_failure_from_stock_commands() {
    soak(STOCK, runs());
}

#[test]
fn a_shaky_phone_gets_no_wrong_touch_and_no_false_failure_from_the_helper() {
    soak(HELPER, runs());
}

#[test]
fn no_planted_defect_passes_with_stock_commands() {
    soak_with_defects(STOCK, runs());
}

#[test]
fn no_planted_defect_passes_with_the_helper() {
    soak_with_defects(HELPER, runs());
}
