//! What an action does to the device, and whether its caller may do that.

use crate::base::{Code, Error, Result};
use crate::screen::choose::Purpose;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// Leaves the device as it is.
    Looks,
    /// Touches its target.
    Touches(Purpose),
    Changes,
    /// Changes what cannot be put back.
    Needs(Power),
}

/// Something that a user's own script may do, and an agent only when it is allowed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Power {
    /// Any command on the device, which includes all the others
    Shell,
    /// Removing apps
    Uninstall,
    /// Deleting an app's data
    ClearData,
    /// Deleting or overwriting files
    Delete,
    /// Phone calls
    Calls,
    /// Sending messages
    Messages,
}

impl Power {
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

/// Who asks for the actions.
#[derive(Clone, Debug, Default)]
pub enum Caller {
    /// A script that the user chose to run. It reaches the files of its project.
    #[default]
    Script,
    /// The user at a terminal, who may name any file.
    Person,
    Agent(Leash),
}

/// The limits on an agent, and on every script that it runs.
#[derive(Clone, Debug, Default)]
pub struct Leash {
    pub allowed: Vec<Power>,
    pub read_only: bool,
    pub dry_run: bool,
}

impl Caller {
    pub fn is_agent(&self) -> bool {
        matches!(self, Self::Agent(_))
    }

    pub fn is_dry_run(&self) -> bool {
        matches!(self, Self::Agent(leash) if leash.dry_run)
    }

    /// `what` starts the sentence of the refusal.
    pub fn permits(&self, what: &str, effect: Effect) -> Result<()> {
        let Self::Agent(leash) = self else { return Ok(()) };
        let refuse = |why: &str, flag: String| {
            Err(Error::new(Code::Refused, format!("{what} is refused: {why}"))
                .hint(format!("Only the user can change that, by starting tapline {flag}.")))
        };
        match effect {
            Effect::Looks => Ok(()),
            _ if leash.read_only => refuse("this server only looks", "without --read-only".to_owned()),
            Effect::Needs(power) if !leash.allowed.contains(&power) => {
                refuse("it is off for agents", format!("with --allow {}", power.name()))
            }
            _ => Ok(()),
        }
    }
}
