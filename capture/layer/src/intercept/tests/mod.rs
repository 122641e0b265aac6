//! Tests that go through the real entrance and hooks, down to a mock driver.
#![allow(unsafe_op_in_unsafe_fn)]

mod application;
mod binaries;
mod blocking;
mod capturing;
mod launcher;
mod listing;
mod logging;
mod mock_device;
mod mock_driver;
mod rejecting;
