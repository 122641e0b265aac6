//! Functions that are fetched by address bypass the dispatch table, so the addresses that the application asks for are wrapped.
//!
//! Every argument of an OpenCL function fits a register, so one that is only passed on needs no exact type.
#![allow(unsafe_op_in_unsafe_fn)]

mod buffered_commands;
mod command_buffers;
pub mod core_functions;
mod enqueues;
pub mod lookup;
mod objects;
mod record_command;
mod unknown;
mod unmodelled;
mod wrappers;
