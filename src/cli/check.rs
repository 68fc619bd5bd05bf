//! `tapline check`.

use super::output::Answer;
use crate::base::events::{Failure, Status};
use crate::base::style::sign;
use crate::base::text::{count, printable};
use crate::base::{Code, Error, Result, draft};
use crate::report::console;
use crate::script::Library;
use crate::suite::{run, select};
use std::path::PathBuf;

const MISTAKES_SHOWN: usize = 50;

#[derive(clap::Args)]
pub struct Arguments {
    /// Scripts, folders of scripts, or patterns
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Rewrite each script as UTF-8 with plain quotes, brackets and semicolons
    #[arg(long)]
    fix: bool,
}

pub fn check(arguments: &Arguments) -> Result<Answer> {
    let (mut results, mut lines, mut total) = (Vec::new(), Vec::new(), 0);
    for select::Selection { project, paths } in select::find(&arguments.paths)? {
        let (library, mut scripts, mut mistakes) = (Library::new(project), Vec::new(), Vec::new());
        for path in &paths {
            match library.open(path) {
                Ok(script) => {
                    // A script that cannot be parsed may have been misunderstood, so it is left alone.
                    if arguments.fix && script.is_understood() && fix(path, script.clean())? {
                        lines.push(format!("Fixed {}", printable(&path.to_string_lossy())));
                    }
                    scripts.push(script);
                }
                Err(error) => mistakes.push(error.into()),
            }
        }
        total += paths.len();
        mistakes.extend(run::check(&library, &scripts));
        results.push((library, mistakes));
    }
    if total == 0 {
        return Err(Error::usage("Nothing was checked: there is no .rhai script there"));
    }
    let mut answer = match results.iter().all(|(_, mistakes)| mistakes.is_empty()) {
        true => Answer {
            text: format!("{} {} checked, and no mistakes found", sign(Status::Passed), count(total, "script")),
            json: serde_json::json!({"scripts": total}),
            exit_code: 0,
        },
        false => {
            refusal(&results.iter().map(|(library, mistakes)| (library, mistakes.clone())).collect::<Vec<_>>(), "")
        }
    };
    lines.push(answer.text);
    answer.text = lines.join("\n");
    Ok(answer)
}

/// Returns whether the file had to change. It keeps its kind of line end.
fn fix(path: &std::path::Path, clean: &str) -> Result<bool> {
    let failed = |cause| Error::io("read", path, cause);
    let (saved, real) = (std::fs::read(path).map_err(failed)?, dunce::canonicalize(path).map_err(failed)?);
    let clean = if saved.contains(&b'\r') { clean.replace('\n', "\r\n") } else { clean.to_owned() };
    if saved == clean.as_bytes() {
        return Ok(false);
    }
    draft::replace(&real, clean, false).map(|()| true)
}

/// Every mistake with its line, and the exit code for them.
pub fn refusal(results: &[(&Library, Vec<Failure>)], closing: &str) -> Answer {
    let mut all = Vec::new();
    for (library, mistakes) in results {
        let masker = library.foreseen_secrets(&Default::default());
        all.extend(mistakes.iter().map(|mistake| (library, masker.apply(mistake.clone()), masker.clone())));
    }
    let shown = all.iter().take(MISTAKES_SHOWN).map(|(library, mistake, masker)| {
        console::failure(mistake, &|file| library.loaded(file).map(|script| masker.text(script.written()).into_owned()))
    });
    let total = format!("{} to fix. {closing}", count(all.len(), "mistake"));
    let text = shown.chain([total.trim_end().to_owned()]).collect::<Vec<_>>().join("\n\n");
    let mistakes: Vec<_> = all.iter().map(|(_, mistake, _)| mistake).collect();
    Answer {
        text,
        json: serde_json::json!({"error": mistakes.first(), "mistakes": mistakes}),
        exit_code: Code::Usage.exit_code(),
    }
}
