//! Real scripts through the Android driver against simulated phones, on a paused clock.
//!
//! Most tests run twice: with stock commands, and with the helper.

mod apps;
mod data;
mod elements;
mod evidence;
mod examples;
mod false_passes;
mod flow;
mod healing;
mod helper_faults;
mod idle;
mod logs;
mod memory;
mod mistakes;
mod moments;
mod phone;
mod real_output;
mod recording;
mod rig;
mod scrolling;
mod seeded;
mod typing;
mod values;
mod vision;
