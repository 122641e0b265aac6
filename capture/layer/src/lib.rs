//! The library inside the application. It tracks OpenCL objects and records dispatches.
//!
//! [`boundary`] holds everything that touches a raw pointer: the two entrances, the hooks, and our own calls to the
//! driver. The rest is safe Rust. `docs/architecture.md` explains how a snapshot is ordered.
#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod boundary;
mod command_buffers;
mod describe;
mod dispatch;
mod events;
mod fence;
mod jobs;
mod kernels;
mod memory;
mod passed_over;
mod profile;
mod programs;
mod record;
mod recorder;
mod registry;
mod selection;
