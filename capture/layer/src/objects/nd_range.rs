//! The work sizes of a dispatch, in a form that needs no allocation.

use clreplay_format::WorkSizes;

/// The work sizes that the application passed. Axes past `dimensions` are zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NdRange {
    pub dimensions: usize,
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
    pub offset: Option<[usize; 3]>,
}

impl NdRange {
    /// What `clEnqueueTask` runs.
    pub const TASK: Self = Self { dimensions: 1, global: [1, 0, 0], local: Some([1, 0, 0]), offset: None };

    /// Whether there is no work-item. OpenCL 2.1 accepts such a dispatch, and does nothing.
    pub fn is_empty(&self) -> bool {
        self.global[..self.dimensions].contains(&0)
    }

    pub fn without_offset(&self) -> Self {
        Self { offset: None, ..*self }
    }

    pub fn work_sizes(&self) -> WorkSizes {
        let list = |sizes: [usize; 3]| sizes[..self.dimensions].iter().map(|&size| size as u64).collect();
        WorkSizes { global: list(self.global), local: self.local.map(list), offset: self.offset.map(list) }
    }
}
