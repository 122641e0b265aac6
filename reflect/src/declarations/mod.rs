//! The file-scope declarations of preprocessed OpenCL C: typedefs, structs, enums, kernels and variables.

mod attributes;
mod body;
mod declarator;
mod file;
mod groups;
mod record;
mod scope;
mod specifiers;
mod syntax;
mod variables;

pub(crate) use file::parse;
