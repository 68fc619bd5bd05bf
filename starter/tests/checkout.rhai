//! tags: cart
import "lib/shop" as shop;

shop::sign_in();
tap("Add".right_of("Notebook"));
tap("Cart");
expect_text(id("total"), "$9.99");

tap("Checkout");
fill("Full name", "Ada Lovelace");
fill("Street", "12 Mill Lane");
tap("Place order");
tap("Pay");
expect("Thank you!");
screenshot("order placed");
