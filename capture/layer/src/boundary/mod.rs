//! The way down: OpenCL's C interface, and the layer's own calls to the driver as safe functions.
//!
//! Safety, for all of this module: handles go only to the driver that gave them.
#![allow(non_snake_case, clippy::too_many_arguments)]

pub mod access;
pub mod addressed;
pub mod api;
pub mod context;
pub mod device;
pub mod device_memory;
pub mod event;
mod fill;
pub mod host_memory;
pub mod image_info;
pub mod limits;
pub mod memory_info;
mod owned;
mod pieces;
pub mod pointers;
pub mod program;
mod query;
pub mod queue;
pub mod side_queue;
pub mod snapshot;
mod stream;
pub mod table;
pub mod types;
