//! Reading the XML of WebDriverAgent, alone or as Appium wraps it. Its coordinates are points.

use super::android_xml::{read_roots, unescape};
use super::{Flags, Node, Screen, Window, WindowKind};
use crate::base::geometry::{Rect, Size};
use crate::base::{Error, Result};
use quick_xml::events::BytesStart;
use quick_xml::events::attributes::AttrError;

pub const SIGN: &str = "<XCUIElementTypeApplication";

fn read_node(element: &BytesStart, depth: usize) -> Result<Node, AttrError> {
    let attributes = element
        .attributes()
        .with_checks(false)
        .map(|it| it.map(|it| (it.key.0, unescape(&it.value))))
        .collect::<Result<Vec<_>, _>>()?;
    let get = |name: &str| attributes.iter().find(|(key, _)| *key == name).map_or("", |(_, value)| value.as_str());
    let [x, y, width, height] =
        ["x", "y", "width", "height"].map(|side| get(side).parse::<f64>().unwrap_or_default().clamp(-1e6, 1e6) as i32);
    let class = get("type").trim_start_matches("XCUIElementType");
    let mut flags = match class {
        "Button" | "Cell" | "Link" | "Key" | "Icon" | "Tab" | "MenuItem" | "Slider" => Flags::CLICKABLE,
        "Switch" | "Toggle" => Flags::CLICKABLE | Flags::CHECKABLE,
        "TextField" | "SearchField" | "TextView" => Flags::EDITABLE,
        "SecureTextField" => Flags::EDITABLE | Flags::PASSWORD,
        "Table" | "CollectionView" | "ScrollView" => Flags::SCROLLABLE,
        _ => Flags::empty(),
    };
    flags.set(Flags::ENABLED, get("enabled") != "false");
    flags.set(Flags::HIDDEN, get("visible") == "false");
    flags.set(Flags::FOCUSED, get("focused") == "true");
    flags.set(
        if flags.contains(Flags::CHECKABLE) { Flags::CHECKED } else { Flags::SELECTED },
        get("value") == "1" && flags.contains(Flags::CLICKABLE),
    );
    let (text, description) = match class {
        "Application" => ("", ""),
        _ if flags.contains(Flags::EDITABLE) => (get("value"), get("label")),
        _ => (get("label"), ""),
    };
    // An element with no identifier has its label as its name.
    let id = Some(get("name")).filter(|name| *name != get("label")).unwrap_or_default();
    let package = [get("bundleId"), get("name")]
        .into_iter()
        .find(|name| class == "Application" && !name.is_empty())
        .unwrap_or_default();
    let [class, package, id, text, description, hint] =
        [class, package, id, text, description, get("placeholderValue")].map(str::to_owned);
    Ok(Node {
        depth,
        class,
        package,
        id,
        text,
        description,
        hint,
        bounds: Rect::new(x, y, x + width, y + height),
        flags,
        ..Node::default()
    })
}

pub fn parse(xml: &str) -> Result<Screen> {
    let nodes = read_roots(&format!("<all>{xml}</all>"), read_node)?.1.into_iter().flatten();
    let mut page: Vec<_> = nodes.skip_while(|node| node.class != "Application").collect();
    let app = page
        .first()
        .filter(|app| !app.bounds.is_empty())
        .ok_or_else(|| Error::unreadable("The screen's UI tree is empty"))?
        .clone();
    let mut windows = Vec::new();
    for (class, kind) in
        [("StatusBar", WindowKind::Bar), ("Keyboard", WindowKind::Keyboard), ("Alert", WindowKind::App)]
    {
        let Some(start) = page.iter().position(|node| node.class == class && !node.is(Flags::HIDDEN)) else { continue };
        let length = page[start + 1..].iter().take_while(|node| node.depth > page[start].depth).count();
        let mut nodes: Vec<_> = page.drain(start..=start + length).collect();
        // An alert has its title as its own label too.
        (nodes[0].package, nodes[0].text) = (app.package.clone(), String::new());
        windows.push((Window { kind, bounds: nodes[0].bounds, active: kind == WindowKind::App }, nodes));
    }
    let active = windows.iter().all(|(window, _)| !window.active);
    windows.push((Window { kind: WindowKind::App, bounds: app.bounds, active }, page));
    Screen::new(Size::new(app.bounds.right, app.bounds.bottom), windows)
}
