//! Numbers the dispatches, and decides which to capture.

pub mod decision;
pub mod numbering;
pub mod passed_over;
pub mod selector;
#[cfg(test)]
mod tests;
