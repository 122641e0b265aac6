//! The library inside the application. It tracks OpenCL objects and records dispatches.
//!
//! Each folder uses only those below it in this table:
//!
//! | Folder | Its one job |
//! | --- | --- |
//! | [`intercept`] | Takes the application's calls: the two entrances, and the hooks |
//! | [`recording`] | Captures, lists or times a dispatch, and reports to the launcher |
//! | [`selection`] | Numbers the dispatches, and decides which to capture |
//! | [`objects`] | Remembers the application's programs, kernels, memory and events |
//! | [`origins`] | Remembers the program behind each device binary |
//! | [`boundary`] | Calls down to the driver |
//! | [`os`] | Calls the operating system |
//!
//! [`error`], [`forks`], [`log`] and [`panics`] serve them all. Only `intercept`, `boundary` and `os` may be `unsafe`.
//! `docs/architecture.md` explains how a snapshot is ordered.
#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod boundary;
mod error;
mod forks;
#[allow(unsafe_code)]
mod intercept;
mod log;
mod objects;
mod origins;
#[allow(unsafe_code)]
mod os;
#[cfg(test)]
mod own_process;
mod panics;
mod recording;
mod selection;
