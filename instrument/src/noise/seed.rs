//! What steers one run of a noisy program.

/// Denormals become zero.
pub(super) const FLUSHES: u32 = 1;
/// Each built-in function errs by its whole bound, and to one side. Errors of real ones do not average out either.
pub(super) const LEANS: u32 = 2;
/// With [`LEANS`]: they all err away from zero, or all towards it.
pub(super) const LEANS_OUT: u32 = 4;
pub(super) const LEANS_IN: u32 = 8;
const MODE_BITS: u32 = 4;

/// The last argument of every kernel of a noisy program.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Seed(u32);

impl Seed {
    /// No noise at all.
    pub const QUIET: Self = Self(0);

    /// The seed of a noisy run, counted from 1. The first four already show each kind of noise.
    pub fn of_run(number: u32) -> Self {
        let mode = match (number, number % 4) {
            (1, _) => LEANS | LEANS_OUT,
            (2, _) => LEANS | LEANS_IN,
            (_, 3) => FLUSHES,
            (_, 0) => LEANS,
            _ => 0,
        };
        Self(number << MODE_BITS | mode)
    }

    /// The argument's value, a `uint`.
    pub fn bytes(self) -> Vec<u8> {
        self.0.to_le_bytes().into()
    }
}
