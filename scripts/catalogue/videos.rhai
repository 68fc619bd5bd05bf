//! tags: catalogue
// Each swipe brings the next video.
import "lib/shop" as shop;
import "std/lists" as lists;

shop::sign_in();
tap("Videos");
expect_equal(lists::watch(id("number"), 3, 0.1), ["Video 1", "Video 2", "Video 3"]);
expect_equal(lists::next_page(id("caption")), "Unboxing: Notebook");
