//! The second verb: two sets of outputs, under some rules, give a comparison.

pub(crate) mod comparer;
pub(crate) mod comparison;
mod detail;
pub(crate) mod digests;
pub(crate) mod pairing;
mod region;
mod suggest;

#[cfg(test)]
mod tests;
