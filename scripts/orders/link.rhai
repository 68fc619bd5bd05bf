//! tags: orders
// A link opens its order.
import "lib/shop" as shop;

shop::sign_in();
open_link("shop://orders/1100");
expect_activity("OrderActivity");
expect("Parcel for order no. 1100");
