//! tags: smoke, catalogue
// Search shows only what matches.
import "lib/shop" as shop;
import "std/lists" as lists;

shop::sign_in();
fill("Search", "mug");
expect_count(id("name"), 1);
lists::expect_all_contain(lists::texts(id("name")), "mug");

fill("Search", "piano");
expect("Nothing found");
