//! What the layer remembers of the application's OpenCL objects.

pub mod build;
pub mod command_buffers;
pub mod contents;
pub mod contexts;
pub mod events;
pub mod exec_info;
pub mod fresh;
pub mod kernel_writes;
pub mod kernels;
pub mod memory;
pub mod nd_range;
pub mod programs;
pub mod registry;
pub mod unmodelled;
pub mod writes;
