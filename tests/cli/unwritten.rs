//! Which memory a capture records as never written.
