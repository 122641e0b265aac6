//! What the tests share.

use clreplay_compare::Type;
use clreplay_format::{DeviceRecord, Program};
use clreplay_reflect::{HeaderSearch, Reflection, gather_headers};

/// The program of a source without headers.
pub fn program(source: &str, options: &str) -> Program {
    gather_headers(source.into(), options, &HeaderSearch::default()).program
}

/// What a source without headers declares.
pub fn reflect(source: &str, options: &str) -> Reflection {
    Reflection::of(&program(source, options), &DeviceRecord::default())
}

/// The type that a source declares under a name.
pub fn declared_type(source: &str, name: &str) -> Option<Type> {
    reflect(source, "").resolve("", name)
}
