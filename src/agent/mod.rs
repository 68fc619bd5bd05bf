//! A goal pursued by a model: see, decide, act, reflect. What worked becomes a script.

mod prompt;

use crate::actions::{Value, catalog};
use crate::base::events::Event;
use crate::base::text::{count, quoted, shortened};
use crate::base::{Code, Error, Result};
use crate::model::Model;
use crate::screen::choose::Purpose;
use crate::screen::matching::Scene;
use crate::screen::page::{Element, Page, Role};
use crate::screen::{Flags, Screen, Target};
use crate::suite::live::Live;
use prompt::{Decision, Deed, Memory, Outcome};
use std::sync::Arc;

/// After this many answers in a row that could not be used, the model is not going to get there.
const MOST_USELESS_ANSWERS: u32 = 4;

pub struct Mission<'a> {
    pub goal: &'a str,
    /// Launched first.
    pub app: Option<&'a str>,
    /// The names of those that the model may have typed.
    pub secrets: &'a [String],
    pub most_steps: u32,
    pub most_tokens: u64,
    /// Asks the user a question, and gives whether they agree.
    pub confirm: &'a dyn Fn(&str) -> bool,
}

struct View {
    screen: Arc<Screen>,
    page: Page,
    picture: Option<Vec<u8>>,
}

/// The last action, until the model has said what came of it.
struct Pending {
    before: View,
    /// The script's length before it.
    lines: usize,
    title: String,
}

struct Agent<'a> {
    mission: &'a Mission<'a>,
    live: &'a mut Live,
    memory: Memory,
    pending: Option<Pending>,
    /// Actions that did nothing or led astray, each with its page.
    dead_ends: Vec<(String, String)>,
}

/// Returns when the goal's evidence has been seen. The script is then `live`'s draft.
pub fn pursue(mission: &Mission, live: &mut Live, model: &mut Model) -> Result<()> {
    for name in mission.secrets {
        live.performer.environment.secret(name)?;
    }
    let mut agent = Agent { mission, live, memory: Memory::default(), pending: None, dead_ends: Vec::new() };
    mission.app.map(|app| agent.perform("launch", vec![("app", app.to_owned().into())])).transpose()?;
    let mut useless = 0;
    for _ in 0..mission.most_steps {
        if model.tokens >= mission.most_tokens {
            return Err(agent.out_of(&format!("{} tokens", mission.most_tokens), "--max-tokens"));
        }
        let mut view = agent.see()?;
        let before = agent.pending.as_ref().map(|pending| (pending.title.as_str(), &pending.before.page));
        let (question, masker) = (
            prompt::question(mission, &agent.memory, before, &view.page, view.picture.take()),
            agent.live.recorder().masker().clone(),
        );
        let decision = agent.live.wait_for(model.ask::<Decision>(&question, &masker))?;
        let turn = decision
            .map_err(|why| Error::failed(format!("The answer was set aside, because {why}")))
            .and_then(|decision| agent.follow(decision, view));
        match turn {
            Ok(Some(ending)) => return ending,
            Ok(None) => useless = 0,
            Err(error) if error.code.is_fatal() && !matches!(error.code, Code::Usage | Code::Refused) => {
                return Err(error);
            }
            Err(error) if useless + 1 == MOST_USELESS_ANSWERS => {
                return Err(Error::failed(format!(
                    "The model gave {MOST_USELESS_ANSWERS} answers in a row that could not be used"
                ))
                .hint(format!("The last: {}.", error.message)));
            }
            Err(error) => {
                useless += 1;
                agent.tell(error.message);
            }
        }
    }
    Err(agent.out_of(&count(mission.most_steps as usize, "step"), "--max-steps"))
}

impl Agent<'_> {
    fn out_of(&self, budget: &str, flag: &str) -> Error {
        let progress = (!self.memory.progress.is_empty()).then(|| format!("So far: {}", self.memory.progress));
        Error::new(Code::Limit, format!("The goal was not reached within {budget}"))
            .hints(progress)
            .hint(format!("{flag} allows more."))
    }

    /// For the report, and for the model's next question.
    fn tell(&mut self, event: String) {
        self.live.recorder().emit(Event::Printed { text: event.clone() });
        self.memory.history.push(shortened(&event, 300));
    }

    fn perform(&mut self, action: &str, values: Vec<(&str, Value)>) -> Result<()> {
        let action = catalog::function(action).expect("the agent names only actions of the catalog");
        self.live.perform(action, &action.bind_named(values)?).map(drop)
    }

    fn see(&mut self) -> Result<View> {
        self.live.look("Read the page", async |pilot| {
            let screen = pilot.named_screen().await?;
            let page = Page::of(pilot.scene(&screen), false);
            Ok(View { picture: pilot.numbered_picture(&screen, &page.elements).await, screen, page })
        })
    }

    /// Gives the ending, if this is one.
    fn follow(&mut self, decision: Decision, view: View) -> Result<Option<Result<()>>> {
        self.memory.update(&decision);
        if let Some(pending) = self.pending.take()
            && !self.reflect(decision.outcome, pending, &view)?
        {
            return Ok(None);
        }
        let element = || {
            let found = view.page.elements.iter().find(|element| element.index == decision.index);
            found.ok_or_else(|| Error::failed(format!("There is no element {}", decision.index)))
        };
        let (action, values) = match decision.deed {
            Deed::Done => return self.prove(&view, element()?).map(|()| Some(Ok(()))),
            Deed::GiveUp => {
                return Ok(Some(Err(Error::failed(format!("The model gave up: {}", shortened(&decision.text, 300))))));
            }
            Deed::Wait => {
                return self
                    .live
                    .look("Wait", async |pilot| pilot.wait(std::time::Duration::from_secs(1)).await)
                    .map(|()| None);
            }
            Deed::Back => ("back", Vec::new()),
            Deed::ScrollTo => ("scroll_to_find", vec![("target", Target::containing(&decision.text)?.into())]),
            Deed::Swipe => ("swipe", vec![("direction", decision.text.clone().into())]),
            Deed::Tap => self.tap(&view, element()?, decision.risky)?,
            Deed::Fill | Deed::FillSecret => self.fill(&view, element()?, &decision)?,
        };
        let title = values.iter().take(1).fold(action.to_owned(), |title, (_, value)| format!("{title} {value}"));
        if self.dead_ends.contains(&(title.clone(), view.page.to_string())) {
            return Err(Error::failed(format!("{title} was tried on this page before, and did not help")));
        }
        let lines = self.live.draft.len();
        self.perform(action, values)?;
        self.pending = Some(Pending { before: view, lines, title });
        Ok(None)
    }

    /// Returns whether the page that the model decided on is still in front.
    fn reflect(&mut self, outcome: Outcome, Pending { before, lines, title }: Pending, now: &View) -> Result<bool> {
        let old_page = before.page.to_string();
        let is_unchanged = old_page == now.page.to_string();
        match outcome {
            Outcome::WrongPage if !is_unchanged => {
                self.tell(format!("{title} led to the wrong page, so it was taken back"));
                self.perform("back", Vec::new())?;
                // If Back did not undo it, a replay must take the same way.
                if self.see()?.page.to_string() == old_page {
                    self.live.draft.truncate(lines);
                }
                self.dead_ends.push((title, old_page));
                return Ok(false);
            }
            Outcome::WrongPage | Outcome::NoChange if is_unchanged => {
                self.tell(format!("{title} changed nothing"));
                self.live.draft.truncate(lines);
                self.dead_ends.push((title, old_page));
            }
            _ => {
                self.memory.history.push(title);
                if let Some(heading) = new_heading(&before, now) {
                    self.perform("expect", vec![("target", heading.into())])?;
                }
            }
        }
        Ok(true)
    }

    fn agreed(&self, question: &str) -> Result<()> {
        if (self.mission.confirm)(question) {
            Ok(())
        } else {
            Err(Error::failed(format!("The user did not agree to this: {question}")))
        }
    }

    fn tap(
        &mut self,
        view: &View,
        element: &Element,
        is_said_to_be_risky: bool,
    ) -> Result<(&'static str, Vec<(&'static str, Value)>)> {
        if is_said_to_be_risky || Scene::from(&*view.screen).is_risky(element.node) {
            self.agreed(&format!("Tap {}, which may pay, send or delete something?", quoted(&element.label)))?;
        }
        let purpose = if element.role == Role::Switch { Purpose::Switch } else { Purpose::Tap };
        let target = ("target", self.live.element(&view.screen, element.index, Some(purpose))?.into());
        Ok(match purpose {
            Purpose::Switch => {
                ("set_checked", vec![target, ("on", Value::Bool(!view.screen[element.node].is(Flags::CHECKED)))])
            }
            _ => ("tap", vec![target]),
        })
    }

    fn fill(
        &mut self,
        view: &View,
        element: &Element,
        decision: &Decision,
    ) -> Result<(&'static str, Vec<(&'static str, Value)>)> {
        let text = match &decision.text {
            name if decision.deed == Deed::FillSecret && !self.mission.secrets.contains(name) => {
                return Err(Error::failed(format!(
                    "{} is not one of the secrets that may be typed",
                    quoted(&shortened(name, 60))
                )));
            }
            name if decision.deed == Deed::FillSecret => {
                if !view.screen[element.node].is(Flags::PASSWORD) {
                    self.agreed(&format!(
                        "Type the secret {name} into {}, which is no password field?",
                        quoted(&element.label)
                    ))?;
                }
                self.live.performer.environment.secret(name)?
            }
            // Enter may send what was typed.
            text if text.contains(char::is_control) => {
                return Err(Error::failed("A text to type cannot have a line break"));
            }
            text => text.clone(),
        };
        let target = self.live.element(&view.screen, element.index, Some(Purpose::Fill))?;
        Ok(("fill", vec![("target", target.into()), ("text", text.into())]))
    }

    /// The model's word is not enough: what it points at must hold as an expectation.
    fn prove(&mut self, view: &View, element: &Element) -> Result<()> {
        let (scene, node) = (Scene::from(&*view.screen), &view.screen[element.node]);
        let unproven = || {
            Error::failed(format!(
                "Element {} proves nothing: name a text or a switch that shows the goal is reached",
                element.index
            ))
        };
        let (target, checked) = match element.role {
            Role::Switch => {
                (scene.name(element.node, Purpose::Switch), Some(("checked", Value::Bool(node.is(Flags::CHECKED)))))
            }
            Role::Text | Role::Button => {
                (scene.name(element.node, Purpose::Tap).filter(|target| target.matcher.is_worded()), None)
            }
            Role::Field | Role::List => (None, None),
        };
        let target = target.ok_or_else(unproven)?;
        if self.live.draft.ends_with(&format!("expect({target});")) {
            return Ok(());
        }
        self.perform("expect", [("target", target.into())].into_iter().chain(checked).collect())
    }
}

/// The first text of a new page, unless it has a number in it that may be another next time.
fn new_heading(before: &View, now: &View) -> Option<Target> {
    let is_new = |element: &&Element| !before.page.elements.iter().any(|old| old.label == element.label);
    let texts = now
        .page
        .elements
        .iter()
        .filter(|element| element.role == Role::Text && now.screen[element.node].list().is_none());
    let heading =
        texts.take(2).find(is_new).filter(|_| before.page.activity != now.page.activity || now.page.dialog)?;
    let text = &now.screen[heading.node].text;
    Target::label(text)
        .ok()
        .filter(|_| text.chars().count() <= 40 && !text.contains(|c: char| c.is_numeric() || c == '•'))
}
