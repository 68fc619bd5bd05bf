//! tags: smoke, catalogue
// Search shows only what matches.
import "lib/shop" as shop;
import "std/lists" as lists;

shop::sign_in();
fill(id("search"), "mug");
expect_count(id("name"), 1);
lists::expect_all_contain(lists::texts(id("name")), "mug");

fill(id("search"), "piano");
expect("Nothing found");
