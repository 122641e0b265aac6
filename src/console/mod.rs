//! Everything that is printed goes through here, so that names and logs from a capture stay text.

mod diagnostic_log;
mod stream;
mod text;

pub use diagnostic_log::start_log;
pub use stream::{Colour, Line, Stream, error, json, notice, say, warning, warning_line};
pub use text::{duration, table};
