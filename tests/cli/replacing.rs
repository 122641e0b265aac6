//! Nothing old goes before its replacement is whole.
