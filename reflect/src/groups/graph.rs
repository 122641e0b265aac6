//! What the units of a program define, and what each definition leads to.

use super::builtins::{ignores_groups, is_about_groups};
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::rc::Rc;

/// Why a kernel's results may depend on its local size.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum GroupUse {
    /// It reaches something that belongs to a group, such as `barrier`.
    Uses(String),
    /// It reaches something that is neither in the program nor known to be harmless.
    Unknown(String),
    /// The program is a device binary, or cannot be read for sure.
    Unreadable,
}

impl fmt::Display for GroupUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uses(what) => write!(f, "it uses {what}"),
            Self::Unknown(name) => write!(f, "it is not known what `{name}` does"),
            Self::Unreadable => f.write_str("its program does not show whether it depends on its groups"),
        }
    }
}

/// A function, or a declaration outside any.
#[derive(Default)]
pub(super) struct Item {
    /// Whether it is a function with a body, which only a call reaches.
    pub is_function: bool,
    /// Whether it defines a type, whose name in a cast looks like a call.
    pub is_type: bool,
    pub own_use: Option<GroupUse>,
    pub calls: Vec<Rc<str>>,
    pub mentions: Vec<Rc<str>>,
}

/// The items of all units. Those that share a name, as overloads do, are reached together.
#[derive(Default)]
pub(super) struct Graph {
    items: Vec<Item>,
    by_name: HashMap<Rc<str>, Vec<usize>>,
    /// The items whose names were not found, so that any kernel may reach them.
    nameless: Vec<usize>,
}

impl Graph {
    pub(super) fn add(&mut self, names: Vec<Rc<str>>, item: Item) {
        let index = self.items.len();
        self.items.push(item);
        if names.is_empty() {
            self.nameless.push(index);
        }
        for name in names {
            self.by_name.entry(name).or_default().push(index);
        }
    }

    /// The first use of groups in all that a kernel reaches.
    pub(super) fn first_use_from(&self, kernel: &str) -> Option<GroupUse> {
        if !self.named(kernel).any(|index| self.items[index].is_function) {
            return Some(GroupUse::Unreadable);
        }

        let mut pending: Vec<_> = self.nameless.iter().copied().chain(self.named(kernel)).collect();
        let mut reached = HashSet::new();
        while let Some(index) = pending.pop() {
            if !reached.insert(index) {
                continue;
            }
            let item = &self.items[index];
            let found = item.own_use.clone().or_else(|| item.calls.iter().find_map(|name| self.use_in_call(name)));
            if found.is_some() {
                return found;
            }

            pending.extend(item.calls.iter().flat_map(|name| self.named(name)));
            let mentioned = item.mentions.iter().flat_map(|name| self.named(name));
            pending.extend(mentioned.filter(|&index| !self.items[index].is_function));
        }
        None
    }

    fn named(&self, name: &str) -> impl Iterator<Item = usize> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    fn use_in_call(&self, name: &str) -> Option<GroupUse> {
        if is_about_groups(name) {
            return Some(GroupUse::Uses(format!("`{name}`")));
        }
        let is_defined = self.named(name).any(|index| self.items[index].is_function || self.items[index].is_type);
        if is_defined || ignores_groups(name) { None } else { Some(GroupUse::Unknown(name.into())) }
    }
}
