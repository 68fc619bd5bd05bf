// Repeats a test for each row of a spreadsheet that was saved as CSV.
//   tapline run easy_use/each_user.rhai --device demo
for user in rows("users.csv") {
    launch(#{fresh: true});
    fill("Email", user.email);
    fill("Password", user.password);
    tap("Sign in");
    expect(`Welcome, ${user.name}`);
}
