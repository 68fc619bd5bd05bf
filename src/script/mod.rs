//! The Rhai host: reading scripts as people type them, checking them, and running them on the catalog.

mod batch;
mod bindings;
pub mod check;
mod convert;
mod errors;
mod flow;
mod header;
mod host;
mod language;
mod library;
mod repl;
mod resume;
mod secrets;
mod semicolons;
mod source;
mod tokens;
pub mod words;

pub use batch::is_batch;
pub use bindings::parse_target;
pub use header::Header;
pub use host::Host;
pub use library::{LARGEST_SCRIPT_MB, Library, Script};
pub use repl::Conversation;
pub use secrets::typed_password;

/// Rhai's interpreter recurses, and needs this much stack at the limits of depth.
pub const STACK_SIZE: usize = 32 << 20;
