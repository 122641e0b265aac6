//! Limits on types. One that exceeds them is taken as unknown, and compared as bytes.

use clreplay_compare::{Struct, Type};

pub(crate) const LARGEST_TYPE: usize = 1 << 30;
pub(crate) const DEEPEST_TYPE: usize = 32;
const MOST_PARTS: usize = 1 << 16;

/// The type, if it is small and shallow enough to be flattened and probed.
pub(crate) fn within_bounds(ty: Type) -> Option<Type> {
    count_parts(&ty, 0)?;
    if (1..=LARGEST_TYPE).contains(&ty.size()) { Some(ty) } else { None }
}

/// About how many runs a type flattens into. None if they are too many, or the type is too deep.
fn count_parts(ty: &Type, depth: usize) -> Option<usize> {
    if depth > DEEPEST_TYPE {
        return None;
    }
    let parts = match ty {
        Type::Array(element, _) if joins_into_one_run(element) => 1,
        Type::Array(element, count) => count_parts(element, depth + 1)?.checked_mul(*count)?,
        Type::Struct(record) => count_struct_parts(record, depth)?,
        _ => 1,
    };
    if parts <= MOST_PARTS { Some(parts) } else { None }
}

fn count_struct_parts(record: &Struct, depth: usize) -> Option<usize> {
    let mut parts = 1;
    for field in &record.fields {
        parts += count_parts(&field.ty, depth + 1)?;
        if parts > MOST_PARTS {
            return None;
        }
    }
    Some(parts)
}

fn joins_into_one_run(element: &Type) -> bool {
    match element {
        Type::Scalar(_) | Type::Pointer | Type::Bytes(_) => true,
        Type::Vector(_, lanes) => *lanes != 3,
        Type::Array(..) | Type::Struct(_) => false,
    }
}
