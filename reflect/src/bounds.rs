//! Limits on types. One that exceeds them is taken as unknown, and compared as bytes.

use clreplay_compare::Type;

pub(crate) const LARGEST_TYPE: usize = 1 << 30;
const MOST_PARTS: usize = 1 << 16;
pub(crate) const DEEPEST_TYPE: usize = 32;

/// Whether a type is small and shallow enough to be flattened and probed.
pub(crate) fn is_tractable(ty: &Type) -> bool {
    fn parts(ty: &Type, depth: usize) -> Option<usize> {
        let count = match ty {
            _ if depth > DEEPEST_TYPE => return None,
            Type::Array(element, count) => match **element {
                Type::Scalar(_) | Type::Pointer | Type::Bytes(_) => 1,
                Type::Vector(_, lanes) if lanes != 3 => 1,
                _ => parts(element, depth + 1)?.checked_mul(*count)?,
            },
            Type::Struct(record) => record
                .fields
                .iter()
                .try_fold(1, |sum, field| Some(sum + parts(&field.ty, depth + 1)?).filter(|&sum| sum <= MOST_PARTS))?,
            _ => 1,
        };
        (count <= MOST_PARTS).then_some(count)
    }
    parts(ty, 0).is_some() && (1..=LARGEST_TYPE).contains(&ty.size())
}
