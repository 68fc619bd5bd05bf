//! What may be tapped unasked. The guard, a learned fix and a model are all held to these rules.

use super::choose::Purpose;
use super::matching::Scene;
use super::naming::label_target;
use super::phrases::{PHRASES, words};
use super::target::{Matcher, Narrowing};
use super::{Flags, NodeId, Target, reach};

/// A page with more is an app's own, where "Got it" may be a reply and "Later" a filter.
const MOST_CONTROLS_OF_A_SPLASH: usize = 3;
const LONGEST_ERROR: usize = 200;
const ALLOW_IDS: [&str; 3] =
    ["permission_allow_foreground_only_button", "permission_allow_button", "permission_allow_all_button"];
const DENY_IDS: [&str; 2] = ["permission_deny_button", "permission_deny_and_dont_ask_again_button"];

/// What lies over the page, or stands in for it.
struct Layer {
    labels: Vec<NodeId>,
    controls: Vec<NodeId>,
}

impl Scene<'_> {
    fn with_id(&self, ids: &[&str]) -> Option<NodeId> {
        ids.iter().find_map(|id| self.showing().find(|node| self[*node].short_id() == *id))
    }

    pub fn is_permission_prompt(&self) -> bool {
        self.permission_button(false).is_some()
    }

    /// By Android's own ids, which are the same in every language.
    pub fn permission_button(&self, allow: bool) -> Option<NodeId> {
        let button = self.with_id(if allow { &ALLOW_IDS } else { &DENY_IDS })?;
        ["permissioncontroller:id/", "packageinstaller:id/"]
            .iter()
            .any(|owner| self[button].id.contains(owner))
            .then_some(button)
    }

    /// The Wait button of Android's dialog about an app that is not responding.
    pub fn wait_button(&self) -> Option<NodeId> {
        self.showing().find(|node| self[*node].id == "android:id/aerr_wait")
    }

    fn buttons(&self) -> impl Iterator<Item = NodeId> {
        self.showing()
            .filter(|id| self[*id].is_control() && !self.is_page_sized(*id) && !self[*id].is(Flags::CHECKABLE))
    }

    /// The node's control, unless that is the whole page.
    fn button_of(&self, node: NodeId) -> NodeId {
        self[node].control().filter(|control| !self.is_page_sized(*control)).unwrap_or(node)
    }

    /// All that a button says, as in "Skip" and "3" side by side.
    fn wording_of(&self, button: NodeId) -> String {
        let mut labels: Vec<_> =
            self.subtree(button).map(|id| self[id].label()).filter(|label| !label.is_empty()).collect();
        labels.dedup();
        labels.join(" ")
    }

    fn layer_of(&self, button: NodeId) -> Option<Layer> {
        let layer = |root: NodeId| {
            let nodes = || self.subtree(root);
            Layer {
                labels: nodes().filter(|id| !self[*id].label().is_empty()).collect(),
                controls: nodes().filter(|id| self[*id].is_control() && !self.is_page_sized(*id)).collect(),
            }
        };
        let root = self.lineage(button).last()?;
        let is_row = self[button]
            .list()
            .is_some_and(|list| !self[list].class.ends_with("ScrollView") && !self[list].class.ends_with("Pager"));
        // A coach mark or a sheet in the page's own window takes the touches meant for what it hides.
        let hides_labels = |above: &NodeId| {
            let is_hidden = |id: NodeId| {
                id < *above
                    && !self.is_within(*above, id)
                    && self[id].has_label()
                    && self[*above].showing().encloses(self[id].showing())
            };
            self.is_page_sized(*above) && self.showing().any(is_hidden)
        };
        let overlay = self.lineage(button).skip(1).find(hides_labels);
        let found = layer(overlay.filter(|_| self.dialog().is_none()).unwrap_or(root));
        let has_field = found.controls.iter().any(|id| self[*id].is(Flags::EDITABLE));
        let is_popup = self.dialog().is_some() || found.controls.len() <= MOST_CONTROLS_OF_A_SPLASH;
        (is_popup && !is_row && !has_field).then_some(found)
    }

    /// Why nothing on this screen may be touched unasked, completing "because".
    fn veto(&self, labels: &[NodeId]) -> Option<&'static str> {
        let all = |id: NodeId| self.screen[id].labels();
        let says =
            |list: &super::phrases::List| labels.iter().flat_map(|id| all(*id)).any(|label| list.occurs_in(label));
        let mut texts = self.showing().flat_map(all).filter(|label| label.len() <= LONGEST_ERROR);
        if self.is_permission_prompt() {
            Some("it is a permission prompt")
        } else if texts.any(|text| PHRASES.error.occurs_in(text)) || says(&PHRASES.error) {
            Some("the screen reports an error")
        } else if says(&PHRASES.consent) {
            Some("it asks for consent")
        } else {
            says(&PHRASES.risky).then_some("it is about paying, sending or deleting")
        }
    }

    fn is_countdown(&self, button: NodeId) -> bool {
        let wording = words(&self.wording_of(button));
        let digits = wording.chars().filter(char::is_ascii_digit).count();
        let rest = wording.replace(|c: char| c.is_ascii_digit() || c == '秒', " ");
        let rest: Vec<_> = rest.split_whitespace().filter(|word| !["s", "in"].contains(word)).collect();
        // A player's Skip 10 has two digits, or a bar to seek with.
        digits == 1
            && PHRASES.skip.has(&rest.join(" "))
            && !self.showing().any(|id| self[id].class.ends_with("SeekBar"))
    }

    fn is_known_dismissal(&self, button: NodeId) -> bool {
        PHRASES.dismiss.has(&self.wording_of(button)) || self.is_countdown(button)
    }

    /// The error completes "because". `sought` is what the step is waiting for.
    pub fn may_dismiss_with(&self, node: NodeId, sought: Option<&Target>) -> Result<(), &'static str> {
        let button = self[node].control().ok_or("it is no button")?;
        let wording = self.wording_of(button);
        let is_forbidden = [&PHRASES.decline, &PHRASES.confirm].iter().any(|list| list.occurs_in(&wording))
            && words(&wording).split(' ').count() < 2;
        if !self.is_known_dismissal(button) && (is_forbidden || !PHRASES.deferring.occurs_in(&wording)) {
            return Err("its words do not just put something off");
        }
        let layer = self.layer_of(button).ok_or("it is not in a popup")?;
        if sought.is_some_and(|sought| self.is_about(&layer, sought)) {
            return Err("the step is about that popup");
        }
        reach::touch_point(self, button).map_err(|_| "it cannot be reached")?;
        self.veto(&layer.labels).map_or(Ok(()), Err)
    }

    fn is_about(&self, layer: &Layer, sought: &Target) -> bool {
        let is_near = |id: &NodeId| matches!(&sought.matcher, Matcher::Label(label) if super::fold::holds_words(&self[*id].folded()[0], &label.folded));
        let anywhere =
            sought.bare().narrowed(Narrowing::OrHidden).map(|target| self.matching_nodes(&target)).unwrap_or_default();
        layer.labels.iter().any(is_near)
            || anywhere.iter().any(|id| self.dialog().is_some() || layer.labels.contains(id))
    }

    /// The button that the guard may tap.
    pub fn dismissal(&self, sought: Option<&Target>) -> Option<NodeId> {
        self.buttons().find(|button| self.is_known_dismissal(*button) && self.may_dismiss_with(*button, sought).is_ok())
    }

    /// A target for a button that may stay right while its countdown runs.
    pub fn dismissal_target(&self, button: NodeId) -> Option<Target> {
        let said =
            self.caption(button).split(|c: char| c.is_ascii_digit()).map(str::trim).max_by_key(|part| part.len());
        let steady = said.filter(|_| self.is_countdown(button)).and_then(|words| Target::containing(words).ok());
        steady
            .and_then(|target| self.single_out(&target, button, Purpose::Tap))
            .or_else(|| self.name(button, Purpose::Tap))
    }

    /// Whether `node` may be taken for a control that a script names otherwise. The error completes "because".
    pub fn may_stand_in(&self, node: NodeId) -> Result<(), &'static str> {
        let control = self.button_of(node);
        let wording = self.wording_of(control);
        let is_an_answer = [&PHRASES.decline, &PHRASES.confirm, &PHRASES.skip].iter().any(|list| list.has(&wording));
        if self.is_risky(control) || is_an_answer || PHRASES.consent.occurs_in(&wording) {
            return Err("it may pay, send, delete or agree to something");
        }
        if wording.is_empty() && !self[control].flags.intersects(Flags::EDITABLE | Flags::CHECKABLE) {
            return Err("it has no label to judge it by");
        }
        let is_question = |id: &NodeId| {
            self.dialog().is_some()
                || self[*id].label().trim_end().ends_with(['?', '？']) && self[*id].control().is_none()
        };
        self.veto(&self.showing().filter(is_question).collect::<Vec<_>>()).map_or(Ok(()), Err)
    }

    /// Whether a touch on it may pay, send or delete, by its own words or as the answer to a question about that.
    pub fn is_risky(&self, node: NodeId) -> bool {
        let control = self.button_of(node);
        let wording = self.wording_of(control);
        let is_asked = || self.showing().any(|id| PHRASES.risky.occurs_in(self[id].label()));
        let may_confirm = (self.dialog().is_some() || PHRASES.confirm.occurs_in(&wording))
            && !PHRASES.decline.has(&wording)
            && !PHRASES.dismiss.has(&wording);
        let own_words = || {
            self.subtree(control)
                .flat_map(|id| [self[id].label(), self[id].short_id()])
                .any(|text| PHRASES.risky.occurs_in(&spaced(text)))
        };
        !self[node].is(Flags::EDITABLE) && (own_words() || (may_confirm && is_asked()))
    }

    /// The line that would let a script close what is in front.
    pub fn on_popup_line(&self) -> Option<String> {
        let buttons: Vec<_> = self.buttons().filter(|button| !self.wording_of(*button).is_empty()).collect();
        let is_short = |button: &&NodeId| self.wording_of(**button).chars().count() <= 30;
        let closes = |button: &&NodeId| {
            let wording = self.wording_of(**button);
            let declines = self.dialog().is_some() && PHRASES.decline.has(&wording);
            declines
                || self.is_known_dismissal(**button)
                || (PHRASES.skip.occurs_in(&wording) && self[**button].list().is_none())
        };
        let short: Vec<_> = buttons.iter().filter(is_short).collect();
        let acknowledges = || {
            short.iter().find(|button| {
                PHRASES.confirm.has(&self.wording_of(***button)) && self[***button].id == "android:id/button2"
            })
        };
        let only = || {
            if let [only] = short.as_slice() { Some(only) } else { acknowledges() }.filter(|_| self.dialog().is_some())
        };
        self.on_popup_line_for(**short.iter().find(|button| closes(button)).or_else(only)?)
    }

    pub fn on_popup_line_for(&self, button: NodeId) -> Option<String> {
        let texts = self
            .showing()
            .filter(|id| self[*id].control().is_none_or(|it| self.is_page_sized(it)) && !self[*id].ticks());
        let close = self.dismissal_target(button)?;
        let layer = self.layer_of(button).map(|layer| layer.labels);
        let sign = texts
            .filter(|id| layer.as_ref().is_none_or(|labels| labels.contains(id)))
            .filter_map(|id| label_target(self[id].label()))
            .find(|sign| !self.matches(sign).is_empty());
        Some(format!("on_popup({}, || tap({close}));", sign.as_ref().unwrap_or(&close)))
    }
}

/// `btnSend` as `btn Send`.
fn spaced(text: &str) -> String {
    let starts_word = |(before, letter): (char, char)| {
        (before.is_lowercase() && letter.is_uppercase()).then_some(' ').into_iter().chain([letter])
    };
    " ".chars().chain(text.chars()).zip(text.chars()).flat_map(starts_word).collect()
}
