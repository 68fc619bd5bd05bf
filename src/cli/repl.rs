//! `tapline repl`.

use super::device_options::DeviceOptions;
use super::output::{Answer, say};
use super::signals;
use super::terminal::Steps;
use crate::actions::{Value, catalog};
use crate::base::text::{printable, quoted};
use crate::base::{Code, Error, Result};
use crate::pilot::Bounds;
use crate::report::console;
use crate::screen::matching::Scene;
use crate::script::{Conversation, Host, Library};
use crate::session::folder;
use crate::suite::station::Station;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Editor};
use std::path::Path;
use std::rc::Rc;

const HELP: &str = "Type a step, such as tap(\"Sign in\"). Tab completes names and the labels on the screen.
  :ui          what is on the screen
  :save FILE   write the lines that worked as a script
  :quit        or Ctrl-D";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    device: DeviceOptions,
}

struct Assistant {
    station: Station,
    host: Host,
}

impl Assistant {
    fn screen(&self) -> Result<std::sync::Arc<crate::screen::Screen>> {
        let cancel = signals::next_interruption();
        let pilot = &mut self.host.performer().pilot;
        self.station.runtime.block_on(Bounds { cancel, deadline: None }.keep(pilot.named_screen()))
    }
}

impl Completer for Assistant {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        position: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let before = &line[..position];
        let (start, choices): (_, Vec<String>) =
            match before.rfind('"').filter(|_| before.matches('"').count() % 2 == 1) {
                Some(quote) => (
                    quote,
                    self.screen()
                        .iter()
                        .flat_map(|screen| screen.showing().map(|id| quoted(screen[id].label())))
                        .filter(|label| label != "\"\"")
                        .collect(),
                ),
                None => {
                    let name = |action: &crate::actions::Action| {
                        format!("{}{}", action.name, if action.is_property() { "" } else { "(" })
                    };
                    (
                        before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len(),
                        catalog::all().map(name).collect(),
                    )
                }
            };
        let typed = before[start..].to_lowercase();
        let fitting: std::collections::BTreeSet<_> =
            choices.into_iter().filter(|choice| choice.to_lowercase().starts_with(&typed)).collect();
        Ok((start, fitting.into_iter().collect()))
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        // An empty line gives up on an open bracket, and shows the mistake.
        let goes_on = Conversation::is_unfinished(context.input()) && !context.input().ends_with('\n');
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Assistant {}
impl rustyline::Helper for Assistant {}

pub fn converse(arguments: &Arguments) -> Result<Answer> {
    let (station, performer) = arguments.device.performer(Box::<Steps>::default(), true)?;
    let (project, masker) = (performer.environment.project.clone(), performer.environment.recorder.masker().clone());
    let history = std::env::home_dir().map(|home| home.join(".tapline_history"));
    let library = Rc::new(Library::new(project));
    let broken = |cause: ReadlineError| Error::failed(format!("The terminal cannot be read: {cause}"));
    let mut editor = Editor::<Assistant, FileHistory>::with_config(
        rustyline::Config::builder().completion_type(CompletionType::List).build(),
    )
    .map_err(broken)?;
    history.iter().for_each(|file| _ = editor.load_history(file));
    say(&format!("On {}. {HELP}", printable(&station.driver.info().id)));
    let runtime = station.runtime.clone();
    let _clock = runtime.enter();
    editor.set_helper(Some(Assistant { host: Host::new(runtime.clone(), library.clone(), performer), station }));
    let (mut conversation, mut entered) = (Conversation::default(), Vec::new());
    loop {
        let line = match editor.readline("> ") {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(cause) => return Err(broken(cause)),
        };
        _ = editor.add_history_entry(&line);
        let assistant = editor.helper().expect("it was set above");
        let said = match line.trim().split_once(' ').unwrap_or((line.trim(), "")) {
            (":quit" | ":q" | "quit" | "exit", "") => break,
            (":ui" | "ui", "") => assistant
                .screen()
                .map(|screen| crate::report::listing::listing(&screen, &Scene::from(&*screen).items(true))),
            (":save", file) => save(file.trim(), masker.script(&conversation.script())),
            (command, _) if command.starts_with(':') || command == "help" => Ok(HELP.to_owned()),
            _ => try_line(&mut conversation, &assistant.host, &library, &line, &mut entered),
        };
        match said {
            Ok(text) if text.is_empty() => {}
            Ok(text) => say(&masker.text(&text)),
            Err(error) if error.code == Code::Device => return Err(error),
            Err(error) => say(&masker.text(&console::error(&error))),
        }
    }
    if let Some(assistant) = editor.helper() {
        assistant.host.clean_up(Bounds { cancel: signals::next_interruption(), deadline: None });
        runtime.block_on(assistant.host.performer().pilot.stop());
    }
    // Only lines that worked, since one that failed may hold a password that was never recognised.
    if let Some(file) = history {
        _ = editor.clear_history();
        _ = editor.load_history(&file);
        entered.iter().filter(|line| !masker.finds(line)).for_each(|line| _ = editor.add_history_entry(line));
        _ = editor.save_history(&file);
    }
    Ok(Answer::default())
}

fn try_line(
    conversation: &mut Conversation,
    host: &Host,
    library: &Library,
    line: &str,
    worked: &mut Vec<String>,
) -> Result<String> {
    host.performer().set_bounds(Bounds { cancel: signals::next_interruption(), deadline: None });
    match conversation.enter(host, library, line) {
        Ok(value) => {
            worked.push(line.to_owned());
            let is_tap = matches!(&value, Value::Map(entries) if entries.iter().any(|(key, _)| key == "node"));
            Ok(if is_tap || matches!(value, Value::Nothing | Value::Target(_)) {
                String::new()
            } else {
                value.to_string()
            })
        }
        Err(mut failures) if failures[0].error.code == Code::Device => Err(failures.swap_remove(0).error),
        Err(failures) => {
            let source = |file: &str| library.loaded(file).map(|script| script.written().to_owned());
            Ok(failures.iter().map(|failure| console::failure(failure, &source)).collect::<Vec<_>>().join("\n"))
        }
    }
}

fn save(name: &str, (script, secrets): (String, Vec<String>)) -> Result<String> {
    let file = Path::new(name).with_extension("rhai");
    match () {
        () if name.is_empty() => Err(Error::usage("Say where to save it").hint("Write: :save tests/my_test.rhai")),
        () if script.is_empty() => Err(Error::usage("No line has worked yet")),
        () if file.exists() => {
            Err(Error::usage(format!("{} exists already", file.display())).hint("Choose another name."))
        }
        () => folder::write(&file, script).map(|()| {
            let reminders: String = secrets.iter().map(|name| format!(" Put {name}=… in .env.")).collect();
            format!("Saved {}.{reminders}", file.display())
        }),
    }
}
