//! A screen as terminal text: what can be done to each thing on it, and with which target.

use crate::base::style::{BOLD, DIM};
use crate::base::text::{printable, quoted, shortened};
use crate::screen::choose::Purpose;
use crate::screen::matching::Scene;
use crate::screen::naming::Item;
use crate::screen::{Flags, Screen, page};
use unicode_width::UnicodeWidthStr;

const TARGET_COLUMN: usize = 40;

pub fn listing(screen: &Screen, items: &[Item]) -> String {
    let heading = format!("{BOLD}{}{BOLD:#} {DIM}{}{DIM:#}", printable(screen.name()), screen.size);
    let cut = Scene::from(screen)
        .is_cut_at(items)
        .then(|| "The screen is too large to name more. `tapline dump` has all of it.".to_owned());
    [heading].into_iter().chain(items.iter().map(|item| line(screen, item))).chain(cut).collect::<Vec<_>>().join("\n")
}

pub fn verb(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Tap => "tap",
        Purpose::Read => "expect",
        Purpose::Fill => "fill",
        Purpose::Switch => "set_checked",
    }
}

fn line(screen: &Screen, item: &Item) -> String {
    let (node, target) = (&screen[item.node], item.target.to_string());
    let caption = if node.is(Flags::PASSWORD) { "" } else { screen.caption(item.node) };
    let unsaid = Some(quoted(&shortened(caption, 30)))
        .filter(|said| !caption.is_empty() && !target.contains(said.trim_end_matches(['"', '…'])));
    let details = [node.short_class().to_owned()]
        .into_iter()
        .chain(unsaid)
        .chain((!node.id.is_empty()).then(|| format!("#{}", node.short_id())))
        .chain([node.showing().centre().to_string()])
        .chain(page::states(screen, item.node).into_iter().map(str::to_owned));
    let gap = " ".repeat(TARGET_COLUMN.saturating_sub(target.width()));
    format!(
        "{:<11} {target}{gap} {DIM}{}{DIM:#}",
        verb(item.purpose),
        printable(&details.collect::<Vec<_>>().join(" "))
    )
}
