//! The long list of orders, and one order.

use super::home::PRODUCTS;
use super::parts::{GREEN, MUTED, TINT, card, dollars, note, thumbnail, top_bar};
use crate::base::geometry::Axis;
use crate::demo::model::Icon;
use crate::demo::{Page, View};
use std::ops::RangeInclusive;

const NUMBERS: RangeInclusive<usize> = 1001..=1200;
const LIST_TOP: i32 = 300;

pub fn list() -> Page {
    let row = |(top, number): (i32, usize)| {
        let product = &PRODUCTS[number * 7 % PRODUCTS.len()];
        let views = [
            thumbnail(product.icon, product.colour, top),
            View::label(&format!("Order {number}"), [244, top + 32, 720, top + 94]).id("order").bold(),
            note(&format!("{} · {}", product.name, dollars(product.cents)), [244, top + 96, 880, top + 150])
                .id("summary"),
            View::icon(Icon::Chevron, [910, top + 41, 1010, top + 141]).ink(MUTED),
        ];
        card(top, 182, views).on_tap(move |phone| phone.open(detail(number)))
    };
    let rows = (LIST_TOP..).step_by(200).zip(NUMBERS).map(row);
    Page::new(
        ".OrdersActivity",
        [top_bar("Your orders"), View::list(Axis::Vertical, [0, LIST_TOP, 1080, 2340], rows).id("orders")],
    )
}

pub fn detail(number: usize) -> Page {
    let product = &PRODUCTS[number % PRODUCTS.len() * 7 % PRODUCTS.len()];
    let status = [
        View::icon(Icon::Parcel, [420, 400, 660, 640]).id("status_icon").filled(TINT, 120).ink(0x4f46e5),
        View::label("On its way", [96, 690, 984, 790]).id("status").sized(64).bold().centred(),
        note(&format!("Parcel for order no. {number}"), [96, 800, 984, 860]).centred(),
    ];
    let refresh = View::button("Refresh", [48, 1200, 1032, 1340]).id("refresh").on_tap(move |phone| {
        phone.say('I', "Shop", &format!("GET /orders/{number} 200"));
        phone.set_text("status", "Delivered");
        phone.edit("status", |status| status.look.ink = GREEN);
        phone.edit("status_icon", |icon| {
            *icon = View::icon(Icon::Check, icon.bounds.into()).filled(0xd7f0e0, 120).ink(GREEN)
        });
    });
    let item = card(966, 182, super::home::product_views(966, product));
    Page::new(".OrderActivity", [top_bar("Order details"), card(320, 620, status), item, refresh])
}
