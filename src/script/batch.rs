//! hon's batch format: one command on each line of a `.hon` file. No line ever reaches a shell of this machine.

use super::check::SEARCHES;
use super::words::{self, Call, Reading};
use super::{Host, Script};
use crate::base::events::{Event, Failure, Location};
use crate::base::secret_names::names_password;
use crate::base::text::{offer, parse_duration};
use crate::base::{Error, Result};
use crate::report::listing::listing;
use crate::screen::matching::Scene;
use crate::screen::saved;
use clap::{Arg, ArgAction, Command};
use std::time::Duration;

const SETTINGS: [&str; 2] = ["timeout", "continue-on-error"];
const MOST_GAPS_IN_A_TARGET: usize = 40;

pub fn is_batch(file: &str) -> bool {
    file.to_lowercase().ends_with(".hon")
}

pub(super) struct Line {
    pub place: Location,
    pub does: Does,
    /// Whether the batch goes on if this line fails.
    goes_on: bool,
}

pub(super) enum Does {
    Perform(Call),
    Show { all: bool },
    Dump,
    NameDevice,
    Run(String),
}

/// Quotes group words, and a backslash outside single quotes keeps the next character as it is.
fn split(line: &str) -> Result<Vec<String>> {
    let (mut words, mut word, mut closer, mut letters) = (Vec::new(), None::<String>, None, line.chars());
    while let Some(letter) = letters.next() {
        match (letter, closer) {
            _ if closer == Some(letter) => closer = None,
            ('\\', None | Some('"' | '”')) => word.get_or_insert_default().push(letters.next().unwrap_or('\\')),
            ('"' | '\'', None) => (closer, word) = (Some(letter), word.or(Some(String::new()))),
            ('“', None) if word.is_none() => (closer, word) = (Some('”'), Some(String::new())),
            ('‘', None) if word.is_none() => (closer, word) = (Some('’'), Some(String::new())),
            (_, None) if letter.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    match closer {
        Some(closer) => Err(Error::usage(format!("A closing {closer} is missing"))
            .hint("Put a text that has an apostrophe in double quotes: tap \"Don't allow\".")),
        None => Ok(words.into_iter().chain(word).collect()),
    }
}

/// What a `fill` line puts into a password field, with its backslashes, and also if the line cannot be read.
pub(super) fn password_as_written(line: &str) -> Option<String> {
    let mut gaps = line.match_indices(char::is_whitespace).take(MOST_GAPS_IN_A_TARGET);
    let (words, rest) =
        gaps.find_map(|(at, _)| Some((split(&line[..at]).ok().filter(|it| it.len() == 2)?, &line[at..])))?;
    let typed = rest.trim().trim_start_matches("-- ").split(" --").next()?.trim_matches(['"', '\'', '“', '”']);
    (words[0].eq_ignore_ascii_case("fill") && names_password(&words[1]) && !typed.starts_with("--"))
        .then(|| typed.to_owned())
}

/// As hon counts, a bare number is milliseconds.
fn time(text: &str) -> Result<Duration> {
    parse_duration(&if text.trim().parse::<f64>().is_ok() { format!("{text}ms") } else { text.to_owned() })
}

fn grammar() -> Command {
    let flag = |name: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let others = [
        Command::new("ui").arg(flag("all")),
        Command::new("dump"),
        Command::new("devices").alias("doctor").arg(flag("verbose").short('v')),
        Command::new("run").arg(Arg::new("file").required(true)),
    ];
    Command::new("hon")
        .no_binary_name(true)
        .disable_help_flag(true)
        .disable_help_subcommand(true)
        .subcommand_required(true)
        .args([flag("json").global(true), Arg::new("timeout").long("timeout").global(true)])
        .subcommands(words::commands().chain(others))
}

#[derive(Default)]
struct Settings {
    timeout: Option<Duration>,
    goes_on: bool,
}

impl Settings {
    fn set(&mut self, setting: &str) -> Result<()> {
        let (name, value) = setting.split_once('=').unwrap_or((setting, "true"));
        match (name.to_lowercase().as_str(), value.to_lowercase().parse()) {
            ("timeout", _) => self.timeout = Some(time(value)?),
            ("continue-on-error", Ok(goes_on)) => self.goes_on = goes_on,
            ("continue-on-error", _) => return Err(Error::usage("continue-on-error can only be true or false")),
            _ => return Err(Error::usage(format!("{name} is not a setting")).hint(offer(name, &SETTINGS))),
        }
        Ok(())
    }

    /// `None` for a line that only changes a setting.
    fn read(&mut self, grammar: &mut Command, line: &str) -> Result<Option<Does>> {
        let mut words = split(line)?;
        words.iter_mut().take(1).for_each(|command| *command = command.to_lowercase());
        if words.first().is_some_and(|command| command == "set") {
            return self.set(&words[1..].concat()).map(|()| None);
        }
        let matches = grammar.try_get_matches_from_mut(words).map_err(|cause| {
            let cause = cause.to_string();
            let mut lines = cause.lines().map(str::trim).take_while(|line| !line.starts_with("Usage:"));
            let first = lines.next().unwrap_or_default().trim_start_matches("error: ").replace("subcommand", "command");
            Error::usage(format!("This line cannot be read: {first}"))
                .hints(lines.filter(|line| !line.is_empty()).map(|line| line.replace("subcommand", "command")))
        })?;
        let (name, given) = matches.subcommand().expect("the grammar requires a command");
        let timeout = given.get_one::<String>("timeout").map(|text| time(text)).transpose()?.or(self.timeout);
        Ok(Some(match name {
            "ui" => Does::Show { all: given.get_flag("all") },
            "dump" => Does::Dump,
            "devices" => Does::NameDevice,
            "run" => Does::Run(given.get_one::<String>("file").cloned().unwrap_or_default()),
            _ if SEARCHES.contains(&name.replace('-', "_").as_str()) => {
                return Err(Error::usage(format!("{name} checks nothing here, because a batch cannot use its answer"))
                    .hint("To fail when it is not there, write wait or expect-log; for the opposite, wait --gone."));
            }
            _ => Does::Perform(words::read(name, given, Reading { loosely: true, timeout })?),
        }))
    }
}

/// The lines that do something, and the faults of the others.
pub(super) fn parse(file: &str, text: &str) -> (Vec<Line>, Vec<Failure>) {
    let (mut grammar, mut settings, mut lines, mut faults) = (grammar(), Settings::default(), Vec::new(), Vec::new());
    for (number, written) in (1..).zip(text.lines()) {
        let line =
            written.trim_matches(|letter: char| letter.is_whitespace() || ['\u{feff}', '\u{200b}'].contains(&letter));
        if line.is_empty() || line.starts_with(['#', '＃']) {
            continue;
        }
        let column = 1 + written[..written.find(line).unwrap_or(0)].chars().count();
        let place = Location { file: file.to_owned(), line: number, column, length: line.chars().count() };
        match settings.read(&mut grammar, line) {
            Ok(does) => lines.extend(does.map(|does| Line { place, does, goes_on: settings.goes_on })),
            Err(error) => faults.push(Failure::at(Some(place), error)),
        }
    }
    (lines, faults)
}

impl Host {
    /// Gives the failures, the first one first.
    pub(super) fn run_batch(&self, script: &Script) -> Vec<Failure> {
        let mut failures = Vec::new();
        for line in &script.batch {
            let failed = self.run_line(line);
            let stops = failed.iter().any(|failure| !line.goes_on || failure.error.code.is_fatal());
            failures.extend(failed);
            if stops {
                break;
            }
        }
        failures
    }

    fn run_line(&self, line: &Line) -> Vec<Failure> {
        let place = Some(line.place.clone());
        let (runtime, mut performer) = (self.runtime(), self.performer());
        let mut look =
            |title| runtime.block_on(performer.look(title, place.clone(), async |pilot| pilot.named_screen().await));
        let said = match &line.does {
            Does::Show { all } => look("ui").map(|screen| Some(listing(&screen, &Scene::from(&*screen).items(*all)))),
            Does::Dump => look("dump").map(|screen| Some(saved::to_json(&screen).to_string())),
            Does::NameDevice => look("device").map(|_| Some(performer.pilot.driver().info().to_string())),
            Does::Perform(Call { action, args }) => runtime
                .block_on(performer.perform(action, args, place))
                .map(|value| (!action.is_chainable()).then(|| value.plain())),
            Does::Run(file) => {
                drop(performer);
                return self.run_other_batch(file, &line.place);
            }
        };
        if let Ok(Some(text)) = &said {
            performer
                .environment
                .recorder
                .emit(Event::Printed { text: anstream::adapter::strip_str(text).to_string() });
        }
        said.err().map(|failure| *failure).into_iter().collect()
    }

    fn run_other_batch(&self, file: &str, caller: &Location) -> Vec<Failure> {
        let mut failures = match self.library().batch(file) {
            Ok(script) => {
                self.performer().environment.recorder.save_import(script.file(), script.written());
                self.run_batch(&script)
            }
            Err(error) => vec![error.into()],
        };
        failures.iter_mut().for_each(|failure| failure.trace.push(caller.clone()));
        failures
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn titles(text: &str) -> Vec<String> {
        let (lines, faults) = parse("a.hon", text);
        let title =
            |line: Line| if let Does::Perform(call) = line.does { call.args.title() } else { "other".to_owned() };
        lines.into_iter().map(title).chain(faults.into_iter().map(|fault| fault.error.message)).collect()
    }

    #[test]
    fn each_of_hons_forms_becomes_an_action() {
        let cases = [
            ("tap 540,860", "tap(540, 860)"),
            ("TAP\u{3000}“Sign in” --first", r#"tap(loosely("Sign in").nth(1))"#),
            ("long-tap #1 --hidden", r##"long_press(loosely("#1").or_hidden())"##),
            (r#"fill '[id=a]' "$(x) `y`; \"z\"""#, r#"fill("[id=a]", "$(x) `y`; \"z\"")"#),
            ("fill PIN 0123", r#"fill(loosely("PIN"), "0123")"#),
            ("wait 加载中 --gone --timeout 1500", r#"expect_gone(loosely("加载中"), #{timeout: "1500ms"})"#),
            ("set timeout = 15s\nwait a", r#"expect(loosely("a"), #{timeout: "15s"})"#),
            ("swipe 540 1800 540 1000 800", r#"swipe(540, 1800, 540, 1000, #{duration: "1s"})"#),
            ("drag 1 2 3 4 600", "drag([1, 2], [3, 4])"),
            ("app start com.a Entry", r#"launch("com.a/Entry")"#),
            ("screenshot out/a.png", r#"screenshot("a", #{file: "out/a.png"})"#),
            ("tap Don't", "A closing ' is missing"),
            ("exists a", "exists checks nothing here, because a batch cannot use its answer"),
            ("set timout=3", "timout is not a setting"),
            ("tapp x", "This line cannot be read: unrecognized command 'tapp'"),
        ];
        for (line, title) in cases {
            assert_eq!(titles(line), [title]);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn quoted_words_come_back_as_they_were(words in prop::collection::vec("[ a'\"\\\\#$`;“”中]{0,8}", 0..5)) {
            let quote = |word: &String| format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""));
            prop_assert_eq!(split(&words.iter().map(quote).collect::<Vec<_>>().join(" ")).unwrap(), words);
        }

        #[test]
        fn any_line_is_a_step_or_a_fault(line in "(tap|swipe|drag|app|wait|fill|run)( [-a-z0-9,'\"\\[\\]=%]{0,6}){0,6}") {
            prop_assert_eq!(titles(&line).len(), 1);
        }
    }
}
