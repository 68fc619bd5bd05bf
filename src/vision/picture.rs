//! Decoding, scaling and encoding pictures.

use crate::base::geometry::{Rect, Size};
use crate::base::{Error, Result};
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::codecs::png::{CompressionType, FilterType as PngFilter, PngEncoder};
use image::{DynamicImage, ImageReader, RgbImage};
use std::io::Cursor;

/// Sharp enough to read, and small enough for a report to be mailed.
pub const JPEG_QUALITY: u8 = 60;
pub const PICTURE_ENDINGS: [&str; 3] = ["png", "jpg", "jpeg"];
const MODEL_PICTURE_SIDE: u16 = 1200;
const LONGEST_SIDE: u32 = 16_000;
/// More than an 8K display has.
const MOST_PIXELS: u64 = 40_000_000;

/// The error completes a sentence that starts with the picture's name.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let damaged = |cause: &dyn std::fmt::Display| Error::usage(format!("is not a whole PNG or JPEG picture: {cause}"));
    let reader = || ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|cause| damaged(&cause));
    let (width, height) = reader()?.into_dimensions().map_err(|cause| damaged(&cause))?;
    if width.max(height) > LONGEST_SIDE || u64::from(width) * u64::from(height) > MOST_PIXELS {
        return Err(Error::usage(format!(
            "is {width} by {height} pixels, past the limit of {LONGEST_SIDE} a side and {} million in all",
            MOST_PIXELS / 1_000_000
        )));
    }
    reader()?.decode().map_err(|cause| damaged(&cause))
}

/// A picture that a device sent.
pub fn decode_screen(bytes: &[u8]) -> Result<DynamicImage> {
    decode(bytes).map_err(|error| Error::unreadable(format!("The picture of the screen {}", error.message)))
}

/// No larger than `longest_side`, and never enlarged.
pub fn shrunk(image: &DynamicImage, longest_side: u16) -> RgbImage {
    let scale = f64::from(longest_side) / f64::from(image.width().max(image.height()));
    if scale >= 1.0 {
        return image.to_rgb8();
    }
    let [width, height] = [image.width(), image.height()].map(|side| ((f64::from(side) * scale).round() as u32).max(1));
    let mut small = DynamicImage::new(width, height, image.color());
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear)).use_alpha(false);
    Resizer::new().resize(image, &mut small, &options).expect("both pictures have the same kind of pixel");
    small.into_rgb8()
}

pub fn png(image: &RgbImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, PngFilter::Up);
    image.write_with_encoder(encoder).expect("a picture that was decoded can be encoded");
    bytes
}

pub fn jpeg(image: &RgbImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    jpeg_encoder::Encoder::new(&mut bytes, JPEG_QUALITY)
        .encode(image, image.width() as u16, image.height() as u16, jpeg_encoder::ColorType::Rgb)
        .expect("a picture that was decoded can be encoded");
    bytes
}

/// A JPEG no larger than a model needs, with these areas of the `display` numbered.
pub fn for_model(image: RgbImage, display: Size, numbered: impl IntoIterator<Item = (usize, Rect)>) -> Vec<u8> {
    let mut small = shrunk(&image.into(), MODEL_PICTURE_SIDE);
    super::marks::number(&mut small, display, numbered);
    jpeg(&small)
}

/// As the ending of `file` says, and as PNG where it says nothing else.
pub fn encoded_for(file: &std::path::Path, image: &RgbImage) -> Vec<u8> {
    if image::ImageFormat::from_path(file).ok() == Some(image::ImageFormat::Jpeg) { jpeg(image) } else { png(image) }
}
