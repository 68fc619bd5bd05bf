//! tags: cart
// The total is the sum of the prices, and an empty cart cannot be checked out.
import "lib/shop" as shop;
import "std/lists" as lists;

shop::sign_in();
shop::add(["Enamel mug", "Canvas tote", "Desk lamp"]);
tap("Cart");
expect_count("Remove", 3);

let sum = 0;
for price in lists::numbers(id("price")) {
    sum += price;
}
expect_equal(id("total").number, sum);

expect_equal(lists::tap_until_gone("Remove"), 3);
expect("Your cart is empty");
expect("Checkout", #{enabled: false});
