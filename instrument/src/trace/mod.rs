//! What tells why two runs of one source differ: the values of one work-item, and the places where the language leaves
//! the result open.

mod domains;
mod liberties;
mod log;
mod stores;
mod values;
mod walk;

pub use domains::{DomainChecks, add_domain_checks};
pub use liberties::{Liberty, LibertyKind, liberties, plain_code};
pub use log::{TraceLog, TracedValue};
pub use values::{TraceSite, Traced, add_trace};
