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
pub(crate) fn note_file_variable(scope: &mut Scope, specifiers: &Specifiers, declarator: &Declarator, unit: &mut Unit) {
    if !is_writable_variable(scope, specifiers, declarator) {
        return;
    }
    unit.has_variables = true;
    if specifiers.has("extern") && !declarator.has_initializer {
        return;
    }

    // C lets a variable be defined more than once.
    if scope.variables.insert(declarator.name.clone()) {
        let ty = declared_type(specifiers, declarator);
        unit.variables.push(Variable { name: declarator.name.clone(), unit: 0, ty, can_be_named: true });
    }
}

/// Notes the `static` variables in the body of a function that a kernel can change.
pub(crate) fn note_static_variables(file_scope: &Scope, mut body: &[Token], unit: &mut Unit) {
    // The types that a function defines are its own.
    let mut own_scope = None;
    while let Some(keyword) = body.iter().position(|token| token.is("static")) {
        let ends_a_statement = |token: &Token| matches!(&*token.text, ";" | "{" | "}" | ":");
        let start = body[..keyword].iter().rposition(ends_a_statement).map_or(0, |end| end + 1);

        body = &body[start..];
        let head = take_declaration(&mut body).head;
        note_static_declaration(own_scope.get_or_insert_with(|| file_scope.clone()), head, unit);
    }
}

fn note_static_declaration(scope: &mut Scope, mut head: &[Token], unit: &mut Unit) {
    let specifiers = take_specifiers(scope, &mut head);
    for declarator in parse_declarators(scope, head) {
        if is_writable_variable(scope, &specifiers, &declarator) {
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
