//! What tells two dispatches apart for `--unique`.

use crate::boundary::types::Handle;
use crate::objects::kernels::KernelRecord;
use crate::objects::nd_range::NdRange;
use clreplay_format::Hash;

/// A program with its options, a kernel and work sizes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Combination {
    program: Hash,
    kernel: &'static str,
    range: NdRange,
}

impl Combination {
    pub fn of(kernel: &KernelRecord, lineage: &[Handle], range: &NdRange) -> Self {
        Self { program: kernel.build_for(lineage).identity(), kernel: &kernel.name.text, range: range.without_offset() }
    }
}
