//! The pieces that the shop's pages share.

use super::{account, cart, home, videos};
use crate::demo::model::{Colour, Icon};
use crate::demo::{Page, Phone, View};
use crate::screen::Flags;

pub const ACCENT: Colour = 0x4f46e5;
pub const TINT: Colour = 0xe6e4fb;
pub const MUTED: Colour = 0x6b6979;
pub const WHITE: Colour = 0xffffff;
pub const RED: Colour = 0xc62f3e;
pub const GREEN: Colour = 0x15803d;
/// Where the tab bar starts.
pub const TABS_TOP: i32 = 2150;

pub fn heading(text: &str) -> View {
    View::label(text, [60, 150, 1020, 270]).id("title").sized(72).bold()
}

pub fn top_bar(title: &str) -> View {
    let back = View::icon(Icon::Back, [24, 130, 164, 270]).id("back").described("Back").on_tap(Phone::close_page);
    View::group([0, 96, 1080, 300], [back, View::label(title, [180, 140, 1020, 260]).id("title").sized(60).bold()])
}

pub fn note(text: &str, bounds: [i32; 4]) -> View {
    View::label(text, bounds).sized(38).ink(MUTED)
}

pub fn soft_button(text: &str, bounds: [i32; 4]) -> View {
    View::button(text, bounds).filled(TINT, 70).ink(ACCENT).sized(40)
}

pub fn text_button(text: &str, bounds: [i32; 4]) -> View {
    let mut button = soft_button(text, bounds);
    button.look.fill = None;
    button
}

pub fn card(top: i32, height: i32, views: impl IntoIterator<Item = View>) -> View {
    View::group([48, top, 1032, top + height], views).filled(WHITE, 36)
}

pub fn thumbnail(icon: Icon, colour: Colour, top: i32) -> View {
    View::icon(icon, [80, top + 26, 210, top + 156]).filled(colour, 30).ink(0x3b3950)
}

/// A row that leads to another page.
pub fn link_row(top: i32, title: &str, page: impl Fn(&mut Phone) -> Page + Send + Sync + 'static) -> View {
    let views = [
        View::label(title, [96, top + 40, 800, top + 120]),
        View::icon(Icon::Chevron, [910, top + 30, 1010, top + 130]).ink(MUTED),
    ];
    card(top, 160, views).on_tap(move |phone| {
        let page = page(phone);
        phone.open(page);
    })
}

/// A switch whose state the app keeps under `key`.
pub fn stored_switch(phone: &Phone, key: &str, bounds: [i32; 4]) -> View {
    let (on, key) = (phone.stored(key) == "true", key.to_owned());
    View::switch(bounds).flag_if(Flags::CHECKED, on).on_change(move |phone| {
        let on = phone.stored(&key) != "true";
        phone.store(&key, on);
        phone.say('I', "Shop", &format!("Setting {key} is {on}"));
    })
}

pub fn tabs(current: &str) -> View {
    type Tab = (&'static str, Icon, fn(&Phone) -> Page);
    let all: [Tab; 4] = [
        ("Home", Icon::Home, home::page),
        ("Videos", Icon::Play, videos::page),
        ("Cart", Icon::Bag, cart::page),
        ("Account", Icon::Person, account::page),
    ];
    let tab = |(left, (name, icon, page)): (i32, Tab)| {
        let ink = if name == current { ACCENT } else { MUTED };
        let picture = View::icon(icon, [left + 80, TABS_TOP + 14, left + 190, TABS_TOP + 124]).ink(ink);
        let label = View::label(name, [left + 40, TABS_TOP + 120, left + 230, TABS_TOP + 170])
            .sized(32)
            .bold()
            .ink(ink)
            .centred();
        let tab =
            View::group([left, TABS_TOP, left + 270, 2340], [picture, label]).flag_if(Flags::SELECTED, name == current);
        tab.on_tap(move |phone| phone.open_alone(page(phone)))
    };
    View::group([0, TABS_TOP, 1080, 2400], (0..).step_by(270).zip(all).map(tab)).id("tabs").filled(WHITE, 0)
}

pub fn question(
    title: &str,
    message: &str,
    no: &str,
    yes: &str,
    action: impl Fn(&mut Phone) + Send + Sync + 'static,
) -> Page {
    Page::dialog(
        [90, 930, 990, 1450],
        [
            View::label(title, [160, 990, 920, 1090]).id("android:id/alertTitle").sized(56).bold(),
            note(message, [160, 1110, 920, 1190]).id("android:id/message"),
            text_button(no, [300, 1270, 570, 1390]).id("android:id/button2").on_tap(Phone::close_dialog),
            View::button(yes, [590, 1270, 930, 1390]).id("android:id/button1").sized(40).on_tap(action),
        ],
    )
}

pub fn dollars(cents: u32) -> String {
    format!("${}.{:02}", cents / 100, cents % 100)
}
