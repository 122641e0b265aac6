//! The build options of a program that a pass has rewritten.

use clreplay_format::{Code, Program};
use clreplay_reflect::options;

/// Under these a compiler may drop any test for a NaN.
pub(crate) const ASSUMING_NO_NANS: [&str; 3] = ["-cl-fast-relaxed-math", "-cl-finite-math-only", "-ffast-math"];
/// These have been applied, or would fail on the new code.
const SPENT: [&str; 6] = ["-D", "-U", "-I", "-s", "-g", "-Werror"];

/// Takes what is spent, and `unwanted`, from every step of a build, and turns its warnings off.
pub(crate) fn drop_options(program: &mut Program, unwanted: &[&str]) {
    let is_dropped = |flag: &str| SPENT.contains(&flag) || unwanted.contains(&flag);
    program.options = options::without(&program.options, |option| is_dropped(&option.flag));
    match &mut program.code {
        Code::Source(_) => program.options += " -w",
        Code::Linked(inputs) => inputs.iter_mut().for_each(|input| drop_options(input, unwanted)),
        _ => {}
    }
}
