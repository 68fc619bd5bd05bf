//! A screen as a numbered list for a model to read, and finding a numbered element again.

use super::choose::Purpose;
use super::matching::Scene;
use super::reach::{self, Obstacle};
use super::{Flags, Node, NodeId, Screen, Target, lists, relations};
use crate::base::geometry::{Axis, Size};
use crate::base::text::{quoted, shortened};
use std::collections::HashSet;
use std::fmt;

const LONGEST_LABEL: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Button,
    Field,
    Switch,
    Text,
    List,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Element {
    #[serde(skip)]
    pub node: NodeId,
    /// From 1, in reading order.
    pub index: usize,
    #[serde(rename = "type")]
    pub role: Role,
    /// Its texts, or else its `#id`, or else its class.
    pub label: String,
    /// What a field holds.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub state: String,
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.index, self.role.name(), quoted(&self.label))?;
        if !self.value.is_empty() {
            write!(f, " = {}", quoted(&self.value))?;
        }
        if self.state.is_empty() { Ok(()) } else { write!(f, " {}", self.state) }
    }
}

#[derive(serde::Serialize)]
pub struct Page {
    pub activity: String,
    pub screen: Size,
    /// Whether the elements are a dialog's, over a page that cannot be read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dialog: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keyboard: bool,
    pub elements: Vec<Element>,
    /// The labels that are in the page but not showing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hidden: Vec<String>,
}

impl Page {
    pub fn of(scene: Scene, with_hidden: bool) -> Self {
        let nodes = scene.content().map(|id| &scene.screen[id]);
        let hidden = nodes.filter(|node| with_hidden && !node.is_showing() && !node.label().is_empty());
        Self {
            activity: scene.screen.name().to_owned(),
            screen: scene.size,
            dialog: scene.dialog().is_some(),
            keyboard: scene.keyboard().is_some(),
            elements: scene.elements(),
            hidden: hidden.map(|node| shortened(node.label(), LONGEST_LABEL)).collect(),
        }
    }
}

/// A line for each element. Labels are quoted, so none can pose as another line.
impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", shortened(&self.activity, LONGEST_LABEL), self.screen)?;
        let notes = [(self.dialog, " dialog"), (self.keyboard, " keyboard")];
        notes.into_iter().filter(|(holds, _)| *holds).try_for_each(|(_, note)| f.write_str(note))?;
        self.elements.iter().try_for_each(|element| write!(f, "\n{element}"))?;
        self.hidden.iter().try_for_each(|label| write!(f, "\nhidden {}", quoted(label)))
    }
}

/// What a person would notice about a node besides its label.
pub fn states(screen: &Screen, id: NodeId) -> Vec<&'static str> {
    let node = &screen[id];
    let obstacle = reach::touch_point(screen, id).err().map(|obstacle| match obstacle {
        Obstacle::Disabled => "disabled",
        Obstacle::Clipped | Obstacle::OffScreen => "clipped",
        Obstacle::Window(..) | Obstacle::Control(_) => "covered",
    });
    let switch = node.is(Flags::CHECKABLE).then(|| if node.is(Flags::CHECKED) { "on" } else { "off" });
    let flags = [(Flags::SELECTED, "selected"), (Flags::FOCUSED, "focused"), (Flags::PASSWORD, "password")];
    flags.into_iter().filter(|(flag, _)| node.is(*flag)).map(|(_, name)| name).chain(switch).chain(obstacle).collect()
}

impl Scene<'_> {
    /// Every control with the texts in it, every other text, and every list that scrolls.
    pub fn elements(&self) -> Vec<Element> {
        let nodes = self.showing().filter(|id| self.role_of(*id).is_some()).collect();
        let element = |(index, node): (usize, NodeId)| {
            let role = self.role_of(node)?;
            let state = match role {
                Role::Text => String::new(),
                Role::List if lists::axis(self, node) == Axis::Horizontal => "sideways".to_owned(),
                Role::List => String::new(),
                _ => states(self, node).join(" "),
            };
            let label = shortened(&self.label_of(node, role), LONGEST_LABEL);
            let holds_text = role == Role::Field && !self[node].is(Flags::PASSWORD);
            let value = Some(shortened(self[node].content(), LONGEST_LABEL)).filter(|it| holds_text && *it != label);
            Some(Element { node, index, role, label, value: value.unwrap_or_default(), state })
        };
        (1..).zip(relations::reading_order(self, nodes)).filter_map(element).collect()
    }

    fn role_of(&self, id: NodeId) -> Option<Role> {
        match self.purpose_of(id) {
            Some(_) if self[id].is(Flags::SIGHTED) => Some(Role::Text),
            Some(Purpose::Fill) => Some(Role::Field),
            Some(Purpose::Switch) => Some(Role::Switch),
            Some(Purpose::Tap) => Some(Role::Button),
            _ if lists::scrolls(self, id) => Some(Role::List),
            Some(Purpose::Read) if self.owner_of(id).is_none() => Some(Role::Text),
            _ => None,
        }
    }

    /// The control whose line shows this node's text.
    fn owner_of(&self, id: NodeId) -> Option<NodeId> {
        let is_button =
            |control: &NodeId| self.purpose_of(*control) == Some(Purpose::Tap) && self[*control].is_showing();
        self[id].control().filter(|control| is_button(control) && !self.is_page_sized(*control))
    }

    fn label_of(&self, node: NodeId, role: Role) -> String {
        let mut texts: Vec<String> = Vec::new();
        match role {
            Role::Field | Role::Switch => texts.extend(
                self.label_targets(node, role.purpose()).first().and_then(|it| it.matcher.words()).map(str::to_owned),
            ),
            Role::List => {}
            Role::Button | Role::Text => {
                let is_part = |id: &NodeId| {
                    *id == node
                        || (self.owner_of(*id) == Some(node)
                            && self.purpose_of(*id) == Some(Purpose::Read)
                            && !self[*id].is(Flags::SIGHTED))
                };
                let labels = self.subtree(node).filter(is_part).flat_map(|id| self[id].labels());
                for text in labels.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")) {
                    if !text.is_empty() && !texts.iter().any(|earlier| earlier.contains(&text)) {
                        texts.push(text);
                    }
                }
            }
        }
        match self[node].short_id() {
            _ if !texts.is_empty() => texts.join(" | "),
            "" => self[node].short_class().to_owned(),
            id => format!("#{id}"),
        }
    }

    /// A target that means, on this screen, the very element that `node` was on an `earlier` one.
    pub fn recognise(&self, earlier: Scene, node: NodeId, purpose: Purpose) -> Option<Target> {
        let target = earlier.name(node, purpose)?;
        let identity = |scene: Scene, node: NodeId| {
            let node = if purpose == Purpose::Tap { scene.owner_of(node).unwrap_or(node) } else { node };
            let texts = scene.subtree(node).filter(|id| !scene[*id].ticks() && !scene[*id].is(Flags::EDITABLE));
            // A list reuses a row for another item, and then only what is beside its button tells.
            let beside = scene[node].list().and_then(|_| scene.neighbours(node).first().copied());
            let labels = texts.chain(beside.filter(|it| relations::in_same_row(&scene, *it, node)));
            let labels: Vec<_> = labels.map(|id| scene[id].label().to_owned()).filter(|it| !it.is_empty()).collect();
            (scene[node].class.clone(), scene[node].id.clone(), labels)
        };
        let (then, now) = (earlier.choose(&target, purpose).ok()?, self.choose(&target, purpose).ok()?);
        (identity(earlier, then) == identity(*self, now) && self.is_same_page(earlier)).then_some(target)
    }

    /// Each page of a wizard has its Next in the same place, and each contact's page its Delete.
    fn is_same_page(&self, earlier: Scene) -> bool {
        // Rows come and go as a list moves, and are told apart by their own labels.
        let labels = |screen: &Screen| {
            let is_row = |node: &Node| node.list().is_some_and(|list| !screen[list].class.ends_with("ScrollView"));
            let nodes = screen
                .showing()
                .map(|id| &screen[id])
                .filter(|node| !node.is(Flags::EDITABLE) && !node.ticks() && !is_row(node));
            nodes.map(|node| node.label().to_owned()).filter(|label| !label.is_empty()).collect::<HashSet<_>>()
        };
        let (old, new) = (labels(&earlier), labels(self));
        let other_activity = earlier.activity.as_ref().zip(self.activity.as_ref()).is_some_and(|(old, new)| old != new);
        // A keyboard hides labels and a form's error adds one. Once one has taken another's place, nothing is sure.
        earlier.package() == self.package() && !other_activity && (old.is_subset(&new) || new.is_subset(&old))
    }
}

impl Role {
    pub fn name(self) -> &'static str {
        ["button", "field", "switch", "text", "list"][self as usize]
    }

    pub fn purpose(self) -> Purpose {
        match self {
            Self::Field => Purpose::Fill,
            Self::Switch => Purpose::Switch,
            Self::Button | Self::Text => Purpose::Tap,
            Self::List => Purpose::Read,
        }
    }
}
