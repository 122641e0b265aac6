//! Everything in this crate that is specific to the operating system.

#[cfg(windows)]
#[allow(unsafe_code)]
pub mod injection;
#[cfg(windows)]
#[allow(unsafe_code)]
mod mailslot;
#[cfg(unix)]
mod socket;

#[cfg(windows)]
pub(crate) use mailslot::Mailbox;
#[cfg(unix)]
pub(crate) use socket::Mailbox;
