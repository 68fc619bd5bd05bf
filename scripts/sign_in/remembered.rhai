//! tags: sign-in
// A restart keeps the user signed in, until they sign out.
import "lib/shop" as shop;

let user = shop::sign_in();
restart_app();
expect(`Welcome, ${user.name}`);

shop::sign_out();
restart_app();
expect("Good to see you");
