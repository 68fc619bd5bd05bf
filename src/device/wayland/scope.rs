//! Which windows are in the scope, and whether an input would stay inside it.

use crate::base::geometry::{Point, Rect};
use crate::base::text::quoted;
use crate::base::{Code, Error, Result};
use crate::device::desktop::{Layout, Scope, TopLevel};

#[derive(Clone, Debug, Default)]
pub enum Fence {
    #[default]
    Nothing,
    /// A process's windows, but for the others that it had when one was named.
    Process {
        pid: i32,
        except: Vec<String>,
    },
    Region(Rect),
}

impl Fence {
    /// With the window, if the scope is one.
    pub fn around<'a>(scope: &Scope, layout: &'a Layout) -> Result<(Self, Option<&'a TopLevel>)> {
        let name = match scope {
            Scope::Region(area) if layout.bounds().encloses(*area) && !area.is_empty() => {
                return Ok((Self::Region(*area), None));
            }
            Scope::Region(area) => {
                return Err(Error::usage(format!(
                    "The region {area} is not within the monitors, which cover {}",
                    layout.bounds()
                )));
            }
            Scope::Window(name) => name,
        };
        let fits = |window: &&TopLevel| {
            [&window.id, &window.app, &window.title].iter().any(|it| it.to_lowercase() == name.to_lowercase())
        };
        let line = |window: &TopLevel| format!("  {}  {}  {}", window.id, window.app, quoted(&window.title));
        match layout.windows.iter().filter(fits).collect::<Vec<_>>().as_slice() {
            [window] => {
                let others = layout.windows.iter().filter(|other| other.id != window.id);
                Ok((
                    Self::Process { pid: window.pid, except: others.map(|other| other.id.clone()).collect() },
                    Some(window),
                ))
            }
            // The titles of a user's other windows do not belong in a report.
            [] => Err(Error::new(Code::NotFound, format!("No window has {} as its id, app or title", quoted(name)))
                .hint("`tapline windows --device desktop` lists them.")),
            several => Err(Error::new(
                Code::Ambiguous,
                format!("Several windows are called {}. Name one by its id or title:", quoted(name)),
            )
            .hints(several.iter().map(|it| line(it)))),
        }
    }

    pub fn holds(&self, window: &TopLevel) -> bool {
        window.visible
            && match self {
                Self::Nothing => false,
                Self::Process { pid, except } => window.pid == *pid && !except.contains(&window.id),
                Self::Region(area) => area.overlaps(window.bounds),
            }
    }

    /// What a script sees as its screen. `popups` are menus, which the compositor does not list.
    pub fn area(&self, layout: &Layout, popups: &[Rect]) -> Result<Rect> {
        let windows =
            layout.windows.iter().filter(|window| self.holds(window)).map(|window| window.bounds).reduce(Rect::union);
        let area = windows.map(|area| popups.iter().copied().fold(area, Rect::union).intersect(layout.bounds()));
        match self {
            Self::Nothing => Err(Error::new(Code::Refused, "No window has been chosen")
                .hint("Start with launch(…), use_window(…) or use_region(…), or give --device desktop:WINDOW.")),
            Self::Region(area) => Ok(*area),
            Self::Process { .. } => area
                .filter(|area| !area.is_empty())
                .ok_or_else(|| Error::unreadable("The window is closed or out of view")),
        }
    }

    /// What in `area` is not the scope's: other windows that show there.
    pub fn foreign_parts(&self, layout: &Layout, popups: &[Rect], area: Rect) -> Vec<Rect> {
        let mut parts = Vec::new();
        let cut = |parts: Vec<Rect>, hole: Rect| parts.into_iter().flat_map(|part| part.without(hole)).collect();
        for window in layout.windows.iter().rev().filter(|window| window.visible) {
            parts = cut(parts, window.frame);
            parts.extend(Some(window.frame.intersect(area)).filter(|part| !part.is_empty() && !self.holds(window)));
        }
        popups.iter().copied().fold(parts, cut)
    }

    pub fn admit_point(&self, layout: &Layout, popups: &[Rect], point: Point) -> Result<()> {
        let top = layout.windows.iter().find(|window| window.visible && window.frame.contains(point));
        let is_inside = match self {
            Self::Region(area) => area.contains(point),
            _ => {
                top.is_some_and(|top| self.holds(top) && top.bounds.contains(point))
                    || popups.iter().any(|popup| popup.contains(point))
            }
        };
        let there = top.map_or("no window".to_owned(), |top| format!("a window of {}", quoted(&top.app)));
        if is_inside {
            Ok(())
        } else {
            Err(Error::new(Code::Refused, format!("The touch is refused: it would land outside the scope, on {there}")))
        }
    }

    pub fn admit_keys(&self, layout: &Layout) -> Result<()> {
        let is_inside = |window: &TopLevel| {
            if let Self::Region(area) = self {
                area.contains(window.bounds.centre()) || window.bounds.encloses(*area)
            } else {
                self.holds(window)
            }
        };
        match layout.windows.iter().find(|window| window.focused) {
            Some(window) if is_inside(window) => Ok(()),
            _ => Err(Error::new(Code::Refused, "Typing was stopped: the keyboard's focus is outside the scope")),
        }
    }
}
