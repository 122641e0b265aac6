//! One file for each subcommand: its flags, its call to the engine, and how its results are shown.

pub mod accept;
pub mod bench;
pub mod bridge;
pub mod capture;
pub mod check;
pub mod completions;
pub mod coverage;
pub mod devices;
pub mod diff;
pub mod export;
pub mod import;
pub mod inspect;
pub mod misuse;
pub mod profile;
pub mod reduce;
pub mod run;
pub mod tune;
pub mod validate;
