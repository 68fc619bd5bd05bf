//! The account page and the settings.

use super::parts::{
    ACCENT, RED, TINT, card, heading, link_row, note, question, soft_button, stored_switch, tabs, text_button, top_bar,
};
use super::{hunt, orders, sign_in};
use crate::demo::model::Icon;
use crate::demo::{Page, Phone, View};

const LOCATION: &str = "android.permission.ACCESS_FINE_LOCATION";

pub fn page(phone: &Phone) -> Page {
    let profile = [
        View::icon(Icon::Person, [88, 340, 248, 500]).filled(TINT, 80).ink(ACCENT),
        note("Signed in as", [284, 356, 1000, 412]),
        View::label(&phone.stored("user"), [284, 416, 1000, 480]).id("user").bold(),
    ];
    let sign_out = text_button("Sign out", [340, 1380, 740, 1510]).id("sign_out").ink(RED).on_tap(|phone| {
        phone.show_dialog(question("Sign out?", "Your cart is kept for you.", "Stay", "Yes, sign out", |phone| {
            phone.store("user", "");
            phone.open_alone(sign_in::page());
        }));
    });
    let rows = [
        link_row(590, "Orders", |_| orders::list()),
        link_row(772, "Settings", |phone| settings(phone)),
        link_row(954, "Stores", |_| stores()),
        link_row(1136, "Treasure hunt", |_| hunt::page()),
    ];
    Page::new(
        ".AccountActivity",
        [heading("Your account"), card(300, 240, profile)].into_iter().chain(rows).chain([sign_out, tabs("Account")]),
    )
}

fn settings(phone: &Phone) -> Page {
    let row = |(top, name): (i32, &str)| {
        card(
            top,
            160,
            [
                View::label(name, [96, top + 40, 800, top + 120]),
                stored_switch(phone, name, [840, top + 32, 990, top + 128]),
            ],
        )
    };
    let rows = (320..).step_by(182).zip(["Order updates", "Newsletter", "Save my card"]).map(row);
    let crash = soft_button("Crash the app", [290, 1000, 790, 1130])
        .on_tap(|phone| phone.crash("java.lang.IllegalStateException: The demo was asked to crash"));
    Page::new(".SettingsActivity", [top_bar("Your settings")].into_iter().chain(rows).chain([crash]))
}

fn stores() -> Page {
    let find =
        View::button("Use my location", [48, 340, 1032, 480]).on_tap(|phone| match phone.stored(LOCATION).as_str() {
            "granted" => answer(phone, true),
            _ => phone.show_dialog(permission_prompt()),
        });
    Page::new(".StoresActivity", [top_bar("Our stores"), find, note("", [48, 540, 1032, 620]).id("nearest").centred()])
}

fn answer(phone: &mut Phone, allowed: bool) {
    phone.close_dialog();
    phone.store(LOCATION, if allowed { "granted" } else { "denied" });
    phone.set_text("nearest", if allowed { "Nearest store: Mill Lane" } else { "Location is off" });
}

/// With the ids of Android's own prompt.
fn permission_prompt() -> Page {
    let id = |name: &str| format!("com.android.permissioncontroller:id/permission_{name}");
    let choice = |top: i32, text: &str, name: &str, allowed: bool| {
        soft_button(text, [150, top, 930, top + 130]).id(&id(name)).on_tap(move |phone| answer(phone, allowed))
    };
    Page::dialog(
        [90, 880, 990, 1480],
        [
            View::label("Allow Shop to use your location?", [130, 950, 950, 1050]).id(&id("message")).bold().centred(),
            choice(1120, "While using the app", "allow_foreground_only_button", true),
            choice(1280, "Don’t allow", "deny_button", false),
        ],
    )
}
