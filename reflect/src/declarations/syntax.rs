//! The parts of a declaration, by their names in the C standard.
//!
//! In `global const float *x, y[4]`, the specifiers are `global const float`, and the declarators `*x` and `y[4]`.

use crate::bounds::within_bounds;
use crate::token::Token;
use clreplay_compare::Type;

/// The attributes that change a layout.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Attributes {
    pub packed: bool,
    /// The alignment that is asked for, or 0.
    pub align: usize,
    /// The lanes that `ext_vector_type` asks for, or 0.
    pub lanes: usize,
    /// Whether they make the type another in a way that is not followed here.
    pub change_the_type: bool,
}

/// What comes before the declarators.
#[derive(Default)]
pub(crate) struct Specifiers {
    /// The qualifiers, without their underscores.
    pub qualifiers: Vec<String>,
    /// The words that name the type: `real`, `unsigned int`, `struct particle`.
    pub type_name: String,
    /// The type, if it is known.
    pub ty: Option<Type>,
    pub attributes: Attributes,
}

impl Specifiers {
    pub(crate) fn has(&self, qualifier: &str) -> bool {
        self.qualifiers.iter().any(|known| known == qualifier)
    }
}

/// One name that is declared, with all that makes it a pointer, an array or a function.
#[derive(Default)]
pub(crate) struct Declarator<'a> {
    /// The name, which may be empty.
    pub name: String,
    pub pointers: usize,
    /// Whether `const` or `constant` follows the last `*`.
    pub is_fixed_pointer: bool,
    /// The sizes of an array, outermost first. None for a size that could not be evaluated.
    pub extents: Vec<Option<usize>>,
    /// The parameters, if this is a function.
    pub params: Option<&'a [Token]>,
    pub attributes: Attributes,
    pub has_initializer: bool,
    /// Whether it has syntax that is not understood here, such as a bit-field.
    pub has_unknown_syntax: bool,
}

impl Declarator<'_> {
    pub(crate) fn is_pointer(&self) -> bool {
        self.pointers > 0
    }

    pub(crate) fn is_array(&self) -> bool {
        !self.extents.is_empty()
    }
}

/// The type of what a declarator declares. None if it is not known, or out of bounds.
pub(crate) fn declared_type(specifiers: &Specifiers, declarator: &Declarator) -> Option<Type> {
    let is_changed = specifiers.attributes.change_the_type || declarator.attributes.change_the_type;
    if is_changed || declarator.has_unknown_syntax || declarator.params.is_some() {
        return None;
    }

    let mut ty = if declarator.is_pointer() { Type::Pointer } else { specifiers.ty.clone()? };
    let lanes = specifiers.attributes.lanes.max(declarator.attributes.lanes);
    if lanes > 0 && !declarator.is_pointer() {
        let Type::Scalar(scalar) = ty else { return None };
        ty = Type::builtin(&format!("{}{lanes}", scalar.name()))?;
    }
    for &extent in declarator.extents.iter().rev() {
        ty = within_bounds(Type::Array(Box::new(ty), extent?))?;
    }
    Some(ty)
}
