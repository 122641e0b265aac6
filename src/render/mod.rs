//! The engine's results, for people and for CI services.

pub mod acceptance;
pub mod bench;
mod conclusions;
pub mod coverage;
mod device_names;
pub mod devices;
pub mod explanation;
mod faults;
mod github;
mod html;
pub mod inspection;
mod junit;
mod lcov;
pub mod live;
mod page_budget;
pub mod profile;
pub mod reduction;
pub mod report_file;
pub mod reporter;
pub mod terminal;
pub mod tuning;
pub mod warnings;
