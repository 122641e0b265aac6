//! What the tests share: a folder to work in, the runtimes, and what a command left behind.

#[macro_use]
mod environment;

mod cases;
mod files;
mod outcome;
mod panics;
mod programs;
mod running;
mod runtime;
mod scene;

pub use cases::{Failures, check_each};
pub use environment::{ROOT, installed, note, skip, soaking, tool};
pub use files::{files_under, write_or_remove};
pub use outcome::{Outcome, without_times};
#[allow(unused_imports, reason = "for tests that start a program of the corpus without a scene")]
pub use programs::corpus;
pub use running::{Running, TEMPORARY, wait_until};
pub use runtime::Runtime;
pub use scene::Scene;
