//! Extension functions bypass the dispatch table, so the addresses that the application asks for are wrapped.
//!
//! Every argument of an OpenCL function fits a register, so one that is only passed on needs no exact type.
#![allow(unsafe_op_in_unsafe_fn)]

mod buffered_commands;
mod command_buffers;
mod enqueues;
pub mod lookup;
mod objects;
mod record_command;
mod wrappers;
