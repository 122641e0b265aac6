//! Numbers the dispatches, and decides which to capture.

mod combination;
pub mod decision;
mod list_quota;
pub mod numbering;
pub mod passed_over;
pub mod selector;
#[cfg(test)]
mod tests;
pub mod uniqueness;
pub mod values;
pub mod variety;
