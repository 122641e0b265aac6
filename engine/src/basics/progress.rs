//! How an operation tells its caller what is happening. The engine itself prints nothing.

use super::warning::Warning;

/// Hears of an operation as it goes, for a caller that shows progress. `T` is the result for one dispatch.
///
/// Every method does nothing by default, and `&mut ()` listens to nothing.
pub trait Progress<T: ?Sized> {
    /// This many results will follow.
    fn planned(&mut self, _total: usize) {}

    /// Work on a dispatch or a candidate begins.
    fn starting(&mut self, _what: &str) {}

    /// This many results are ready. Those that wait for an earlier one have not come to [`Self::finished`] yet.
    fn advanced(&mut self, _ready: usize) {}

    /// The next result in the order of the report is ready.
    fn finished(&mut self, _result: &T) {}

    /// There is a warning about the whole run. What the operation returns has it too.
    fn warning(&mut self, _warning: &Warning) {}
}

impl<T: ?Sized> Progress<T> for () {}
