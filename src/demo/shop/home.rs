//! The first page after signing in: search, categories and products.

use super::parts::{TABS_TOP, card, dollars, heading, note, soft_button, tabs, thumbnail};
use crate::base::geometry::Axis;
use crate::demo::model::{Colour, Icon};
use crate::demo::{Page, Phone, View};

pub struct Product {
    pub name: &'static str,
    pub category: &'static str,
    pub cents: u32,
    pub icon: Icon,
    pub colour: Colour,
}

const fn product(name: &'static str, category: &'static str, cents: u32, icon: Icon, colour: Colour) -> Product {
    Product { name, category, cents, icon, colour }
}

pub const PRODUCTS: [Product; 10] = [
    product("Enamel mug", "Kitchen", 1200, Icon::Cup, 0xfde2cf),
    product("Canvas tote", "Bags", 1850, Icon::Bag, 0xd7f0e0),
    product("Desk lamp", "Office", 4900, Icon::Parcel, 0xfdf0c2),
    product("Notebook", "Office", 999, Icon::Parcel, 0xdbe7fd),
    product("Tea glass", "Kitchen", 750, Icon::Cup, 0xf8dcec),
    product("Bird house", "Garden", 2400, Icon::Home, 0xe3f2cf),
    product("Weekend bag", "Travel", 8900, Icon::Bag, 0xe6e4fb),
    product("Jigsaw puzzle", "Toys", 1500, Icon::Parcel, 0xd3f1f4),
    product("Wool blanket", "Living", 6500, Icon::Parcel, 0xfde2cf),
    product("Gift box", "Gifts", 3000, Icon::Parcel, 0xf8dcec),
];

const CATEGORIES: [&str; 9] = ["All", "Kitchen", "Office", "Bags", "Garden", "Travel", "Toys", "Living", "Gifts"];
const LIST_TOP: i32 = 620;

pub fn page(phone: &Phone) -> Page {
    let user = phone.stored("user");
    let mut name = user.split(['@', '.', '+']).next().unwrap_or_default().chars();
    let name: String = name.next().into_iter().flat_map(char::to_uppercase).chain(name).collect();
    let search = View::field("Search", [48, 300, 1032, 430]).id("search").filled(0xffffff, 65).on_change(|phone| {
        let wanted = phone.text_of("search").to_lowercase();
        show(phone, |product| product.name.to_lowercase().contains(&wanted));
    });
    let chip = |(left, category): (i32, &'static str)| {
        let chip = soft_button(category, [left, 470, left + 230, 580]).sized(36);
        chip.on_tap(move |phone| show(phone, |product| category == "All" || product.category == category))
    };
    let categories = View::list(Axis::Horizontal, [0, 455, 1080, 595], (48..).step_by(250).zip(CATEGORIES).map(chip))
        .id("categories");
    Page::new(
        ".HomeActivity",
        [heading(&format!("Welcome, {name}")), search, categories, products(|_| true), tabs("Home")],
    )
}

fn show(phone: &mut Phone, wanted: impl Fn(&Product) -> bool) {
    phone.edit("products", |list| *list = products(wanted));
}

fn products(wanted: impl Fn(&Product) -> bool) -> View {
    let mut rows: Vec<_> =
        (LIST_TOP..).step_by(204).zip(PRODUCTS.iter().filter(|product| wanted(product))).map(row).collect();
    if rows.is_empty() {
        rows.push(note("Nothing found", [48, LIST_TOP + 100, 1032, LIST_TOP + 180]).centred());
    }
    View::list(Axis::Vertical, [0, LIST_TOP, 1080, TABS_TOP], rows).id("products")
}

fn row((top, product): (i32, &'static Product)) -> View {
    let add = soft_button("Add", [810, top + 38, 1000, top + 144]).id("add").on_tap(|phone| {
        phone.store(&format!("cart:{}", product.name), true);
        phone.say('I', "Shop", &format!("Added {} to the cart", product.name));
        phone.toast("Added to your cart");
        phone.edit("products", |list| mark_added(list, product.name));
    });
    card(top, 182, product_views(top, product).into_iter().chain([add]))
}

fn mark_added(list: &mut View, name: &str) {
    let rows = list.children.iter_mut().filter(|row| row.children.iter().any(|view| view.text == name));
    rows.flat_map(|row| &mut row.children)
        .filter(|view| view.id == "add")
        .for_each(|button| "Added".clone_into(&mut button.text));
}

pub fn product_views(top: i32, product: &Product) -> [View; 3] {
    [
        thumbnail(product.icon, product.colour, top),
        View::label(product.name, [244, top + 32, 720, top + 94]).id("name").bold(),
        note(&dollars(product.cents), [244, top + 96, 720, top + 150]).id("price"),
    ]
}
