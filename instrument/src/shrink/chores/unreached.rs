//! Removes what the kernels do not reach from the top level of a file.

use crate::shrink::facts::items;
use crate::shrink::syntax::is_name;
use crate::shrink::syntax::tree::{Kind, Node};
use std::collections::{HashMap, HashSet};

pub(super) fn remove(file: &mut Node, kernels: &[String]) {
    let mut by_name: HashMap<&str, Vec<&Node>> = HashMap::new();
    let mut pending: Vec<_> = kernels.iter().map(String::as_str).collect();
    for item in items(file) {
        if item.kind == Kind::Raw {
            pending.extend(item.mentions());
        }
        for name in declared_by(item) {
            by_name.entry(name).or_default().push(item);
        }
    }

    let mut reached = HashSet::new();
    while let Some(name) = pending.pop() {
        for item in by_name.remove(name).unwrap_or_default() {
            reached.insert(item.id);
            pending.extend(item.mentions());
        }
    }
    keep(file, &|item| reached.contains(&item.id) || !matches!(item.kind, Kind::Function | Kind::Declaration));
}

fn keep(block: &mut Node, is_wanted: &impl Fn(&Node) -> bool) {
    block.children.retain(is_wanted);
    for conditional in block.children.iter_mut().filter(|item| item.kind == Kind::Conditional) {
        for branch in &mut conditional.children {
            keep(branch, is_wanted);
        }
    }
}

/// The names that a function or a declaration brings in: its own, any tag, and those of an enum's values.
pub(crate) fn declared_by(item: &Node) -> Vec<&str> {
    if !matches!(item.kind, Kind::Function | Kind::Declaration) {
        return Vec::new();
    }
    let mut names = vec![item.text.as_str()];
    for words in item.ty().descendants().filter(|node| node.kind == Kind::Words) {
        for pair in words.children.windows(2) {
            let is_enum = pair[1].kind == Kind::Words && pair[1].mentions().next() == Some("{");
            if is_enum {
                names.extend(pair[1].mentions());
            }
            if is_enum || pair[1].kind == Kind::Fields {
                names.push(&pair[0].text);
            }
        }
    }
    names.retain(|name| is_name(name) && !matches!(*name, "struct" | "union" | "enum"));
    names
}
