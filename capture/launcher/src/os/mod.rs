//! Everything in this crate that is specific to the operating system.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
#[allow(unsafe_code)]
mod windows;

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

pub(crate) use system::arguments::add_arguments;
pub(crate) use system::cache_folder::cache_folder;
pub(crate) use system::entrances::Entrances;
pub(crate) use system::folder_safety;
pub(crate) use system::lookout::Lookout;
pub(crate) use system::process::program_to_start;
pub use system::process::{describe_status, status_code, was_cut_short};
pub(crate) use system::processes::{Family, Process};
pub use system::signals::Exit;
pub(crate) use system::signals::SignalRelay;
