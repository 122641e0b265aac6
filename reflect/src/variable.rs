//! Variables that outlive a dispatch.

use clreplay_compare::Type;

/// A program-scope or `static` variable that a kernel can change.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Variable {
    /// Its name. SPIR-V may have left it out, and then it is empty.
    pub name: String,
    /// The index of its translation unit in [`Program::units`](clreplay_format::Program::units).
    pub unit: usize,
    /// Its type, if that is known.
    pub ty: Option<Type>,
    /// Whether code that is appended to its unit can name it. That is not so inside a function, nor in SPIR-V.
    pub can_be_named: bool,
}

impl Variable {
    /// Whether another reading of the unit has this variable there, perhaps with another type.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.name == other.name && self.can_be_named == other.can_be_named
    }
}
