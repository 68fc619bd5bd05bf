// Forms. Fields are given as a list of pairs, which keeps their order:
//   [["Full name", "Ada Lovelace"], ["Street", "12 Mill Lane"]]

/// Fills each field in turn, and scrolls to those that are further down.
fn fill_all(fields) {
    for field in pairs(fields) {
        scroll_to_find(field[0]);
        fill(field[0], field[1]);
    }
}

/// Fills the fields, closes the keyboard and taps the button.
fn submit(fields, button) {
    fill_all(fields);
    hide_keyboard();
    scroll_to_find(button).tap();
}

/// Submits the form and waits for a message, which must not have been showing before the tap.
fn expect_refused(fields, button, message) {
    fill_all(fields);
    hide_keyboard();
    scroll_to_find(button);
    if exists(message) {
        throw `The message was showing before the tap, so it would prove nothing. Open the form afresh first.`;
    }
    tap(button);
    expect(message);
}

/// Waits until each field holds its text.
fn expect_values(fields) {
    for field in pairs(fields) {
        scroll_to_find(field[0]);
        expect_text(field[0], field[1]);
    }
}

/// Turns each switch or checkbox on (true) or off (false).
fn set_switches(switches) {
    for row in pairs(switches) {
        scroll_to_find(row[0]);
        set_checked(row[0], row[1]);
    }
}

/// Waits until each switch or checkbox is on (true) or off (false).
fn expect_switches(switches) {
    for row in pairs(switches) {
        scroll_to_find(row[0]);
        expect(row[0], #{checked: row[1]});
    }
}

private fn pairs(list) {
    let how = `Give a list of one or more pairs, as in [["Email", "ada@example.com"]]`;
    if type_of(list) != "array" || list.is_empty() {
        throw how;
    }
    for pair in list {
        if type_of(pair) != "array" || pair.len() != 2 {
            throw how;
        }
    }
    list
}
