//! Which pictures go into the page, and which are only linked.

use super::files::{Folder, fingerprint};
use crate::base::events::ShotId;
use crate::session::folder::picture_file;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};

/// A third more in the page, as base64.
const BUDGET: usize = 11 << 20;
const LARGEST: usize = 2 << 20;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Picture {
    /// In the page, under the first shot that had these bytes.
    Embedded(ShotId),
    Linked(String),
}

#[derive(Default)]
pub struct Pictures {
    pub of_shot: BTreeMap<ShotId, Picture>,
    pub embedded: Vec<ShotId>,
    pub linked: usize,
}

impl Pictures {
    /// `shots` has the most wanted first.
    pub fn choose(folder: &Folder, shots: &[ShotId]) -> Self {
        let (mut pictures, mut left) = (Self::default(), BUDGET);
        // By size first, so that most pictures past the budget need not be read.
        let mut known: HashMap<usize, HashMap<u64, ShotId>> = HashMap::new();
        for &shot in shots {
            let file = picture_file(shot);
            let Some(size) = folder.size(&file).filter(|size| *size > 0) else { continue };
            let fits = size < LARGEST.min(left);
            let bytes = (fits || known.contains_key(&size)).then(|| folder.bytes(&file, LARGEST)).flatten();
            let print = bytes.as_deref().map(fingerprint);
            let picture = if let Some(twin) = print.and_then(|print| known.get(&size)?.get(&print)) {
                Picture::Embedded(*twin)
            } else if let Some(print) = print.filter(|_| fits) {
                left -= size;
                known.entry(size).or_default().insert(print, shot);
                pictures.embedded.push(shot);
                Picture::Embedded(shot)
            } else {
                pictures.linked += 1;
                Picture::Linked(file)
            };
            pictures.of_shot.insert(shot, picture);
        }
        pictures
    }
}

/// A picture as an address that needs no escaping in an attribute.
pub fn data_url(folder: &Folder, file: &str) -> Option<String> {
    let bytes = folder.bytes(file, LARGEST).filter(|bytes| (1..LARGEST).contains(&bytes.len()))?;
    let mut url = "data:image/jpeg;base64,".to_owned();
    BASE64_STANDARD.encode_string(bytes, &mut url);
    Some(url)
}
