//! Removes the parameters that a function does not use.

use crate::shrink::facts::{Effects, count, items};
use crate::shrink::syntax::tree::{Kind, Node};
use std::collections::HashSet;

pub(super) fn remove_unused(file: &mut Node, kernels: &[String]) {
    // From the last, so that the others keep their indices.
    for (function, index) in unused_parameters(file, kernels).into_iter().rev() {
        remove_parameter(file, &function, index);
    }
}

/// Each by its function's name and its index. Only the last of the launched `kernels` can lose any.
pub(crate) fn unused_parameters(file: &Node, kernels: &[String]) -> Vec<(String, usize)> {
    let effects = Effects::of(file);
    let functions: Vec<_> = items(file).into_iter().filter(|item| item.is_definition()).collect();
    let definitions = count(functions.iter().map(|function| function.text.as_str()));

    let mut needed = HashSet::new();
    let mut fixed: HashSet<_> = kernels.iter().rev().skip(1).map(String::as_str).collect();
    for node in file.descendants() {
        if node.kind == Kind::Raw {
            fixed.extend(node.mentions());
        }
        if node.kind == Kind::Call && definitions.contains_key(&node.text) {
            let with_effects = (0..node.children.len()).filter(|&index| effects.are_in(&node.children[index]));
            needed.extend(with_effects.map(|index| (node.text.clone(), index)));
        }
    }

    let mut unused = Vec::new();
    for function in functions.iter().filter(|one| definitions[&one.text] == 1 && !fixed.contains(one.text.as_str())) {
        let used: HashSet<_> = function.last().mentions().collect();
        for (index, parameter) in function.parameters().iter().enumerate() {
            if parameter.kind == Kind::Declaration && !used.contains(parameter.text.as_str()) {
                unused.push((function.text.clone(), index));
            }
        }
    }
    unused.retain(|parameter| !needed.contains(parameter));
    unused
}

/// Takes it from the definition, the prototypes and the calls.
pub(crate) fn remove_parameter(file: &mut Node, function: &str, index: usize) {
    file.visit(&mut |node| {
        let list = match node.kind {
            Kind::Function if node.text == function => &mut node.children[1].children,
            Kind::Call if node.text == function => &mut node.children,
            _ => return,
        };
        if index < list.len() {
            list.remove(index);
        }
    });
}
