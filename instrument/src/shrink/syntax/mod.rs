//! A preprocessed source as a tree that can be changed and printed again.
//!
//! clang's tree will not do here: it takes a process for each change, holds one branch of a conditional, and is absent
//! for a source that does not build. This one knows no types, and keeps whatever it does not understand as tokens.

// Each module uses only those above it.
mod precedence;
mod tokens;

pub(super) mod tree;

mod cursor;
mod expressions;

mod print_expression;

mod declarations;
mod statements;

mod print;

pub(super) use declarations::ATTRIBUTE;
pub(super) use print::print;
pub(super) use statements::parse;
pub(super) use tokens::{is_name, without_underscores};
