//! tags: account
// Settings last through a restart.
import "lib/shop" as shop;
import "std/forms" as forms;

let choices = [["Order updates", true], ["Newsletter", false], ["Save my card", true]];

shop::sign_in();
shop::open_account("Settings");
forms::set_switches(choices);

restart_app();
shop::open_account("Settings");
forms::expect_switches(choices);
