//! What is known of where a binary came from.

use clreplay_format::Program;

#[derive(Debug, Clone)]
pub enum Origin {
    Unknown,
    One(Program),
    /// Different programs have made these bytes. They may differ in code that only another device compiles, and
    /// nothing tells which of them the application means.
    Several,
}
