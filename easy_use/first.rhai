// Signs in to the demo shop and follows an order.
//   tapline run easy_use/first.rhai --device demo
launch("com.example.shop", #{fresh: true});
fill("Email", "ada@example.com");
fill("Password", "correct horse");
tap("Sign in");
expect("Welcome, Ada");

tap("Account");
tap("Orders");
scroll_to_find("Order 1042").tap();
tap("Refresh");
expect("Delivered");
screenshot("delivered");
