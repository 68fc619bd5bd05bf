//! The home screen.

use super::model::Icon;
use super::{App, Page, View};

const WHITE: u32 = 0xffffff;

pub fn app(others: &[App]) -> App {
    let icons: Vec<View> = (0..).zip(others).map(|(index, app)| icon(index, app)).collect();
    App::new("com.example.launcher", "Home", move |phone| {
        let greeting = [
            View::label("Demo phone", [84, 300, 996, 430]).sized(96).bold().ink(WHITE),
            View::label("Simulated, and built into tapline", [84, 430, 996, 500]).ink(0xc7c5f4),
        ];
        let mut page = Page::new(".Launcher", greeting.into_iter().chain(icons.clone()));
        page.root.look.fill = Some(0x26225c);
        phone.open(page);
    })
}

fn icon(index: i32, app: &App) -> View {
    let (left, top) = (60 + index % 4 * 240, 1500 + index / 4 * 280);
    let package = app.package.clone();
    let picture = View::icon(Icon::Bag, [left + 40, top, left + 200, top + 160]).filled(app.colour, 48).ink(WHITE);
    let label = View::label(&app.label, [left, top + 176, left + 240, top + 230]).sized(36).ink(WHITE).centred();
    View::group([left, top, left + 240, top + 240], [picture, label])
        .on_tap(move |phone| _ = phone.launch(&package, None))
}
