// Lists and feeds. An `item` is a target that matches once in each row, such as id("name").

/// The texts of the items that are showing. Waits for the first.
fn texts(item) {
    let found = [];
    for element in showing(item) {
        found.push(element.text);
    }
    found
}

/// The numbers in the items that are showing. Waits for the first.
fn numbers(item) {
    let found = [];
    for element in showing(item) {
        found.push(element.number);
    }
    found
}

/// The texts of all items, from the top of a list to its end. No two may be the same.
fn all_texts(item, list) {
    let page = top_page(item, list);
    let found = page;
    for turn in 0..100 {
        swipe("up", #{inside: list, duration: 1});
        let next = distinct_texts(item, list);
        if next == page {
            return found;
        }
        // Only a row that is on both pages shows that none went by unread.
        let last = next.index_of(found[-1]);
        if last < 0 {
            throw `Rows may have been missed: "${found[-1]}" was no longer showing after one swipe`;
        }
        found += next.extract(last + 1);
        page = next;
    }
    throw "The list had not ended after 100 swipes";
}

/// Fails unless two or more numbers are in order: "rising" or "falling". Neighbours may be equal.
fn expect_sorted(values, order) {
    if order != "rising" && order != "falling" {
        throw `The order must be "rising" or "falling", not "${order}"`;
    }
    expect_that(values.len() > 1, "there are two or more numbers to compare");
    for index in 1..values.len() {
        let before = values[index - 1];
        let after = values[index];
        if (order == "rising" && after < before) || (order == "falling" && after > before) {
            throw `The numbers are not ${order}: ${before} comes before ${after}`;
        }
    }
}

/// Fails unless there are texts and each has the words in it, in any letter case.
fn expect_all_contain(values, words) {
    if words == "" {
        throw "The words to look for are empty";
    }
    expect_that(values.len() > 0, "there is a text to look at");
    for value in values {
        if !value.to_lower().contains(words.to_lower()) {
            throw `"${value}" does not contain "${words}"`;
        }
    }
}

/// Taps the first match until none is showing, and gives the number of taps. There must be one to begin with.
fn tap_until_gone(button) {
    for taps in 1..=50 {
        tap(button.nth(1));
        if !exists(button) {
            // A dialog in front would hide the matches from exists.
            expect_gone(button);
            return taps;
        }
    }
    throw "There was still a match after 50 taps";
}

/// Swipes a feed on by one page, waits for another caption, and gives it.
fn next_page(caption) {
    let before = find_text(caption).text;
    swipe("up");
    expect_gone(label(before));
    let after = find_text(caption).text;
    if after == before {
        throw `The feed came back to "${before}" after the swipe`;
    }
    after
}

/// Stays on each of `count` pages of a feed for a time, and gives their captions.
fn watch(caption, count, time) {
    if count < 1 {
        throw "The number of pages to watch must be 1 or more";
    }
    let seen = [find_text(caption).text];
    wait(time);
    while seen.len() < count {
        seen.push(next_page(caption));
        wait(time);
    }
    seen
}

private fn showing(item) {
    expect(item);
    let elements = find_all(item);
    if elements.is_empty() {
        throw "The items went away before they could be read";
    }
    elements
}

/// Rows are told apart by their texts, so equal ones would hide a row or the end of the list.
private fn distinct_texts(item, list) {
    let page = texts(item.inside(list));
    for (text, index) in page {
        if page.index_of(text) != index {
            throw `Two rows say "${text}". Choose an item that differs in each row, such as its name.`;
        }
    }
    page
}

private fn top_page(item, list) {
    let page = distinct_texts(item, list);
    for turn in 0..100 {
        swipe("down", #{inside: list});
        let next = distinct_texts(item, list);
        if next == page {
            return page;
        }
        page = next;
    }
    throw "The top of the list was not reached in 100 swipes";
}
