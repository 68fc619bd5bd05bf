//! A feed of videos, one to a page.

use super::home::PRODUCTS;
use super::parts::{TABS_TOP, note, tabs};
use crate::base::geometry::Axis;
use crate::demo::model::Icon;
use crate::demo::{Page, Phone, View};

const TOP: i32 = 96;

pub fn page(_: &Phone) -> Page {
    let video = |((top, number), product): ((i32, i32), &super::home::Product)| {
        let views = [
            View::icon(Icon::Play, [420, top + 760, 660, top + 1000]).filled(0xffffff, 120),
            View::label(&format!("Unboxing: {}", product.name), [72, top + 1780, 1008, top + 1870])
                .id("caption")
                .sized(56)
                .bold(),
            note(&format!("Video {number}"), [72, top + 1876, 1008, top + 1940]).id("number"),
        ];
        View::group([0, top, 1080, top + TABS_TOP - TOP], views).filled(product.colour, 0)
    };
    let videos = (TOP..).step_by((TABS_TOP - TOP) as usize).zip(1..).zip(&PRODUCTS).map(video);
    Page::new(
        ".VideosActivity",
        [View::list(Axis::Vertical, [0, TOP, 1080, TABS_TOP], videos).id("feed").snapping(), tabs("Videos")],
    )
}
