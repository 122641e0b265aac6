//! Bounds on what a capture may declare. They lie far above real use, and are checked before allocating.

const MIB: u64 = 1 << 20;

pub const MANIFEST_BYTES: u64 = 32 * MIB;
/// The bytes of all the files of one program together.
pub const PROGRAM_BYTES: u64 = 256 * MIB;
pub const PROGRAM_FILES: usize = 4096;
/// The levels of libraries inside libraries.
pub const LINK_DEPTH: usize = 16;
pub const ARGUMENTS: usize = 4096;
pub const VALUE_BYTES: usize = 1 << 16;
pub const NAME_BYTES: usize = 4096;
pub const ALLOCATIONS: usize = 65_536;
/// The bytes of all the memory of one dispatch together.
pub const MEMORY_BYTES: u64 = 256 * 1024 * MIB;
/// Dispatches that are replayed first, to set program-scope variables.
pub const EARLIER_DISPATCHES: usize = 1024;
/// Dispatches under the paths of one command.
pub const DISPATCHES: usize = 1_000_000;
/// The ranges of one dispatch's memory that are recorded as never written.
pub const UNWRITTEN_RANGES: usize = 65_536;
