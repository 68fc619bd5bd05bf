//! Reading the XML of `uiautomator dump`, and of Appium and other tools that write the same attributes.

use super::{Flags, Node, Screen, Window, WindowKind};
use crate::base::geometry::{Rect, Size};
use crate::base::{Error, Result};
use quick_xml::Reader;
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};

/// The windows of a dump, topmost first.
pub struct Dump {
    pub size: Size,
    pub windows: Vec<(Window, Vec<Node>)>,
}

impl Dump {
    pub fn into_screen(self) -> Result<Screen> {
        Screen::new(self.size, self.windows)
    }
}

/// Without `display`, the size is the dump's own, or else is worked out from its windows.
pub fn parse(xml: &str, display: Option<Size>) -> Result<Dump> {
    let (stated, roots) = read_roots(xml, read_node)?;
    if roots.is_empty() {
        return Err(Error::unreadable("The screen's UI tree is empty"));
    }
    let size = display.or(stated).unwrap_or_else(|| implied_size(&roots));
    let mut windows: Vec<_> = roots.into_iter().map(|nodes| (window_of(&nodes[0], size), nodes)).collect();
    // Tools list windows in no fixed order, but a smaller window is never behind a page that fills the screen.
    windows.sort_by_key(|(window, _)| (window.is_content(), window.bounds.area()));
    if let Some((front, _)) = windows.iter_mut().find(|(window, _)| window.kind == WindowKind::App) {
        front.active = true;
    }
    Ok(Dump { size, windows })
}

/// The trees below the outermost element, and the size that it states.
pub(super) fn read_roots(
    xml: &str,
    read_node: fn(&BytesStart, usize) -> Result<Node, AttrError>,
) -> Result<(Option<Size>, Vec<Vec<Node>>)> {
    let mut reader = Reader::from_str(xml);
    let (mut roots, mut stated) = (Vec::<Vec<Node>>::new(), None);
    let (mut open, mut total) = (0_usize, 0);
    loop {
        let damaged = |cause: &dyn std::fmt::Display, offset: u64| {
            let line = xml.bytes().take(offset as usize).filter(|byte| *byte == b'\n').count() + 1;
            Error::unreadable(format!("The screen's UI tree is damaged at line {line}: {cause}"))
        };
        let (element, has_children) = match reader.read_event() {
            Ok(Event::Start(element)) => (element, true),
            Ok(Event::Empty(element)) => (element, false),
            Ok(Event::End(_)) if open <= 1 => return Ok((stated, roots)),
            Ok(Event::End(_)) => {
                open -= 1;
                continue;
            }
            Ok(Event::Eof) if open == 0 => return Ok((stated, roots)),
            Ok(Event::Eof) => return Err(Error::unreadable("The screen's UI tree is cut short")),
            Ok(_) => continue,
            Err(cause) => return Err(damaged(&cause, reader.error_position())),
        };
        if open == 0 {
            stated = stated_size(&element);
        } else {
            total += 1;
            Screen::check_limits(total, open - 1)?;
            let node = read_node(&element, open - 1).map_err(|cause| damaged(&cause, reader.buffer_position()))?;
            match roots.last_mut() {
                Some(nodes) if open > 1 => nodes.push(node),
                _ => roots.push(vec![node]),
            }
        }
        open += usize::from(has_children);
    }
}

fn stated_size(hierarchy: &BytesStart) -> Option<Size> {
    let side = |name: &str| hierarchy.try_get_attribute(name).ok()??.value.parse::<u16>().ok().map(i32::from);
    Some(Size::new(side("width")?, side("height")?))
}

fn read_node(element: &BytesStart, depth: usize) -> Result<Node, AttrError> {
    let mut node = Node { depth, flags: Flags::ENABLED, ..Node::default() };
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute?;
        let value = attribute.value.as_ref();
        let mut flag = |flag| node.flags.set(flag, value == "true");
        match attribute.key.0 {
            "clickable" => flag(Flags::CLICKABLE),
            "long-clickable" => flag(Flags::LONG_CLICKABLE),
            "enabled" => flag(Flags::ENABLED),
            "focused" => flag(Flags::FOCUSED),
            "checkable" => flag(Flags::CHECKABLE),
            "checked" => flag(Flags::CHECKED),
            "selected" => flag(Flags::SELECTED),
            "scrollable" => flag(Flags::SCROLLABLE),
            "password" => flag(Flags::PASSWORD),
            "displayed" | "visible-to-user" => node.flags.set(Flags::HIDDEN, value == "false"),
            "bounds" => node.bounds = Rect::parse(value).unwrap_or_default(),
            "class" => node.class = unescape(value),
            "package" => node.package = unescape(value),
            "resource-id" => node.id = unescape(value),
            "text" => node.text = unescape(value),
            "content-desc" => node.description = unescape(value),
            "hint" => node.hint = unescape(value),
            _ => {}
        }
    }
    // A dump has no attribute for it.
    const FIELDS: [&str; 3] = ["EditText", "AutoCompleteTextView", "SearchAutoComplete"];
    node.flags.set(Flags::EDITABLE, FIELDS.iter().any(|field| node.class.ends_with(field)));
    Ok(node)
}

/// Android writes references that XML forbids: control characters, and emoji as two UTF-16 halves.
pub(super) fn unescape(value: &str) -> String {
    if !value.contains('&') {
        return value.to_owned();
    }
    let mut pieces = value.split('&');
    let mut units: Vec<u16> = pieces.next().unwrap_or_default().encode_utf16().collect();
    for piece in pieces {
        let (name, rest) = piece.split_once(';').unwrap_or(("", piece));
        let number = match name.strip_prefix("#x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok(),
            None => name.strip_prefix('#').and_then(|decimal| decimal.parse().ok()),
        };
        match (number, quick_xml::escape::resolve_xml_entity(name)) {
            (Some(unit @ ..=0xffff), _) => units.push(unit as u16),
            (Some(code), _) => {
                units.extend(char::from_u32(code).unwrap_or('\u{fffd}').encode_utf16(&mut [0; 2]).iter())
            }
            (None, Some(text)) => units.extend(text.encode_utf16()),
            (None, None) => {
                units.extend("&".encode_utf16().chain(piece.encode_utf16()));
                continue;
            }
        }
        units.extend(rest.encode_utf16());
    }
    String::from_utf16_lossy(&units)
}

/// A window that does not start at the corner is taken to be centred, unless another reaches the edges.
fn implied_size(roots: &[Vec<Node>]) -> Size {
    let all = roots.iter().map(|nodes| nodes[0].bounds).reduce(Rect::union).unwrap_or_default();
    let is_sheet = all.left == 0 || roots.len() > 1;
    Size::new(all.right + all.left.max(0), all.bottom + if is_sheet { 0 } else { all.top.max(0) })
}

fn window_of(root: &Node, display: Size) -> Window {
    const KEYBOARDS: [&str; 4] = ["inputmethod", "honeyboard", "swiftkey", "keyboard"];
    let kind = if root.package == "com.android.systemui" && Window::is_bar_shaped(root.bounds, display) {
        WindowKind::Bar
    } else if root.bounds.top * 4 > display.height && KEYBOARDS.iter().any(|name| root.package.contains(name)) {
        WindowKind::Keyboard
    } else {
        WindowKind::App
    };
    Window { kind, bounds: root.bounds, active: false }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Code;
    use crate::screen::{MAX_DEPTH, MAX_NODES, NodeId};
    use proptest::prelude::*;

    fn screen(nodes: &str) -> Result<Screen> {
        parse(&format!("<hierarchy>{nodes}</hierarchy>"), None)?.into_screen()
    }

    #[test]
    fn references_that_xml_forbids_are_read() {
        let screen = screen(r#"<node text="&#55357;&#56397; &#55357; &#1; a&b &amp;" bounds="[0,0][9,9]"/>"#).unwrap();
        assert_eq!(screen[NodeId(0)].text, "👍 \u{fffd} \u{1} a&b &");
    }

    #[test]
    fn a_cut_or_empty_tree_is_not_a_screen() {
        for xml in ["", "ERROR: could not get idle state.", "<hierarchy/>", "<hierarchy><node bounds=\"[0,0][9,9]\">"] {
            assert_eq!(parse(xml, None).err().map(|error| error.code), Some(Code::Unreadable), "{xml}");
        }
    }

    #[test]
    fn trees_past_the_limits_are_refused() {
        let wide = format!("<node>{}</node>", "<node/>".repeat(MAX_NODES));
        let deep = "<node>".repeat(MAX_DEPTH + 2);
        assert!(screen(&wide).unwrap_err().message.contains("50000 elements"));
        assert!(screen(&deep).unwrap_err().message.contains("500 levels"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_escaped_text_comes_back(text in any::<String>()) {
            let xml = format!(r#"<node text="{}" bounds="[0,0][9,9]"/>"#, quick_xml::escape::escape(text.as_str()));
            prop_assert_eq!(&screen(&xml).unwrap()[NodeId(0)].text, &text);
        }

        #[test]
        fn any_bounds_give_a_showing_part_on_the_display(sides in any::<[i32; 4]>()) {
            let [left, top, right, bottom] = sides;
            let xml = format!(r#"<node bounds="[0,0][1080,2400]"><node bounds="[{left},{top}][{right},{bottom}]"/></node>"#);
            let screen = screen(&xml).unwrap();
            prop_assert!(screen.size.rect().encloses(screen[NodeId(1)].showing()));
        }
    }
}
