//! tags: orders
// Orders are listed oldest first, and one far down can be followed.
import "lib/shop" as shop;
import "std/lists" as lists;

shop::sign_in();
shop::open_account("Orders");
lists::expect_sorted(lists::numbers(id("order")), "rising");

scroll_to_find("Order 1042").tap();
expect("On its way");
tap("Refresh");
expect("Delivered");
expect_log("GET /orders/1042 200");
