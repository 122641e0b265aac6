//! What a kernel stores through each of its pointers, whatever type it declares them with.

use super::unit::SourceUnit;
use crate::clang::ast::{Kind, Node};
use clreplay_compare::Scalar;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The indices of some of the kernel's parameters.
type Origins = BTreeSet<usize>;

/// A function, and the index of its unit.
type Defined<'a> = (usize, &'a Node);

/// By the index of a parameter: the one kind of number that is stored through it, if there is just one.
pub(crate) fn stored_scalars(units: &[&SourceUnit], kernel: &str) -> BTreeMap<usize, Scalar> {
    let mut functions = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        functions.extend(unit.functions().map(|function| (index, function)));
    }
    let flow = Flow::from_kernel(&functions, kernel);

    let mut stored: BTreeMap<usize, Option<Scalar>> = BTreeMap::new();
    for &(unit, function) in &functions {
        for (target, scalar) in function.descendants().filter_map(store) {
            for param in flow.origins(unit, target) {
                let known = stored.entry(param).or_insert(scalar);
                if *known != scalar {
                    *known = None;
                }
            }
        }
    }
    stored.into_iter().filter_map(|(param, scalar)| Some((param, scalar?))).collect()
}

/// If a node stores into global memory: the expression that says where, and the kind of number if it is one.
fn store(node: &Node) -> Option<(&Node, Option<Scalar>)> {
    let scalar_of = |node: &Node| node.ty.numeric().map(|numeric| numeric.scalar);
    if let Some((callee, args)) = node.call() {
        return match (callee.name.as_str(), args) {
            (name, [_, _, pointer]) if name.starts_with("vstore") && name.contains("_half") => {
                Some((pointer, Some(Scalar::F16)))
            }
            (name, [value, _, pointer]) if name.starts_with("vstore") => Some((pointer, scalar_of(value))),
            (name, [pointer, ..]) if name.starts_with("atom") => Some((pointer, scalar_of(node))),
            (name, [pointer, ..]) if name.starts_with("async_work_group") => Some((pointer, None)),
            _ => None,
        };
    }

    let target = node.inner.first().filter(|_| node.changes_its_operand())?;
    let is_pointer = target.ty.plain().contains('*');
    let is_in_global_memory = target.ty.has("__global") || target.ty.has("__generic");
    if is_in_global_memory && !is_pointer { Some((target, scalar_of(target))) } else { None }
}

/// Which of the kernel's parameters each variable may point into. It heeds no order of statements.
#[derive(Default)]
struct Flow<'a> {
    variables: HashMap<(usize, &'a str), Origins>,
    has_grown: bool,
}

impl<'a> Flow<'a> {
    fn from_kernel(functions: &[Defined<'a>], kernel: &str) -> Self {
        let mut flow = Self::default();
        for &(unit, function) in functions.iter().filter(|(_, function)| function.name == kernel) {
            for (index, param) in function.params().enumerate() {
                flow.add(unit, param, Origins::from([index]));
            }
        }

        while std::mem::take(&mut flow.has_grown) {
            for &(unit, function) in functions {
                for node in function.descendants() {
                    flow.follow(unit, node, functions);
                }
            }
        }
        flow
    }

    fn follow(&mut self, unit: usize, node: &'a Node, functions: &[Defined<'a>]) {
        if let Some(value) = node.initializer() {
            self.add(unit, node, self.origins(unit, value));
        }
        if let Some((target, value)) = node.assignment()
            && let Some(variable) = target.root_variable()
        {
            self.add(unit, variable, self.origins(unit, value));
        }

        let Some((callee, args)) = node.call() else { return };
        for &(its_unit, function) in functions.iter().filter(|(_, function)| function.name == callee.name) {
            for (param, arg) in function.params().zip(args) {
                self.add(its_unit, param, self.origins(unit, arg));
            }
        }
    }

    fn add(&mut self, unit: usize, variable: &'a Node, origins: Origins) {
        for origin in origins {
            self.has_grown |= self.variables.entry((unit, &variable.id)).or_default().insert(origin);
        }
    }

    /// The parameters that a pointer, an lvalue or a struct of pointers may come from.
    fn origins(&self, unit: usize, node: &Node) -> Origins {
        let is_a_number =
            node.ty.numeric().is_some() && (node.cast_kind == "LValueToRValue" || node.kind == Kind::CallExpr);
        if is_a_number {
            return Origins::new();
        }
        match &node.referenced_decl {
            Some(variable) => self.variables.get(&(unit, variable.id.as_str())).cloned().unwrap_or_default(),
            None => node.children().flat_map(|child| self.origins(unit, child)).collect(),
        }
    }
}
