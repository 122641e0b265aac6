//! The hooks for the functions of the dispatch table.
//!
//! A hook makes the application's call once, and does its own work where a panic is caught. The parent module says
//! why its body is sound.
#![allow(unsafe_op_in_unsafe_fn)]

pub mod addressed;
pub mod binaries;
pub mod buffers;
mod build_ends;
pub mod commands;
pub mod contexts;
pub mod dispatches;
pub mod events;
pub mod group_sizes;
pub mod images;
pub mod kernels;
pub mod linking;
pub mod maps;
pub mod memory_objects;
pub mod ordering;
pub mod programs;
pub mod queues;
pub mod samplers;
pub mod shared;
pub mod tracking;
pub mod writes;
mod zero_fill;
