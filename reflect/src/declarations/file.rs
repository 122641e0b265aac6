//! Goes through the declarations of a file, and collects its kernels and types.

use crate::declarations::body::{ENQUEUE, scan_body};
use crate::declarations::declarator::{parse_declarator, parse_declarators};
use crate::declarations::groups::{Declaration, split, take_declaration};
use crate::declarations::scope::Scope;
use crate::declarations::specifiers::take_specifiers;
use crate::declarations::variables::{note_file_variable, note_static_variables};
use crate::token::{PACKING, Token};
use crate::type_name::usual_spelling;
use crate::unit::Unit;
use clreplay_format::{DeviceRecord, Param};

/// What preprocessed source declares on a device.
pub(crate) fn parse(tokens: &[Token], device: &DeviceRecord) -> Unit {
    let mut unit = Unit::default();
    let mut scope = Scope::default();
    scope.has_narrow_addresses = device.address_bits == 32;
    scope.has_odd_layout = tokens.iter().any(asks_for_packing);

    let tokens: Vec<Token> = tokens.iter().filter(|token| !token.is(PACKING)).cloned().collect();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        parse_declaration(&mut scope, take_declaration(&mut rest), &mut unit);
    }

    unit.enqueues_kernels &= !scope.has_own_enqueue;
    scope.finish(&mut unit);
    unit
}

/// Whether a token stands for `#pragma pack`, or is the string in `_Pragma("pack(1)")`.
fn asks_for_packing(token: &Token) -> bool {
    token.is(PACKING) || token.text.starts_with("\"pack")
}

fn parse_declaration(scope: &mut Scope, declaration: Declaration, unit: &mut Unit) {
    let mut tokens = declaration.head;
    let specifiers = take_specifiers(scope, &mut tokens);

    for declarator in parse_declarators(scope, tokens) {
        if specifiers.has("typedef") {
            scope.define_typedef(&specifiers, &declarator);
        } else if let Some(params) = declarator.params {
            scope.has_own_enqueue |= declarator.name == ENQUEUE;
            if specifiers.has("kernel") && declaration.body.is_some() {
                unit.kernels.insert(declarator.name, parse_params(scope, params));
            }
        } else {
            note_file_variable(scope, &specifiers, &declarator, unit);
        }
    }

    if let Some(body) = declaration.body {
        note_static_variables(scope, body, unit);
        scan_body(body, unit);
    }
}

fn parse_params(scope: &mut Scope, list: &[Token]) -> Vec<Param> {
    let mut params = Vec::new();
    for tokens in split(list, ",") {
        let is_void = matches!(tokens, [only] if only.is("void"));
        if !is_void {
            params.push(parse_param(scope, tokens));
        }
    }
    params
}

fn parse_param(scope: &mut Scope, mut tokens: &[Token]) -> Param {
    let specifiers = take_specifiers(scope, &mut tokens);
    let declarator = parse_declarator(scope, tokens);
    let kind = scope.param_kind(&specifiers, &declarator);

    let mut type_name = usual_spelling(&specifiers.type_name) + &"*".repeat(declarator.pointers);
    if declarator.is_array() {
        type_name.push('*');
    }

    let name = if declarator.name.is_empty() { None } else { Some(declarator.name) };
    Param { name, type_name: Some(type_name), kind }
}
