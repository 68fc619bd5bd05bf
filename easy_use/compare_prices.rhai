// Reads numbers from the screen, and compares them.
//   tapline run easy_use/compare_prices.rhai --device demo
launch(#{fresh: true});
fill("Email", "ada@example.com");
fill("Password", "correct horse");
tap("Sign in");

let mug = id("price").below("Enamel mug").number;
let lamp = id("price").below("Desk lamp").number;
expect_that(mug < lamp, "the mug costs less than the lamp");
