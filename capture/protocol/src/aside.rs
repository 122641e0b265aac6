//! What the layer tells the launcher beside its events.

use crate::event::Member;
use crate::observation::{Interest, Observation};
use serde::{Deserialize, Serialize};

/// A message that the listener keeps, and that is no [`Event`](crate::Event), whose variants are released and so cannot grow.
#[derive(Serialize, Deserialize)]
pub(crate) enum Aside {
    Joined(Member),
    OtherValues {
        kernel: String,
    },
    Observed(Observation),
    /// None takes back what was said of the capture.
    Interest {
        folder: String,
        interest: Option<Interest>,
    },
}
