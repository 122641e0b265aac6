//! Reads headers, kernel signatures and types from OpenCL C and SPIR-V, without a device.
//!
//! This is no compiler. What it finds serves to gather files, to show values, and to ask a device's own compiler
//! the right questions ([`probe`]).
#![forbid(unsafe_code)]

mod bodies;
mod bounds;
mod declarations;
mod expression;
mod groups;
mod headers;
mod include_path;
pub mod options;
mod preprocess;
pub mod probe;
mod reflection;
mod scanner;
mod spirv;
mod token;
mod type_name;
mod unit;
mod unit_tokens;
mod variable;

pub use bodies::{calls, calls_any, stores_through_casts, stores_through_casts_into, unread_params};
pub use expression::OPERATOR_LEVELS;
pub use groups::{GroupUse, group_use};
pub use headers::{Gathered, HeaderRules, HeaderSearch, gather_headers};
pub use preprocess::{compiler_macros_asked, options_for_macros};
pub use reflection::{Kernel, Reflection};
pub use type_name::{element_name, is_qualifier};
pub use variable::Variable;
