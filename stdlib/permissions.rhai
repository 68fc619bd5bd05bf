// Android's permission prompts. They are found by Android's own ids, so the phone's language does not matter.

/// Waits for a prompt, and gives what it asks.
fn question() {
    find_text(id("permission_message")).text
}

/// Whether a prompt is showing, or appears within this time.
fn is_asking(time) {
    exists(id("permission_message"), #{timeout: time})
}

/// Waits for a prompt and allows it: "While using the app", "Allow" or "Allow all".
fn allow() {
    answer(["permission_allow_foreground_only_button", "permission_allow_button", "permission_allow_all_button"]);
}

/// Waits for a prompt and refuses it.
fn deny() {
    // From Android 11, the second refusal has its own button with the same words.
    answer(["permission_deny_button", "permission_deny_and_dont_ask_again_button"]);
}

/// Allows each prompt that appears within this time of the last, and gives how many there were.
fn allow_if_asked(time) {
    let allowed = 0;
    while is_asking(time) {
        if allowed == 20 {
            throw "The app was still asking after 20 permission prompts";
        }
        allow();
        allowed += 1;
    }
    allowed
}

private fn answer(buttons) {
    let asked = question();
    for button in buttons {
        if exists(id(button)) {
            tap(id(button));
            return await_closing(asked);
        }
    }
    throw `The prompt "${asked}" has no button for that answer. Tap one by its label.`;
}

/// The next prompt may take this one's place with the same ids, so it is the words that must go.
private fn await_closing(asked) {
    for look in 0..20 {
        if !exists(label(asked)) {
            return;
        }
        wait(0.25);
    }
    throw `The prompt "${asked}" was still showing after it was answered`;
}
