//! tags: smoke, cart
// An order needs an address, and paying for it empties the cart.
import "lib/shop" as shop;
import "std/codes" as codes;
import "std/forms" as forms;

shop::sign_in();
shop::add(["Notebook"]);
chain().tap("Cart").tap("Checkout");

step("An address is needed", || {
    forms::expect_refused([["Full name", "Ada Lovelace"]], "Place order", "Enter your name and street");
});

step("Pay", || {
    forms::fill_all([["Street", "12 Mill Lane"], ["Phone", "2025550142"]]);
    forms::expect_values([[id("full_name"), "Ada Lovelace"], [id("phone"), "(202) 555-0142"]]);
    hide_keyboard();
    tap("Place order");
    expect("You will pay $9.99.");
    tap("Pay");
    expect("Thank you!");
    screenshot("receipt");
});

step("The receipt and the log agree", || {
    expect_equal(codes::from_screen(id("receipt")), codes::from_text(extract(expect_log("is placed"), `Order.*`)));
});

chain().tap("Keep shopping").tap("Cart").expect("Your cart is empty");
