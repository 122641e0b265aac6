//! Constants that are a little off: an integer by one, and a float by a tenth.

use super::chart::{Edit, MutantKind};
use super::mutation::{Mutation, Switch};
use super::precedence::as_operand_of;
use crate::clang::ast::{Kind, Node};
use crate::source::rewrite::Snippet;
use crate::source::unit::SourceUnit;

const FLOAT_FACTOR: f64 = 1.1;

/// The mutation of a constant expression as a whole, if it is a number. `length` is that of an array which it indexes.
pub(super) fn of_constant<'a>(
    unit: &SourceUnit,
    constant: &'a Node,
    kind: MutantKind,
    length: Option<u64>,
) -> Option<Mutation<'a>> {
    let node = constant.bare();
    let ty = constant.ty.numeric().and(node.ty.numeric())?;
    let span = unit.span(node);
    let text = &unit.text[span.clone()];

    // The standard's other macros are flags, limits and infinities.
    let is_special = |part: &Node| part.begins_in_a_macro() && !unit.text[part.extent()].starts_with("M_");
    if node.descendants().any(is_special) {
        return None;
    }

    let pattern = match node.kind {
        Kind::IntegerLiteral => next_integer(text, node.number()?, length)?,
        Kind::FloatingLiteral if !node.begins_in_a_macro() => larger_float(text, node.number()?),
        _ if ty.scalar.is_float() => format!("({} * {FLOAT_FACTOR}f)", as_operand_of("*", node)),
        _ => format!("({} + 1)", as_operand_of("+", node)),
    };
    let original = Snippet::old(span.clone());
    let mutated = Snippet::fill(&pattern, pattern.contains("{}").then(|| original.clone()));
    let switch = Switch::Inline(format!("(({ty})(ON ? {{}} : ({{}})))"), vec![mutated, original]);
    Some(Mutation { kind, edit: Edit::new(span, pattern), node, switch })
}

/// A literal that is off by one, and still within its type and within `length`.
fn next_integer(text: &str, value: u64, length: Option<u64>) -> Option<String> {
    let is_the_largest = [i32::MAX as u64, u32::MAX.into(), i64::MAX as u64, u64::MAX].contains(&value);
    let is_the_last = is_the_largest || length.is_some_and(|length| value + 1 >= length);
    let next = if is_the_last { value.checked_sub(1)? } else { value + 1 };

    let suffix = &text[text.trim_end_matches(['u', 'U', 'l', 'L']).len()..];
    Some(if text.contains(['x', 'X']) { format!("{next:#x}{suffix}") } else { format!("{next}{suffix}") })
}

fn larger_float(text: &str, value: f64) -> String {
    let suffix = &text[text.trim_end_matches(['f', 'F', 'h', 'H']).len()..];
    let larger = if value == 0.0 { 1.0 } else { value * FLOAT_FACTOR };
    // Fewer digits are easier to read.
    let rounded: f64 = format!("{larger:.5e}").parse().unwrap_or(larger);
    format!("{:?}{suffix}", rounded.min(f64::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_keeps_its_base_its_suffix_and_its_range() {
        assert_eq!(next_integer("7u", 7, None).unwrap(), "8u");
        assert_eq!(next_integer("0xffffffffU", u32::MAX.into(), None).unwrap(), "0xfffffffeU");
        assert_eq!(next_integer("2", 2, Some(3)).unwrap(), "1");
        assert_eq!(next_integer("0", 0, Some(1)), None);
    }

    #[test]
    fn a_float_grows_by_a_tenth_and_zero_becomes_one() {
        assert_eq!(larger_float("0.1f", f64::from(0.1f32)), "0.11f");
        assert_eq!(larger_float("1e-300", 1e-300), "1.1e-300");
        assert_eq!(larger_float("0.f", 0.0), "1.0f");
    }
}
