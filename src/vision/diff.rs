//! Where two pictures of one size differ.

use super::{marks, picture};
use crate::base::geometry::{Rect, Size};
use image::{DynamicImage, GrayImage, Luma, RgbImage, RgbaImage};
use imageproc::region_labelling::{Connectivity, connected_components};
use multiversion::multiversion;
use std::collections::BTreeMap;

/// Levels of 255 by which a channel may differ, as it does with dithering.
pub const TOLERANCE: u8 = 16;
/// Changes in neighbouring tiles are one region.
const TILE: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Difference {
    pub changed_pixels: u64,
    /// Those that are not ignored.
    pub compared_pixels: u64,
    /// From the top.
    pub regions: Vec<Rect>,
}

impl Difference {
    pub fn all_of(area: Rect) -> Self {
        Self { changed_pixels: area.area() as u64, compared_pixels: area.area() as u64, regions: vec![area] }
    }

    pub fn percent(&self) -> f64 {
        100.0 * self.changed_pixels as f64 / self.compared_pixels.max(1) as f64
    }
}

/// A picture, and which of its pixels count. As a file, those that do not are transparent.
pub struct Masked {
    image: RgbImage,
    counts: GrayImage,
}

impl Masked {
    /// What is ignored is also wiped, since it may be a secret.
    pub fn new(mut image: RgbImage, display: Size, ignored: &[Rect]) -> Self {
        let mut counts = GrayImage::from_pixel(image.width(), image.height(), Luma([255]));
        marks::blank(&mut image, display, ignored);
        marks::cover(&mut counts, display, ignored, Luma([0]));
        Self { image, counts }
    }

    pub fn image(&self) -> &RgbImage {
        &self.image
    }

    pub fn size(&self) -> Size {
        Size::new(self.image.width() as i32, self.image.height() as i32)
    }

    pub fn also_ignore(&mut self, other: &Self) {
        if self.size() == other.size() {
            self.counts.iter_mut().zip(other.counts.iter()).for_each(|(own, other)| *own &= other);
        }
    }

    pub fn to_png(&self) -> Vec<u8> {
        let pixel = |x, y| {
            let [red, green, blue] = self.image[(x, y)].0;
            [red, green, blue, self.counts[(x, y)][0]].into()
        };
        picture::stored_png(&RgbaImage::from_fn(self.image.width(), self.image.height(), pixel).into())
    }

    /// For pictures of one size.
    pub(super) fn differs_at(&self, other: &Self, place: (u32, u32)) -> bool {
        self.counts[place][0] & other.counts[place][0] > 0 && differ(&self.image[place].0, &other.image[place].0)
    }
}

impl From<DynamicImage> for Masked {
    fn from(image: DynamicImage) -> Self {
        let pixels = image.into_rgba8();
        let counts = GrayImage::from_fn(pixels.width(), pixels.height(), |x, y| {
            Luma([if pixels[(x, y)][3] < 128 { 0 } else { 255 }])
        });
        Self { image: DynamicImage::from(pixels).into_rgb8(), counts }
    }
}

/// `None` for pictures of different sizes.
pub fn compare(a: &Masked, b: &Masked) -> Option<Difference> {
    let ([a_counts, b_counts], a, b) = ([&a.counts, &b.counts], &a.image, &b.image);
    if a.dimensions() != b.dimensions() {
        return None;
    }
    let width = a.width() as usize;
    let mut tiles = GrayImage::new(a.width().div_ceil(TILE as u32), a.height().div_ceil(TILE as u32));
    let mut boxes = vec![None::<Rect>; tiles.len()];
    let (mut difference, mut changed) = (Difference::default(), vec![0; width]);
    let rows = a.chunks_exact(width * 3).zip(b.chunks_exact(width * 3));
    for (y, ((a, b), (a_counts, b_counts))) in
        rows.zip(a_counts.chunks_exact(width).zip(b_counts.chunks_exact(width))).enumerate()
    {
        changed.iter_mut().zip(a_counts.iter().zip(b_counts)).for_each(|(counts, (a, b))| *counts = a & b & 1);
        let (compared, differing) = compare_row(a, b, &mut changed);
        difference.compared_pixels += u64::from(compared);
        difference.changed_pixels += u64::from(differing);
        for (column, pixels) in changed.chunks(TILE).enumerate().filter(|_| differing > 0) {
            let (Some(first), Some(last)) =
                (pixels.iter().position(|it| *it > 0), pixels.iter().rposition(|it| *it > 0))
            else {
                continue;
            };
            let span =
                Rect::new((column * TILE + first) as i32, y as i32, (column * TILE + last + 1) as i32, y as i32 + 1);
            let known = &mut boxes[y / TILE * tiles.width() as usize + column];
            *known = Some(known.map_or(span, |known| known.union(span)));
        }
    }
    tiles.iter_mut().zip(&boxes).for_each(|(tile, area)| *tile = area.is_some().into());
    let mut regions = BTreeMap::<u32, Rect>::new();
    // The labelling panics on a picture of one pixel.
    let labels =
        if tiles.len() > 1 { connected_components(&tiles, Connectivity::Eight, Luma([0])).into_raw() } else { vec![1] };
    for (label, area) in labels.into_iter().zip(boxes).filter_map(|(label, area)| Some((label, area?))) {
        regions.entry(label).and_modify(|region| *region = region.union(area)).or_insert(area);
    }
    Some(Difference { regions: regions.into_values().collect(), ..difference })
}

/// `marks` is 1 for each pixel that counts. Gives how many do, and how many of those differ, which then keep their 1.
#[multiversion(targets("x86_64+avx2"))]
fn compare_row(a: &[u8], b: &[u8], marks: &mut [u8]) -> (u32, u32) {
    let compared = marks.iter().map(|mark| u32::from(*mark)).sum();
    if !differ(a, b) {
        return (compared, 0);
    }
    for ((mark, a), b) in marks.iter_mut().zip(a.as_chunks::<3>().0).zip(b.as_chunks::<3>().0) {
        *mark &= u8::from(a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2])) > TOLERANCE);
    }
    (compared, marks.iter().map(|mark| u32::from(*mark)).sum())
}

/// Whether any of these levels differ by more than the tolerance.
#[inline]
pub fn differ(a: &[u8], b: &[u8]) -> bool {
    a.iter().zip(b).fold(0, |most, (a, b)| a.abs_diff(*b).max(most)) > TOLERANCE
}
