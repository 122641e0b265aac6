//! What a device's compiler adds to every source.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What is known of the compiler that built a program. The default knows nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Compiler {
    /// The macros that it defines by itself, with their values.
    pub macros: BTreeMap<String, String>,
}

impl Compiler {
    pub fn is_unknown(&self) -> bool {
        *self == Self::default()
    }
}
