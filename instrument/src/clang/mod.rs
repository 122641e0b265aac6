//! clang, as a preprocessor and as a parser. It runs as a process of its own, since drivers bring their own LLVM.

pub(crate) mod ast;
pub(crate) mod command;
pub(crate) mod macros;
pub(crate) mod parse;
pub(crate) mod preprocess;
pub(crate) mod type_name;
