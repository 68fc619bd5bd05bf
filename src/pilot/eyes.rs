//! Looking for a step's targets in a picture of the screen, when they are pictures or the tree is blind.

use super::Pilot;
use crate::base::geometry::Rect;
use crate::base::text::quoted;
use crate::base::{Error, Result, lock};
use crate::device::PictureSize;
use crate::screen::matching::Scene;
use crate::screen::target::{ImageTarget, Matcher};
use crate::screen::{Flags, Node, Screen, Target, sightings};
use crate::vision::ocr::{self, Models, Reader};
use crate::vision::picture;
use crate::vision::template::{Candidate, Pyramid, Search, Strictness, Template};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::SystemTime;

/// A picture of the screen, as the device sent it and decoded.
pub struct Frame {
    pub bytes: Vec<u8>,
    pixels: Pyramid,
    /// Whether a tree was read with it, which says where secrets are.
    pub has_tree: bool,
    /// By what was looked for.
    searches: Mutex<HashMap<String, Search>>,
}

#[derive(Default)]
pub struct Eyes {
    /// By the names that scripts give them, with their files' times.
    templates: HashMap<String, (Option<SystemTime>, Template)>,
    /// At which the last picture was found. Those of one project were usually cut on one phone.
    scale: Option<f64>,
    reader: Option<Reader>,
    last_frame: Option<Arc<Frame>>,
    /// For each picture that was missed in the last frame, what came nearest.
    nearest: HashMap<String, Candidate>,
}

impl Pilot {
    /// Tells the pilot what the step will look for. `file` finds a picture by its name.
    pub fn look_for(&mut self, target: &Target, file: &dyn Fn(&str) -> Result<std::path::PathBuf>) -> Result<()> {
        match &target.matcher {
            Matcher::Image(image) => self.eyes.load(&image.file, &file(&image.file)?)?,
            Matcher::Ocr(_) => _ = self.eyes.reader(&self.settings.models)?,
            _ => {}
        }
        self.step.sought.push(target.matcher.clone());
        target
            .narrowings
            .iter()
            .filter_map(|narrowing| narrowing.anchor())
            .try_for_each(|anchor| self.look_for(anchor, file))
    }

    /// The labels that the tree lacks, and that may be in one of its blind regions.
    fn unseen_labels(&self, screen: &Screen) -> Vec<&Matcher> {
        static ANY_TEXT: LazyLock<Matcher> =
            LazyLock::new(|| Matcher::Matching(regex::Regex::new(".").expect("the pattern is valid")));
        if self.step.reads_everything {
            return screen.blind_regions().first().map(|_| &*ANY_TEXT).into_iter().collect();
        }
        let (scene, mut wordings) =
            (self.scene(screen), self.step.sought.iter().filter(|it| it.is_worded()).collect::<Vec<_>>());
        wordings.retain(|wording| {
            !screen.showing().any(|id| !screen[id].is(Flags::SIGHTED) && scene.fits(wording, &screen[id]))
        });
        if wordings.is_empty() || screen.blind_regions().is_empty() { Vec::new() } else { wordings }
    }

    pub(super) fn needs_picture(&self, screen: &Screen) -> bool {
        self.step.sought.iter().any(Matcher::is_visual)
            || (!self.unseen_labels(screen).is_empty() && Models::are_in(&self.settings.models))
    }

    /// Reads the screen and, if the step needs that, adds what a picture of it shows.
    pub(super) async fn read_with_eyes(&mut self) -> Result<(Screen, Option<Arc<Frame>>)> {
        let needs_no_tree = !self.step.sought.is_empty() && self.step.sought.iter().all(Matcher::is_visual);
        let tree = match self.memory.last_read {
            // A screen that never rests costs the stock dump ten seconds each time.
            Some((time, None)) if needs_no_tree && time > super::GRACE * 4 => None,
            _ => {
                let (began, tree) = (tokio::time::Instant::now(), self.driver.read().await);
                self.memory.last_read = Some((began.elapsed(), tree.as_ref().ok().map(|tree| tree.settled)));
                match tree {
                    Err(error) if needs_no_tree && error.code == crate::base::Code::Unreadable => None,
                    Ok(tree) if !self.needs_picture(&tree) => return Ok((tree, None)),
                    tree => Some(tree?),
                }
            }
        };
        self.search_touched_screen()?;
        let bytes = self.driver.picture(PictureSize::Sharp, tokio::sync::oneshot::channel().0).await?;
        let frame = self.eyes.frame(bytes, tree.is_some())?;
        let tree = match tree {
            Some(tree) => tree,
            None => Screen::unread(self.driver.size().await?)?,
        };
        let mut screen = self.sight_in(&tree, &frame)?;
        screen.settled |= self.driver.is_frozen();
        Ok((screen, Some(frame)))
    }

    /// Whether a match is new can only be told if the screen before the last touch is searched for it too.
    fn search_touched_screen(&mut self) -> Result<()> {
        let Some(reaction) = self.memory.reaction.as_ref().filter(|_| !self.step.has_looked_back) else {
            return Ok(());
        };
        let is_recent = reaction.ended.elapsed() < super::GRACE;
        let before = match reaction.before.clone().zip(reaction.frame.clone()).filter(|_| is_recent) {
            Some((screen, frame)) => Some(self.sight_in(&screen, &frame)?),
            None => None,
        };
        (self.step.has_looked_back, self.step.may_have_been_there) = (true, before.is_none());
        self.memory.reaction.iter_mut().zip(before).for_each(|(reaction, before)| reaction.revise(before));
        Ok(())
    }

    fn sight_in(&mut self, tree: &Screen, frame: &Frame) -> Result<Screen> {
        let zoom = f64::from(tree.size.width) / f64::from(frame.pixels.image().width());
        let on_screen =
            |area: Rect| Rect::from(<[i32; 4]>::from(area).map(|side| (f64::from(side) * zoom).round() as i32));
        let mut nodes = Vec::new();
        for matcher in &self.step.sought {
            if let Matcher::Image(image) = matcher {
                let found = self.eyes.find(image, frame, &on_screen)?;
                nodes.extend(found.into_iter().map(|area| sightings::image(matcher, area)));
            }
        }
        let asked = self
            .step
            .sought
            .iter()
            .filter_map(|matcher| if let Matcher::Ocr(wording) = matcher { Some(&**wording) } else { None });
        let (asked, blind): (Vec<_>, _) = (asked.cloned().collect(), tree.blind_regions());
        let unseen: Vec<_> =
            self.unseen_labels(tree).into_iter().filter(|_| Models::are_in(&self.settings.models)).cloned().collect();
        if !asked.is_empty() || !unseen.is_empty() {
            let could_be = |wordings: &[Matcher], line| {
                wordings.iter().any(|it| ocr::could_hold(line, it.words().unwrap_or_default()))
            };
            let is_blind = |line| is_blind_at(tree, &blind, on_screen(line));
            let wanted = |line| could_be(&asked, line) || (could_be(&unseen, line) && is_blind(line));
            let texts = self.eyes.reader(&self.settings.models)?.read(frame.pixels.image(), wanted)?;
            let texts = texts.into_iter().filter(|text| !is_typed_at(self.scene(tree), on_screen(text.area)));
            nodes.extend(texts.map(|text| sightings::text(text.text, on_screen(text.area), is_blind(text.area))));
        }
        dedup(&mut nodes);
        tree.with_sightings(nodes)
    }

    /// What a miss can say about pixels, and the box to mark.
    pub(super) fn visual_hints(&self, screen: &Screen, target: &Target) -> (Vec<String>, Option<Rect>) {
        let Matcher::Image(image) = &target.matcher else {
            let advice = "Part of the screen is a game, a canvas or a web page whose text is only pixels. `tapline setup ocr` lets tapline read it.";
            return (self.lacks_ocr_for(screen).then(|| advice.to_owned()).into_iter().collect(), None);
        };
        let Some(nearest) = self.eyes.nearest.get(&image.file) else { return (Vec::new(), None) };
        let verdict = match nearest.has_other_colours {
            true => "but in other colours, as if greyed out. To allow that, add #{colour: false}".to_owned(),
            false => format!("where {:.2} is needed. The report marks it", image.threshold()),
        };
        let score = (nearest.score * 100.0).floor() / 100.0;
        (
            vec![format!("The nearest thing was at {}, scoring {score:.2} {verdict}.", nearest.area.centre())],
            Some(nearest.area),
        )
    }

    pub(super) fn lacks_ocr_for(&self, screen: &Screen) -> bool {
        !self.unseen_labels(screen).is_empty() && !Models::are_in(&self.settings.models)
    }
}

/// In a blind region, and not under one of the tree's own labels.
fn is_blind_at(tree: &Screen, regions: &[Rect], area: Rect) -> bool {
    let tells = |node: &Node| {
        !node.is(Flags::SIGHTED) && !node.label().is_empty() && !regions.iter().any(|it| node.showing().encloses(*it))
    };
    regions.iter().any(|region| region.contains(area.centre()))
        && !tree.showing().any(|id| tells(&tree[id]) && tree[id].showing().contains(area.centre()))
}

fn is_typed_at(scene: Scene, area: Rect) -> bool {
    scene.showing().any(|id| scene[id].showing().contains(area.centre()) && scene.is_typed(&scene[id]))
}

/// A target may name one picture twice.
fn dedup(nodes: &mut Vec<Node>) {
    let mut seen = std::collections::HashSet::new();
    nodes.retain(|node| seen.insert((node.id.clone(), node.bounds)));
}

impl ImageTarget {
    fn threshold(&self) -> f32 {
        self.threshold.map_or(Strictness::default().threshold, |threshold| threshold as f32)
    }
}

impl Eyes {
    fn load(&mut self, name: &str, file: &Path) -> Result<()> {
        let changed = file.metadata().and_then(|file| file.modified()).ok();
        if self.templates.get(name).is_none_or(|(known, _)| *known != changed) {
            let template = picture::open(file).and_then(|image| Template::new(&image)).map_err(picture::about(name))?;
            self.last_frame = None;
            self.templates.insert(name.to_owned(), (changed, template));
        }
        Ok(())
    }

    fn reader(&mut self, models: &Path) -> Result<&mut Reader> {
        match &mut self.reader {
            Some(reader) => Ok(reader),
            none => Ok(none.insert(Reader::new(Models::shared(models)?))),
        }
    }

    fn frame(&mut self, bytes: Vec<u8>, has_tree: bool) -> Result<Arc<Frame>> {
        if let Some(same) = self.last_frame.clone().filter(|last| last.bytes == bytes && last.has_tree == has_tree) {
            return Ok(same);
        }
        let image = picture::decode_screen(&bytes)?.into_rgb8();
        picture::refuse_black(&image)?;
        Ok(self
            .last_frame
            .insert(Arc::new(Frame { bytes, pixels: Pyramid::new(image), has_tree, searches: Mutex::default() }))
            .clone())
    }

    fn find(&mut self, image: &ImageTarget, frame: &Frame, on_screen: &dyn Fn(Rect) -> Rect) -> Result<Vec<Rect>> {
        let template = &self.templates[&image.file].1;
        if !template.fits(&frame.pixels) {
            let ((width, height), (across, down)) = (template.size(), frame.pixels.image().dimensions());
            return Err(Error::usage(format!(
                "The picture {} is {width} by {height} pixels, too large to be on a screen of {across} by {down}",
                quoted(&image.file)
            )));
        }
        let (strictness, mut searches) =
            (Strictness { threshold: image.threshold(), colour: !image.any_colour }, lock(&frame.searches));
        let search = searches
            .entry(format!("{image:?}"))
            .or_insert_with(|| template.find(&frame.pixels, self.scale.unwrap_or(1.0), strictness));
        self.scale = search.matches.first().map(|found| found.scale).or(self.scale);
        self.nearest.remove(&image.file);
        let nearest = search.nearest.filter(|_| search.matches.is_empty());
        self.nearest.extend(nearest.map(|it| (image.file.clone(), Candidate { area: on_screen(it.area), ..it })));
        Ok(search.matches.iter().map(|found| on_screen(found.area)).collect())
    }
}
