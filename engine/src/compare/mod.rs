//! The second verb: two sets of outputs, under some rules, give a comparison.

pub(crate) mod comparer;
pub(crate) mod comparison;
mod detail;
pub(crate) mod digests;
pub(crate) mod judge;
pub(crate) mod matching;
pub(crate) mod measurement;
mod noise_fit;
mod ordering;
mod padding;
pub(crate) mod pairing;
pub(crate) mod spans;
mod suggest;
pub(crate) mod text;

#[cfg(test)]
mod tests;
