//! Names as the source declares them. PoCL puts a prefix before each identifier that is also a built-in function's,
//! such as an argument called `step`, and reports it so.

const POCL_PREFIX: &str = "_cl_";

/// The source's name for what a driver calls `reported`.
pub fn declared(reported: &str) -> &str {
    reported.strip_prefix(POCL_PREFIX).unwrap_or(reported)
}

/// The names under which a driver may know a kernel, likeliest first.
pub fn spellings(declared: &str) -> [String; 2] {
    [declared.into(), format!("{POCL_PREFIX}{declared}")]
}
