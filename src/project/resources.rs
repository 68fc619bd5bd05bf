//! `@res:` pictures: the PNG files of the project's `resources` folder, by name.

use super::Project;
use crate::base::text::{file_name_part, offer, quoted};
use crate::base::{Error, Result};
use crate::screen::target::RESOURCE;
use crate::session::folder;
use crate::vision::picture;
use crate::vision::template::Template;
use image::DynamicImage;
use std::path::{Path, PathBuf};

const FOLDER: &str = "resources";

/// In lower case, so that a name means the same file on every system.
fn plain(name: &str) -> Result<String> {
    let bare = name.trim().trim_start_matches(RESOURCE).trim_end_matches(".png").to_lowercase();
    if file_name_part(&bare) != bare {
        return Err(Error::usage(format!("{} cannot be a picture's name", quoted(name)))
            .hint("Use up to 40 letters, digits, - and _."));
    }
    Ok(bare)
}

/// The name that a file gets if none is given.
pub fn name_for(file: &Path) -> String {
    file_name_part(&file.file_stem().unwrap_or_default().to_string_lossy().replace(' ', "_")).to_lowercase()
}

/// Whether a script, in lower case, uses this picture by its name or its file.
pub fn is_mentioned(name: &str, script: &str) -> bool {
    let goes_on = |rest: &str| rest.starts_with(|next: char| next.is_alphanumeric() || "-_".contains(next));
    script.split(&format!("{RESOURCE}{name}")).skip(1).any(|rest| !goes_on(rest))
        || script.contains(&format!("{FOLDER}/{name}.png"))
}

impl Project {
    /// Sorted, each with its file.
    pub fn resources(&self) -> Vec<(String, PathBuf)> {
        let files = std::fs::read_dir(self.root.join(FOLDER)).into_iter().flatten().flatten();
        let named = |file: std::fs::DirEntry| {
            let name = file.file_name().into_string().ok()?;
            Some((
                name.to_lowercase().strip_suffix(".png")?.to_owned(),
                self.place_for(&format!("{FOLDER}/{name}")).ok()?,
            ))
        };
        let mut all: Vec<_> = files.filter_map(named).collect();
        all.sort();
        all
    }

    pub fn resource(&self, name: &str) -> Result<PathBuf> {
        let (name, all) = (plain(name)?, self.resources());
        all.iter().find(|(known, _)| *known == name).map(|(_, file)| file.clone()).ok_or_else(|| {
            let names: Vec<_> = all.iter().map(|(name, _)| name.as_str()).take(30).collect();
            let hint =
                if names.is_empty() { "Add it with `tapline res add`.".to_owned() } else { offer(&name, &names) };
            Error::usage(format!("There is no picture {RESOURCE}{name} in {FOLDER}/")).hint(hint)
        })
    }

    /// Gives what a script calls it. A picture that could not be looked for is refused.
    pub fn add_resource(&self, name: &str, image: &DynamicImage, replace: bool) -> Result<String> {
        let name = plain(name)?;
        Template::new(image).map_err(picture::about(&name))?;
        let file = match self.resource(&name) {
            Ok(_) if !replace => {
                return Err(Error::usage(format!("{RESOURCE}{name} exists already"))
                    .hint("Choose another name, or remove it first."));
            }
            known => known.or_else(|_| self.place_for(&format!("{FOLDER}/{name}.png")))?,
        };
        folder::write(&file, picture::stored_png(image)).map(|()| format!("{RESOURCE}{name}"))
    }

    pub fn remove_resource(&self, name: &str) -> Result<()> {
        let file = self.resource(name)?;
        std::fs::remove_file(&file).map_err(|cause| Error::io("remove", &file, cause))
    }
}
