//! The ways in which a build can depart from the capture.

use serde::{Deserialize, Serialize};
use std::fmt;

/// One way in which a build departed from the capture.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum BuildWarning {
    /// The program was built without another vendor's option.
    OptionDropped {
        /// The option, such as `-cl-nv-verbose`.
        flag: String,
    },
    /// A dump's SPIR-V or binary ran, since its source needs headers that the dump does not hold.
    CompiledFormUsed,
    /// A dump's source was built without the headers that the dump does not hold.
    HeadersLeftOut,
}

impl fmt::Display for BuildWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OptionDropped { flag } => write!(f, "built without `{flag}`, which this device rejects"),
            Self::CompiledFormUsed => f.write_str(
                "the dump's source includes headers that it does not hold, so a compiled form ran in its place, \
                 and no edit of the source is tested; name their folder with -I",
            ),
            Self::HeadersLeftOut => f.write_str(
                "the dump's source includes headers that it does not hold, and was built without them; \
                 name their folder with -I",
            ),
        }
    }
}
