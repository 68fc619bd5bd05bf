//! The on-screen keyboard's place and keys.

use crate::base::geometry::{Rect, Size};

pub fn area(display: Size) -> Rect {
    Rect { top: display.height * 5 / 8, ..display.rect() }
}

pub fn keys(area: Rect) -> Vec<(char, Rect)> {
    let (width, height) = (area.width() / 10, area.height() / 5);
    let mut keys = Vec::new();
    for (row, letters) in (0..).zip(["qwertyuiop", "asdfghjkl", "zxcvbnm", "@ ."]) {
        let key_width = |letter: char| if letter == ' ' { 5 * width } else { width };
        let mut left = (area.width() - letters.chars().map(key_width).sum::<i32>()) / 2;
        let top = area.top + height / 4 + row * height;
        for letter in letters.chars() {
            keys.push((letter, Rect::new(left, top, left + key_width(letter), top + height)));
            left += key_width(letter);
        }
    }
    keys
}
