//! Running scripts: one in its RunSession, or many on many devices.

pub mod doctor;
pub mod live;
pub mod merge;
pub mod queue;
pub mod run;
pub mod select;
pub mod setup;
pub mod station;
