//! How long it takes to read a UI tree and resolve a target on it, and how that grows with the tree.
//!
//! `TAPLINE_CAPTURES=… cargo bench --bench screens`

use std::hint::black_box;
use std::time::{Duration, Instant};
use tapline::base::Result;
use tapline::screen::choose::Purpose;
use tapline::screen::matching::Scene;
use tapline::screen::{Target, android_xml, reach};

const ROUNDS: usize = 101;

/// Gives the number of nodes.
fn parse_and_resolve(xml: &str, target: &Target) -> Result<usize> {
    let screen = android_xml::parse(xml, None)?.into_screen()?;
    let node = Scene::from(&screen).choose(target, Purpose::Tap).expect("the target is on the screen once");
    black_box(reach::touch_point(&screen, node).expect("it can be touched"));
    Ok(screen.all().count())
}

fn median_ms(work: impl Fn()) -> f64 {
    let time = |_| {
        let started = Instant::now();
        work();
        started.elapsed()
    };
    let mut times: Vec<Duration> = (0..ROUNDS).map(time).collect();
    times.sort();
    times[ROUNDS / 2].as_secs_f64() * 1000.0
}

/// The tree with all that is in its root that many times over. Only the last copy keeps its OK button.
fn enlarged(xml: &str, times: usize) -> String {
    let root = xml.find("<node").expect("there is a root");
    let (start, end) = (root + xml[root..].find('>').expect("it opens") + 1, xml.rfind("</node>").expect("it closes"));
    [&xml[..start], &xml[start..end].replace("\"OK\"", "\"Other\"").repeat(times - 1), &xml[start..]].concat()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let captures =
        std::env::var("TAPLINE_CAPTURES").map_err(|_| "TAPLINE_CAPTURES must name the folder of captures")?;
    let xml = std::fs::read_to_string(format!("{captures}/android-screens/k9-changelog-huge.xml"))?;
    let (target, mut first) = (Target::label("OK")?, None);
    println!("| Tree | Result | Median ms | Ratio |\n|---|---|---:|---:|");
    for times in [1, 10, 100] {
        let xml = enlarged(&xml, times);
        let result =
            parse_and_resolve(&xml, &target).map_or_else(|error| error.message, |nodes| format!("{nodes} nodes"));
        let ms = median_ms(|| drop(black_box(parse_and_resolve(&xml, &target))));
        println!("| × {times} | {result} | {ms:.2} | {:.1} |", ms / *first.get_or_insert(ms));
    }
    Ok(())
}
