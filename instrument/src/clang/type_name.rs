//! Types, as clang spells them.

use crate::numeric::Numeric;
use clreplay_compare::Type;
use serde::Deserialize;

const VECTOR: &str = "__attribute__((ext_vector_type(";
const QUALIFIERS: [&str; 8] =
    ["const", "volatile", "restrict", "__private", "__global", "__local", "__constant", "__generic"];

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct TypeName {
    qual_type: String,
    desugared_qual_type: Option<String>,
}

impl TypeName {
    /// Its spelling, with the outermost typedefs resolved.
    pub(crate) fn plain(&self) -> &str {
        self.desugared_qual_type.as_deref().unwrap_or(&self.qual_type)
    }

    /// Whether a word, such as a qualifier, is a part of it.
    pub(crate) fn has(&self, word: &str) -> bool {
        self.plain().split([' ', '*', '[']).any(|own| own == word)
    }

    /// An array of pointers is none, and a pointer to an array is one.
    pub(crate) fn is_pointer(&self) -> bool {
        let Some((_, tail)) = self.plain().rsplit_once('*') else { return false };
        tail.split_once('[').is_none_or(|(before, _)| before.contains(')'))
    }

    /// The number of an array's elements, or of its rows.
    pub(crate) fn array_length(&self) -> Option<u64> {
        let (_, rest) = self.plain().split_once('[').filter(|_| !self.is_pointer())?;
        rest.split_once(']')?.0.parse().ok()
    }

    pub(crate) fn numeric(&self) -> Option<Numeric> {
        let (element, lanes) = match self.plain().split_once(VECTOR) {
            Some((element, rest)) => {
                let (lanes, after) = rest.split_once(")))")?;
                if after.contains(['*', '[']) {
                    return None;
                }
                (element, lanes.parse().ok()?)
            }
            None => (self.plain(), 1),
        };

        let words: Vec<_> = element.split_whitespace().filter(|word| !QUALIFIERS.contains(word)).collect();
        match Type::builtin(&words.join(" "))? {
            Type::Scalar(scalar) => Some(Numeric { scalar, lanes }),
            _ => None,
        }
    }

    /// Like [`Self::numeric`], for floating-point types alone.
    pub(crate) fn float(&self) -> Option<Numeric> {
        self.numeric().filter(|numeric| numeric.scalar.is_float())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numeric(spelling: &str) -> Option<String> {
        TypeName { qual_type: spelling.into(), desugared_qual_type: None }.numeric().map(|ty| ty.to_string())
    }

    #[test]
    fn reads_scalars_and_vectors_under_any_qualifier() {
        assert_eq!(numeric("const __global unsigned char").as_deref(), Some("uchar"));
        assert_eq!(numeric("float __global __attribute__((ext_vector_type(3)))").as_deref(), Some("float3"));
    }

    #[test]
    fn pointers_and_arrays_are_no_numbers() {
        for spelling in
            ["__global float *__private", "__private float[2]", "float __attribute__((ext_vector_type(4))) *"]
        {
            assert_eq!(numeric(spelling), None, "{spelling}");
        }
    }
}
