//! What came close when a target matched nothing.

use super::fold::{fold, holds_words};
use super::matching::Scene;
use super::naming::label_target;
use super::target::{Matcher, Phrase};
use super::{NodeId, Target};
use crate::base::text::{count, nearest, quoted};

const OFFERED: usize = 3;

impl Scene<'_> {
    /// Sentences for a failure. `call` writes a target into the call that the script made.
    pub fn near_misses(&self, target: &Target, call: &dyn Fn(&Target) -> String) -> Vec<String> {
        let bare = target.bare();
        let plain_matches = self.matches(&bare).len();
        if plain_matches > 0 {
            let mut anchors = target.narrowings.iter().filter_map(|narrowing| narrowing.anchor());
            let Some(anchor) = anchors.find(|anchor| self.matches(anchor).is_empty()) else {
                return vec![format!(
                    "{bare} has {} on the screen, but none in that place.",
                    count(plain_matches, "match")
                )];
            };
            let missing = format!("{bare} is on the screen, but {anchor} is not.");
            return [missing].into_iter().chain(self.near_misses(anchor, &Target::to_string)).collect();
        }
        let offer = |offered: Target| {
            format!("Did you mean {}?", call(&Target { narrowings: target.narrowings.clone(), ..offered }))
        };
        let mut hints: Vec<String> = self.out_of_bounds(target).into_iter().collect();
        match &target.matcher {
            Matcher::Label(label) | Matcher::Containing(label) | Matcher::Loose(label) => {
                hints.extend(self.similar(label).into_iter().map(offer))
            }
            Matcher::Id(name) => {
                let ids = self.showing().map(|id| self.screen[id].short_id()).filter(|id| !id.is_empty());
                hints.extend(nearest(name, ids).and_then(|id| Target::id(id).ok()).map(offer));
            }
            Matcher::Ocr(wording) => {
                let similar =
                    wording.words().and_then(|words| Phrase::new(words).ok()).map(|words| self.similar(&words));
                hints.extend(similar.into_iter().flatten().map(|it| offer(Matcher::Ocr(Box::new(it.matcher)).into())));
            }
            Matcher::Matching(_) | Matcher::Selector(_) | Matcher::Image(_) => {}
        }
        hints
    }

    /// Why a node that has the right label does not count.
    fn out_of_bounds(&self, target: &Target) -> Option<String> {
        let any = Scene::from(self.screen);
        let node = self.all().find(|id| any.fits(&target.matcher, &self[*id]))?;
        let bare = target.bare();
        Some(if !self.window_of(node).is_content() {
            format!("{bare} is only in the system bars, the keyboard or a floating window, which do not count.")
        } else if self.is_typed(&self[node]) {
            format!("{bare} is only what this script typed into a field. To check a field, use expect_text.")
        } else if self.settled && self[node].bounds == Default::default() && self[node].list().is_none() {
            format!(
                "{bare} is in the page with no box. Before Android 14, the stock dump loses what is at the very bottom of the screen; the helper does not."
            )
        } else {
            format!("{bare} is in the page but not showing. If it is further along a list, use scroll_to_find({bare}).")
        })
    }

    /// A showing text that has the label in it as whole words.
    pub fn text_holding(&self, label: &Phrase) -> Option<&str> {
        let nodes = self.showing().map(|id| &self[id]).filter(|node| !self.is_typed(node));
        let mut labels = nodes.flat_map(|node| node.labels().into_iter().zip(node.folded()));
        labels.find(|(_, folded)| holds_words(folded, &label.folded)).map(|(label, _)| label)
    }

    fn similar(&self, wanted: &Phrase) -> Vec<Target> {
        let mut scored: Vec<(f64, Target)> = Vec::new();
        for id in self.showing() {
            let node = &self[id];
            if fold(node.short_id()) == wanted.folded {
                scored.extend(Target::id(node.short_id()).ok().map(|target| (0.8, target)));
            }
            for (label, folded) in node.labels().into_iter().zip(node.folded()).skip(usize::from(self.is_typed(node))) {
                let score = likeness(&wanted.folded, folded) + self.tappable_bonus(id);
                scored.extend((score >= 0.55).then(|| label_target(label)).flatten().map(|target| (score, target)));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut seen = std::collections::HashSet::new();
        scored
            .into_iter()
            .map(|(_, target)| target)
            .filter(|target| seen.insert(target.to_string()))
            .take(OFFERED)
            .collect()
    }

    fn tappable_bonus(&self, node: NodeId) -> f64 {
        if self[node].control().is_some() { 0.01 } else { 0.0 }
    }

    /// The first few labels of the screen, to say where the script was.
    pub fn gist(&self) -> String {
        let labels = self
            .showing()
            .map(|id| self[id].label())
            .filter(|label| (1..=LONGEST_GIST).contains(&label.chars().count()));
        labels.take(5).map(quoted).collect::<Vec<_>>().join(", ")
    }
}

const LONGEST_GIST: usize = 60;

/// From 0 to 1.
fn likeness(wanted: &str, shown: &str) -> f64 {
    let (short, long) = if wanted.len() < shown.len() { (wanted, shown) } else { (shown, wanted) };
    let share = short.len() as f64 / long.len().max(1) as f64;
    let spelling =
        if share > 0.5 && long.len() < 400 { strsim::normalized_damerau_levenshtein(wanted, shown) } else { 0.0 };
    let part = match () {
        () if holds_words(shown, wanted) => 0.7 + share / 4.0,
        () if share > 0.3 && holds_words(wanted, shown) => 0.6 + share / 4.0,
        () if shown.contains(wanted) => 0.55 + share / 4.0,
        () => 0.0,
    };
    spelling.max(part)
}
