//! The result of `coverage`, in each of its forms.

// Each module uses only those above it.
mod words;

mod page;
mod text;

mod services;

mod delivery;

pub use delivery::report;
