//! Which objects each pointer may lead into. An access that strays from one buffer into the next is still a fault.
//!
//! The answer may be too wide, and is never too narrow. It heeds neither the order of statements nor who calls whom.

use super::lvalue::{Step, address_taken_by, step};
use super::objects::Objects;
use super::site::Space;
use crate::clang::ast::{Kind, Node};
use crate::source::unit::SourceUnit;
use std::collections::{BTreeSet, HashMap};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Object(usize),
    /// It was read from memory or made of a number, and may lead into any object.
    Any,
    /// It leads into a literal.
    Nameless,
}

pub(super) type Origins = BTreeSet<Origin>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder<'a> {
    Variable(usize),
    /// What the functions of this name return.
    Result(&'a str),
}

#[derive(Default)]
pub(super) struct Provenance<'a> {
    held: HashMap<Holder<'a>, Origins>,
    /// By their names, each with the index of its unit.
    functions: HashMap<&'a str, Vec<(usize, &'a Node)>>,
    has_grown: bool,
}

impl<'a> Provenance<'a> {
    pub(super) fn of(units: &[&'a SourceUnit], objects: &Objects) -> Self {
        let mut flow = Self::default();
        let mut functions = Vec::new();
        for (index, unit) in units.iter().enumerate() {
            functions.extend(unit.functions().map(|function| (index, function)));
        }
        for &(unit, function) in &functions {
            flow.functions.entry(&function.name).or_default().push((unit, function));
            for param in function.params() {
                let pointee = objects.argument(unit, param).map(Origin::Object);
                flow.add_to_variable(objects.variable(unit, param), pointee.into_iter().collect());
            }
        }

        loop {
            for &(unit, function) in &functions {
                function.descendants().for_each(|node| flow.follow(objects, unit, function, node));
            }
            if !std::mem::take(&mut flow.has_grown) {
                return flow;
            }
        }
    }

    fn follow(&mut self, objects: &Objects, unit: usize, function: &'a Node, node: &Node) {
        if let Some(value) = node.initializer().filter(|value| value.ty.is_pointer()) {
            self.add_to_variable(objects.variable(unit, node), self.of_pointer(objects, unit, value));
        }
        if let Some((target, value)) = node.assignment().filter(|(_, value)| value.ty.is_pointer()) {
            self.add_to_variable(objects.mentioned(unit, target.bare()), self.of_pointer(objects, unit, value));
        }
        if let (Kind::ReturnStmt, [value]) = (node.kind, &node.inner[..])
            && value.ty.is_pointer()
        {
            self.add(Holder::Result(&function.name), self.of_pointer(objects, unit, value));
        }

        let Some((callee, args)) = node.call() else { return };
        for (its_unit, callee) in self.functions.get(callee.name.as_str()).cloned().unwrap_or_default() {
            for (param, arg) in callee.params().zip(args).filter(|(_, arg)| arg.ty.is_pointer()) {
                self.add_to_variable(objects.variable(its_unit, param), self.of_pointer(objects, unit, arg));
            }
        }
    }

    fn add_to_variable(&mut self, variable: Option<usize>, origins: Origins) {
        if let Some(variable) = variable {
            self.add(Holder::Variable(variable), origins);
        }
    }

    fn add(&mut self, holder: Holder<'a>, origins: Origins) {
        for origin in origins {
            self.has_grown |= self.held.entry(holder).or_default().insert(origin);
        }
    }

    pub(super) fn of_pointer(&self, objects: &Objects, unit: usize, pointer: &Node) -> Origins {
        if let Some(lvalue) = address_taken_by(pointer) {
            return self.of_lvalue(objects, unit, lvalue);
        }
        if let Some((callee, _)) = pointer.call()
            && self.functions.contains_key(callee.name.as_str())
        {
            return self.held.get(&Holder::Result(&callee.name)).cloned().unwrap_or_default();
        }
        if pointer.cast_kind == "NullToPointer" {
            return Origins::new();
        }
        if pointer.cast_kind == "LValueToRValue" || (pointer.changes_its_operand() && pointer.opcode != "=") {
            return self.stored_in(objects, unit, &pointer.inner[0]);
        }

        let operands = match pointer.kind {
            Kind::ConditionalOperator => &pointer.inner[1..],
            Kind::BinaryOperator if matches!(pointer.opcode.as_str(), "=" | ",") => &pointer.inner[1..],
            Kind::BinaryOperator | Kind::ParenExpr | Kind::ImplicitCastExpr | Kind::CStyleCastExpr => &pointer.inner,
            _ => &[],
        };
        let pointers: Vec<_> = operands.iter().filter(|operand| operand.ty.is_pointer()).collect();
        if pointers.is_empty() {
            return [Origin::Any].into();
        }
        pointers.into_iter().flat_map(|operand| self.of_pointer(objects, unit, operand)).collect()
    }

    /// The origins of the pointer that an lvalue holds. Only a variable that nothing else can change is followed.
    fn stored_in(&self, objects: &Objects, unit: usize, lvalue: &Node) -> Origins {
        let is_followed =
            |variable: &usize| !objects.addressed.contains(variable) && objects.all[*variable].space == Space::Private;
        match objects.mentioned(unit, lvalue.bare()).filter(is_followed) {
            Some(variable) => self.held.get(&Holder::Variable(variable)).cloned().unwrap_or_default(),
            None => [Origin::Any].into(),
        }
    }

    /// The objects that an lvalue may lie in.
    pub(super) fn of_lvalue(&self, objects: &Objects, unit: usize, lvalue: &Node) -> Origins {
        match step(lvalue) {
            Step::Variable(mention) => {
                [objects.mentioned(unit, mention).map_or(Origin::Nameless, Origin::Object)].into()
            }
            Step::Part(base) => self.of_lvalue(objects, unit, base),
            Step::Element { decay: pointer, .. } | Step::Through(pointer) => self.of_pointer(objects, unit, pointer),
            Step::Nameless => [Origin::Nameless].into(),
        }
    }
}
