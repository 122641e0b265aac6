//! Parses `__attribute__((...))`.

use crate::declarations::groups::{inside, split, take_item};
use crate::declarations::scope::Scope;
use crate::declarations::syntax::Attributes;
use crate::token::Token;

/// Takes the group that follows an annotation's keyword off the tokens, and notes what it says about the layout.
pub(crate) fn take_attributes(scope: &mut Scope, tokens: &mut &[Token], attributes: &mut Attributes) {
    let Some(group) = take_item(tokens) else {
        return;
    };
    for inner_group in split(inside(group), ",") {
        if inner_group[0].is("(") {
            for attribute in split(inside(inner_group), ",") {
                note_attribute(scope, attribute, attributes);
            }
        }
    }
}

fn note_attribute(scope: &mut Scope, attribute: &[Token], attributes: &mut Attributes) {
    match attribute[0].text.trim_matches('_') {
        "packed" => attributes.packed = true,
        "aligned" => match scope.evaluate_size(&attribute[1..]) {
            Some(align) if align.is_power_of_two() => attributes.align = align,
            _ => scope.has_odd_layout = true,
        },
        "ext_vector_type" => match scope.evaluate_size(&attribute[1..]) {
            Some(lanes @ 1..) => attributes.lanes = lanes,
            _ => attributes.change_the_type = true,
        },
        "vector_size" | "mode" => attributes.change_the_type = true,
        _ => {}
    }
}
