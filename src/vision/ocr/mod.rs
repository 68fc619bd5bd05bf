//! Reading text with PP-OCR. Only rows that changed are searched for lines, and only lines that could hold what is
//! wanted are read.

mod detect;
mod models;
mod recognise;

pub use models::{FILES, Models};

use super::diff::differ;
use crate::base::Result;
use crate::base::geometry::Rect;
use image::RgbImage;
use std::ops::Range;
use std::sync::Arc;

/// Rows this near to a change are looked at with it, so that a new line is seen whole.
const MARGIN: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub text: String,
    pub area: Rect,
}

struct Line {
    area: Rect,
    /// Once it has been read: its parts, which wide gaps divide.
    texts: Option<Vec<Text>>,
}

/// Remembers the last picture, and what it has read there.
pub struct Reader {
    models: Arc<Models>,
    last: RgbImage,
    lines: Vec<Line>,
}

impl Reader {
    pub fn new(models: Arc<Models>) -> Self {
        Self { models, last: RgbImage::default(), lines: Vec::new() }
    }

    /// The texts of the lines whose boxes are `wanted`.
    pub fn read(&mut self, image: &RgbImage, wanted: impl Fn(Rect) -> bool) -> Result<Vec<Text>> {
        self.follow(image)?;
        let unread: Vec<_> = self.lines.iter_mut().filter(|line| line.texts.is_none() && wanted(line.area)).collect();
        let areas: Vec<_> = unread.iter().map(|line| line.area).collect();
        for (line, texts) in unread.into_iter().zip(recognise::read(&self.models, image, &areas)?) {
            line.texts = Some(texts);
        }
        Ok(self.lines.iter().filter(|line| wanted(line.area)).flat_map(|line| line.texts.clone()).flatten().collect())
    }

    fn follow(&mut self, image: &RgbImage) -> Result<()> {
        if self.last.dimensions() != image.dimensions() {
            (self.lines, self.last) =
                (Self::lines_in(&self.models, image, &vec![true; image.height() as usize])?, image.clone());
            return Ok(());
        }
        let (stride, height) = (image.width() as usize * 3, image.height() as usize);
        let around = |rows: Range<usize>| rows.start.saturating_sub(MARGIN)..(rows.end + MARGIN).min(height);
        let rows_of = |line: &Line| line.area.top as usize..line.area.bottom as usize;
        let changed: Vec<bool> =
            image.chunks(stride).zip(self.last.chunks(stride)).map(|(new, old)| differ(new, old)).collect();
        let mut shown = vec![false; height];
        (0..height).filter(|row| changed[*row]).for_each(|row| shown[around(row..row + 1)].fill(true));
        let is_touched = |line: &Line| changed[rows_of(line)].contains(&true);
        self.lines.iter().filter(|line| is_touched(line)).for_each(|line| shown[around(rows_of(line))].fill(true));
        let mut found = Self::lines_in(&self.models, image, &shown)?;
        let is_intact = |line: &Line| {
            let bytes =
                |row: usize| row * stride + line.area.left as usize * 3..row * stride + line.area.right as usize * 3;
            rows_of(line)
                .all(|row| !changed[row] || !differ(&image.as_raw()[bytes(row)], &self.last.as_raw()[bytes(row)]))
        };
        // A line that has grown keeps its pixels, but no longer its box.
        let is_same = |old: Rect, new: Rect| {
            old.intersect(new).area() * 2 > new.area() && (old.width() - new.width()).abs() * 3 < old.height()
        };
        let mut kept = std::mem::take(&mut self.lines);
        found.retain(is_touched);
        kept.retain(|old| !is_touched(old) || (is_intact(old) && found.iter().any(|new| is_same(old.area, new.area))));
        found.retain(|new| !kept.iter().any(|old| is_same(old.area, new.area)));
        self.lines = kept.into_iter().chain(found).collect();
        // Only these rows, so that a slow fade adds up until it counts.
        let rows = self.last.chunks_mut(stride).zip(image.chunks(stride)).zip(changed);
        rows.filter(|(_, changed)| *changed).for_each(|((old, new), _)| old.copy_from_slice(new));
        Ok(())
    }

    fn lines_in(models: &Models, image: &RgbImage, rows: &[bool]) -> Result<Vec<Line>> {
        Ok(detect::lines(models, image, rows)?.into_iter().map(|area| Line { area, texts: None }).collect())
    }
}

/// Whether a line with this box is long enough to hold `text`.
pub fn could_hold(line: Rect, text: &str) -> bool {
    let ems = unicode_width::UnicodeWidthStr::width(text) as i32;
    line.width() * 5 >= line.height() * ems
}
