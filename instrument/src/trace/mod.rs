//! Makes a run tell its course: the values of one work-item, its way to each barrier, and the places where the language
//! leaves the result open.

mod domains;
mod liberties;
mod log;
mod ordering;
mod stores;
mod values;

pub use domains::{DomainChecks, add_domain_checks};
pub use liberties::{Liberty, LibertyKind, liberties, plain_code};
pub use log::{TraceLog, TracedValue};
pub use ordering::mark_ordering;
pub use values::{TraceSite, Traced, add_trace};
