//! Whether the padding of an argument's type may hold data.

use crate::types::resolver::TypeResolver;
use clreplay_compare::Type;
use clreplay_format::{Dispatch, Hash, Launch};
use clreplay_reflect::{Reflection, stores_through_casts};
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
        let reflection = types.reflection(dispatch);
        let param = parameter_of(&reflection, &dispatch.launch, arg);
        let key = (dispatch.program.identity(), dispatch.launch.kernel.clone(), param);
        *known.entry(key).or_insert_with(|| match stores_through_casts(dispatch, &reflection, param) {
            Some(true) => Gaps::Data,
            Some(false) => Gaps::Padding,
            None => Gaps::Unknown,
        })
    }
}

/// The index of an argument's parameter. That is another only where the kernel has gained some since the launch.
fn parameter_of(reflection: &Reflection, launch: &Launch, arg: usize) -> usize {
    let params = reflection.kernel(&launch.kernel).map_or(&[][..], |kernel| &kernel.params);
    if params.len() == launch.args.len() {
        return arg;
    }
    params.iter().position(|param| param.name == launch.args[arg].name).unwrap_or(arg)
}
