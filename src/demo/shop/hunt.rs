//! A small game, drawn on a surface that shows nothing in the UI tree.

use super::parts::{WHITE, top_bar};
use crate::demo::model::Icon;
use crate::demo::{Page, Phone, View};

const CHESTS: u32 = 3;
/// The left and top of the chest in each round. An empty one lies where the next will be.
const PLACES: [(i32, i32); 4] = [(140, 760), (700, 1080), (300, 1500), (720, 700)];

pub fn page() -> Page {
    Page::new(".HuntActivity", [top_bar("Treasure hunt"), board(0)])
}

fn board(found: u32) -> View {
    let chest = |round: u32| {
        let (left, top) = PLACES[round as usize];
        View::icon(Icon::Parcel, [left, top, left + 220, top + 220])
    };
    let mut views =
        vec![View::label(&format!("Score: {}", found * 10), [72, 380, 1008, 480]).sized(60).bold().ink(WHITE)];
    if found < CHESTS {
        views.push(chest(found).filled(0xf5b83d, 44).ink(0x5b3a06).on_tap(move |phone| show(phone, found + 1)));
        views.push(chest(found + 1).filled(0x77768a, 44).ink(0x45445a));
    } else {
        views.push(View::label("You found them all", [72, 1000, 1008, 1120]).sized(76).bold().ink(WHITE).centred());
        views.push(View::button("Play again", [290, 1240, 790, 1390]).on_tap(|phone| show(phone, 0)));
    }
    View::new("android.view.SurfaceView", [0, 320, 1080, 2400]).id("board").filled(0x1d1b3a, 0).holding(views)
}

fn show(phone: &mut Phone, found: u32) {
    phone.say('I', "Shop", &format!("Chests found: {found}"));
    phone.edit("board", |view| *view = board(found));
}
