//! Puts counters into one unit. A statement needs one of its own only after a jump or a label: any other runs as often
//! as the one before it, or as the condition that leads to it comes out that way.

use super::chart::{Arm, Branch, Chart, Count, CountedFunction, CountedLine};
use crate::clang::ast::{Kind, Node};
use crate::editing::{Editor, LOG, LOG_TYPE, on_one_line};
use crate::numeric::Numeric;
use crate::source::rewrite::Snippet;
use std::ops::Range;

/// The copies of each counter. Groups take different ones, since a processor is slow to share one among its cores.
pub(super) const COPIES: usize = 32;
/// The counters that fill a cache line, and so lie together in each copy.
pub(super) const BLOCK: usize = 8;

/// What has been counted so far, over all units.
#[derive(Default)]
pub(super) struct Tally {
    pub chart: Chart,
    pub counters: usize,
}

/// The stretches of a unit's text that run as a whole, and how often. They nest.
pub(super) type Stretches = Vec<(Range<usize>, Count)>;

/// How often a condition comes out each way.
struct Outcomes {
    holds: Count,
    fails: Count,
}

pub(super) struct Counting<'a, 'e> {
    editor: &'e mut Editor<'a>,
    tally: &'e mut Tally,
    /// The names of the functions that count a statement and a condition.
    count: String,
    count_outcome: String,
    pub stretches: Stretches,
}

impl<'a, 'e> Counting<'a, 'e> {
    pub(super) fn new(editor: &'e mut Editor<'a>, tally: &'e mut Tally) -> Self {
        // Atomics on 64 bits are an extension. Inlined, the carry would slow the build of a large program.
        let increment = editor.helpers.define(
            "__attribute__((noinline)) void NAME(__global uint *halves) {
                if (atomic_inc(halves) == 0xffffffffu) atomic_inc(halves + 1);
            }"
            .into(),
        );
        let count = editor.helpers.define(format!(
            "void NAME(uint counter, {LOG_TYPE} log) {{
                uint copy = (get_group_id(0) + 5 * get_group_id(1) + 11 * get_group_id(2)) % {COPIES};
                {increment}((__global uint *)(log + (counter / {BLOCK} * {COPIES} + copy) * {BLOCK} + counter % {BLOCK}));
            }}"
        ));
        let count_outcome = editor.helpers.define(format!(
            "int NAME(int holds, uint counter, {LOG_TYPE} log) {{ {count}(counter + !holds, log); return holds; }}"
        ));
        Self { editor, tally, count, count_outcome, stretches: Vec::new() }
    }

    pub(super) fn function(&mut self, function: &Node) {
        let body = function.body().expect("a unit's functions have bodies");
        let counter = self.new_counter();
        let brace = body.extent().start;
        let counting = format!("{{ {}({counter}, {LOG});", self.count);
        self.editor.rewrite.replace(brace..brace + 1, Snippet::new(counting));

        let calls = Count::of(counter);
        let at = self.editor.unit.places.at(function.name_span().start);
        self.tally.chart.functions.push(CountedFunction { name: function.name.clone(), at, calls: calls.clone() });
        self.note(function.name_span(), &calls);
        self.block(body, Some(calls));
    }

    fn new_counter(&mut self) -> usize {
        self.tally.counters += 1;
        self.tally.counters - 1
    }

    /// Notes how often a stretch of code runs, and so the line on which it begins.
    fn note(&mut self, span: Range<usize>, runs: &Count) {
        let at = self.editor.unit.places.at(span.start);
        let line = CountedLine { function: self.current_function(), at, runs: runs.clone() };
        self.tally.chart.lines.push(line);
        self.stretches.push((span, runs.clone()));
    }

    fn current_function(&self) -> usize {
        self.tally.chart.functions.len() - 1
    }

    /// `runs` is how often it begins, if that is known. The result is the same for whatever follows it.
    fn block(&mut self, block: &Node, mut runs: Option<Count>) -> Option<Count> {
        for statement in block.statements() {
            runs = self.statement(statement, runs, block);
        }
        runs
    }

    /// Like [`Self::block`].
    fn statement(&mut self, node: &Node, runs: Option<Count>, parent: &Node) -> Option<Count> {
        match node.kind {
            Kind::CompoundStmt => return self.block(node, runs),
            Kind::CaseStmt | Kind::DefaultStmt | Kind::LabelStmt => return self.block(node, None),
            Kind::NullStmt => return runs,
            Kind::DeclStmt if initializers(node).next().is_none() => return runs,
            _ => {}
        }
        let runs = runs.unwrap_or_else(|| self.count_before(node, parent));
        self.note(self.editor.unit.span(node), &runs);

        match node.kind {
            Kind::IfStmt | Kind::WhileStmt | Kind::ForStmt => self.guarded(node),
            Kind::DoStmt => {
                self.block(node, None);
                self.condition(&node.inner[1]);
            }
            Kind::SwitchStmt => self.switch(node),
            Kind::AttributedStmt => _ = self.block(node, Some(runs.clone())),
            _ => self.expression(node),
        }
        if node.descendants().any(is_jump_or_label) { None } else { Some(runs) }
    }

    fn count_before(&mut self, statement: &Node, parent: &Node) -> Count {
        let counter = self.new_counter();
        let counting = format!("{}({counter}, {LOG})", self.count);
        // Outside a block, the two must be one statement.
        if parent.kind == Kind::CompoundStmt {
            self.wrap(statement, &format!("{counting}; {{}}"));
        } else {
            self.wrap(statement, &format!("if ({counting}, 0); else {{}}"));
        }
        Count::of(counter)
    }

    /// A statement whose condition comes before its body.
    fn guarded(&mut self, node: &Node) {
        if node.kind == Kind::ForStmt {
            self.expression(&node.inner[0]);
        }
        let outcomes = node.condition().map(|condition| self.condition(condition));
        if node.kind == Kind::ForStmt {
            self.expression(&node.inner[3]);
        }

        let runs = outcomes.map_or([None, None], |Outcomes { holds, fails }| [Some(holds), Some(fails)]);
        for (statement, runs) in node.statements().iter().zip(runs) {
            self.statement(statement, runs, node);
        }
    }

    fn switch(&mut self, node: &Node) {
        let selector = &node.inner[0];
        if let Some(ty) = selector.ty.numeric().filter(|_| !self.editor.constants.make_up(selector)) {
            self.count_cases(selector, ty, &cases(&node.inner[1]));
        }
        self.expression(selector);
        self.block(node, None);
    }

    /// The selector goes through a function that is given the labels too. Counters at those would also count what
    /// falls through to them.
    fn count_cases(&mut self, selector: &Node, ty: Numeric, cases: &[&Node]) {
        let mut arms = Vec::new();
        let mut parameters = String::new();
        let mut arguments = String::new();
        let mut choice = String::new();
        for case in cases {
            // One value, or the two ends of a range.
            let values = &case.inner[..case.inner.len() - 1];
            let values: Vec<_> = values.iter().map(|value| on_one_line(self.editor.unit, value)).collect();
            let counter = self.new_counter();
            parameters += &format!("{ty} first{counter}, {ty} last{counter}, ");
            arguments += &format!("{}, {}, ", values[0], values[values.len() - 1]);
            choice += &format!("value >= first{counter} && value <= last{counter} ? {counter} : ");
            arms.push(Arm { name: format!("case {}", values.join(" ... ")), taken: Count::of(counter) });
        }
        let otherwise = self.new_counter();
        arms.push(Arm { name: "default".into(), taken: Count::of(otherwise) });

        let count = &self.count;
        let function = self.editor.helpers.define(format!(
            "{ty} NAME({ty} value, {parameters}{LOG_TYPE} log) {{ {count}({choice}{otherwise}, log); return value; }}"
        ));
        self.wrap(selector, &format!("{function}(({{}}), {arguments}{LOG})"));
        self.add_branch(selector, arms);
    }

    fn expression(&mut self, node: &Node) {
        if node.kind == Kind::DeclStmt {
            return initializers(node).for_each(|value| self.expression(value));
        }
        if node.is_static() || node.kind == Kind::OpaqueValueExpr || self.editor.constants.make_up(node) {
            return;
        }

        let is_a_test = node.is_comparison() || matches!(node.opcode.as_str(), "&&" | "||");
        match (node.kind, &node.inner[..]) {
            (Kind::CompoundStmt, _) => _ = self.block(node, None),
            (Kind::ConditionalOperator, [condition, first, second]) if !condition.is_vector() => {
                let Outcomes { holds, fails } = self.condition(condition);
                for (operand, runs) in [(first, holds), (second, fails)] {
                    self.note(self.editor.unit.span(operand), &runs);
                    self.expression(operand);
                }
            }
            // Kernels often calculate with a comparison where other code would branch on it.
            _ if is_a_test && !node.is_vector() => _ = self.condition(node),
            _ => self.operands(node),
        }
    }

    fn operands(&mut self, node: &Node) {
        node.children().for_each(|child| self.expression(child));
    }

    fn condition(&mut self, node: &Node) -> Outcomes {
        let bare = node.bare();
        let is_constant = self.editor.constants.make_up(node);
        match (bare.opcode.as_str(), &bare.inner[..]) {
            _ if is_constant => self.count_outcomes(node),
            ("!", [operand]) => {
                let Outcomes { holds, fails } = self.condition(operand);
                Outcomes { holds: fails, fails: holds }
            }
            ("&&", [left, right]) => {
                let [left, right] = [left, right].map(|operand| self.condition(operand));
                Outcomes { holds: right.holds, fails: left.fails.plus(&right.fails) }
            }
            ("||", [left, right]) => {
                let [left, right] = [left, right].map(|operand| self.condition(operand));
                Outcomes { holds: left.holds.plus(&right.holds), fails: right.fails }
            }
            _ => {
                let outcomes = self.count_outcomes(node);
                let arms = [("true", &outcomes.holds), ("false", &outcomes.fails)];
                self.add_branch(bare, arms.map(|(name, taken)| Arm { name: name.into(), taken: taken.clone() }).into());
                if bare.is_comparison() {
                    self.operands(bare);
                } else {
                    self.expression(bare);
                }
                outcomes
            }
        }
    }

    fn count_outcomes(&mut self, condition: &Node) -> Outcomes {
        let first = self.new_counter();
        let outcomes = Outcomes { holds: Count::of(first), fails: Count::of(self.new_counter()) };
        self.wrap(condition, &format!("{}(({{}}) != 0, {first}, {LOG})", self.count_outcome));
        self.note(self.editor.unit.span(condition), &outcomes.holds.plus(&outcomes.fails));
        outcomes
    }

    fn add_branch(&mut self, tested: &Node, arms: Vec<Arm>) {
        let unit = self.editor.unit;
        let at = unit.places.at(tested.extent().start);
        let branch = Branch { function: self.current_function(), at, code: on_one_line(unit, tested), arms };
        self.tally.chart.branches.push(branch);
    }

    fn wrap(&mut self, node: &Node, pattern: &str) {
        let span = self.editor.unit.span(node);
        self.editor.rewrite.replace(span.clone(), Snippet::fill(pattern, [Snippet::old(span)]));
    }
}

/// The initial values that a declaration works out at run time.
fn initializers(declaration: &Node) -> impl Iterator<Item = &Node> {
    declaration.children().filter(|variable| !variable.is_static()).filter_map(Node::initializer)
}

fn is_jump_or_label(node: &Node) -> bool {
    let is_jump = matches!(node.kind, Kind::ReturnStmt | Kind::BreakStmt | Kind::ContinueStmt | Kind::GotoStmt);
    is_jump || matches!(node.kind, Kind::CaseStmt | Kind::DefaultStmt | Kind::LabelStmt)
}

/// The `case` labels in a statement, but for those of a `switch` inside it.
fn cases(statement: &Node) -> Vec<&Node> {
    let mut found = Vec::new();
    if statement.kind == Kind::CaseStmt {
        found.push(statement);
    }
    if statement.kind != Kind::SwitchStmt {
        found.extend(statement.statements().iter().flat_map(cases));
    }
    found
}
