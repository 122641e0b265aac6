//! Cuts preprocessed OpenCL C into its functions and declarations.

use super::builtins::is_keyword;
use super::graph::{Graph, GroupUse, Item};
use crate::bodies::brackets::{closing, text, text_before};
use crate::token::Token;
use std::rc::Rc;

/// Parts of the names of the attributes that fix a group's size, place a variable, or stand for other code.
const TELLING_ATTRIBUTES: [&str; 7] =
    ["group_size", "address_space", "opencl_local", "alias", "weakref", "ifunc", "cleanup"];

pub(super) fn add(tokens: &[Token], graph: &mut Graph) {
    let tokens: Vec<_> = tokens.iter().filter(|token| !token.text.starts_with('@')).cloned().collect();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let (length, function) = first_item(rest);
        let (own, after) = rest.split_at(length.min(rest.len()));
        rest = after;

        let is_type = function.is_none() && own.iter().any(|token| token.is("typedef"));
        let item = Item { is_function: function.is_some(), is_type, ..read_item(own) };
        let names = function.map_or_else(|| declared_names(own), |name| vec![name]);
        graph.add(names, item);
    }
}

fn is_attribute(name: &str) -> bool {
    name.starts_with("__attribute")
}

/// The length of the first function or declaration, and its name if it is a function.
fn first_item(tokens: &[Token]) -> (usize, Option<Rc<str>>) {
    let mut function = None;
    let mut has_initializer = false;
    let mut at = 0;
    while at < tokens.len() {
        let before = text_before(tokens, at);
        match text(tokens, at) {
            ";" => break,
            "=" => has_initializer = true,
            "{" if function.is_some() && !has_initializer => return (closing(tokens, at) + 1, function),
            "(" if !is_attribute(before) && !is_keyword(before) => function = Some(before.into()),
            _ => {}
        }
        at = after_brackets(tokens, at);
    }
    (at + 1, None)
}

/// The index of the next token at the same level.
fn after_brackets(tokens: &[Token], at: usize) -> usize {
    if matches!(text(tokens, at), "(" | "[" | "{") { closing(tokens, at) + 1 } else { at + 1 }
}

/// The names that a declaration may introduce.
fn declared_names(tokens: &[Token]) -> Vec<Rc<str>> {
    let mut names = Vec::new();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let next = text(tokens, at + 1);
        let ends_a_declarator = matches!(next, ";" | "," | "=" | "[" | "(" | "{") || is_attribute(next);
        if token.is_name() && ends_a_declarator && !is_keyword(&token.text) && !is_attribute(&token.text) {
            names.push(Rc::clone(&token.text));
        }
        at = after_brackets(tokens, at);
    }
    names
}

fn read_item(tokens: &[Token]) -> Item {
    let mut item = Item::default();
    let mut end_of_attribute = 0;
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_name()) {
        if is_attribute(&token.text) {
            end_of_attribute = closing(tokens, at + 1);
        }
        let is_in_attribute = at < end_of_attribute;

        if item.own_use.is_none() {
            item.own_use = if is_in_attribute { use_in_attribute(&token.text) } else { use_in_word(tokens, at) };
        }
        if !is_in_attribute && is_called(tokens, at) {
            item.calls.push(Rc::clone(&token.text));
        } else {
            item.mentions.push(Rc::clone(&token.text));
        }
    }
    item
}

fn use_in_attribute(name: &str) -> Option<GroupUse> {
    let tells = !name.contains("size_hint") && TELLING_ATTRIBUTES.iter().any(|part| name.contains(part));
    if tells { Some(GroupUse::Uses(format!("`{name}`"))) } else { None }
}

fn use_in_word(tokens: &[Token], at: usize) -> Option<GroupUse> {
    match text(tokens, at) {
        "local" | "__local" => Some(GroupUse::Uses("local memory".into())),
        "asm" | "__asm" | "__asm__" => Some(GroupUse::Uses("inline assembly".into())),
        name @ ("memory_scope_work_group" | "memory_scope_sub_group") => Some(GroupUse::Uses(format!("`{name}`"))),
        name if name.starts_with("__spirv") => Some(GroupUse::Unknown(name.into())),
        // Some drivers keep the ids of a work-item in variables of their own.
        "extern" => {
            let end = (at..tokens.len()).find(|&end| matches!(text(tokens, end), "(" | ";" | "=" | "["))?;
            if text(tokens, end) == "(" { None } else { Some(GroupUse::Unknown(text_before(tokens, end).into())) }
        }
        _ => None,
    }
}

/// Whether a name stands in front of arguments, be it in brackets of its own: `(get_local_id)(0)`.
fn is_called(tokens: &[Token], at: usize) -> bool {
    let mut next = at + 1;
    if matches!(text_before(tokens, at), "(" | "*" | "&") {
        while text(tokens, next) == ")" {
            next += 1;
        }
    }
    text(tokens, next) == "("
}
