//! tags: vision
// The game is drawn on a surface, so only its pictures can be found. The grey chest is empty.
import "lib/shop" as shop;

shop::sign_in();
shop::open_account("Treasure hunt");
for round in 1..=3 {
    tap(image("@res:chest"));
    expect_log(`Chests found: ${round}`);
}
expect_gone(image("@res:chest"));
