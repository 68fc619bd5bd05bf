//! What `dumpsys window` knows and a UI dump does not: the display, the front app, the keyboard and the bars.

use crate::base::geometry::{Rect, Size};
use crate::device::FrontApp;
use crate::screen::{Window, WindowKind};

/// The size in use, with any override and as it is turned. From `dumpsys window displays`.
pub fn display_size(dump: &str) -> Option<Size> {
    main_display_size(dump, " cur=")
}

/// The panel's size when it is not turned.
pub fn natural_size(dump: &str) -> Option<Size> {
    main_display_size(dump, " init=")
}

fn main_display_size(dump: &str, key: &str) -> Option<Size> {
    let main = dump.split_once("mDisplayId=0").map_or(dump, |(_, main)| main);
    let (width, height) = value_after(main, key)?.split_once('x')?;
    Some(Size::new(width.parse::<u16>().ok()?.into(), height.parse::<u16>().ok()?.into()))
}

fn value_after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split_once(key)?.1.split_whitespace().next()
}

/// The activity in front, from `dumpsys window` or `dumpsys activity activities`.
pub fn front_app(dump: &str) -> Option<FrontApp> {
    // A "last ANR" section repeats these keys with old values, and comes first.
    let named_by =
        |key: &str| dump.lines().rev().filter_map(|line| line.split_once(key)).find_map(|(_, rest)| component(rest));
    named_by("mFocusedApp=")
        .or_else(|| named_by("ResumedActivity"))
        .or_else(|| shown_windows(dump).find_map(|(title, _)| component(title)))
}

fn component(text: &str) -> Option<FrontApp> {
    let (package, activity) = text.split([' ', '}']).find_map(|word| word.split_once('/'))?;
    let activity = if activity.starts_with('.') { format!("{package}{activity}") } else { activity.to_owned() };
    Some(FrontApp { package: package.to_owned(), activity })
}

/// The title and the details of each window on the screen, topmost first.
fn shown_windows(dump: &str) -> impl Iterator<Item = (&str, &str)> {
    let list = dump.rsplit_once("(dumpsys window windows)").map_or(dump, |(_, list)| list);
    list.split("\n  Window #").skip(1).filter_map(|entry| {
        let (head, details) = entry.split_once('\n')?;
        let title = head.trim_end().trim_end_matches([':', '}']).splitn(4, ' ').nth(3)?;
        // Before Android 9 there is no `isVisible`.
        let visible = value_after(details, "isVisible=").or_else(|| value_after(details, "isReadyForDisplay()="))?;
        (visible == "true").then_some((title, details))
    })
}

/// The keyboard and the system bars, which take the touches that land on them.
pub fn covers(dump: &str, display: Size) -> Vec<Window> {
    let cover = |(title, details): (&str, &str)| {
        let bounds = touchable_area(details).filter(|area| !area.is_empty())?;
        let is_bar = ["StatusBar", "NavigationBar", "Taskbar"].iter().any(|bar| title.starts_with(bar));
        let kind = match title {
            "InputMethod" => WindowKind::Keyboard,
            _ if is_bar && Window::is_bar_shaped(bounds, display) => WindowKind::Bar,
            _ => return None,
        };
        Some(Window { kind, bounds, active: false })
    };
    shown_windows(dump).filter_map(cover).collect()
}

fn touchable_area(details: &str) -> Option<Rect> {
    match value_after(details, "touchable region=SkRegion") {
        Some(region) => region.split(")(").filter_map(Rect::parse).reduce(Rect::union),
        None => Rect::parse(value_after(details, "mFrame=").or_else(|| value_after(details, " frame="))?),
    }
}

/// The id that `screencap -d` takes for the panel in use, from `dumpsys display`.
pub fn active_panel(dump: &str) -> Option<&str> {
    let in_use = |viewport: &&str| viewport.contains(" displayId=0,") && !viewport.contains("isActive=false");
    let viewport = dump.split("DisplayViewport{").skip(1).filter_map(|rest| rest.split('}').next()).find(in_use)?;
    viewport.split_once("uniqueId='local:")?.1.split('\'').next()
}
