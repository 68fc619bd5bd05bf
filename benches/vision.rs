//! tapline's side of `benches/run vision`: answers each case that comes as a line of JSON.

use image::{DynamicImage, RgbImage};
use serde_json::{Value, json};
use std::time::Instant;
use tapline::screen::fold::{fold, skeleton};
use tapline::vision::diff;
use tapline::vision::ocr::{self, Models, Reader};
use tapline::vision::template::{Pyramid, Strictness, Template};

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64() * 1000.0)
}

fn open(path: &Value) -> RgbImage {
    image::open(path.as_str().unwrap()).unwrap().into_rgb8()
}

/// From colour pixels to the best box, with nothing prepared beforehand.
fn search(case: &Value) -> Value {
    let (screen, picture) = (open(&case["screen"]), image::open(case["template"].as_str().unwrap()).unwrap());
    let once = |screen: Pyramid| {
        timed(|| {
            let template = Template::new(&picture).ok()?;
            let find = if case["scales"] == true { Template::find } else { Template::find_at };
            Some(find(&template, &screen, 1.0, Strictness::default()))
        })
    };
    let (found, ms) = (0..3).map(|_| once(Pyramid::new(screen.clone()))).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    let boxes: Vec<_> = found.iter().flat_map(|search| &search.matches).map(|found| found.area).collect();
    json!({"ms": ms, "boxes": boxes})
}

fn read(case: &Value) -> Value {
    let (screen, later) = (open(&case["screen"]), open(&case["later"]));
    let labels: Vec<_> = case["labels"].as_array().unwrap().iter().map(|label| label.as_str().unwrap()).collect();
    let mut reader = Reader::new(Models::shared(&Models::usual_folder()).unwrap());
    let mut find = |screen: &RgbImage, label: &str| {
        let texts = reader.read(screen, |line| ocr::could_hold(line, label)).unwrap().into_iter();
        texts
            .filter(|text| skeleton(&fold(&text.text)) == skeleton(&fold(label)))
            .map(|text| text.area)
            .collect::<Vec<_>>()
    };
    let (first_ms, again_ms) = (timed(|| find(&screen, labels[0])).1, timed(|| find(&later, labels[0])).1);
    json!({"ms": first_ms, "again_ms": again_ms, "boxes": labels.iter().map(|label| find(&screen, label)).collect::<Vec<_>>()})
}

fn compare(case: &Value) -> Value {
    let [a, b] = ["screen", "other"].map(|key| diff::Masked::from(DynamicImage::from(open(&case[key]))));
    let (difference, ms) = timed(|| diff::compare(&a, &b).unwrap());
    json!({"ms": ms, "changed": difference.changed_pixels})
}

fn main() {
    for line in std::io::stdin().lines() {
        let case: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let work = [("template", search as fn(&Value) -> Value), ("labels", read), ("other", compare)];
        println!("{}", work.into_iter().find(|(key, _)| case.get(key).is_some()).unwrap().1(&case));
    }
}
