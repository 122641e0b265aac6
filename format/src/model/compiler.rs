//! What a device's compiler adds to every source.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What is known of the compiler that built a program. The default knows nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Compiler {
    /// Whether conditions on its own macros hold, such as `defined(cl_khr_fp16)`. The first key is the build options
    /// that it was asked under, since those can change its macros.
    pub conditions: BTreeMap<String, BTreeMap<String, bool>>,
}

impl Compiler {
    pub fn is_unknown(&self) -> bool {
        *self == Self::default()
    }
}
