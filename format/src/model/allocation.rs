//! The memory of a launch.

use crate::chunk::Data;
use serde::{Deserialize, Serialize};
use std::ops::{Not, Range};

/// A part of one allocation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct View {
    pub allocation: usize,
    pub offset: u64,
    pub size: u64,
}

impl View {
    pub fn range(&self) -> Range<usize> {
        self.offset as usize..(self.offset + self.size) as usize
    }
}

/// One memory object, with its bytes before and after the kernel.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Allocation {
    pub kind: AllocationKind,
    pub size: u64,
    /// Where SVM or USM lay in the application, which gives stored pointers their meaning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<u64>,
    /// Whether the application declared that the kernel follows stored pointers into this.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub indirect: bool,
    pub before: Data,
    pub after: Option<Data>,
}

impl Allocation {
    pub fn new(kind: AllocationKind, size: u64, before: Data) -> Self {
        Self { kind, size, address: None, indirect: false, before, after: None }
    }

    /// Its bytes before the kernel, and then those after it if they are recorded.
    pub(super) fn data(&self) -> impl Iterator<Item = &Data> {
        [&self.before].into_iter().chain(&self.after)
    }
}

/// How the application allocated memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AllocationKind {
    Buffer,
    Image,
    Svm,
    SvmFine,
    SvmAtomics,
    UsmHost,
    UsmDevice,
    UsmShared,
}

impl AllocationKind {
    pub fn is_usm(self) -> bool {
        matches!(self, Self::UsmHost | Self::UsmDevice | Self::UsmShared)
    }

    /// Whether kernels reach it through plain addresses.
    pub fn is_addressed(self) -> bool {
        !matches!(self, Self::Buffer | Self::Image)
    }
}
