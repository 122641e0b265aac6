//! A type as a user writes it.

use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// A type's name, with a shape if wanted: `float`, `particle`, `float[120][161]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TypeSpec {
    pub(crate) name: String,
    pub(crate) shape: Vec<usize>,
}

impl TypeSpec {
    /// The name that asks for an exact comparison.
    pub(crate) const BYTES: &str = "bytes";

    pub(crate) fn flat(name: &str) -> Self {
        Self { name: name.into(), shape: Vec::new() }
    }

    fn parse(text: &str) -> Option<Self> {
        let (name, extents) = text.split_at(text.find('[').unwrap_or(text.len()));
        let name = clreplay_reflect::element_name(name);
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == ' ') {
            return None;
        }

        let mut shape = Vec::new();
        let mut rest = extents.trim();
        while !rest.is_empty() {
            let (digits, after) = rest.strip_prefix('[')?.split_once(']')?;
            let extent = digits.trim().parse().ok()?;
            if extent == 0 {
                return None;
            }
            shape.push(extent);
            rest = after.trim();
        }
        Some(Self { name, shape })
    }
}

impl FromStr for TypeSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text)
            .ok_or_else(|| format!("`{text}` is no type; write one like `float`, `uchar4` or `float[120][161]`"))
    }
}
