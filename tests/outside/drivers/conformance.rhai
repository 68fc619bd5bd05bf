// What every driver must do, on a form that each platform's tests provide.
let app = param("app");
launch(app);
expect_app(app);
expect("Nobody yet");

let name = `Grüße 中文 "a" 'b' $c; <d>`;
fill("Name", "to be replaced");
fill("Name", name);
fill("Password", "correct horse");
hide_keyboard();
tap("Greet");
expect(`Hello 1, ${name}, with 13`);
expect_gone("Nobody yet");

set_checked("Newsletter", true);
set_checked("Newsletter", true);
expect("Newsletter is on");

expect("Locked", #{enabled: false});
for wrong in ["Locked", "Nowhere"] {
    let was_tapped = false;
    try { tap(wrong, #{timeout: 0.3}); was_tapped = true; } catch { }
    expect_that(!was_tapped);
}

scroll_to_find("Row 30").tap();
expect("Chose Row 30");
scroll_to_find("Row 2", #{direction: "up"}).tap();
expect("Chose Row 2");
screenshot("end");

restart_app(app);
expect("Nobody yet");
