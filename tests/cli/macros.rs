//! What depends on the macros of a device's compiler.
