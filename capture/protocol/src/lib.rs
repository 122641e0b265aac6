//! What the launcher and the layer say to each other during one run of an application.
//!
//! The launcher starts a [`Session`] with its [`Settings`]. Each process of the application joins it, and sends
//! [`Event`]s back. Both sides come from one executable, so the messages carry no version.
#![deny(unsafe_code)]

mod aside;
mod board;
mod event;
mod launch_list;
mod name_filter;
mod observation;
mod os;
mod rank;
mod session;
mod settings;

pub use board::Board;
pub use event::{Event, Limitation, Member, TimedSizes, Timing};
pub use launch_list::{LaunchList, ListEntry};
pub use name_filter::NameFilter;
pub use observation::{
    FailedBuild, Gap, Interest, Moment, NewNans, Observation, Party, PartyDispatch, Rejection, Unordered, Untouched,
};
#[cfg(windows)]
pub use os::injection;
pub use rank::{Rank, rank};
pub use session::{Counter, Listener, Session};
pub use settings::{
    Extras, LAYERS_VARIABLE, LOG_VARIABLE, SESSION_VARIABLE, SOURCE_STORE_VARIABLE, Selection, Settings,
};
