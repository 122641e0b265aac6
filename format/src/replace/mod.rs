//! Replacing a capture, without touching anything else in its folder.

mod operation;
pub(crate) mod pending;

pub(crate) use operation::finish_pending;
pub use operation::replace_capture;
