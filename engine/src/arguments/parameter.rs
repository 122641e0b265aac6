//! The parameter that a value is for.

use crate::basics::error::{Error, Result};
use clreplay_compare::{Scalar, Type};
use clreplay_format::Param;
use std::fmt::Display;
use std::path::Path;

pub struct Parameter<'a> {
    pub param: &'a Param,
    /// The type of its value, or of what it points to.
    pub ty: Option<Type>,
    /// What relative paths are relative to.
    pub folder: &'a Path,
    pub largest_allocation: u64,
}

/// The bytes of a value or a buffer.
pub(super) struct Contents {
    pub bytes: Vec<u8>,
    /// Its extents, where they are known.
    pub shape: Vec<usize>,
}

impl Contents {
    pub(super) fn flat(bytes: Vec<u8>) -> Self {
        Self { bytes, shape: Vec::new() }
    }
}

/// One number in a value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Slot {
    pub offset: usize,
    pub scalar: Scalar,
}

/// The numbers in a value, in the order of declaration.
pub(super) fn slots_of(ty: &Type) -> Vec<Slot> {
    let mut slots = Vec::new();
    for run in ty.runs() {
        for offset in (run.offset..run.end()).step_by(run.scalar.size()) {
            slots.push(Slot { offset, scalar: run.scalar });
        }
    }
    slots
}

impl Parameter<'_> {
    /// Its type as the source spells it.
    pub(super) fn declared(&self) -> &str {
        self.param.type_name.as_deref().unwrap_or("?")
    }

    pub(super) fn error(&self, cause: impl Display) -> Error {
        let name = self.param.name.as_deref().unwrap_or("?").into();
        Error::ArgumentValue { name, declared: self.declared().into(), cause: cause.to_string() }
    }

    pub(super) fn element(&self) -> Result<&Type> {
        self.ty.as_ref().ok_or_else(|| self.error("its type is not known, so give it a file"))
    }

    /// The size of an element, or 1 if the type is not known.
    pub(super) fn element_size(&self) -> usize {
        self.ty.as_ref().map_or(1, Type::size)
    }

    /// Reads `1024` or `480x640`.
    pub(super) fn parse_extents(&self, text: &str) -> Result<Vec<usize>> {
        let mut extents = Vec::new();
        for word in text.split(['x', ',']) {
            match word.trim().parse() {
                Ok(extent) if extent > 0 => extents.push(extent),
                _ => return Err(self.error(format!("`{text}` is no count; write one like 1024 or 480x640"))),
            }
        }
        Ok(extents)
    }

    /// The bytes of an array, if the device can hold them.
    pub(super) fn size_of(&self, extents: &[usize], element_size: usize) -> Result<usize> {
        let size = extents.iter().copied().fold(element_size, usize::saturating_mul);
        if size as u64 > self.largest_allocation {
            return Err(self.error(format!("{size} bytes, and the device allows {}", self.largest_allocation)));
        }
        Ok(size)
    }
}
