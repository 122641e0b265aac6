//! One module for each operation, and what several of them share.

pub(crate) mod accept;
pub(crate) mod arrays;
pub(crate) mod bench;
pub(crate) mod capture;
pub(crate) mod check;
pub(crate) mod check_run;
pub(crate) mod coverage;
pub(crate) mod devices;
pub(crate) mod diff;
pub(crate) mod export;
pub(crate) mod import;
pub(crate) mod inspect;
pub(crate) mod match_references;
pub(crate) mod profile;
pub(crate) mod reduce;
mod rounding;
pub(crate) mod run;
pub(crate) mod run_kernel;
pub(crate) mod tune;
pub(crate) mod validate;

mod assignment;
pub(crate) mod batch;
mod complaints;
mod explain;
mod measure;
mod pooled;
pub(crate) mod serve;
pub(crate) mod times;
pub(crate) mod today;
mod verify;
