//! Captures, lists or times a dispatch, and reports to the launcher.

mod answer;
mod budget;
mod capture_writer;
pub mod carry_over;
pub mod checking;
pub mod command_buffers;
mod describe;
mod enqueue;
mod gates;
mod kernel_turn;
mod lazy_gate;
mod line;
pub mod listing;
pub mod new_kernels;
pub mod plan;
pub mod profile;
pub mod queue_lock;
mod record;
pub mod recorder;
pub mod scheduler;
pub mod shortage;
pub mod submit;
mod variables;
mod waiter;
