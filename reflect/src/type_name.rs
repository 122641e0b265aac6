//! The names of types, as sources and drivers spell them.

use clreplay_compare::Type;

const QUALIFIERS: [&str; 17] = [
    "const",
    "volatile",
    "restrict",
    "global",
    "local",
    "constant",
    "private",
    "generic",
    "read_only",
    "write_only",
    "read_write",
    "static",
    "extern",
    "inline",
    "kernel",
    "typedef",
    "pipe",
];

/// Whether a word is a qualifier or a storage class: `global` and `__global` are, and `_global` and `global_` are not.
pub fn is_qualifier(word: &str) -> bool {
    match word.strip_prefix("__") {
        Some(rest) => QUALIFIERS.contains(&rest.strip_suffix("__").unwrap_or(rest)),
        None => QUALIFIERS.contains(&word),
    }
}

/// The usual name of a built-in type, such as `uint` for `unsigned int`. Any other name stays as it is.
pub(crate) fn usual_spelling(name: &str) -> String {
    match Type::builtin(name) {
        Some(builtin) => builtin.to_string(),
        None => name.to_owned(),
    }
}

/// The type that a parameter's bytes have: `real` for both `real*` and `real`. Drops qualifiers, and spells
/// vectors the usual way, since drivers differ in both.
pub fn element_name(type_name: &str) -> String {
    let name = type_name.trim().strip_suffix('*').unwrap_or(type_name);
    let (name, lanes) = match name.split_once("__attribute__((ext_vector_type(") {
        Some((base, rest)) => (base, rest.trim_end_matches([')', ' '])),
        None => (name, ""),
    };
    let name = inside_atomic(name).unwrap_or(name);

    let words: Vec<&str> = name.split_whitespace().filter(|word| !is_qualifier(word)).collect();
    usual_spelling(&words.join(" ")) + lanes
}

/// The `int` of `_Atomic(int)`.
fn inside_atomic(name: &str) -> Option<&str> {
    name.trim().strip_prefix("_Atomic(")?.strip_suffix(')')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_reserved_spellings_are_qualifiers() {
        assert_eq!(["local", "__local", "__restrict__"].map(is_qualifier), [true; 3]);
        assert_eq!(["local_", "_local", "local__", "___local"].map(is_qualifier), [false; 4]);
    }
}
