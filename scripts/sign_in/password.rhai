//! tags: smoke, sign-in
// Each known user can sign in and out.
import "lib/shop" as shop;

for user in rows("data/users.csv") {
    step(`Sign in as ${user.name}`, || {
        shop::sign_in_as(user);
        tap("Account");
        expect_text(id("user"), user.email);
        shop::sign_out();
    });
}
