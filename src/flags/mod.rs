//! The flags that several commands share, and the values that they take.

pub mod common;
pub mod intel_script;
pub mod launch;
pub mod report;
pub mod rules;
pub mod run;
pub mod selection;
pub mod today;
pub mod validation;
pub mod values;
