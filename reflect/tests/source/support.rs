//! What the tests share.

use clreplay_compare::Type;
use clreplay_format::DeviceRecord;
use clreplay_reflect::{HeaderSearch, Reflection, gather_headers};

/// What a source without headers declares.
pub fn reflect(source: &str, options: &str) -> Reflection {
    let program = gather_headers(source.into(), options, &HeaderSearch::default()).program;
    Reflection::of(&program, &DeviceRecord::default())
}

/// The type that a source declares under a name.
pub fn declared_type(source: &str, name: &str) -> Option<Type> {
    reflect(source, "").resolve("", name)
}
