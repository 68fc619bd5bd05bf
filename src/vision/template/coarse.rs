//! Correlating a small copy of the template with every place of a reduced screen.

use super::Placement;
use super::grid::{Grid, Plane, Source};
use super::pyramid::{LEVELS, Pyramid};
use multiversion::multiversion;

/// Fewer cells than these no longer tell one icon from another.
const FEWEST_CELLS: f64 = 81.0;
const FEWEST_ON_A_SIDE: f64 = 3.5;
/// At other scales than the likely one, a template of fewer pixels would match by chance.
const FEWEST_PIXELS: f64 = 256.0;
/// In a quick look, and in a close one.
const LOWEST_PEAK: [f32; 2] = [0.72, 0.45];
/// Places with less of the template's contrast are skipped, as most of a screen is.
const LEAST_CONTRAST: f32 = 0.2;
const PLACES_KEPT: usize = 512;
/// Places that are correlated side by side, in eight registers.
const BLOCK: usize = 64;

fn level_for(source: &Source, scale: f64) -> usize {
    let ((width, height), share) = (source.extent(), source.share());
    let is_telling = |level: &usize| {
        let zoom = scale / f64::from(1 << level);
        width * height * share * share * zoom * zoom >= FEWEST_CELLS && width.min(height) * zoom >= FEWEST_ON_A_SIDE
    };
    (0..LEVELS).rfind(is_telling).unwrap_or(0)
}

/// From 0.5 to 2, so close together that the template's ends are never a cell off.
pub fn scales(source: &Source) -> Vec<f64> {
    let (width, height) = source.extent();
    let next = |scale: &f64| {
        let cells = width.max(height) * scale / f64::from(1 << level_for(source, *scale));
        (*scale < 2.0).then(|| (scale * (1.0 + (1.6 / cells).clamp(0.02, 0.15))).min(2.0))
    };
    std::iter::successors(Some(0.5), next).filter(|scale| width * height * scale * scale >= FEWEST_PIXELS).collect()
}

/// The highest peaks first. `closely` takes cells of half the size.
pub fn peaks(source: &Source, screen: &Pyramid, scale: f64, closely: bool, most: usize) -> Vec<(f32, Placement)> {
    let (usual, (width, height)) = (level_for(source, scale), source.extent());
    let level = if closely && usual > 1 { usual - 1 } else { usual };
    let (plane, factor) = (screen.smoothed(level), f64::from(1 << level));
    // Whole cells from the template's middle, since rounding its size would change its scale.
    let cells = |length: f64, room: usize| ((length * scale / factor) as u32).min(room as u32);
    let size = (cells(width, plane.width), cells(height, plane.height));
    if size.0 == 0 || size.1 == 0 {
        return Vec::new();
    }
    let [across, down] =
        [(size.0, width), (size.1, height)].map(|(cells, whole)| (f64::from(cells) * factor / scale).min(whole));
    let whole = source.grid_of([(width - across) / 2.0, (height - down) / 2.0, across, down], size);
    // On the screen, smoothing mixes the surroundings into the outermost cells. They count only if the rest is bare.
    let grid = Some(whole.inner()).filter(|inner| inner.contrast * 4.0 > whole.contrast).unwrap_or(whole);
    let size = grid.size;
    let mut places = good_places(plane, &grid, LOWEST_PEAK[usize::from(closely)]);
    places.sort_unstable_by_key(|(_, x, y)| (*y, *x));
    let score_at =
        |x: i32, y: i32| places.binary_search_by_key(&(y, x), |(_, x, y)| (*y, *x)).ok().map(|at| places[at].0);
    let peak = |(at, &(score, x, y)): (usize, &(f32, i32, i32))| {
        let beside =
            |at: usize| places.get(at).filter(|other| other.2 == y && other.1.abs_diff(x) == 1).map(|other| other.0);
        let (left, right) = (beside(at.wrapping_sub(1)), beside(at + 1));
        let corners =
            [(0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)].into_iter().map(|(dx, dy)| score_at(x + dx, y + dy));
        if [left, right].into_iter().chain(corners).any(|other| other > Some(score)) {
            return None;
        }
        let ((dx, gain_across), (dy, gain_down)) =
            (summit(left, score, right), summit(score_at(x, y - 1), score, score_at(x, y + 1)));
        let centre = |start: i32, shift: f32, cells: u32| {
            (f64::from(start) + f64::from(shift) + f64::from(cells) / 2.0) * factor
        };
        Some((score + gain_across + gain_down, Placement { x: centre(x, dx, size.0), y: centre(y, dy, size.1), scale }))
    };
    let mut peaks: Vec<_> = places.iter().enumerate().filter_map(peak).collect();
    peaks.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    peaks.truncate(most);
    peaks
}

/// Where the parabola through three scores peaks, and how much higher. With that, copies of one thing score alike
/// wherever the cells' borders cut them.
fn summit(before: Option<f32>, score: f32, after: Option<f32>) -> (f32, f32) {
    // A neighbour that was not kept is at least this much lower.
    let [before, after] =
        [before, after].map(|other| other.unwrap_or((score - 0.3).min(before.or(after).unwrap_or(score))));
    let shift = 0.5 * (after - before) / (2.0 * score - before - after).max(0.001);
    (shift, 0.25 * (after - before) * shift)
}

/// The kernel's rows of `columns` weights, applied at `BLOCK` places in a row.
#[inline(always)]
fn slide(values: &[f32], stride: usize, kernel: &[f32], columns: usize) -> [f32; BLOCK] {
    let mut sums = [0.0; BLOCK];
    for (row, weights) in kernel.chunks_exact(columns).enumerate() {
        for (weight, window) in weights.iter().zip(values[row * stride..][..columns + BLOCK].windows(BLOCK)) {
            sums.iter_mut().zip(window).for_each(|(sum, value)| *sum += weight * value);
        }
    }
    sums
}

/// The correlation, left and top of the best places.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn good_places(plane: &Plane, grid: &Grid, mut floor: f32) -> Vec<(f32, i32, i32)> {
    let (columns, rows, stride) = (grid.size.0 as usize, grid.size.1 as usize, plane.width);
    let (kernel, total, ones) = (grid.weighted(&grid.values), grid.total_weight, vec![1.0; columns]);
    let least_spread = total * (grid.contrast * LEAST_CONTRAST).powi(2).max(0.25);
    let squared: Vec<f32> =
        if grid.is_masked { plane.values.iter().map(|value| value * value).collect() } else { Vec::new() };
    // Of each column, over the rows that the template covers.
    let (mut sums, mut squares) = (vec![0.0; stride + BLOCK + 1], vec![0.0; stride + BLOCK + 1]);
    let (mut places, mut kept) = (Vec::new(), PLACES_KEPT);
    for bottom in 0..plane.height {
        let mut count = |row: usize, sign: f32| {
            for ((sum, square), value) in sums.iter_mut().zip(&mut squares).zip(&plane.values[row * stride..][..stride])
            {
                (*sum, *square) = (*sum + sign * value, *square + sign * value * value);
            }
        };
        count(bottom, 1.0);
        if bottom >= rows {
            count(bottom - rows, -1.0);
        }
        let Some(top) = (bottom + 1).checked_sub(rows) else { continue };
        for left in (0..=stride - columns).step_by(BLOCK) {
            let (start, usable) = (top * stride + left, (stride - columns - left + 1).min(BLOCK));
            let (sum, square) = match grid.is_masked {
                true => (
                    slide(&plane.values[start..], stride, &grid.weights, columns),
                    slide(&squared[start..], stride, &grid.weights, columns),
                ),
                false => (slide(&sums[left..], 0, &ones, columns), slide(&squares[left..], 0, &ones, columns)),
            };
            let mut spreads = square;
            spreads.iter_mut().zip(&sum).for_each(|(spread, sum)| *spread -= sum * sum * total.recip());
            if !spreads[..usable].iter().fold(false, |any, spread| any | (*spread > least_spread)) {
                continue;
            }
            let products = slide(&plane.values[start..], stride, &kernel, columns);
            let bar = floor * floor * total;
            let is_good =
                |at: usize| (spreads[at] > least_spread) & (products[at] * products[at].abs() > bar * spreads[at]);
            if (0..BLOCK).fold(false, |any, at| any | is_good(at)) {
                let place = |at: usize| (products[at] / (spreads[at] * total).sqrt(), (left + at) as i32, top as i32);
                places.extend((0..usable).filter(|at| is_good(*at)).map(place));
            }
        }
        if places.len() > 2 * kept {
            floor = places.select_nth_unstable_by(kept, |a, b| b.0.total_cmp(&a.0)).1.0;
            places.truncate(kept);
            // Places this good may all be copies.
            kept = if floor > 0.9 { 4 * PLACES_KEPT } else { kept };
        }
    }
    places
}
