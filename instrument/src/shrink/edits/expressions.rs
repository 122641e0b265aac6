//! Putting an operand or a constant in place of an expression.

use super::change::Change;
use super::weights::Weights;
use crate::shrink::facts::target;
use crate::shrink::syntax::tree::{Kind, Node};
use std::collections::{HashMap, HashSet};

/// An expression where it stands.
struct Site<'a> {
    node: &'a Node,
    parent: &'a Node,
    /// Whether it is stored into, or has its address or a part of it taken.
    is_a_place: bool,
}

/// The changes to operations, each with what it would save.
pub(super) fn operations(file: &Node) -> Vec<(usize, Change)> {
    let weights = Weights::of(file);
    let pointers = Pointers::of(file);

    let mut changes = Vec::new();
    for Site { node, parent, is_a_place } in sites(file).into_iter().filter(|site| !is_plain(site.node)) {
        let weight = weights.get(node);
        let is_pointer = pointers.include(node);
        if !is_a_place && !is_pointer && !matches!(parent.kind, Kind::Evaluation) && node.kind != Kind::Braces {
            changes.extend(constants(node, parent).map(|change| (weight, change)));
        }
        for operand in operands(node, parent).filter(|operand| pointers.include(operand) == is_pointer) {
            changes.push((weight - weights.get(operand), Change::Keep { whole: node.id, part: operand.id }));
        }
        if node.kind == Kind::Assignment && node.text != "=" {
            changes.push((2, Change::PlainStore(node.id)));
        }
        if node.kind == Kind::Braces && node.children.len() > 1 {
            changes.push((weight / 2, Change::Truncate(node.id, node.children.len() / 2)));
        }
    }
    changes
}

/// Makes each subscript 0.
pub(super) fn subscripts(file: &Node) -> Vec<Change> {
    let indices = file.descendants().filter(|node| node.kind == Kind::Index).map(Node::last);
    indices.filter(|index| index.as_integer() != Some(0)).map(|index| Change::Constant(index.id, 0)).collect()
}

/// The changes to single names and numbers.
pub(super) fn leaves(file: &Node) -> Vec<Change> {
    let pointers = Pointers::of(file);
    let variables: HashSet<_> = file.declarations().map(|declaration| declaration.text.as_str()).collect();

    let mut changes = Vec::new();
    for Site { node, parent, .. } in sites(file).into_iter().filter(|site| !site.is_a_place) {
        let is_variable = node.kind == Kind::Name && variables.contains(node.text.as_str()) && !pointers.include(node);
        if is_variable || is_work_item_function(node) {
            changes.extend(constants(node, parent));
        } else if node.as_integer().is_some_and(|value| value > 1) {
            changes.push(Change::Constant(node.id, 1));
        }
    }
    changes
}

fn constants(node: &Node, parent: &Node) -> impl Iterator<Item = Change> {
    let values: &[i64] = if parent.kind == Kind::Index { &[0] } else { &[0, 1] };
    values.iter().map(|&value| Change::Constant(node.id, value))
}

fn is_work_item_function(node: &Node) -> bool {
    node.kind == Kind::Call
        && node.text.starts_with("get_")
        && node.children.iter().all(|axis| axis.kind == Kind::Literal)
}

fn is_plain(node: &Node) -> bool {
    node.children.is_empty() && node.kind != Kind::Call || node.as_integer().is_some() || is_work_item_function(node)
}

/// The parts of an expression that may stand for it.
fn operands<'a>(node: &'a Node, parent: &Node) -> impl Iterator<Item = &'a Node> {
    let is_statement = parent.kind == Kind::Evaluation;
    let parts = match node.kind {
        Kind::Binary => &node.children[..],
        Kind::Assignment | Kind::Choice | Kind::Cast | Kind::Vector if !is_statement => &node.children[1..],
        Kind::Call | Kind::Postfix if !is_statement => &node.children[..],
        Kind::Prefix if !is_statement && !matches!(node.text.as_str(), "*" | "&") => &node.children[..],
        _ => &[],
    };
    parts.iter().filter(|part| part.kind != Kind::Words)
}

/// The expressions that may change. The heads of loops stay as they are, or the loops might never end.
fn sites(file: &Node) -> Vec<Site<'_>> {
    let mut sites = Vec::new();
    let mut pending = vec![file];
    while let Some(parent) = pending.pop() {
        let parts = match parent.kind {
            _ if parent.is_loop() => std::slice::from_ref(parent.last()),
            Kind::Declaration => std::slice::from_ref(parent.last()),
            Kind::Label | Kind::Raw | Kind::Words => &[],
            _ if is_work_item_function(parent) || parent.as_integer().is_some() => &[],
            _ => &parent.children[..],
        };
        let has_a_place = target(parent).is_some()
            || parent.is(Kind::Prefix, "&")
            || matches!(parent.kind, Kind::Index | Kind::Member);
        for (index, node) in parts.iter().enumerate().filter(|(_, node)| node.is_expression()) {
            sites.push(Site { node, parent, is_a_place: has_a_place && index == 0 });
        }
        pending.extend(parts.iter().rev());
    }
    sites
}

/// Lowers the bound of each `for` that has a number for it.
pub(super) fn bounds(file: &Node) -> Vec<Change> {
    let conditions = file.descendants().filter(|node| node.kind == Kind::For).map(|node| &node.children[1]);
    let bounds = conditions.filter(|condition| condition.is(Kind::Binary, "<")).map(Node::last);

    let mut changes = Vec::new();
    for bound in bounds {
        let lower = bound.as_integer().map_or(2, |value| value / 2);
        if lower >= 2 {
            changes.push(Change::Constant(bound.id, lower.into()));
        }
    }
    changes
}

/// Tells the expressions that give an address. A number in place of one would be a null pointer.
struct Pointers(HashMap<String, usize>);

impl Pointers {
    fn of(file: &Node) -> Self {
        let mut levels = HashMap::new();
        for declared in file.descendants().filter(|node| matches!(node.kind, Kind::Declaration | Kind::Function)) {
            let of_type = |word| if word == "*" { 1 } else { levels.get(word).copied().unwrap_or(0) };
            let mut own: usize = declared.ty().children.iter().map(|word| of_type(word.text.as_str())).sum();
            if declared.kind == Kind::Declaration {
                own += declared.lengths().len();
            }
            let most = levels.entry(declared.text.clone()).or_insert(own);
            *most = own.max(*most);
            levels.remove("");
        }
        Self(levels)
    }

    fn include(&self, node: &Node) -> bool {
        self.levels(node) > 0
    }

    /// How many subscripts it may take.
    fn levels(&self, node: &Node) -> usize {
        let of_name = |name: &str| self.0.get(name).copied().unwrap_or(0);
        match node.kind {
            Kind::Name | Kind::Call => of_name(&node.text),
            Kind::Member => of_name(node.text.trim_start_matches(['.', '-', '>'])),
            Kind::Cast => node.ty().mentions().map(|word| if word == "*" { 1 } else { of_name(word) }).sum(),
            Kind::Prefix if node.text == "&" => self.levels(node.last()) + 1,
            Kind::Index => self.levels(&node.children[0]).saturating_sub(1),
            Kind::Prefix if node.text == "*" => self.levels(node.last()).saturating_sub(1),
            Kind::Literal => usize::from(node.text.starts_with('"')),
            _ => node.children.iter().map(|operand| self.levels(operand)).max().unwrap_or(0),
        }
    }
}
