//! tags: catalogue
// The whole range is listed, and a category narrows it.
import "lib/shop" as shop;
import "std/lists" as lists;

shop::sign_in();
let names = lists::all_texts(id("name"), id("products"));
expect_equal(names.len(), 10);
expect_equal(names[-1], "Gift box");

tap("Office");
expect_count(id("name"), 2);
expect_equal(lists::texts(id("name")), ["Desk lamp", "Notebook"]);
