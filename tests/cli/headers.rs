//! Headers are found as the driver finds them.
