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
        let (mut pictures, mut known, mut left) = (Self::default(), HashMap::new(), BUDGET);
        for &shot in shots {
            let file = picture_file(shot);
            let Some(bytes) = folder.bytes(&file, LARGEST).filter(|bytes| !bytes.is_empty()) else { continue };
            let print = fingerprint(&bytes);
            let picture = if let Some(twin) = known.get(&print) {
                Picture::Embedded(*twin)
            } else if bytes.len() < LARGEST.min(left) {
                left -= bytes.len();
                known.insert(print, shot);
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
