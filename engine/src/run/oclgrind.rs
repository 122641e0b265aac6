//! What Oclgrind says while it runs a kernel.

/// The variables that every worker starts with. Only Oclgrind reads them.
pub(crate) fn settings() -> Vec<(&'static str, &'static str)> {
    Vec::new()
}
