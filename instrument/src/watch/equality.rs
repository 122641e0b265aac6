//! Finds the fills that pass a program's tests for equality. No other fill tells `if (state == 2)` from a sound test.

use super::lvalue::space_of;
use super::objects::Objects;
use super::site::Space;
use crate::clang::ast::{Kind, Node};
use crate::source::unit::SourceUnit;
use std::collections::HashMap;

/// Each costs a run.
const MOST_FILLS: usize = 8;

/// The values of a unit's enumerators and constant variables, by their declarations' ids.
struct Constants<'a>(HashMap<&'a str, f64>);

/// The fills for what has no value come first, and then those for what may be a copy of that.
pub(super) fn telling_fills(units: &[&SourceUnit], objects: &Objects) -> Vec<[u8; 8]> {
    let mut found = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        let constants = Constants::of(unit);
        for (tested, other) in unit.functions().flat_map(Node::descendants).flat_map(tests_in) {
            let Some(variable) = tested.root_variable().and_then(|root| objects.variable(index, root)) else {
                continue;
            };
            let Some(number) = constants.value_of(other).filter(|_| constants.value_of(tested).is_none()) else {
                continue;
            };
            let lacks_a_value = objects.all[variable].is_filled || space_of(tested.bare()) == Some(Space::Local);
            found.push((!lacks_a_value, tested.extent().start, fill_of(tested.bare(), number)));
        }
    }
    found.sort_unstable();

    let mut fills = Vec::new();
    for (_, _, fill) in found {
        if fill != [0; 8] && !fills.contains(&fill) && fills.len() < MOST_FILLS {
            fills.push(fill);
        }
    }
    fills
}

/// What a node tests, and against what.
fn tests_in(node: &Node) -> Vec<(&Node, &Node)> {
    match &node.inner[..] {
        [left, right] if matches!(node.opcode.as_str(), "==" | "!=") => vec![(left, right), (right, left)],
        [tested, body] if node.kind == Kind::SwitchStmt => {
            let cases = body.descendants().filter(|part| part.kind == Kind::CaseStmt);
            cases.filter_map(|case| Some((tested, case.inner.first()?))).collect()
        }
        _ => Vec::new(),
    }
}

/// The number in the type of `tested`, as often as it fits.
fn fill_of(tested: &Node, number: f64) -> [u8; 8] {
    // An enumeration has the size of an `int`.
    let size = tested.ty.numeric().map_or(4, |ty| ty.scalar.size());
    let bits = match (tested.ty.float(), size) {
        (Some(_), 8) => number.to_bits(),
        (Some(_), 4) => (number as f32).to_bits().into(),
        _ => number as i128 as u64,
    };
    let bytes = bits.to_le_bytes();
    std::array::from_fn(|index| bytes[index % size])
}

impl<'a> Constants<'a> {
    fn of(unit: &'a SourceUnit) -> Self {
        let mut constants = Self(HashMap::new());
        for declaration in &unit.declarations {
            constants.add(declaration);
        }
        constants
    }

    fn add(&mut self, node: &'a Node) {
        let is_constant = node.ty.has("const") || node.ty.has("__constant");
        if let Some(value) = node.initializer().filter(|_| is_constant).and_then(|value| self.value_of(value)) {
            self.0.insert(&node.id, value);
        }

        let mut next = 0.0;
        for child in node.children() {
            if child.kind == Kind::EnumConstantDecl {
                let value = child.children().find_map(|given| self.value_of(given)).unwrap_or(next);
                self.0.insert(&child.id, value);
                next = value + 1.0;
            }
            self.add(child);
        }
    }

    fn value_of(&self, expression: &Node) -> Option<f64> {
        let node = expression.bare();
        match (node.kind, &node.inner[..]) {
            (Kind::DeclRefExpr, _) => self.0.get(node.named()?.id.as_str()).copied(),
            (Kind::CStyleCastExpr | Kind::ConstantExpr, [operand]) if node.value.is_null() => self.value_of(operand),
            (Kind::UnaryOperator, [operand]) if node.opcode == "-" => Some(-self.value_of(operand)?),
            (Kind::BinaryOperator, [left, right]) => {
                calculate(self.value_of(left)?, &node.opcode, self.value_of(right)?)
            }
            // Only a character comes as a JSON number.
            _ => node.value.as_f64().or_else(|| node.number()),
        }
    }
}

/// A wrong result costs only a run, so overflow is ignored.
fn calculate(left: f64, operator: &str, right: f64) -> Option<f64> {
    match operator {
        "+" => Some(left + right),
        "-" => Some(left - right),
        "*" => Some(left * right),
        "<<" => Some(left * right.exp2()),
        "|" => Some((left as i64 | right as i64) as f64),
        _ => None,
    }
}
