//! A type as a user writes it: `float`, `particle`, `float[120][161]`.

use serde::{Deserialize, Serialize};
use std::str::FromStr;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TypeSpec {
    pub name: String,
    pub shape: Vec<usize>,
}

impl TypeSpec {
    pub fn without_shape(self) -> Self {
        Self { shape: Vec::new(), ..self }
    }
}

impl FromStr for TypeSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || format!("`{text}` is no type; write one like `float`, `uchar4` or `float[120][161]`");
        let (name, mut rest) = text.split_at(text.find('[').unwrap_or(text.len()));
        let name = clreplay_reflect::element_name(name);
        let mut shape = Vec::new();
        while !rest.trim().is_empty() {
            let (extent, after) =
                rest.trim().strip_prefix('[').and_then(|open| open.split_once(']')).ok_or_else(invalid)?;
            shape.push(extent.trim().parse().ok().filter(|&extent| extent > 0).ok_or_else(invalid)?);
            rest = after;
        }
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == ' ');
        if is_name { Ok(Self { name, shape }) } else { Err(invalid()) }
    }
}
