//! `tapline ui` and `tapline dump`.

use super::device_options::DeviceOptions;
use super::output::Answer;
use super::terminal::Notes;
use crate::actions::catalog::node_json;
use crate::base::Result;
use crate::base::text::{printable, quoted};
use crate::report::console::{BOLD, DIM, shortened};
use crate::screen::choose::Purpose;
use crate::screen::matching::Scene;
use crate::screen::naming::Item;
use crate::screen::reach::{self, Obstacle};
use crate::screen::{Flags, Screen, saved};
use serde_json::json;
use std::sync::Arc;
use unicode_width::UnicodeWidthStr;

const TARGET_COLUMN: usize = 40;

#[derive(clap::Args)]
pub struct UiArguments {
    #[command(flatten)]
    device: DeviceOptions,
    /// Also list the texts that are not controls
    #[arg(long)]
    all: bool,
}

fn read(device: &DeviceOptions) -> Result<Arc<Screen>> {
    let (station, mut performer) = device.performer(Box::new(Notes), false)?;
    let bounds = performer.bounds().clone();
    station.runtime.block_on(bounds.keep(performer.pilot.named_screen()))
}

pub fn dump(device: &DeviceOptions) -> Result<Answer> {
    let tree = saved::to_json(&*read(device)?);
    // Escaped by JSON, apart from the characters that only terminals mind.
    Ok(Answer { text: printable(&format!("{tree:#}")).into_owned(), json: json!({"screen": tree}), exit_code: 0 })
}

pub fn ui(arguments: &UiArguments) -> Result<Answer> {
    let screen = read(&arguments.device)?;
    let items = Scene::from(&*screen).items(arguments.all);
    let name = screen.activity.as_deref().unwrap_or(screen.package());
    let text = listing(&screen, &items);
    let item = |item: &Item| json!({"action": verb(item.purpose), "target": item.target.to_string(), "states": states(&screen, item), "node": node_json(&screen[item.node])});
    Ok(Answer {
        text,
        json: json!({"screen": name, "size": screen.size, "items": items.iter().map(item).collect::<Vec<_>>()}),
        exit_code: 0,
    })
}

pub fn listing(screen: &Screen, items: &[Item]) -> String {
    let name = screen.activity.as_deref().unwrap_or(screen.package());
    let heading = format!("{BOLD}{}{BOLD:#} {DIM}{}x{}{DIM:#}", printable(name), screen.size.width, screen.size.height);
    [heading].into_iter().chain(items.iter().map(|item| line(screen, item))).collect::<Vec<_>>().join("\n")
}

fn verb(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Tap => "tap",
        Purpose::Read => "expect",
        Purpose::Fill => "fill",
        Purpose::Switch => "set_checked",
    }
}

fn states(screen: &Screen, item: &Item) -> Vec<&'static str> {
    let node = &screen[item.node];
    let obstacle = reach::touch_point(screen, item.node).err().map(|obstacle| match obstacle {
        Obstacle::Disabled => "disabled",
        Obstacle::Clipped => "clipped",
        Obstacle::Window(..) | Obstacle::Control(_) => "covered",
    });
    let switch = node.is(Flags::CHECKABLE).then(|| if node.is(Flags::CHECKED) { "on" } else { "off" });
    let flags = [(Flags::SELECTED, "selected"), (Flags::FOCUSED, "focused"), (Flags::PASSWORD, "password")];
    flags.into_iter().filter(|(flag, _)| node.is(*flag)).map(|(_, name)| name).chain(switch).chain(obstacle).collect()
}

fn line(screen: &Screen, item: &Item) -> String {
    let (node, target) = (&screen[item.node], item.target.to_string());
    let caption = if node.is(Flags::PASSWORD) { "" } else { screen.caption(item.node) };
    let unsaid = Some(quoted(&shortened(caption, 30)))
        .filter(|said| !caption.is_empty() && !target.contains(said.trim_end_matches(['"', '…'])));
    let details = [node.short_class().to_owned(), node.showing().centre().to_string()]
        .into_iter()
        .chain(unsaid)
        .chain(states(screen, item).into_iter().map(str::to_owned));
    let gap = " ".repeat(TARGET_COLUMN.saturating_sub(target.width()));
    format!(
        "{:<11} {target}{gap} {DIM}{}{DIM:#}",
        verb(item.purpose),
        printable(&details.collect::<Vec<_>>().join(" "))
    )
}
