// Repeats a few steps until they pass, for a page that must be refreshed.
//   tapline run easy_use/try_again.rhai --device demo
launch(#{fresh: true});
fill("Email", "ada@example.com");
fill("Password", "correct horse");
tap("Sign in");
expect("Welcome, Ada");

open_link("shop://orders/1042");
retry(|| {
    tap("Refresh");
    expect("Delivered", #{timeout: 2});
}, #{attempts: 5});
