//! Reports that are written to files, and those that cannot be.
