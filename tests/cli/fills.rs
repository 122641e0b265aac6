//! Dispatches that reach memory which nobody wrote.
