//! What a dispatch has done to its arguments, as far as races need to know.

use super::held::Held;
use clreplay_protocol::PartyDispatch;
use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

/// Has a dispatch's effects once its kernel has ended, which may be before or after its enqueue returns.
pub type EffectsSlot = Arc<OnceLock<Effects>>;

pub struct Effects {
    pub(super) number: u64,
    /// Whether the user's patterns match its kernel.
    pub(super) is_wanted: bool,
    /// Equal for dispatches with the same sizes and values.
    pub(super) launch: u64,
    pub(super) args: Vec<ArgEffect>,
    pub(super) capture: Weak<Held>,
}

impl Effects {
    /// `start` is where the argument lies in its buffer, and `folder` names the capture.
    pub(super) fn as_party(&self, argument: usize, start: usize, folder: Option<String>) -> PartyDispatch {
        PartyDispatch { number: self.number, argument, argument_name: self.args[argument].name.clone(), start, folder }
    }
}

pub(super) struct ArgEffect {
    pub name: String,
    /// From the first byte that changed to the last.
    pub changed: Option<Range<usize>>,
    /// Whether it is likely to have stored what was there already, as zeros into a new buffer.
    pub may_store_unseen: bool,
}
