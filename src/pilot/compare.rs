//! Comparing the whole screen with a baseline, or with how it was at a checkpoint.

use super::Pilot;
use crate::base::events::Event;
use crate::base::geometry::Rect;
use crate::base::text::{count, offer, quoted};
use crate::base::{Code, Error, Result};
use crate::screen::target::Region;
use crate::screen::{Screen, Target, WindowKind};
use crate::session::Picture;
use crate::vision::diff::{self, Difference, Masked};
use crate::vision::{marks, picture};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;

const BETWEEN_PICTURES: Duration = Duration::from_millis(100);
const MOST_CHECKPOINTS: usize = 100;
const REGIONS_KEPT: usize = 100;

/// What a comparison leaves out, besides the system bars and secrets.
#[derive(Clone, Debug)]
pub enum Ignored {
    Target(Target),
    Region(Region),
}

/// The screen at rest, with what is ignored masked.
struct Still {
    taken: Picture,
    pixels: Masked,
}

pub struct Checkpoint {
    png: Vec<u8>,
    screen: Arc<Screen>,
}

pub struct Changes {
    pub pixels: Difference,
    pub texts_added: Vec<String>,
    pub texts_removed: Vec<String>,
    /// Then, and now.
    pub activities: [String; 2],
}

impl Pilot {
    async fn still(&mut self, ignored: &[Ignored]) -> Result<Still> {
        self.memory.forget_sight();
        let taken = self.photograph().await?;
        let (image, screen) = (picture::decode_screen(&taken.bytes)?.into_rgb8(), &taken.screen);
        picture::refuse_black(&image)?;
        let bars =
            screen.windows().filter(|(window, _)| window.kind == WindowKind::Bar).map(|(window, _)| window.bounds);
        let chosen = ignored.iter().flat_map(|ignored| match ignored {
            Ignored::Region(region) => vec![region.on(screen.size)],
            Ignored::Target(target) => {
                self.scene(screen).matching_nodes(target).into_iter().map(|id| screen[id].showing()).collect()
            }
        });
        let areas: Vec<_> = bars.chain(chosen).chain(self.secret_areas(screen)).collect();
        Ok(Still { pixels: Masked::new(image, screen.size, &areas), taken })
    }

    /// Waits until the screen differs from `baseline` in at most `tolerance` percent of its pixels.
    pub async fn expect_picture(
        &mut self,
        name: &str,
        baseline: &Masked,
        ignored: &[Ignored],
        tolerance: f64,
    ) -> Result<()> {
        let (began, timeout) = (Instant::now(), self.timeout());
        loop {
            let still = self.still(ignored).await?;
            let difference = diff::compare(baseline, &still.pixels);
            if difference.as_ref().is_some_and(|it| it.compared_pixels > 0 && it.percent() <= tolerance) {
                self.waited("the expected state", began.elapsed());
                self.keep_named(name, still.taken);
                return Ok(());
            }
            if began.elapsed() < timeout && !self.driver.is_frozen() {
                tokio::time::sleep(BETWEEN_PICTURES).await;
                continue;
            }
            let how = match &difference {
                None => format!("it is {}, and the baseline {}", still.pixels.size(), baseline.size()),
                Some(it) if it.compared_pixels == 0 => "everything in it is ignored".to_owned(),
                Some(it) => format!(
                    "{} differ ({:.2}%), in {}",
                    count(it.changed_pixels as usize, "pixel"),
                    it.percent(),
                    count(it.regions.len(), "region")
                ),
            };
            self.keep_comparison(name, baseline, still, difference.as_ref());
            return Err(Error::new(Code::Timeout, format!("The screen does not look like {}: {how}", quoted(name))));
        }
    }

    /// The screen once two pictures in a row are the same, kept as a screenshot too.
    pub async fn steady_picture(&mut self, name: &str, ignored: &[Ignored]) -> Result<Masked> {
        let (began, mut last) = (Instant::now(), self.still(ignored).await?);
        while !self.driver.is_frozen() {
            tokio::time::sleep(BETWEEN_PICTURES).await;
            let next = self.still(ignored).await?;
            let difference = diff::compare(&last.pixels, &next.pixels);
            if difference.as_ref().is_some_and(|difference| difference.changed_pixels == 0) {
                break;
            }
            if began.elapsed() >= self.timeout() {
                self.keep_comparison(name, &last.pixels, next, difference.as_ref());
                return Err(Error::new(Code::Timeout, "The screen never stood still, so it cannot be a baseline")
                    .hint("The report marks what moves. Leave that out with #{ignore: …}."));
            }
            last = next;
        }
        self.keep_named(name, last.taken);
        Ok(last.pixels)
    }

    fn keep_comparison(&mut self, name: &str, expected: &Masked, actual: Still, difference: Option<&Difference>) {
        let (screen, changes) =
            (actual.taken.screen.clone(), difference.map(|it| marks::changes(expected, &actual.pixels, &it.regions)));
        let regions: Vec<Rect> = difference.iter().flat_map(|it| &it.regions).take(REGIONS_KEPT).copied().collect();
        let file = self.recorder.screenshot_file(name);
        let shot =
            self.camera.keep_taken(self.step.id, actual.taken, Some(file), regions.iter().copied().reduce(Rect::union));
        let (Some(step), Some(changes)) = (self.step.id, changes) else { return };
        let [expected, changes] = [("expected", expected.image()), ("changes", &changes)].map(|(role, image)| {
            let file = self.recorder.screenshot_file(&format!("{name}-{role}"));
            self.recorder.emit(Event::Attached { step, file: file.clone() });
            self.recorder.save_companion(
                shot,
                role,
                Picture { bytes: picture::png(image), screen: screen.clone(), may_have_moved: false },
                file,
            )
        });
        self.recorder.emit(Event::Compared { step, expected, changes, regions });
    }

    async fn named_still(&mut self, ignored: &[Ignored]) -> Result<(Still, Arc<Screen>)> {
        let still = self.still(ignored).await?;
        let mut screen = still.taken.screen.masked(self.recorder.masker());
        screen.activity = self.name_of(&screen).await;
        Ok((still, Arc::new(screen)))
    }

    pub async fn checkpoint(&mut self, name: &str) -> Result<()> {
        if self.checkpoints.len() >= MOST_CHECKPOINTS && !self.checkpoints.contains_key(name) {
            return Err(Error::new(Code::Limit, format!("A run can have at most {MOST_CHECKPOINTS} checkpoints")));
        }
        let (still, screen) = self.named_still(&[]).await?;
        self.checkpoints.insert(name.to_owned(), Checkpoint { png: still.pixels.to_png(), screen });
        self.keep_named(name, still.taken);
        Ok(())
    }

    pub async fn changes_since(&mut self, name: &str, ignored: &[Ignored]) -> Result<Changes> {
        let Checkpoint { png, screen: before } = self.checkpoints.get(name).ok_or_else(|| {
            let names: Vec<_> = self.checkpoints.keys().map(String::as_str).collect();
            Error::usage(format!("This run has no checkpoint called {}", quoted(name)))
                .hints((!names.is_empty()).then(|| offer(name, &names)))
        })?;
        let (then, before) = (Masked::from(picture::decode_screen(png)?), before.clone());
        let (still, now) = self.named_still(ignored).await?;
        let turned = || Difference::all_of(still.pixels.size().rect());
        let (compared, texts) = (diff::compare(&then, &still.pixels), [&before, &now].map(|screen| texts_of(screen)));
        let pixels = compared.clone().unwrap_or_else(turned);
        self.remark(format!("{:.2}% of the pixels differ", pixels.percent()));
        self.keep_comparison(name, &then, still, compared.as_ref());
        let only_in = |own: usize| texts[own].difference(&texts[1 - own]).cloned().collect();
        Ok(Changes {
            pixels,
            texts_added: only_in(1),
            texts_removed: only_in(0),
            activities: [before, now].map(|it| it.name().to_owned()),
        })
    }
}

fn texts_of(screen: &Screen) -> BTreeSet<String> {
    screen.showing().map(|id| screen[id].label().to_owned()).filter(|label| !label.is_empty()).collect()
}
