//! Everything in this crate that is specific to the operating system.

mod cache_folder;
mod entrances;
#[allow(unsafe_code)]
mod inherited;
mod library;
mod lookout;
mod private_folder;
mod process;
mod processes;
mod signals;
mod witness;

pub(crate) use cache_folder::cache_folder;
pub(crate) use entrances::open_entrances;
pub(crate) use lookout::Lookout;
pub use private_folder::PrivateFolder;
pub(crate) use process::is_runnable;
pub use process::{describe_status, status_code};
pub(crate) use processes::Process;
pub use signals::Exit;
pub(crate) use signals::SignalRelay;
