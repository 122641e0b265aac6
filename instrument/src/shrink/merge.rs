//! Makes one source of what two devices' macros leave of it.

use super::syntax::print;
use super::syntax::tree::{Kind, Node};
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// The statements that two blocks share, and between those, conditionals that hold the rest of each.
pub(super) fn merge(ours: &Node, theirs: &Node, condition: &str) -> Node {
    let [our_heads, their_heads] = [ours, theirs].map(|block| block.children.iter().map(head).collect::<Vec<_>>());
    let mut merged = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &our_heads, &their_heads) {
        let (tag, our_range, their_range) = operation.as_tag_tuple();
        let sides = [&ours.children[our_range], &theirs.children[their_range]];
        if tag == DiffTag::Equal {
            merged.extend(sides[0].iter().zip(sides[1]).map(|(one, other)| merge_bodies(one, other, condition)));
        } else {
            let branches = sides.map(|side| Node::of(Kind::Block, side.to_vec()));
            merged.push(Node::new(Kind::Conditional, condition, branches.into()));
        }
    }
    Node::of(Kind::Block, merged)
}

/// The text of a statement without those inside it.
fn head(statement: &Node) -> String {
    let mut head = statement.clone();
    head.visit_blocks(&mut Vec::clear);
    print(&Node::of(Kind::Block, vec![head]))
}

fn merge_bodies(ours: &Node, theirs: &Node, condition: &str) -> Node {
    if ours.kind == Kind::Block {
        return merge(ours, theirs, condition);
    }
    let parts = ours.children.iter().zip(&theirs.children);
    Node::new(ours.kind, &ours.text, parts.map(|(one, other)| merge_bodies(one, other, condition)).collect())
}

/// Puts one branch in place of each conditional.
pub(super) fn resolve(file: &mut Node, branch: usize) {
    file.splice(&mut |node| {
        if node.kind == Kind::Conditional { Some(node.children[branch].children.clone()) } else { None }
    });
}
