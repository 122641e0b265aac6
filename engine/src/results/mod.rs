//! The result model. The JSON of `validate`, `diff` and `check` is this model as it stands.

pub(crate) mod arg;
pub(crate) mod cause;
pub(crate) mod check;
pub(crate) mod coverage;
pub(crate) mod details;
pub(crate) mod differences;
pub(crate) mod dispatch;
pub(crate) mod fault;
pub(crate) mod reduction;
pub(crate) mod report;
pub(crate) mod verdict;
