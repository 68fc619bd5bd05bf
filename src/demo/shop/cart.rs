//! The cart and the checkout.

use super::home::{self, PRODUCTS, Product};
use super::parts::{
    GREEN, RED, WHITE, card, dollars, heading, note, question, stored_switch, tabs, text_button, top_bar,
};
use crate::base::geometry::Axis;
use crate::demo::model::Icon;
use crate::demo::{Page, Phone, View};
use crate::screen::Flags;

const LIST_TOP: i32 = 300;

fn contents(phone: &Phone) -> Vec<&'static Product> {
    PRODUCTS.iter().filter(|product| phone.stored(&format!("cart:{}", product.name)) == "true").collect()
}

fn total(phone: &Phone) -> String {
    dollars(contents(phone).iter().map(|product| product.cents).sum())
}

pub fn page(phone: &Phone) -> Page {
    let products = contents(phone);
    let mut rows: Vec<_> =
        (LIST_TOP..).step_by(324).zip(&products).map(|(top, product)| row(phone, top, product)).collect();
    if rows.is_empty() {
        rows.push(note("Your cart is empty", [48, 800, 1032, 880]).centred());
    }
    let checkout =
        View::button("Checkout", [48, 1970, 1032, 2110]).id("checkout").flag_if(Flags::ENABLED, !products.is_empty());
    Page::new(
        ".CartActivity",
        [
            heading("Your cart"),
            View::list(Axis::Vertical, [0, LIST_TOP, 1080, 1820], rows).id("items"),
            note("Total", [72, 1850, 400, 1940]).sized(44),
            View::label(&total(phone), [780, 1850, 1032, 1940]).id("total").sized(52).bold().centred(),
            checkout.on_tap(|phone| phone.open(checkout_page())),
            tabs("Cart"),
        ],
    )
}

fn row(phone: &Phone, top: i32, product: &'static Product) -> View {
    let remove = text_button("Remove", [770, top + 38, 1010, top + 144]).id("remove").ink(RED).on_tap(|phone| {
        phone.store(&format!("cart:{}", product.name), false);
        phone.redraw(page(phone));
    });
    let wrap = [
        note("Gift wrap", [244, top + 196, 720, top + 260]),
        stored_switch(phone, &format!("wrap:{}", product.name), [840, top + 180, 990, top + 276]),
    ];
    card(top, 302, home::product_views(top, product).into_iter().chain([remove]).chain(wrap))
}

fn checkout_page() -> Page {
    let field = |top: i32, caption: &str, id: &str| {
        [note(caption, [76, top, 1008, top + 60]), View::field("", [72, top + 68, 1008, top + 208]).id(id)]
    };
    let fields = [field(330, "Full name", "full_name"), field(580, "Street", "street"), field(830, "Phone", "phone")];
    let error = View::label("", [80, 1070, 1008, 1135]).id("error").sized(36).ink(RED);
    let place = View::button("Place order", [48, 1970, 1032, 2110]).id("place_order").on_tap(|phone| {
        if ["full_name", "street"].iter().any(|id| phone.text_of(id).trim().is_empty()) {
            return phone.set_text("error", "Enter your name and street");
        }
        phone.show_dialog(question(
            "Place this order?",
            &format!("You will pay {}.", total(phone)),
            "Cancel",
            "Pay",
            pay,
        ));
    });
    let mut page = Page::new(
        ".CheckoutActivity",
        [top_bar("Delivery")].into_iter().chain(fields.into_iter().flatten()).chain([error, place]),
    );
    page.root
        .children
        .iter_mut()
        .filter(|view| view.id == "phone")
        .for_each(|view| *view = view.clone().on_change(format_phone_number));
    page
}

fn format_phone_number(phone: &mut Phone) {
    let digits: String = phone.text_of("phone").chars().filter(char::is_ascii_digit).collect();
    let shown =
        if digits.len() == 10 { format!("({}) {}-{}", &digits[..3], &digits[3..6], &digits[6..]) } else { digits };
    phone.set_text("phone", &shown);
}

fn pay(phone: &mut Phone) {
    let paid = format!("Order 1201 is placed, for {}", total(phone));
    phone.data().retain(|key, _| !key.starts_with("cart:"));
    phone.say('I', "Shop", &paid);
    phone.open_alone(Page::new(
        ".ThanksActivity",
        [
            View::icon(Icon::Check, [420, 620, 660, 860]).filled(GREEN, 120).ink(WHITE),
            View::label("Thank you!", [48, 920, 1032, 1040]).id("title").sized(80).bold().centred(),
            note(&paid, [48, 1050, 1032, 1120]).id("receipt").centred(),
            View::button("Keep shopping", [48, 1970, 1032, 2110]).on_tap(|phone| phone.open_alone(home::page(phone))),
        ],
    ));
}
