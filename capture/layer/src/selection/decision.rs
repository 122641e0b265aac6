//! Whether a dispatch is selected, and why not.

use std::fmt;

/// What the user's selection says about one dispatch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decision {
    Selected,
    OtherName,
    BeforeRange,
    PastRange,
    NoWorkItems,
    Repeated,
    OtherValues,
    Skipped,
    CountReached,
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Selected => "selected",
            Self::OtherName => "passed over, as no pattern matches its name",
            Self::BeforeRange => "passed over, as its number is before the range",
            Self::PastRange => "passed over, as its number is past the range",
            Self::NoWorkItems => "passed over, as it has no work-items",
            Self::Repeated => "passed over, as the kernel has run with these work sizes before",
            Self::OtherValues => "passed over, as only its by-value arguments are new",
            Self::Skipped => "passed over for --skip",
            Self::CountReached => "passed over, as enough dispatches of this name are selected",
        })
    }
}
