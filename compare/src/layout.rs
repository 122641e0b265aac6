//! What the bytes of a buffer mean.

use crate::types::Type;
use std::fmt;

/// Elements of one type, one after another.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    pub element: Type,
    /// The extents, outermost first. Empty for a flat buffer. Elements beyond the shape are compared all the same.
    pub shape: Vec<usize>,
    /// Whether elements are named by image coordinates, and not by indices.
    pub image: bool,
}

impl Layout {
    pub fn flat(element: Type) -> Self {
        Self { element, shape: Vec::new(), image: false }
    }

    /// The name of the number at a byte offset: `[17].vel.y`, `[3][5]` or `(5, 3).g`.
    pub fn place(&self, offset: usize) -> String {
        let size = self.element.size();
        let mut indices = self.indices_innermost_first(offset / size);
        let path = self.element.path(offset % size);

        if self.image {
            return format!("({}){path}", indices.join(", "));
        }
        indices.reverse();
        format!("[{}]{path}", indices.join("]["))
    }

    fn indices_innermost_first(&self, mut flat_index: usize) -> Vec<String> {
        let mut indices = Vec::new();
        for extent in self.shape.iter().skip(1).rev() {
            indices.push((flat_index % extent).to_string());
            flat_index /= extent;
        }
        indices.push(flat_index.to_string());
        indices
    }

    /// The bytes that the shape spans, or those of one element.
    pub fn shaped_size(&self) -> usize {
        self.shape.iter().fold(self.element.size(), |size, &extent| size.saturating_mul(extent))
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.element)?;
        for extent in &self.shape {
            write!(formatter, "[{extent}]")?;
        }
        Ok(())
    }
}
