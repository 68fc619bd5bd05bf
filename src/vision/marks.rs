//! Drawing on a picture of the screen, which may be smaller than the screen itself.

use super::diff::Masked;
use crate::base::geometry::{Rect, Size};
use ab_glyph::{FontRef, VariableFont};
use image::{GenericImage, Rgb, RgbImage};
use imageproc::drawing::{draw_filled_rect_mut, draw_hollow_rect_mut, draw_text_mut, text_size};

const BLANK: Rgb<u8> = Rgb([0x33, 0x33, 0x3d]);
/// Neighbours get different colours, so that it is clear which box a number belongs to.
const COLOURS: [Rgb<u8>; 4] =
    [Rgb([0xd0, 0x1c, 0x3c]), Rgb([0x0b, 0x5c, 0xd5]), Rgb([0x0a, 0x7a, 0x3e]), Rgb([0x8a, 0x2b, 0xc2])];
const NUMBER_HEIGHT: f32 = 20.0;

fn on(width: u32, display: Size, area: Rect) -> imageproc::rect::Rect {
    let scale = f64::from(width) / f64::from(display.width.max(1));
    let area = area.intersect(display.rect());
    let [left, top, width, height] =
        [area.left, area.top, area.width(), area.height()].map(|length| (f64::from(length.max(0)) * scale) as i32);
    imageproc::rect::Rect::at(left, top).of_size(width as u32 + 2, height as u32 + 2)
}

pub fn blank(image: &mut RgbImage, display: Size, areas: &[Rect]) {
    cover(image, display, areas, BLANK);
}

pub(super) fn cover<I: GenericImage>(image: &mut I, display: Size, areas: &[Rect], paint: I::Pixel) {
    for area in areas.iter().filter(|area| area.overlaps(display.rect())) {
        draw_filled_rect_mut(image, on(image.width(), display, *area), paint);
    }
}

/// `actual` faded, with the pixels that differ in red and their regions framed. Both have the same size.
pub fn changes(expected: &Masked, actual: &Masked, regions: &[Rect]) -> RgbImage {
    let pixel = |x, y| match actual.differs_at(expected, (x, y)) {
        true => COLOURS[0],
        false => Rgb(actual.image()[(x, y)].0.map(|level| 180 + level / 4)),
    };
    let mut image = RgbImage::from_fn(actual.image().width(), actual.image().height(), pixel);
    for (region, gap) in regions.iter().flat_map(|region| (8..13).map(move |gap| (region, gap))) {
        draw_hollow_rect_mut(
            &mut image,
            on(actual.image().width(), actual.size(), region.inset(-gap, -gap)),
            COLOURS[0],
        );
    }
    image
}

fn font() -> FontRef<'static> {
    let mut font = FontRef::try_from_slice(damascene_fonts_inter::INTER_VARIABLE).expect("the font is built in");
    font.set_variation(b"wght", 700.0);
    font
}

/// A picture of a short text.
pub fn sample(text: &str) -> RgbImage {
    let mut image = RgbImage::from_pixel(448, 160, Rgb([255; 3]));
    draw_text_mut(&mut image, Rgb([0; 3]), 40, 60, 36.0, &font(), text);
    image
}

/// Frames each area, and writes its number in its corner.
pub fn number(image: &mut RgbImage, display: Size, areas: impl IntoIterator<Item = (usize, Rect)>) {
    let font = font();
    let frames: Vec<_> = areas.into_iter().map(|(number, area)| (number, on(image.width(), display, area))).collect();
    let colour = |number: usize| COLOURS[number % COLOURS.len()];
    frames.iter().for_each(|(number, frame)| draw_hollow_rect_mut(image, *frame, colour(*number)));
    for (number, frame) in frames {
        let text = number.to_string();
        let (width, height) = (text_size(NUMBER_HEIGHT, &font, &text).0 + 6, NUMBER_HEIGHT as i32 - 2);
        // In a low box the number would hide the first letters.
        let top = if (frame.height() as i32) < height * 2 { (frame.top() - height).max(0) } else { frame.top() };
        let tag = imageproc::rect::Rect::at(frame.left(), top).of_size(width, height as u32);
        draw_filled_rect_mut(image, tag, colour(number));
        draw_text_mut(image, Rgb([255; 3]), frame.left() + 3, top - 1, NUMBER_HEIGHT, &font, &text);
    }
}
