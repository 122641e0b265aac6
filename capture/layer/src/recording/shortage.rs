//! Gives up in time if memory is too short for the layer's copies of a program.

use super::recorder::with_recorder;
use crate::boundary::host_memory;

/// The bytes that one byte of a source takes once it is split into tokens.
const SOURCE_GROWTH: usize = 64;
/// A binary or SPIR-V is copied for the program, for its build, and for a capture.
const BINARY_COPIES: usize = 3;

/// Whether the layer can keep a source of this size. If not, the recording ends.
pub fn can_keep_source(size: usize) -> bool {
    can_afford(size.saturating_mul(SOURCE_GROWTH))
}

/// Whether the layer can keep a binary or SPIR-V of this size. If not, the recording ends.
pub fn can_keep_binary(size: usize) -> bool {
    can_afford(size.saturating_mul(BINARY_COPIES))
}

fn can_afford(size: usize) -> bool {
    let Err(error) = host_memory::require(size) else { return true };
    with_recorder(|recorder| recorder.fail(format_args!("cannot record a program: {error}")));
    false
}
