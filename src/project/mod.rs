//! A user's project: its folder, `tapline.toml`, `.env` and data files.

mod config;
mod dotenv;
pub mod fixes;
pub mod resources;
pub mod rows;

pub use config::Config;

use crate::base::mask::Masker;
use crate::base::secret_names::is_secret_by_name;
use crate::base::text::{nearest, quoted, read_file};
use crate::base::{Error, Result, draft};
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Component, Path, PathBuf};

/// Masking a shorter value, as that of `DEBUG=1`, would blot out too much.
const SHORTEST_SECRET: usize = 6;
pub const CONFIG_FILE: &str = "tapline.toml";

#[derive(Clone, Debug)]
pub struct Project {
    /// Absolute, with links resolved.
    pub root: PathBuf,
    pub config: Config,
}

impl Project {
    /// The project that a file or folder belongs to: the nearest folder above with a `tapline.toml`, else the
    /// working folder if it is above, else the folder itself.
    pub fn around(path: &Path) -> Result<Self> {
        let path = dunce::canonicalize(path).map_err(|_| missing(path, &path.to_string_lossy()))?;
        let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        if let Some(root) = folder.ancestors().find(|above| above.join(CONFIG_FILE).is_file()) {
            return Self::at(root.to_owned());
        }
        // A top folder such as `/` would put the whole disk within a script's reach.
        let working =
            dunce::canonicalize(".").ok().filter(|working| folder.starts_with(working) && working.parent().is_some());
        Ok(Self { root: working.unwrap_or_else(|| folder.to_owned()), config: Config::default() })
    }

    /// `root` is absolute, with links resolved. It need not have a `tapline.toml`.
    pub fn at(root: PathBuf) -> Result<Self> {
        let file = root.join(CONFIG_FILE);
        Ok(Self { config: if file.is_file() { Config::load(&file)? } else { Config::default() }, root })
    }

    /// For a server: exactly the folder that was `named`, or else the project around the working folder. The home
    /// folder and the top of a disk are refused, since every file would be in reach.
    pub fn to_serve(named: Option<&Path>) -> Result<Self> {
        let project = match named {
            Some(folder) if folder.is_dir() => {
                Self::at(dunce::canonicalize(folder).map_err(|cause| Error::io("open", folder, cause))?)?
            }
            Some(other) => return Err(Error::usage(format!("{} is no folder", other.display()))),
            None => Self::around(Path::new("."))?,
        };
        let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        if project.root.parent().is_none() || home.as_ref() == Some(&project.root) {
            return Err(Error::usage(format!("{} is too wide to be a project", project.root.display()))
                .hint("Name a folder for the scripts and reports with --project DIR. `tapline init DIR` makes one."));
        }
        Ok(project)
    }

    /// The file that a script names. It must exist and, links included, lie inside the project.
    pub fn file(&self, name: &str) -> Result<PathBuf> {
        let path = self.place_for(name)?;
        dunce::canonicalize(&path).map_err(|_| {
            missing(&path, name).hint(format!("Files are named from the project's folder, {}.", self.root.display()))
        })
    }

    /// Where a file of this name is or would be, if that is inside the project, links included.
    pub fn place_for(&self, name: &str) -> Result<PathBuf> {
        let outside = || {
            Error::usage(format!("{} is outside the project", quoted(name)))
                .hint(format!("Only files under {} can be used, named from there.", self.root.display()))
        };
        let mut path = self.root.clone();
        for part in PathBuf::from(name.replace('\\', "/")).components() {
            match part {
                Component::Normal(part) => path.push(part),
                Component::CurDir => {}
                Component::ParentDir if path != self.root => _ = path.pop(),
                _ => return Err(outside()),
            }
            if path.is_symlink() {
                path =
                    dunce::canonicalize(&path).ok().filter(|real| real.starts_with(&self.root)).ok_or_else(outside)?;
            }
        }
        Ok(path)
    }

    /// A path from the project's root, with forward slashes.
    pub fn name_of(&self, path: &Path) -> String {
        let real = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        real.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace('\\', "/")
    }

    /// From the environment, or else from `.env`.
    pub fn secret(&self, name: &str) -> Result<String> {
        let from_environment =
            (!name.is_empty() && !name.contains(['=', '\0'])).then(|| std::env::var(name).ok()).flatten();
        // CI systems give an empty value for a secret that was never set.
        from_environment.filter(|value| !value.is_empty()).map_or_else(
            || self.saved_secret(name).map_err(|error| error.hint("An environment variable of that name works too.")),
            Ok,
        )
    }

    /// For a caller that shows screens to a model or records from them, where an earlier run may have typed any value of `.env`.
    pub fn masker_of_saved_secrets(&self) -> Result<Masker> {
        let masker = Masker::default();
        self.saved_secrets()?
            .filter(|(name, value)| value.len() >= SHORTEST_SECRET || is_secret_by_name(name, value))
            .for_each(|(name, value)| masker.name(&value, &name));
        Ok(masker)
    }

    fn saved_secrets(&self) -> Result<impl Iterator<Item = (String, String)>> {
        let file = self.root.join(".env");
        Ok(if file.is_file() { dotenv::load(&file)? } else { Default::default() }.into_iter())
    }

    /// Adds a value to `.env`, which git is told to leave out, and gives the name that `secret` knows it by.
    pub fn keep_secret(&self, value: &str, wanted_name: &str) -> Result<String> {
        if value.is_empty() || value.contains(['\n', '\r']) {
            return Err(Error::usage("A secret must be one line, and not an empty one"));
        }
        let (file, ignored) = (self.place_for(".env")?, self.place_for(".gitignore")?);
        let saved: std::collections::BTreeMap<_, _> = self.saved_secrets()?.collect();
        if let Some(name) = saved.keys().find(|name| self.secret(name).is_ok_and(|known| known == value)) {
            return Ok(name.clone());
        }
        if crate::session::git::is_tracked(&file) {
            return Err(Error::usage("The secret was not kept, because .env is in git and would be committed with it")
                .hint("Take the file out with `git rm --cached .env`, then do this step again."));
        }
        let mut names =
            (1..).map(|number| if number == 1 { wanted_name.to_owned() } else { format!("{wanted_name}_{number}") });
        let name = names.find(|name| !saved.contains_key(name) && std::env::var_os(name).is_none()).unwrap_or_default();
        ignore(&ignored, ".env")?;
        let old = if file.exists() { read_file(&file, 1)? } else { String::new() };
        draft::replace(&file, format!("{old}{}", next_line(&old, &format!("{name}='{value}'"))), true).map(|()| name)
    }

    /// From `.env`.
    pub fn saved_secret(&self, name: &str) -> Result<String> {
        let file = self.root.join(".env");
        let values: std::collections::BTreeMap<_, _> = self.saved_secrets()?.collect();
        values.get(name).filter(|value| !value.is_empty()).cloned().ok_or_else(|| {
            let similar = nearest(name, values.keys().map(String::as_str)).filter(|similar| *similar != name);
            Error::usage(format!("The secret {name} is not set, or is empty"))
                .hints(similar.map(|similar| format!("Did you mean {similar}?")))
                .hint(format!("Put the line {name}=… in {}.", file.display()))
        })
    }
}

/// Adds a pattern to a `.gitignore`, in whatever encoding, unless it is sure to hold already.
pub fn ignore(file: &Path, pattern: &str) -> Result<()> {
    let failed = |cause| Error::io("add to", file, cause);
    let (mut file, mut old) =
        (File::options().read(true).append(true).create(true).open(file).map_err(failed)?, Vec::new());
    file.read_to_end(&mut old).map_err(failed)?;
    let old = String::from_utf8_lossy(&old);
    if old.lines().rfind(|line| *line == pattern || line.starts_with('!')) == Some(pattern) {
        return Ok(());
    }
    file.write_all(next_line(&old, pattern).as_bytes()).map_err(failed)
}

/// What adds `line` to a file that holds `old`.
fn next_line(old: &str, line: &str) -> String {
    let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if old.is_empty() || old.ends_with('\n') { "" } else { end };
    format!("{gap}{line}{end}")
}

/// Says that `path`, which the user called `name`, does not exist, and offers its nearest neighbour.
pub fn missing(path: &Path, name: &str) -> Error {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let others: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    // Notepad adds .txt, and people leave .rhai out.
    let longer = others.iter().find(|other| other.starts_with(&format!("{wanted}."))).map(String::as_str);
    let hint = match longer.or_else(|| nearest(&wanted, others.iter().map(String::as_str))) {
        Some(meant) => format!("Did you mean {}{meant}?", name.strip_suffix(&*wanted).unwrap_or_default()),
        None => "Check its name and its folder.".to_owned(),
    };
    Error::usage(format!("There is no file {name}")).hint(hint)
}
