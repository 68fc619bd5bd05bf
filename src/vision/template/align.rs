//! Fitting a peak's place and scale to a fraction of a pixel, by Lucas and Kanade's method.

use super::Placement;
use super::grid::{Grid, Source, dot};
use super::pyramid::Pyramid;

const STAGE_CELLS: [f64; 2] = [20.0 * 20.0, 40.0 * 40.0];
const MOST_ROUNDS: usize = 4;
/// In cells.
const SETTLED: f32 = 0.1;
/// How much higher than here a candidate may still score in the end.
const ROOM_TO_GAIN: f32 = 0.04;

/// The template at one size, and how it changes when it is moved right, moved down and enlarged.
pub struct Stage {
    grid: Grid,
    slopes: [Vec<f32>; 3],
    /// The slopes' products with each other.
    curvature: [[f32; 3]; 3],
}

impl Stage {
    pub fn all(source: &Source) -> Vec<Self> {
        let mut sizes = STAGE_CELLS.map(|cells| source.size_with(cells)).to_vec();
        sizes.dedup();
        sizes.into_iter().map(|size| Self::new(source.grid(size))).collect()
    }

    fn new(grid: Grid) -> Self {
        let (width, height) = (grid.size.0 as usize, grid.size.1 as usize);
        let (mut slopes, reach) = ([(); 3].map(|()| vec![0.0; width * height]), width.max(height) as f32 / 2.0);
        for (y, x) in (1..height - 1).flat_map(|y| (1..width - 1).map(move |x| (y, x))) {
            let (at, values) = (y * width + x, &grid.values);
            let (across, down) =
                ((values[at + 1] - values[at - 1]) / 2.0, (values[at + width] - values[at - width]) / 2.0);
            let outward =
                across * (x as f32 - (width - 1) as f32 / 2.0) + down * (y as f32 - (height - 1) as f32 / 2.0);
            (slopes[0][at], slopes[1][at], slopes[2][at]) = (across, down, outward / reach);
        }
        let weighted = slopes.each_ref().map(|slope| grid.weighted(slope));
        let curvature = weighted.each_ref().map(|row| slopes.each_ref().map(|column| dot(row, column)));
        Self { grid, slopes: weighted, curvature }
    }

    /// Whether there is a direction in which moving the template changes next to nothing.
    pub fn can_slide(&self) -> bool {
        let [[across, both, _], [_, down, _], _] = self.curvature;
        across * down - both * both <= 0.002 * (across + down).powi(2)
    }

    /// The move right, the move down and the growth of the ends, in cells, that best explain the differences, and
    /// by how much they should raise the correlation.
    fn step(&self, differences: &[f32], may_scale: bool) -> ([f32; 3], f32) {
        let (pull, mut step) = (self.slopes.each_ref().map(|slope| dot(slope, differences)), [0.0; 3]);
        let damping = 0.01 * (self.curvature[0][0] + self.curvature[1][1]) + f32::EPSILON;
        // Gauss and Seidel's iteration, which a system of three needs only a few turns of.
        for axis in (0..if may_scale { 3 } else { 2 }).cycle().take(24) {
            step[axis] += (pull[axis] - dot(&self.curvature[axis], &step) - damping * step[axis])
                / (self.curvature[axis][axis] + damping);
        }
        (step.map(|cells| cells.clamp(-1.2, 1.2)), dot(&pull, &step) / (2.0 * self.grid.total_weight))
    }

    /// `None` if the place cannot come up to `floor`.
    pub fn align(
        &self,
        source: &Source,
        screen: &Pyramid,
        mut at: Placement,
        may_scale: bool,
        floor: f32,
    ) -> Option<Placement> {
        let (width, height) = (f64::from(self.grid.size.0), f64::from(self.grid.size.1));
        let mut best = (f32::MIN, at);
        for _ in 0..MOST_ROUNDS {
            let part = source.part_of(screen.image(), at);
            (at.x, at.y) = (part[0] + part[2] / 2.0, part[1] + part[3] / 2.0);
            let (score, differences) = self.grid.compare(&screen.patch(part, self.grid.size));
            if score <= best.0 {
                break;
            }
            let (step, gain) = self.step(&differences, may_scale);
            let [right, down, growth] = step.map(f64::from);
            let scale = (at.scale / (1.0 + 2.0 * growth / width.max(height))).clamp(0.48, 2.08);
            let next = Placement { x: at.x - right * part[2] / width, y: at.y - down * part[3] / height, scale };
            let is_settled = step.iter().all(|cells| cells.abs() < SETTLED);
            (best, at) = ((score, if is_settled { next } else { at }), next);
            if is_settled || score + 1.5 * gain + ROOM_TO_GAIN < floor {
                break;
            }
        }
        (best.0 + ROOM_TO_GAIN >= floor).then_some(best.1)
    }
}
