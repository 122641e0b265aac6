//! A C program that replays one dispatch and checks its result, for people who do not have clreplay.

mod arguments;
mod comparison;
mod data;
mod memory;
mod program;
mod project;
mod readme;
mod syntax;

pub(crate) use project::{refusal, write};
