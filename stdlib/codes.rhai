// One-time codes: 4 to 8 digits in a row, or two threes as in 123 456. A code is given as text, so its leading zeros are kept.

/// The one code in a text. Fails if there is none, or several that differ.
fn from_text(text) {
    let found = [];
    let digits = "";
    let first_half = "";
    for letter in `${text} ` {
        if "0123456789".contains(letter) {
            digits += letter;
            continue;
        }
        if digits.len() == 3 {
            digits = first_half + digits;
        }
        first_half = if digits.len() == 3 && " -".contains(letter) { digits } else { "" };
        if digits.len() >= 4 && digits.len() <= 8 && !found.contains(digits) {
            found.push(digits);
        }
        digits = "";
    }
    if found.is_empty() {
        throw `There is no code of 4 to 8 digits in "${text}"`;
    }
    if found.len() > 1 {
        throw `Several numbers in "${text}" could be the code. Pick one with extract(text, pattern).`;
    }
    found[0]
}

/// Waits for something on the screen, and gives the code in its text.
fn from_screen(target) {
    from_text(find_text(target).text)
}

/// Waits for a line of the device's log that has these words, and gives the code in the newest such line.
fn from_log(words) {
    // The time and the process numbers before the message would look like codes.
    from_text(extract(expect_log(words), `: (.*)`))
}

/// Types a code into an empty field, or into a row of boxes from the first, which move the focus on by themselves.
fn enter(first_box, code) {
    if type_of(code) != "string" || code == "" {
        throw `Give the code as text, as in "004821"`;
    }
    tap(first_box);
    type_text(code);
}

/// Waits for an SMS that has these words, and gives the code in it.
fn from_sms(words) {
    from_text(expect_sms(words))
}

/// Waits for a notification that has these words, and gives the code in its text.
fn from_notification(words) {
    from_text(expect_notification(words))
}
