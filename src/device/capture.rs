//! One saved screen as a device. It never changes, and an action only reports where it would land.

use super::{Delivery, DeviceInfo, Driver, Gesture, Key, PictureSize};
use crate::base::geometry::Size;
use crate::base::text::read_file;
use crate::base::{Code, Error, Result};
use crate::screen::{Screen, android_xml, harmony_json, ios_xml, saved};
use crate::vision::picture::PICTURE_ENDINGS;
use async_trait::async_trait;
use std::path::{Path, PathBuf};
use tokio::sync::oneshot;

const LARGEST_TREE_MB: u64 = 32;

pub struct Capture {
    info: DeviceInfo,
    screen: Screen,
    picture: Option<PathBuf>,
}

impl Capture {
    pub fn open(file: &Path) -> Result<Self> {
        let ending = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_picture = PICTURE_ENDINGS.contains(&ending.as_str());
        let picture = if is_picture { Some(file.to_owned()) } else { picture_of(file) };
        let screen = if is_picture {
            Screen::new(picture_size(file)?, Vec::new())
        } else {
            read_tree(file, picture.as_deref())
        }?;
        let info = DeviceInfo {
            id: format!("capture:{}", file.display()),
            model: "Saved screen".into(),
            system: String::new(),
        };
        Ok(Self { info, screen, picture })
    }
}

/// The picture of the same name, beside the tree or where a run's folder keeps it.
fn picture_of(tree: &Path) -> Option<PathBuf> {
    let in_run = tree.parent()?.join("../screenshots").join(tree.file_name()?);
    let places =
        [tree, &in_run].into_iter().flat_map(|place| PICTURE_ENDINGS.map(|ending| place.with_extension(ending)));
    places.into_iter().find(|picture| picture.is_file())
}

fn picture_size(file: &Path) -> Result<Size> {
    let measure = || image::ImageReader::open(file)?.with_guessed_format()?.into_dimensions();
    let (width, height) =
        measure().map_err(|cause| Error::io("read the picture", file, cause).with_code(Code::Usage))?;
    Ok(Size::new(width.min(100_000) as i32, height.min(100_000) as i32))
}

fn read_tree(file: &Path, picture: Option<&Path>) -> Result<Screen> {
    let text = read_file(file, LARGEST_TREE_MB)?;
    let parsed = if text.trim_start().starts_with('{') {
        if text.contains("\"attributes\":") { harmony_json::parse(&text) } else { saved::from_json(&text) }
    } else if text.contains(ios_xml::SIGN) {
        ios_xml::parse(&text)
    } else {
        android_xml::parse(&text, None).and_then(|mut dump| {
            // A picture may have been scaled down or turned, and then says nothing about the display.
            let fits = |size: &Size| dump.windows.iter().all(|(window, _)| size.rect().encloses(window.bounds));
            if let Some(size) = picture.and_then(|picture| picture_size(picture).ok()).filter(fits) {
                dump.size = size;
            }
            dump.into_screen()
        })
    };
    parsed.map_err(|error| Error {
        message: format!("{}: {}", file.display(), error.message),
        code: Code::Usage,
        ..error
    })
}

#[async_trait]
impl Driver for Capture {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn is_frozen(&self) -> bool {
        true
    }

    async fn read(&self) -> Result<Screen> {
        if self.screen.windows().next().is_none() {
            return Err(Error::unreadable("This capture is a picture alone, with no UI tree to look in"));
        }
        let mut screen = self.screen.clone();
        screen.settled = true;
        Ok(screen)
    }

    async fn size(&self) -> Result<Size> {
        Ok(self.screen.size)
    }

    async fn picture(&self, _: PictureSize, _: oneshot::Sender<()>) -> Result<Vec<u8>> {
        let file =
            self.picture.as_ref().ok_or_else(|| Error::unsupported("The capture has no picture of the same name"))?;
        std::fs::read(file).map_err(|cause| Error::io("read", file, cause))
    }

    async fn touch(&self, _: &Gesture) -> Result<Delivery> {
        Ok(Delivery::Certain)
    }

    async fn press(&self, _: Key) -> Result<Delivery> {
        Ok(Delivery::Certain)
    }

    async fn type_text(&self, _: &str) -> Result<Delivery> {
        Ok(Delivery::Certain)
    }

    async fn replace_text(&self, _: &str, _: usize) -> Result<Delivery> {
        Ok(Delivery::Certain)
    }
}
