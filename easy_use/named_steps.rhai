// Groups steps under names, which the terminal and the report show.
//   tapline run easy_use/named_steps.rhai --device demo
step("Sign in", || {
    launch(#{fresh: true});
    fill("Email", "ada@example.com");
    fill("Password", "correct horse");
    tap("Sign in");
    expect("Welcome, Ada");
});

step("Turn the newsletter on", || {
    tap("Account");
    tap("Settings");
    set_checked("Newsletter", true);
});
