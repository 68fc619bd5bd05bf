//! tags: phone
// The shop works on a phone that is set up for easy reading.
import "lib/shop" as shop;
import "std/permissions" as permissions;
import "std/phone" as phone;

phone::require_api(24);
print(`${phone::model()}, API level ${phone::api_level()}`);
phone::stay_awake();
phone::animations_off();
phone::font_scale(1.3);
phone::change("system", "show_touches", 1);
expect_equal(phone::setting("system", "font_scale"), "1.3");

restart_app();
shop::sign_in();
screenshot("large text");

shop::open_account("Stores");
tap("Use my location");
permissions::allow_if_asked(1);
expect("Nearest store: Mill Lane");
