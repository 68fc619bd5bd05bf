//! tags: account, permissions
// The shop asks for the location until it has it, and then no more.
import "lib/shop" as shop;
import "std/permissions" as permissions;

shop::sign_in();
shop::open_account("Stores");

tap("Use my location");
expect_equal(permissions::question(), "Allow Shop to use your location?");
permissions::deny();
expect("Location is off");

tap("Use my location");
permissions::allow();
expect("Nearest store: Mill Lane");

restart_app();
shop::open_account("Stores");
tap("Use my location");
expect_that(!permissions::is_asking(0.5), "the shop does not ask again");
expect("Nearest store: Mill Lane");
