//! What one enqueue of a kernel was given.

use super::allocation::{Allocation, AllocationKind, View};
use super::argument::Arg;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A kernel with its work sizes, arguments and memory.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    pub kernel: String,
    pub work: WorkSizes,
    pub args: Vec<Arg>,
    pub allocations: Vec<Allocation>,
}

impl Launch {
    /// The arguments that are views of an allocation.
    pub fn args_on(&self, allocation: usize) -> impl Iterator<Item = &Arg> {
        self.args.iter().filter(move |arg| arg.is_view_of(allocation))
    }

    /// The buffer to put under an image. PoCL takes no sub-buffer there, and one at the start needs none.
    pub fn backing(&self, image: View) -> View {
        if image.offset == 0 { View { size: self.allocations[image.allocation].size, ..image } } else { image }
    }

    /// Whether words of an allocation that lead into SVM or USM are taken to be pointers.
    pub fn may_hold_pointers(&self, allocation: usize) -> bool {
        if self.allocations[allocation].kind == AllocationKind::Image {
            return false;
        }
        self.follows_pointers() || self.args_on(allocation).any(Arg::may_hold_pointers)
    }

    /// Whether such words in an argument that is passed by value are taken to be pointers.
    pub fn value_may_hold_pointers(&self, arg: &Arg) -> bool {
        if arg.may_hold_pointers() {
            return true;
        }
        self.follows_pointers() && arg.type_name.as_ref().is_some_and(|name| name.contains("long"))
    }

    /// Whether the application declared that the kernel follows stored pointers.
    pub(crate) fn follows_pointers(&self) -> bool {
        self.allocations.iter().any(|allocation| allocation.indirect)
    }
}

/// The range of work-items, with one entry for each dimension.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorkSizes {
    pub global: Vec<u64>,
    pub local: Option<Vec<u64>>,
    pub offset: Option<Vec<u64>>,
}

impl WorkSizes {
    /// Sizes as the command line takes them: `64,8`.
    pub fn list(sizes: &[u64]) -> String {
        sizes.iter().map(u64::to_string).collect::<Vec<_>>().join(",")
    }
}

impl fmt::Display for WorkSizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let local = self.local.as_deref().map_or("auto".into(), Self::list);
        write!(f, "global {} local {local}", Self::list(&self.global))?;
        if let Some(offset) = &self.offset {
            write!(f, " offset {}", Self::list(offset))?;
        }
        Ok(())
    }
}
