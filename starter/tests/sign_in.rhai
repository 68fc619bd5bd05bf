//! tags: smoke
launch(#{fresh: true});
fill("Email", param("email"));

fill("Password", "2short");
tap("Sign in");
expect("The password is too short");

fill("Password", secret("SHOP_PASSWORD"));
tap("Sign in");
expect("Welcome, Ada");
