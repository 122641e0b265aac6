//! Whether the padding of an argument's type may hold data.

use crate::types::resolver::TypeResolver;
use clreplay_compare::Type;
use clreplay_format::{Dispatch, Hash};
use clreplay_reflect::stores_through_casts;
use std::cell::RefCell;
use std::collections::HashMap;

const MOST_KEPT: usize = 4096;

/// What lies between the members of an argument's elements.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Gaps {
    Padding,
    /// There is no source to tell.
    Unknown,
    /// The kernel stores through a pointer of another type, which may land anywhere.
    Data,
}

pub(super) fn has_gaps(ty: &Type) -> bool {
    !ty.same_layout(&ty.with_every_byte())
}

/// Reads programs for their casts, and remembers the answers by the program, the kernel and the argument.
#[derive(Default)]
pub(crate) struct GapFinder(RefCell<HashMap<(Hash, String, usize), Gaps>>);

impl GapFinder {
    pub(super) fn gaps(&self, types: &TypeResolver, dispatch: &Dispatch, arg: usize) -> Gaps {
        let mut known = self.0.borrow_mut();
        if known.len() >= MOST_KEPT {
            known.clear();
        }
        let key = (dispatch.program.identity(), dispatch.launch.kernel.clone(), arg);
        *known.entry(key).or_insert_with(|| match stores_through_casts(dispatch, &types.reflection(dispatch), arg) {
            Some(true) => Gaps::Data,
            Some(false) => Gaps::Padding,
            None => Gaps::Unknown,
        })
    }
}
