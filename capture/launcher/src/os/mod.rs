//! Everything in this crate that is specific to the operating system.

mod entrances;
mod library;
mod private_folder;
mod process;
mod signals;

pub(crate) use entrances::open_entrances;
pub use private_folder::PrivateFolder;
pub(crate) use process::is_runnable;
pub use process::{describe_status, status_code};
pub(crate) use signals::SignalRelay;
