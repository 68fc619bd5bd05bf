//! tapline as tools for an AI agent: over MCP, or one call at a time from the command line.

mod audit;
mod desk;
mod hub;
mod input;
mod permit;
mod reply;
mod server;
mod stdio;
pub mod tools;

pub use hub::{Hub, Settings};
pub use reply::Reply;
pub use server::{describe, serve_http, serve_stdio};
