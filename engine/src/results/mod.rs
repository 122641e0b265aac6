//! The result model. The JSON of `validate` and `diff` is this model as it stands.

pub(crate) mod arg;
pub(crate) mod differences;
pub(crate) mod dispatch;
pub(crate) mod report;
pub(crate) mod verdict;
