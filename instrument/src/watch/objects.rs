//! Every variable of a program, and the memory of its kernels' arguments, each with a number.

use super::lvalue::{address_taken_by, space_behind, space_of, whole_variable};
use super::site::{Object, Space};
use crate::clang::ast::{Kind, Node};
use crate::source::unit::SourceUnit;
use std::collections::{BTreeSet, HashMap};

/// A declaration: the index of its unit, and its id there.
pub(super) type Declared<'a> = (usize, &'a str);

#[derive(Default)]
pub(super) struct Objects<'a> {
    pub all: Vec<Object>,
    variables: HashMap<Declared<'a>, usize>,
    /// What the kernels' parameters point to.
    arguments: HashMap<Declared<'a>, usize>,
    /// Those that a pointer may lead to.
    pub addressed: BTreeSet<usize>,
    /// The spaces in which a pointer may also lead to what has no bounds at run time: a literal, or a variable whose
    /// address is only a part of a constant.
    pub open_spaces: BTreeSet<Space>,
}

impl<'a> Objects<'a> {
    pub(super) fn of(units: &[&'a SourceUnit], kernels: &[&str]) -> Self {
        let mut objects = Self::default();
        for (index, unit) in units.iter().enumerate() {
            let variables = unit.declarations.iter().filter(|node| node.kind == Kind::VarDecl);
            for node in variables.clone().chain(unit.functions()).flat_map(Node::descendants) {
                if matches!(node.kind, Kind::VarDecl | Kind::ParmVarDecl) {
                    let number = objects.add(unit, node, space_of(node).unwrap_or(Space::Private), None);
                    objects.variables.insert((index, &node.id), number);
                }
            }
            for kernel in unit.functions().filter(|function| kernels.contains(&function.name.as_str())) {
                objects.add_arguments(index, unit, kernel);
            }

            variables.for_each(|variable| objects.find_addresses(index, variable, true));
            unit.functions().for_each(|function| objects.find_addresses(index, function, false));
        }
        objects
    }

    fn add(&mut self, unit: &SourceUnit, node: &Node, space: Space, argument: Option<(String, usize)>) -> usize {
        let declared = unit.places.at(node.name_span().start);
        self.all.push(Object { name: node.name.clone(), space, declared, argument, is_filled: false });
        self.all.len() - 1
    }

    fn add_arguments(&mut self, index: usize, unit: &SourceUnit, kernel: &'a Node) {
        for (position, param) in kernel.params().enumerate().filter(|(_, param)| param.ty.is_pointer()) {
            // Only a typedef hides the space.
            let space = space_behind(param).unwrap_or(Space::Global);
            let number = self.add(unit, param, space, Some((kernel.name.clone(), position)));
            self.arguments.insert((index, &param.id), number);
            self.addressed.insert(number);
        }
    }

    fn find_addresses(&mut self, unit: usize, node: &'a Node, in_constant: bool) {
        if node.kind == Kind::UnaryExprOrTypeTraitExpr {
            return;
        }
        let in_constant = in_constant || node.is_static();
        if let Some(lvalue) = address_taken_by(node) {
            let object = whole_variable(lvalue).and_then(|mention| self.mentioned(unit, mention));
            self.addressed.extend(object);
            if in_constant || matches!(lvalue.bare().kind, Kind::StringLiteral | Kind::CompoundLiteralExpr) {
                self.open_spaces.insert(space_of(lvalue).unwrap_or(Space::Private));
            }
        }

        let prints = node.call().is_some_and(|(callee, _)| callee.name == "printf");
        for child in node.children().filter(|child| !prints || child.bare().kind != Kind::StringLiteral) {
            self.find_addresses(unit, child, in_constant);
        }
    }

    pub(super) fn variable(&self, unit: usize, declaration: &Node) -> Option<usize> {
        self.variables.get(&(unit, declaration.id.as_str())).copied()
    }

    /// The variable that an expression names.
    pub(super) fn mentioned(&self, unit: usize, mention: &Node) -> Option<usize> {
        self.variable(unit, mention.referenced_decl.as_ref()?)
    }

    /// What a kernel's parameter points to.
    pub(super) fn argument(&self, unit: usize, param: &Node) -> Option<usize> {
        self.arguments.get(&(unit, param.id.as_str())).copied()
    }
}
