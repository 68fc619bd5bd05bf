//! Finding a small picture in a large one by zero-mean correlation.
//!
//! `coarse` correlates a few dozen cells of the template with a reduced screen, `align` fits the place and the scale
//! of each peak on finer grids, and `verdict` scores what is left, in detail and in colour.

mod align;
mod coarse;
mod grid;
mod pyramid;
mod verdict;

pub use pyramid::Pyramid;

use crate::base::geometry::Rect;
use crate::base::{Error, Result};
use align::Stage;
use grid::Source;
use image::DynamicImage;

pub const USUAL_THRESHOLD: f32 = 0.9;
const SMALLEST_SIDE: u32 = 8;
/// How many peaks that turn out wrong are looked at, for one scale and for all the others together.
const PEAKS_TRIED: [usize; 2] = [24, 48];
/// Another copy's peak is hardly lower than that of one that was found.
const PEAK_MARGIN: f32 = 0.05;
const NEAR_MISS: f32 = 0.06;
const MOST_MATCHES: usize = 200;

pub struct Template {
    source: Source,
    stages: Vec<Stage>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strictness {
    pub threshold: f32,
    /// Whether the colours must be the same too.
    pub colour: bool,
}

impl Default for Strictness {
    fn default() -> Self {
        Self { threshold: USUAL_THRESHOLD, colour: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub area: Rect,
    pub scale: f64,
    /// 1 for the very same pixels.
    pub score: f32,
    /// Whether it scores high enough, but is another colour or is greyed out.
    pub has_other_colours: bool,
}

#[derive(Debug, Default)]
pub struct Search {
    pub matches: Vec<Candidate>,
    /// The best of those that were turned down.
    pub nearest: Option<Candidate>,
}

impl Search {
    fn best_score(&self) -> Option<f32> {
        self.matches.iter().map(|found| found.score).reduce(f32::max)
    }
}

#[derive(Clone, Copy)]
enum Pass {
    Quickly(f64),
    /// For dense text, and for a template whose strongest part is at its edge.
    Closely(f64),
    /// Stops at the first match.
    AnyScale,
}

/// The template's centre on the screen, and its scale.
#[derive(Clone, Copy, Debug)]
struct Placement {
    x: f64,
    y: f64,
    scale: f64,
}

impl Template {
    /// The error completes a sentence that starts with the picture's name.
    pub fn new(image: &DynamicImage) -> Result<Self> {
        if image.width().min(image.height()) < SMALLEST_SIDE {
            return Err(Error::usage(format!(
                "is under {SMALLEST_SIDE} pixels wide or high, too small to be recognised"
            )));
        }
        let source = Source::new(image)?;
        let stages = Stage::all(&source);
        if stages.last().is_none_or(Stage::can_slide) {
            return Err(Error::usage("shows only a line or an edge, which would match all along it")
                .hint("Cut out something with a shape of its own, such as an icon or a word."));
        }
        Ok(Self { source, stages })
    }

    pub fn size(&self) -> (u32, u32) {
        self.source.colours.dimensions()
    }

    /// Whether it fits on this screen at its smallest scale.
    pub fn fits(&self, screen: &Pyramid) -> bool {
        self.fits_at(screen, 0.5)
    }

    fn fits_at(&self, screen: &Pyramid, scale: f64) -> bool {
        let ((width, height), (room_across, room_down)) = (self.size(), screen.image().dimensions());
        f64::from(width) * scale < f64::from(room_across + 1) && f64::from(height) * scale < f64::from(room_down + 1)
    }

    /// Every match at one scale.
    pub fn find_at(&self, screen: &Pyramid, scale: f64, strictness: Strictness) -> Search {
        self.search(screen, &[Pass::Quickly(scale), Pass::Closely(scale)], strictness)
    }

    /// Every match at the `likely` scale or, if there is none, at the one from 0.5 to 2 that gives any.
    pub fn find(&self, screen: &Pyramid, likely: f64, strictness: Strictness) -> Search {
        self.search(screen, &[Pass::Quickly(likely), Pass::AnyScale, Pass::Closely(likely)], strictness)
    }

    fn search(&self, screen: &Pyramid, passes: &[Pass], strictness: Strictness) -> Search {
        let mut search = Search::default();
        for pass in passes {
            self.examine(screen, *pass, strictness, &mut search);
            if let Some(scale) = search.matches.first().map(|found| found.scale) {
                if matches!(pass, Pass::AnyScale) {
                    self.examine(screen, Pass::Quickly(scale), strictness, &mut search);
                }
                break;
            }
        }
        // Beside the very thing, what only resembles it is not meant.
        let best = search.best_score().unwrap_or_default();
        search.matches.retain(|found| found.score >= best - (1.0 - strictness.threshold) / 2.0);
        search
    }

    fn examine(&self, screen: &Pyramid, pass: Pass, strictness: Strictness, search: &mut Search) {
        let (is_open, closely) = (matches!(pass, Pass::AnyScale), matches!(pass, Pass::Closely(_)));
        let (scales, most) = match pass {
            Pass::Quickly(scale) | Pass::Closely(scale) => (vec![scale], MOST_MATCHES + PEAKS_TRIED[0]),
            Pass::AnyScale => (coarse::scales(&self.source), PEAKS_TRIED[1] / 4),
        };
        let fitting = scales.into_iter().filter(|scale| self.fits_at(screen, *scale));
        let mut peaks: Vec<_> =
            fitting.flat_map(|scale| coarse::peaks(&self.source, screen, scale, closely, most)).collect();
        peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut tries_left, mut lowest_peak, mut grid) = (PEAKS_TRIED[usize::from(is_open)], f32::MIN, None);
        for (peak, start) in peaks {
            if tries_left == 0 || peak < lowest_peak || search.matches.len() >= MOST_MATCHES {
                break;
            }
            let centre = crate::base::geometry::Point::new(start.x as i32, start.y as i32);
            if search.matches.iter().any(|found| found.area.contains(centre)) {
                lowest_peak = peak.min(1.0) - PEAK_MARGIN;
                continue;
            }
            // The best one so far is followed to the end, so that a miss can say what came nearest.
            let nearest = || search.nearest.map_or(f32::MIN, |nearest| nearest.score).min(strictness.threshold);
            let floor = search.best_score().map_or_else(nearest, |best| best - (1.0 - strictness.threshold) / 5.0);
            let placed =
                self.stages.iter().try_fold(start, |at, stage| stage.align(&self.source, screen, at, is_open, floor));
            let mut judge = |at| verdict::judge(&self.source, screen, at, strictness.threshold, &mut grid);
            let mut judged = placed.and_then(&mut judge);
            // A shape of a few pixels is too fine for the stages to place.
            let just_misses = judged.is_some_and(|it| (0.0..=NEAR_MISS).contains(&(strictness.threshold - it.score)));
            if let Some(at) = placed.filter(|_| closely && just_misses) {
                let beside = [(-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (0.0, 1.0)]
                    .map(|(x, y)| judge(Placement { x: at.x + x, y: at.y + y, ..at }));
                judged = beside.into_iter().flatten().chain(judged).max_by(|a, b| a.score.total_cmp(&b.score));
            }
            match judged {
                Some(found)
                    if found.score >= strictness.threshold && !(found.has_other_colours && strictness.colour) =>
                {
                    search.matches.push(found);
                    lowest_peak = if is_open { f32::MAX } else { peak.min(1.0) - PEAK_MARGIN };
                }
                other => {
                    tries_left -= 1;
                    search.nearest = other.into_iter().chain(search.nearest).max_by(|a, b| a.score.total_cmp(&b.score));
                }
            }
        }
    }
}
