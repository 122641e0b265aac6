//! Finds every mutation of some functions, in an order that their text alone decides.

use super::chart::{Edit, MutantKind};
use super::constants::of_constant;
use super::mutation::{Mutation, Switch, is_integer, literal_value};
use super::operators::{of_builtin, of_operator};
use super::precedence::as_operand_of;
use crate::clang::ast::{Kind, Node};
use crate::editing::{Constants, is_atomic};
use crate::source::parameter::OwnFunctions;
use crate::source::rewrite::Snippet;
use crate::source::unit::SourceUnit;

/// How the names of the built-in functions begin that take an axis of the range.
const BY_AXIS: [&str; 5] = ["get_global_", "get_local_", "get_group_id", "get_num_groups", "get_enqueued_local_size"];
/// Their arguments must be constants, or are no numbers to calculate with.
const LEFT_ALONE: [&str; 3] = ["__builtin", "barrier", "fence"];

/// An outer mutation comes before those within it.
pub(super) fn mutations_in<'a>(
    unit: &'a SourceUnit,
    own_functions: &OwnFunctions,
    functions: &[&'a Node],
) -> Vec<Mutation<'a>> {
    let mut finder = Finder { unit, own_functions, constants: Constants::of(unit), found: Vec::new() };
    for body in functions.iter().filter_map(|function| function.body()) {
        finder.statement(body);
    }
    finder.found
}

struct Finder<'a, 'f> {
    unit: &'a SourceUnit,
    own_functions: &'f OwnFunctions<'f>,
    constants: Constants<'a>,
    found: Vec<Mutation<'a>>,
}

impl<'a> Finder<'a, '_> {
    fn statement(&mut self, node: &'a Node) {
        match node.kind {
            Kind::IfStmt => self.truth(&node.inner[0], MutantKind::Comparison),
            Kind::WhileStmt | Kind::DoStmt | Kind::ForStmt => self.head_of_loop(node),
            Kind::SwitchStmt => self.expression(&node.inner[0]),
            Kind::ReturnStmt => node.children().for_each(|value| self.expression(value)),
            Kind::DeclStmt => self.declaration(node, MutantKind::Constant),
            // Only an expression has a type.
            _ if !node.ty.plain().is_empty() => {
                self.lose_store(node);
                self.expression(node);
            }
            _ => {}
        }
        for statement in node.statements() {
            self.statement(statement);
        }
    }

    /// A constant's value is changed where it is used, since the size of an array may need it as it is.
    fn declaration(&mut self, node: &'a Node, kind: MutantKind) {
        for variable in node.children().filter(|variable| !variable.is_static()) {
            if let Some(value) = variable.initializer().filter(|_| !self.constants.contains(variable)) {
                self.value(value, kind, None);
            }
        }
    }

    fn head_of_loop(&mut self, node: &'a Node) {
        if node.kind == Kind::ForStmt {
            self.declaration(&node.inner[0], MutantKind::LoopBound);
            for part in [&node.inner[0], &node.inner[3]].into_iter().filter(|part| !part.ty.plain().is_empty()) {
                self.expression(part);
            }
        }
        if let Some(condition) = node.condition() {
            self.truth(condition, MutantKind::LoopBound);
        }
    }

    /// An expression that is tested. Its comparisons are of the kind `comparing`.
    fn truth(&mut self, node: &'a Node, comparing: MutantKind) {
        if self.constants.make_up(node) {
            return;
        }
        let bare = node.bare();
        match (bare.opcode.as_str(), &bare.inner[..]) {
            ("!" | "&&" | "||", operands) => {
                self.found.extend(of_operator(self.unit, bare, comparing));
                operands.iter().for_each(|operand| self.truth(operand, comparing));
            }
            // `<=` in place of `<` is one round more already, so this is one less.
            ("<", [counter, bound]) if comparing == MutantKind::LoopBound && is_integer(bound) => {
                self.found.extend(of_operator(self.unit, bare, comparing));
                self.expression(counter);
                self.shift(bound, "-", comparing);
                if !self.constants.make_up(bound) {
                    self.expression(bound);
                }
            }
            (_, operands) if bare.is_comparison() => {
                self.found.extend(of_operator(self.unit, bare, comparing));
                operands.iter().for_each(|operand| self.expression(operand));
            }
            _ => self.expression(bare),
        }
    }

    fn expression(&mut self, node: &'a Node) {
        self.value(node, MutantKind::Constant, None);
    }

    /// If the expression is a constant, its mutation is of this kind, and stays below `length`.
    fn value(&mut self, node: &'a Node, kind: MutantKind, length: Option<u64>) {
        if node.is_static() || !node.is_written() || matches!(node.kind, Kind::OpaqueValueExpr | Kind::ParmVarDecl) {
            return;
        }
        if !self.constants.make_up(node) {
            return self.calculation(node);
        }

        let lists_values = matches!(node.kind, Kind::InitListExpr | Kind::CompoundLiteralExpr);
        let wraps_a_value = matches!(node.kind, Kind::ImplicitCastExpr | Kind::CStyleCastExpr | Kind::ParenExpr);
        if lists_values || (wraps_a_value && node.is_vector()) {
            node.children().for_each(|child| self.expression(child));
        } else if !node.is_vector() {
            self.found.extend(of_constant(self.unit, node, kind, length));
        }
    }

    /// An expression that is no constant.
    fn calculation(&mut self, node: &'a Node) {
        if let Some((callee, args)) = node.call().filter(|(callee, _)| !self.own_functions.contains(callee)) {
            return self.builtin(node, &callee.name, args);
        }
        if node.is_comparison() || matches!(node.opcode.as_str(), "!" | "&&" | "||") {
            return self.truth(node, MutantKind::Comparison);
        }
        self.found.extend(of_operator(self.unit, node, MutantKind::Comparison));

        let moves_a_pointer = node.ty.is_pointer() && matches!(node.opcode.as_str(), "+" | "+=" | "-=");
        match (node.kind, &node.inner[..]) {
            // The body of a block.
            (Kind::CompoundStmt, _) => self.statement(node),
            (Kind::StmtExpr, [block]) => self.block_with_a_value(block),
            (Kind::ConditionalOperator, [condition, operands @ ..]) => {
                self.truth(condition, MutantKind::Comparison);
                operands.iter().for_each(|operand| self.expression(operand));
            }
            (_, [left, right]) if moves_a_pointer || node.kind == Kind::ArraySubscriptExpr => {
                let (base, index) = if right.ty.is_pointer() { (right, left) } else { (left, right) };
                self.expression(base);
                self.index(index, length_of(base));
            }
            _ => node.children().for_each(|child| self.expression(child)),
        }
    }

    fn block_with_a_value(&mut self, block: &'a Node) {
        let Some((last, statements)) = block.statements().split_last() else { return };
        statements.iter().for_each(|statement| self.statement(statement));
        if last.ty.plain().is_empty() {
            self.statement(last);
        } else {
            self.expression(last);
        }
    }

    fn builtin(&mut self, call: &'a Node, name: &str, args: &'a [Node]) {
        if LEFT_ALONE.iter().any(|part| name.contains(part)) {
            return;
        }
        if let [axis] = args
            && BY_AXIS.iter().any(|start| name.starts_with(start))
        {
            return self.other_axis(call, name, axis);
        }
        self.found.extend(of_builtin(self.unit, call, name, args));

        let takes_an_offset = name.starts_with("vload") || name.starts_with("vstore");
        for (position, arg) in args.iter().enumerate() {
            if takes_an_offset && position + 2 == args.len() {
                self.index(arg, None);
            } else {
                self.expression(arg);
            }
        }
    }

    /// Both calls are made, each with its constant. With a branch between them, PoCL 3 may fail to link the kernel.
    fn other_axis(&mut self, call: &'a Node, name: &str, axis: &'a Node) {
        let Some(own) = literal_value(axis) else { return };
        let other = (own as u64 + 1) % 3;
        let switch =
            Switch::Inline(format!("(ON * {name}({other}) + !ON * {{}})"), vec![Snippet::old(self.unit.span(call))]);
        let edited = self.unit.span(axis);
        self.found.push(Mutation {
            kind: MutantKind::Index,
            edit: Edit::new(edited, other.to_string()),
            node: call,
            switch,
        });
    }

    fn index(&mut self, index: &'a Node, length: Option<u64>) {
        if !self.constants.make_up(index) {
            self.shift(index, "+", MutantKind::Index);
        }
        self.value(index, MutantKind::Index, length);
    }

    /// Adds one to an integer, or takes one from it.
    fn shift(&mut self, node: &'a Node, operator: &str, kind: MutantKind) {
        let edited = self.unit.span(node);
        let pattern = format!("{} {operator} 1", as_operand_of(operator, node));
        let switch = Switch::Inline(format!("(({{}}) {operator} ON)"), vec![Snippet::old(edited.clone())]);
        self.found.push(Mutation { kind, edit: Edit::new(edited, pattern), node, switch });
    }

    fn lose_store(&mut self, statement: &'a Node) {
        let bare = statement.bare();
        let stores_by_a_call = bare.call().is_some_and(|(callee, _)| {
            let name = &callee.name;
            let is_a_store = name.starts_with("vstore") || name.starts_with("write_image") || is_atomic(name);
            is_a_store && !name.contains("fence") && !self.own_functions.contains(callee)
        });
        if !bare.changes_its_operand() && !stores_by_a_call {
            return;
        }

        let edited = self.unit.span(statement);
        let switch = Switch::Inline("(ON ? (void)0 : (void)({}))".into(), vec![Snippet::old(edited.clone())]);
        self.found.push(Mutation { kind: MutantKind::LostStore, edit: Edit::new(edited, ""), node: statement, switch });
    }
}

/// The elements of an array or the lanes of a vector. Nothing checks a literal index into those at run time.
fn length_of(base: &Node) -> Option<u64> {
    let ty = &base.bare().ty;
    ty.array_length().or(ty.numeric().map(|vector| vector.lanes as u64))
}
