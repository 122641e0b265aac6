//! Gives each private variable a value from its start, so that removing a store cannot leave it without one.

use super::syntax::tree::{Kind, Node};
use clreplay_compare::Type;
use std::collections::HashMap;

pub(super) fn give_initial_values(file: &mut Node) {
    let mut zeros = HashMap::new();
    for typedef in file.declarations().filter(|declaration| declaration.type_has("typedef")) {
        zeros.insert(typedef.text.clone(), zero_of(typedef, &zeros));
    }

    file.visit(&mut |function| {
        if function.is_definition() {
            function.visit_blocks(&mut |statements| {
                for variable in statements.iter_mut().filter(|statement| lacks_a_value(statement)) {
                    *variable.last_mut() = zero_of(variable, &zeros);
                }
            });
        }
    });
}

fn lacks_a_value(node: &Node) -> bool {
    let is_private = || ["typedef", "local", "extern", "static"].iter().all(|word| !node.type_has(word));
    node.kind == Kind::Declaration && !node.text.is_empty() && node.last().is_empty() && is_private()
}

/// `0`, `{}`, or nothing for a pointer or an unknown type. `zeros` has that of each typedef.
fn zero_of(declaration: &Node, zeros: &HashMap<String, Node>) -> Node {
    let of_word = |word: &Node| match word.text.as_str() {
        "struct" | "union" => Some(Node::of(Kind::Braces, Vec::new())),
        name if Type::builtin(name).is_some() || matches!(name, "bool" | "size_t") => Some(Node::integer(0)),
        name => zeros.get(name).cloned(),
    };
    match declaration.ty().children.iter().find_map(of_word) {
        Some(zero) if zero.is_empty() || declaration.type_has("*") => Node::default(),
        Some(_) if !declaration.lengths().is_empty() => Node::of(Kind::Braces, Vec::new()),
        zero => zero.unwrap_or_default(),
    }
}
