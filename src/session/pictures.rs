//! Writing a run's UI trees and pictures, with whatever shows a secret blanked.

use super::folder::{self, picture_file, tree_file};
use super::{Picture, Recorder};
use crate::base::events::ShotId;
use crate::base::geometry::Rect;
use crate::base::mask::MASK;
use crate::base::{Error, Result};
use crate::screen::{Flags, Node, Screen, saved};
use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use image::{DynamicImage, ImageFormat, Rgb, RgbImage};
use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Receiver;

/// The longest side of a step's picture: sharp in the report, and small enough for a report to be mailed.
pub const STEP_PICTURE_SIDE: u16 = 800;
const JPEG_QUALITY: u8 = 60;
const BLANK: Rgb<u8> = Rgb([0x33, 0x33, 0x3d]);

pub enum Job {
    Tree(ShotId, Arc<Screen>),
    Picture(ShotId, Picture, Option<String>),
    MaskAgain,
    Close,
}

/// What a shot has on disk beside its tree.
#[derive(Default)]
struct Saved {
    pictures: Vec<String>,
    may_have_moved: bool,
    /// For a dialog, the shot of the page that still shows around it.
    behind: Option<ShotId>,
}

pub struct Writer {
    folder: PathBuf,
    recorder: Recorder,
    shots: BTreeMap<ShotId, Saved>,
    last_page: Option<ShotId>,
    resizer: Resizer,
}

impl Writer {
    pub fn new(folder: &Path, recorder: Recorder) -> Self {
        Self { folder: folder.to_owned(), recorder, shots: BTreeMap::new(), last_page: None, resizer: Resizer::new() }
    }

    /// Goes on after a failure, and returns the first.
    pub fn run(mut self, jobs: &Receiver<Job>) -> Result<()> {
        let mut outcome = Ok(());
        for job in jobs {
            let done = match job {
                Job::Tree(shot, screen) => {
                    let behind = screen.dialog().and(self.last_page);
                    self.last_page = behind.or(Some(shot));
                    self.shots.insert(shot, Saved { behind, ..Saved::default() });
                    self.write_tree(shot, &screen)
                }
                Job::Picture(shot, picture, full_size) => self.write_pictures(shot, &picture, full_size),
                Job::MaskAgain => {
                    self.shots.iter().map(|(shot, saved)| self.mask_again(*shot, saved)).fold(Ok(()), Result::and)
                }
                Job::Close => break,
            };
            outcome = outcome.and(done);
        }
        outcome
    }

    fn write_tree(&self, shot: ShotId, screen: &Screen) -> Result<()> {
        let mut json = saved::to_json(screen);
        self.recorder.masker().json(&mut json);
        folder::write(&self.folder.join(tree_file(shot)), json.to_string())
    }

    fn write_pictures(&mut self, shot: ShotId, picture: &Picture, full_size: Option<String>) -> Result<()> {
        let Ok(image) = image::load_from_memory(&picture.bytes) else {
            self.recorder.note("The phone sent a picture that could not be read.");
            return Ok(());
        };
        let saved = self.shots.entry(shot).or_default();
        saved.pictures = [picture_file(shot)].into_iter().chain(full_size.clone()).collect();
        saved.may_have_moved = picture.may_have_moved;
        let secrets = self.secret_areas(&picture.screen, &self.shots[&shot]);
        let small = self.shrunk(&image);
        if is_black(&small) {
            self.recorder
                .note("A picture is black, as Android makes it when the app forbids screenshots or the screen is off.");
        }
        let format = image::guess_format(&picture.bytes).ok().filter(|_| secrets.is_empty());
        let save = |file: &str, image: &dyn Fn() -> RgbImage, usable_as_it_is: bool| {
            let path = self.folder.join(file);
            if usable_as_it_is {
                folder::write(&path, &picture.bytes)
            } else {
                write_blanked(&path, image(), &secrets, &picture.screen)
            }
        };
        save(
            &picture_file(shot),
            &|| small.clone(),
            format == Some(ImageFormat::Jpeg) && small.width() == image.width(),
        )?;
        full_size.iter().try_for_each(|file| save(file, &|| image.to_rgb8(), format == Some(ImageFormat::Png)))?;
        Ok(())
    }

    fn shrunk(&mut self, image: &DynamicImage) -> RgbImage {
        let scale = f64::from(STEP_PICTURE_SIDE) / f64::from(image.width().max(image.height()));
        let [width, height] =
            [image.width(), image.height()].map(|side| ((f64::from(side) * scale).round() as u32).max(1));
        let mut resize = || {
            let pixels =
                image.as_rgba8().map_or_else(|| std::borrow::Cow::Owned(image.to_rgba8()), std::borrow::Cow::Borrowed);
            let source = ImageRef::new(image.width(), image.height(), pixels.as_raw(), PixelType::U8x4).ok()?;
            let mut small = Image::new(width, height, PixelType::U8x4);
            let options =
                ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear)).use_alpha(false);
            self.resizer.resize(&source, &mut small, &options).ok()?;
            image::RgbaImage::from_raw(width, height, small.into_vec())
                .map(|small| DynamicImage::from(small).into_rgb8())
        };
        (scale < 1.0).then(&mut resize).flatten().unwrap_or_else(|| image.to_rgb8())
    }

    /// The trees on disk are masked, so the mask itself also marks a secret.
    fn secret_areas(&self, screen: &Screen, saved: &Saved) -> Vec<Rect> {
        let masker = self.recorder.masker();
        let page =
            saved.behind.filter(|_| !masker.is_empty()).and_then(|page| saved::from_json(&self.read_tree(page)).ok());
        let shows_secret = |node: &&Node| {
            node.labels().iter().any(|label| masker.finds(label) || (label.contains(MASK) && !node.is(Flags::PASSWORD)))
        };
        let nodes = [screen]
            .into_iter()
            .chain(&page)
            .flat_map(|screen| screen.all().map(|id| &screen[id]))
            .filter(shows_secret);
        let display = screen.size.rect();
        let band = |area: Rect| Rect { left: 0, right: display.right, ..area.inset(0, -display.bottom / 6) };
        let areas = nodes.filter(|_| !masker.is_empty()).map(|node| node.bounds).filter(|area| !area.is_empty());
        areas.map(|area| if saved.may_have_moved { band(area) } else { area }).collect()
    }

    fn read_tree(&self, shot: ShotId) -> String {
        std::fs::read_to_string(self.folder.join(tree_file(shot))).unwrap_or_default()
    }

    fn mask_again(&self, shot: ShotId, saved: &Saved) -> Result<()> {
        let json = self.read_tree(shot);
        if !self.recorder.masker().finds(&json) && saved.behind.is_none() {
            return Ok(());
        }
        let screen = saved::from_json(&json)?;
        let secrets = self.secret_areas(&screen, saved);
        for path in saved.pictures.iter().filter(|_| !secrets.is_empty()).map(|file| self.folder.join(file)) {
            let image = image::open(&path);
            // Better no picture than one with a secret in it.
            _ = std::fs::remove_file(&path);
            write_blanked(
                &path,
                image.map_err(|cause| Error::io("read", &path, cause))?.into_rgb8(),
                &secrets,
                &screen,
            )?;
        }
        self.write_tree(shot, &screen)
    }
}

/// The system bars are drawn even on a secure screen.
fn is_black(image: &RgbImage) -> bool {
    let margin = image.height() as usize / 8;
    image
        .rows()
        .skip(margin)
        .take(image.height() as usize - 2 * margin)
        .flatten()
        .all(|pixel| pixel.0.iter().all(|level| *level < 8))
}

fn write_blanked(path: &Path, mut image: RgbImage, secrets: &[Rect], screen: &Screen) -> Result<()> {
    let scale = f64::from(image.width()) / f64::from(screen.size.width.max(1));
    for area in secrets {
        let [left, top, width, height] =
            [area.left, area.top, area.width(), area.height()].map(|length| (f64::from(length) * scale) as i32);
        imageproc::drawing::draw_filled_rect_mut(
            &mut image,
            imageproc::rect::Rect::at(left, top).of_size(width as u32 + 2, height as u32 + 2),
            BLANK,
        );
    }
    let mut bytes = Vec::new();
    if path.extension().is_some_and(|ending| ending == "png") {
        let encoder = image::codecs::png::PngEncoder::new_with_quality(
            Cursor::new(&mut bytes),
            image::codecs::png::CompressionType::Fast,
            image::codecs::png::FilterType::Up,
        );
        image.write_with_encoder(encoder).map_err(|cause| Error::io("encode", path, cause))?;
    } else {
        let encoder = jpeg_encoder::Encoder::new(&mut bytes, JPEG_QUALITY);
        encoder
            .encode(&image, image.width() as u16, image.height() as u16, jpeg_encoder::ColorType::Rgb)
            .map_err(|cause| Error::io("encode", path, cause))?;
    }
    folder::write(path, bytes)
}
