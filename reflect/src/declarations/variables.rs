//! Finds the variables that outlive a dispatch.

use crate::declarations::declarator::parse_declarators;
use crate::declarations::groups::take_declaration;
use crate::declarations::scope::Scope;
use crate::declarations::specifiers::take_specifiers;
use crate::declarations::syntax::{Declarator, Specifiers, declared_type};
use crate::token::Token;
use crate::unit::Unit;
use crate::variable::Variable;

/// Notes what a declarator at file scope declares, if it is a variable that a kernel can change.
pub(crate) fn note_file_variable(scope: &Scope, specifiers: &Specifiers, declarator: &Declarator, unit: &mut Unit) {
    if !is_writable_variable(scope, specifiers, declarator) {
        return;
    }
    unit.has_variables = true;
    if specifiers.has("extern") && !declarator.has_initializer {
        return;
    }

    // C lets a variable be defined more than once.
    let ty = declared_type(specifiers, declarator);
    let variable = Variable { name: declarator.name.clone(), unit: 0, ty, can_be_named: true };
    if !unit.variables.iter().any(|known| known.is_same_as(&variable)) {
        unit.variables.push(variable);
    }
}

/// Notes the `static` variables in the body of a function that a kernel can change.
pub(crate) fn note_static_variables(scope: &Scope, body: &[Token], unit: &mut Unit) {
    let mut start = 0;
    for (index, token) in body.iter().enumerate() {
        if token.is("static") {
            note_static_declaration(scope, &body[start..], unit);
            start = index + 1;
        } else if matches!(&*token.text, ";" | "{" | "}" | ":") {
            start = index + 1;
        }
    }
}

/// Notes the variables of the declaration that `tokens` start with.
fn note_static_declaration(scope: &Scope, mut tokens: &[Token], unit: &mut Unit) {
    // The types that a function defines are its own.
    let mut scope = scope.clone();
    let mut head = take_declaration(&mut tokens).head;
    let specifiers = take_specifiers(&mut scope, &mut head);

    for declarator in parse_declarators(&mut scope, head) {
        if is_writable_variable(&scope, &specifiers, &declarator) {
            let ty = declared_type(&specifiers, &declarator);
            unit.has_variables = true;
            unit.variables.push(Variable { name: declarator.name, unit: 0, ty, can_be_named: false });
        }
    }
}

fn is_writable_variable(scope: &Scope, specifiers: &Specifiers, declarator: &Declarator) -> bool {
    let is_variable = !declarator.name.is_empty() && !specifiers.type_name.is_empty() && declarator.params.is_none();
    is_variable && !scope.is_read_only(specifiers, declarator)
}
