//! Looking and expecting. What is unknown never counts as absent.

use super::Pilot;
use super::miss::Miss;
use super::watch::{Need, Wait};
use crate::base::text::{count, quoted};
use crate::base::{Code, Error, Result};
use crate::screen::choose::{NoChoice, Purpose};
use crate::screen::matching::Scene;
use crate::screen::target::Matcher;
use crate::screen::{Flags, Node, NodeId, Screen, Target};
use std::cell::Cell;
use std::sync::Arc;

pub const NEVER_SEEN: &str = "never seen";

/// The states that `expect` can ask for. `None` is either.
#[derive(Clone, Copy, Debug, Default)]
pub struct States {
    pub enabled: Option<bool>,
    pub checked: Option<bool>,
    pub selected: Option<bool>,
}

impl States {
    /// How the node differs, completing "… was".
    fn difference(self, screen: &Screen, node: NodeId) -> Option<&'static str> {
        let (enabled, selected) = (screen.is_enabled(node), screen.is_selected(node));
        let states = [
            (self.enabled, enabled, ["disabled", "enabled"]),
            (self.checked, screen[node].is(Flags::CHECKED), ["not checked", "checked"]),
            (self.selected, selected, ["not selected", "selected"]),
        ];
        states
            .into_iter()
            .find(|(wanted, is, _)| wanted.is_some_and(|wanted| wanted != *is))
            .map(|(_, is, words)| words[usize::from(is)])
    }
}

/// What a script reads as a node's text.
pub fn text_of(screen: &Screen, node: NodeId) -> &str {
    if screen[node].is(Flags::EDITABLE) { screen[node].content() } else { screen.caption(node) }
}

fn says(wanted: &Target, text: &str) -> bool {
    Scene::from(&Screen::default()).fits(&wanted.matcher, &Node { text: text.to_owned(), ..Node::default() })
}

/// Whether the target is narrowed by something that shows, and so is about this window.
fn is_anchored(scene: Scene, target: &Target) -> bool {
    target.narrowings.iter().filter_map(|narrowing| narrowing.anchor()).any(|anchor| !scene.matches(anchor).is_empty())
}

/// For a count or a list, which would otherwise speak for all that is on that side.
pub fn only_the_nearest(target: &Target) -> Error {
    Error::new(Code::Ambiguous, format!("{target} means only the nearest, and there are more on that side"))
        .hint("For all of them, narrow with .inside(…) or not at all. For the nearest, use find_text or expect.")
}

impl Pilot {
    /// Waits for any number of matches, at least one of them in the wanted states.
    pub async fn expect(&mut self, target: &Target, states: States) -> Result<()> {
        let purpose = if states.checked.is_some() { Purpose::Switch } else { Purpose::Tap };
        let test = |scene: Scene| {
            let nodes = scene.candidates(target, purpose)?;
            match nodes.iter().find(|node| states.difference(&scene, **node).is_none()) {
                Some(node) => Ok(Some(*node)),
                None => Err(Miss::unmet(
                    Some(nodes[0]),
                    format!("{target} was still {}", states.difference(&scene, nodes[0]).unwrap_or_default()),
                )),
            }
        };
        let seen = self.until(&Wait::new(Need::Presence, self.timeout()), Some((target, purpose)), &test).await?;
        self.witness(&seen.screen, Some(target), seen.node);
        Ok(())
    }

    /// Waits for the one node that the target means, to read it.
    pub async fn read(&mut self, target: &Target, purpose: Purpose) -> Result<(Arc<Screen>, NodeId)> {
        let one = self.reader(target, purpose);
        let seen = self
            .until(&Wait::new(Need::Calm, self.timeout()), Some((target, purpose)), &|scene| one(scene).map(Some))
            .await?;
        self.witness(&seen.screen, Some(target), seen.node);
        Ok((seen.screen, seen.node.expect("the test gives a node")))
    }

    /// A target that was filled goes on meaning its field.
    fn reader<'a>(&self, target: &'a Target, purpose: Purpose) -> impl Fn(Scene) -> Result<NodeId, Miss> + use<'a> {
        let held = self.held.get(&target.to_string()).cloned();
        move |scene| {
            let field = held
                .as_ref()
                .and_then(|held| scene.choose(target, Purpose::Fill).ok().or_else(|| held.find_again(&scene)));
            Ok(field.map_or_else(|| scene.choose(target, purpose), Ok)?)
        }
    }

    /// `wanted` is `None` for an empty text.
    pub async fn expect_text(&mut self, target: &Target, wanted: Option<&Target>) -> Result<()> {
        let one = self.reader(target, Purpose::Read);
        // A label that is to say something other than itself means its field, as it does for `fill`.
        let means_field = matches!(&target.matcher, Matcher::Label(label) | Matcher::Loose(label)
            if !matches!(wanted.map(|it| &it.matcher), Some(Matcher::Label(text)) if text.folded == label.folded));
        let test = |scene: Scene| {
            let read = one(scene);
            let is_caption = |node: &NodeId| !scene[*node].is(Flags::EDITABLE) && says(target, text_of(&scene, *node));
            let field =
                (means_field && read.as_ref().map_or(true, is_caption)).then(|| scene.choose(target, Purpose::Fill));
            let node = field.and_then(|field| field.ok()).map_or(read, Ok)?;
            let text = text_of(&scene, node);
            let fits = wanted.map_or(text.trim().is_empty(), |wanted| {
                says(wanted, text) || (!scene[node].is(Flags::EDITABLE) && says(wanted, &scene[node].description))
            });
            let wanted = wanted.map_or("empty".to_owned(), Target::to_string);
            if fits {
                Ok(Some(node))
            } else {
                Err(Miss::unmet(Some(node), format!("{target} should be {wanted}, but was still {}", quoted(text))))
            }
        };
        let seen = self.until(&Wait::new(Need::Presence, self.timeout()), Some((target, Purpose::Read)), &test).await?;
        self.witness(&seen.screen, Some(target), seen.node);
        Ok(())
    }

    pub async fn expect_count(&mut self, target: &Target, wanted: usize) -> Result<()> {
        if wanted == 0 {
            return self.expect_gone(target).await;
        }
        let test = |scene: Scene| match scene.matches(target).as_slice() {
            [] => Err(NoChoice::Absent.into()),
            nodes if scene.passes_over_some(target) => {
                Err(Miss::Unmet { node: nodes.first().copied(), error: only_the_nearest(target) })
            }
            nodes if nodes.len() == wanted => Ok(nodes.first().copied()),
            nodes => Err(Miss::unmet(
                nodes.first().copied(),
                format!("{target} should have {}, but still had {}", count(wanted, "match"), nodes.len()),
            )),
        };
        let seen = self.until(&Wait::new(Need::Calm, self.timeout()), Some((target, Purpose::Read)), &test).await?;
        self.witness(&seen.screen, None, seen.node);
        Ok(())
    }

    pub async fn expect_gone(&mut self, target: &Target) -> Result<()> {
        // Whether it has been seen, and if so whether that was in a dialog.
        let last_seen = self.memory.last_where(|screen| !self.scene(screen).matches(target).is_empty());
        let seen_in_dialog = Cell::new(last_seen.map(|screen| screen.dialog().is_some()));
        let test = |scene: Scene| {
            if let Some(node) = scene.matches(target).first() {
                seen_in_dialog.set(Some(scene.dialog().is_some()));
                return Err(Miss::unmet(Some(*node), format!("{target} was still on the screen")));
            }
            if scene.dialog().is_some() && seen_in_dialog.get() != Some(true) && !is_anchored(scene, target) {
                return Err(Miss::unmet(
                    None,
                    format!("Could not tell whether {target} is gone: a dialog still hid the page"),
                ));
            }
            let wording = if let Matcher::Ocr(wording) = &target.matcher { wording } else { &target.matcher };
            match (wording, seen_in_dialog.get()) {
                (Matcher::Label(label), None) if target.narrowings.is_empty() => {
                    scene.text_holding(label).map_or(Ok(None), |text| {
                        let error = Error::new(
                            Code::Timeout,
                            format!("{target} was never on the screen, but {} still was", quoted(text)),
                        )
                        .hint(format!(
                            "A label is a whole text. For part of one, write expect_gone(containing({})).",
                            quoted(&label.written)
                        ));
                        Err(Miss::Unmet { node: None, error })
                    })
                }
                _ => Ok(None),
            }
        };
        let seen = self.until(&Wait::new(Need::Absence, self.timeout()), None, &test).await?;
        self.witness(&seen.screen, None, None);
        let is_mostly_blind =
            || seen.screen.blind_regions().iter().any(|region| region.area() * 2 > seen.screen.size.rect().area());
        if seen_in_dialog.get().is_none() && self.lacks_ocr_for(&seen.screen) && is_mostly_blind() {
            let unknown = Error::unreadable(format!("Could not tell whether {target} is on the screen"));
            return Err(unknown.hints(self.visual_hints(&seen.screen, target).0));
        }
        self.step.activity.remarks.extend(seen_in_dialog.get().is_none().then(|| NEVER_SEEN.to_owned()));
        Ok(())
    }

    /// Looks once at a settled screen, unless the step has a timeout of its own.
    pub async fn find_all(&mut self, target: &Target) -> Result<(Arc<Screen>, Vec<NodeId>)> {
        let mut missed_on = None;
        if let Some(timeout) = self.step.timeout {
            let test =
                |scene: Scene| scene.matches(target).first().map(|node| Some(*node)).ok_or(NoChoice::Absent.into());
            missed_on = self.watch(&Wait::new(Need::Calm, timeout), &test).await?.err().map(|missed| missed.screen);
        }
        let screen = match missed_on.filter(|screen| screen.settled) {
            Some(screen) => screen,
            None => self.settled_screen().await?,
        };
        let nodes = self.scene(&screen).matches(target);
        self.witness(&screen, None, nodes.first().copied());
        if nodes.is_empty()
            && let Some(page) = self.memory.page_behind(&screen)
            && !is_anchored(self.scene(&screen), target)
            && !self.scene(page).matches(target).is_empty()
        {
            self.step.hidden = Some(target.clone());
            self.remark("a dialog hides its page");
        }
        self.remark(count(nodes.len(), "match"));
        Ok((screen, nodes))
    }

    /// For an expectation about values. An `if` may act on what a dialog hides, but that proves no absence.
    pub fn refuse_hidden_answer(&self) -> Result<()> {
        self.step.hidden_before.as_ref().map_or(Ok(()), |target| {
            Err(Error::unreadable(format!("Could not tell whether {target} is still there: a dialog hides its page"))
                .hint("Answer the dialog first."))
        })
    }

    /// Only a toast since the last touch counts.
    pub async fn expect_toast(&mut self, wanted: &Target) -> Result<()> {
        let since = self
            .memory
            .reaction
            .as_ref()
            .map_or_else(|| tokio::time::Instant::now() - self.recorder.elapsed(), |reaction| reaction.began);
        let look = async |pilot: &Self| {
            let toasts: Vec<_> =
                pilot.driver.system()?.toasts().await?.into_iter().filter(|toast| toast.at >= since).collect();
            let others = toasts.iter().map(|toast| format!("There was a toast that said {}.", quoted(&toast.text)));
            let missing = Error::new(Code::NotFound, format!("No toast had said {wanted}")).hints(others);
            Ok(toasts.iter().any(|toast| says(wanted, &toast.text)).then_some(()).ok_or(missing))
        };
        self.camera.witness_next(self.step.id);
        self.poll("the toast", look).await
    }
}
