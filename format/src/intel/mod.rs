//! The folders that Intel's Intercept Layer writes for capture and replay, since February 2024.

mod arguments;
mod dump;
mod fields;
mod file_names;
mod fit;
mod image_kind;
mod read;
mod remove;
mod write;

pub use arguments::Hints;
pub use fit::fit_arguments;
pub(crate) use read::{is_dump, read};
pub use remove::remove;
pub use write::{folder_name, refusal, write};

#[doc(hidden)]
pub use fit::fit_arguments as settle;
