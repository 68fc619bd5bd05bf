// When many buttons say the same, name one by its neighbour.
//   tapline run easy_use/pick_a_row.rhai --device demo
launch(#{fresh: true});
fill("Email", "ada@example.com");
fill("Password", "correct horse");
tap("Sign in");

tap("Add".right_of("Desk lamp"));
tap("Add".right_of("Notebook"));
tap("Cart");
tap("Remove".right_of("Desk lamp"));
expect_gone("Desk lamp");
expect("Notebook");
