//! Parses declarators: the names that a declaration declares.

use crate::declarations::attributes::take_attributes;
use crate::declarations::groups::{inside, is_annotation, split, take_item};
use crate::declarations::scope::Scope;
use crate::declarations::syntax::Declarator;
use crate::token::{Token, UNCERTAIN};
use crate::type_name::is_qualifier;

/// Parses a list of declarators with commas between them.
pub(crate) fn parse_declarators<'a>(scope: &mut Scope, tokens: &'a [Token]) -> Vec<Declarator<'a>> {
    let mut declarators = Vec::new();
    for part in split(tokens, ",") {
        declarators.push(parse_declarator(scope, part));
    }
    declarators
}

pub(crate) fn parse_declarator<'a>(scope: &mut Scope, mut tokens: &'a [Token]) -> Declarator<'a> {
    let mut declarator = Declarator::default();
    while let Some(item) = take_item(&mut tokens) {
        let first = &item[0];
        let has_name = !declarator.name.is_empty();
        if first.is("=") {
            declarator.has_initializer = true;
            break;
        } else if first.is("*") {
            declarator.pointers += 1;
            declarator.is_fixed_pointer = false;
        } else if first.is("[") {
            declarator.extents.push(scope.evaluate_size(inside(item)));
        } else if first.is("(") && has_name && declarator.params.is_none() {
            declarator.params = Some(inside(item));
        } else if let Some(name) = name_of_bracketed_pointer(item).filter(|_| !has_name) {
            declarator.name = name.text.to_string();
            declarator.has_unknown_syntax = true;
        } else if is_annotation(first) {
            take_attributes(scope, &mut tokens, &mut declarator.attributes);
        } else if is_qualifier(&first.text) {
            declarator.is_fixed_pointer |= matches!(first.text.trim_matches('_'), "const" | "constant");
        } else if first.is(UNCERTAIN) {
            continue;
        } else if first.is_name() && !has_name {
            declarator.name = first.text.to_string();
        } else {
            declarator.has_unknown_syntax = true;
        }
    }
    declarator
}

/// The `rows` of `(*rows)`, as in a pointer to an array.
fn name_of_bracketed_pointer(item: &[Token]) -> Option<&Token> {
    match item {
        [open, star, .., name, _] if open.is("(") && star.is("*") && name.is_name() => Some(name),
        _ => None,
    }
}
