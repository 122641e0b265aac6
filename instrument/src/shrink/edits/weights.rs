//! How much code would go with a node.

use crate::shrink::facts::count;
use crate::shrink::syntax::tree::{Id, Kind, Node};
use std::collections::HashMap;

/// The nodes below each, with a share of the functions that those call.
pub(super) struct Weights(HashMap<Id, usize>);

impl Weights {
    pub(super) fn of(file: &Node) -> Self {
        let mut weights = Self(HashMap::new());
        weights.weigh(file, &count(file.mentions()), &mut HashMap::new());
        weights
    }

    fn weigh<'a>(
        &mut self,
        node: &'a Node,
        uses: &HashMap<String, usize>,
        functions: &mut HashMap<&'a str, usize>,
    ) -> usize {
        let mut weight = 1;
        for child in &node.children {
            weight += self.weigh(child, uses, functions);
        }
        if node.kind == Kind::Call {
            weight += functions.get(node.text.as_str()).map_or(0, |whole| whole / uses[&node.text]);
        }
        if node.is_definition() {
            functions.insert(&node.text, weight);
        }
        self.0.insert(node.id, weight);
        weight
    }

    pub(super) fn get(&self, node: &Node) -> usize {
        self.0[&node.id]
    }
}
