//! What names alone tell about code. Two variables of one name count as one, which errs towards keeping code.

use super::syntax::tree::{Kind, Node};
use std::collections::{HashMap, HashSet};

/// Parts of the names of the built-in functions that do more than give a value.
const WITH_EFFECTS: [&str; 19] = [
    "__", "asm", "atom", "barrier", "enqueue", "event", "fence", "fract", "frexp", "group_", "lgamma_r", "modf",
    "pipe", "prefetch", "printf", "remquo", "sincos", "store", "write",
];

/// The declarations of a file, with those under its conditionals.
pub(super) fn items(file: &Node) -> Vec<&Node> {
    let mut all = Vec::new();
    for item in &file.children {
        if item.kind == Kind::Conditional {
            all.extend(item.children.iter().flat_map(items));
        } else {
            all.push(item);
        }
    }
    all
}

/// The one definition of a function, if it has no other.
pub(super) fn definition<'a>(file: &'a Node, name: &str) -> Option<&'a Node> {
    let mut definitions = items(file).into_iter().filter(|item| item.is_definition() && item.text == name);
    definitions.next().filter(|_| definitions.next().is_none())
}

pub(super) fn count<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for name in names {
        *counts.entry(name.into()).or_default() += 1;
    }
    counts
}

/// What an assignment, `++` or `--` changes.
pub(super) fn target(node: &Node) -> Option<&Node> {
    let steps = matches!(node.kind, Kind::Prefix | Kind::Postfix) && matches!(node.text.as_str(), "++" | "--");
    if steps || node.kind == Kind::Assignment { node.children.first() } else { None }
}

/// The variable that a place is named by, and how many subscripts follow that.
fn root(place: &Node) -> Option<(&str, usize)> {
    match place.kind {
        Kind::Name => Some((&place.text, 0)),
        Kind::Index => root(&place.children[0]).map(|(name, subscripts)| (name, subscripts + 1)),
        Kind::Member if place.text.starts_with('.') => root(&place.children[0]),
        _ => None,
    }
}

/// Whether a variable that is no array may get another value in some code.
pub(super) fn may_change(code: &Node, name: &str) -> bool {
    code.descendants().any(|node| {
        let place = if node.is(Kind::Prefix, "&") { node.children.first() } else { target(node) };
        let is_hidden = node.kind == Kind::Raw && node.mentions().any(|word| word == name);
        is_hidden || place.and_then(root) == Some((name, 0))
    })
}

/// Puts values in place of names, up to where a declaration hides each.
pub(super) fn substitute(nodes: &mut [Node], values: &HashMap<String, Node>) {
    let mut unhidden = None;
    for node in nodes {
        let declared = if node.kind == Kind::List { &node.children[..] } else { std::slice::from_ref(node) };
        let hidden = declared.iter().filter(|one| one.kind == Kind::Declaration && values.contains_key(&one.text));
        let hidden: Vec<_> = hidden.map(|declaration| declaration.text.clone()).collect();

        let visible = unhidden.as_ref().unwrap_or(values);
        match visible.get(&node.text).filter(|_| node.kind == Kind::Name) {
            Some(value) => *node = value.copy(),
            None => substitute(&mut node.children, visible),
        }
        for name in hidden {
            unhidden.get_or_insert_with(|| values.clone()).remove(&name);
        }
    }
}

/// Knows which expressions of a file only give a value.
pub(super) struct Effects {
    /// For each of its functions, whether a call does more.
    of_functions: HashMap<String, bool>,
    globals: HashSet<String>,
}

impl Effects {
    pub(super) fn of(file: &Node) -> Self {
        let items = items(file);
        let functions = items.iter().filter(|item| item.kind == Kind::Function);
        let others = items.iter().filter(|item| item.kind != Kind::Function);
        let mut effects = Self {
            of_functions: functions.map(|function| (function.text.clone(), true)).collect(),
            globals: others.flat_map(|item| item.names()).map(String::from).collect(),
        };

        let definitions = count(items.iter().filter(|item| item.is_definition()).map(|item| item.text.as_str()));
        for function in items.iter().filter(|item| item.is_definition() && definitions[&item.text] == 1) {
            let own = effects.variables_of(function);
            let reaches_out = |node: &Node| match target(node) {
                Some(place) => own.holding(place).is_none(),
                None => effects.is_effect(node),
            };
            let has_effects = function.descendants().any(reaches_out);
            effects.of_functions.insert(function.text.clone(), has_effects);
        }
        effects
    }

    pub(super) fn are_in(&self, code: &Node) -> bool {
        code.descendants().any(|node| self.is_effect(node))
    }

    fn is_effect(&self, node: &Node) -> bool {
        if node.kind != Kind::Call {
            return node.kind == Kind::Raw || target(node).is_some();
        }
        let is_built_in_effect =
            || !node.text.starts_with("get_") && WITH_EFFECTS.iter().any(|part| node.text.contains(part));
        self.of_functions.get(&node.text).copied().unwrap_or_else(is_built_in_effect)
    }

    pub(super) fn variables_of(&self, function: &Node) -> OwnVariables {
        let mut dimensions = HashMap::new();
        let parameters = function.parameters().iter().map(|parameter| (parameter, 0));
        let locals = function.last().declarations().map(|local| (local, local.lengths().len()));
        for (declaration, own) in parameters.chain(locals) {
            let fewest = dimensions.entry(declaration.text.clone()).or_insert(own);
            *fewest = own.min(*fewest);
        }

        for lasting in function.declarations().filter(|local| local.type_has("static") || local.type_has("extern")) {
            dimensions.remove(&lasting.text);
        }
        dimensions.retain(|name, _| !self.globals.contains(name));
        OwnVariables { dimensions }
    }
}

/// The variables that end with a function's call.
pub(super) struct OwnVariables {
    dimensions: HashMap<String, usize>,
}

impl OwnVariables {
    /// The one that a place lies in. What a pointer leads to lies in none.
    pub(super) fn holding<'a>(&self, place: &'a Node) -> Option<&'a str> {
        let (name, subscripts) = root(place)?;
        if subscripts <= *self.dimensions.get(name)? { Some(name) } else { None }
    }
}
