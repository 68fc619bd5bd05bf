//! The adb services of the demo phone.

mod activity_commands;
mod commands;
mod dumps;
mod files;
mod helper;
mod screen_commands;
mod shell;
mod words;

pub use helper::RunningHelper;

use super::Demo;
use crate::wire::Stream;
use tokio::io::DuplexStream;

pub fn open(demo: &Demo, service: &str) -> Option<Stream> {
    let (ours, theirs): (DuplexStream, _) = tokio::io::duplex(256 << 10);
    let (name, argument) = service.split_once(':')?;
    let (demo, line) = (demo.clone(), argument.to_owned());
    match name.split(',').next()? {
        "shell" | "exec" => drop(tokio::spawn(shell::serve(demo, ours, line, shell::Mode::of(name)))),
        "sync" => drop(tokio::spawn(files::serve(demo, ours))),
        "localabstract" => helper::accept(demo, ours, argument)?,
        _ => return None,
    }
    Some(Box::new(theirs))
}
