//! What is found in one translation unit, be it source or SPIR-V.

use crate::variable::Variable;
use clreplay_compare::Type;
use clreplay_format::{Param, ParamKind};
use std::collections::{BTreeSet, HashMap, HashSet};

/// What one translation unit declares in one reading. The flags are those of `Reflection`.
#[derive(Debug, Default)]
pub(crate) struct Unit {
    /// The parameters of each kernel.
    pub kernels: HashMap<String, Vec<Param>>,
    /// The types, by the names that parameters use: `real`, `struct particle`.
    pub types: HashMap<String, Type>,
    /// The names of the types that it declares, and that are not understood here.
    pub unread_types: HashSet<String>,
    /// The kind of parameter that each typedef makes.
    pub typedef_kinds: HashMap<String, ParamKind>,
    /// The variables that it defines. Their `unit` is not yet set.
    pub variables: Vec<Variable>,
    pub has_variables: bool,
    pub imprecise: BTreeSet<String>,
    pub enqueues_kernels: bool,
}
