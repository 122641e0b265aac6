//! A source on its way to being smaller.

use super::chores::{Chore, tidy};
use super::edits::{Edit, EditKind};
use super::facts::{definition, may_change, substitute};
use super::initial_values::give_initial_values;
use super::merge::{merge, resolve};
use super::syntax::tree::{Id, Kind, Node};
use super::syntax::{parse, print};
use std::collections::HashMap;

/// A preprocessed source. Each change gives a new draft, or None if it would change nothing.
///
/// An expression takes stack in proportion to its length.
#[derive(Clone)]
pub struct Draft {
    file: Node,
    /// The names of the kernels that are launched, in order.
    kernels: Vec<String>,
    /// The parameters that the last of those had at first.
    parameters: Vec<Id>,
    /// What is done after each change.
    chores: Vec<Chore>,
    last_id: Id,
}

impl Draft {
    /// One source for the texts of a program's units. What their headers have given each of them stands once.
    pub fn new(units: &[String], kernels: &[String]) -> Self {
        let mut items: Vec<Node> = Vec::new();
        for unit in units {
            let earlier = items.len();
            for item in parse(unit).children {
                if !items[..earlier].contains(&item) {
                    items.push(item);
                }
            }
        }
        Self::around(Node::of(Kind::Block, items), kernels)
    }

    fn around(mut file: Node, kernels: &[String]) -> Self {
        let mut last_id = 0;
        file.number(&mut last_id);
        let mut draft = Self { file, kernels: kernels.into(), parameters: Vec::new(), chores: Vec::new(), last_id };
        draft.parameters = draft.kernel_parameters().iter().map(|parameter| parameter.id).collect();
        if draft.kernel().is_none() {
            // It has a definition for each device, so its parameters must stay as an earlier launch's do.
            draft.kernels.extend(kernels.last().cloned());
        }
        draft
    }

    /// One source that is this where a condition holds, such as `#ifdef X`, and else the other.
    pub fn or_else(&self, other: &Self, condition: &str) -> Self {
        Self::around(merge(&self.file, &other.file, condition).copy(), &self.kernels)
    }

    pub fn text(&self) -> String {
        print(&self.file)
    }

    /// The text for each outcome of its condition, or the one text if it has none.
    pub fn readings(&self) -> Vec<String> {
        let mut readings = Vec::new();
        for branch in 0..2 {
            let mut file = self.file.clone();
            resolve(&mut file, branch);
            readings.push(print(&file));
        }
        readings.dedup();
        readings
    }

    /// The line of a conditional that it still has.
    pub fn condition(&self) -> Option<&str> {
        self.file.descendants().find(|node| node.kind == Kind::Conditional).map(|node| node.text.as_str())
    }

    /// Whether the kernels reach the same code in another draft, whatever its pragmas are.
    pub fn has_the_code_of(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|draft| {
            let mut file = draft.file.clone();
            tidy(&mut file, &[Chore::Unreached], &draft.kernels);
            file.visit_blocks(&mut |statements| statements.retain(|statement| statement.kind != Kind::Hint));
            file
        });
        ours == theirs
    }

    fn kernel(&self) -> Option<&Node> {
        definition(&self.file, self.kernels.last()?)
    }

    fn kernel_parameters(&self) -> &[Node] {
        self.kernel().map_or(&[], Node::parameters)
    }

    /// Whether the kernel still has the parameter that had this index at first.
    pub fn has_parameter(&self, index: usize) -> bool {
        let is_there = |id: &Id| self.kernel_parameters().iter().any(|parameter| parameter.id == *id);
        self.parameters.get(index).is_none_or(is_there)
    }

    pub fn chores(&self) -> &[Chore] {
        &self.chores
    }

    /// The draft after some more chores, which from now on also follow each change.
    pub fn with_chores(&self, chores: &[Chore]) -> Self {
        let mut draft = self.clone();
        draft.chores.extend(chores.iter().filter(|chore| !self.chores.contains(chore)));
        draft.settle();
        draft
    }

    /// The draft for a dispatch whose earlier launches are gone.
    pub fn without_earlier_kernels(&self) -> Self {
        let mut draft = self.clone();
        if draft.kernel().is_some() {
            draft.kernels.drain(..self.kernels.len() - 1);
        }
        draft.settle();
        draft
    }

    fn settle(&mut self) {
        self.file.number(&mut self.last_id);
        tidy(&mut self.file, &self.chores, &self.kernels);
        self.file.number(&mut self.last_id);
    }

    fn changed(&self, change: impl FnOnce(&mut Self)) -> Option<Self> {
        let mut draft = self.clone();
        change(&mut draft);
        draft.settle();
        if draft.file == self.file { None } else { Some(draft) }
    }

    pub fn edits(&self, kind: EditKind) -> Vec<Edit> {
        kind.list(&self.file, &self.kernels)
    }

    /// The draft after those of some edits that still fit it.
    pub fn edited(&self, edits: &[Edit]) -> Option<Self> {
        self.changed(|draft| {
            for edit in edits {
                edit.apply(&mut draft.file, &draft.kernels);
                draft.file.number(&mut draft.last_id);
            }
        })
    }

    /// The draft in which each private variable starts as 0.
    pub fn with_initial_values(&self) -> Option<Self> {
        self.changed(|draft| give_initial_values(&mut draft.file))
    }

    /// The draft without the pragmas and attributes that guide an optimizer's work on loops.
    pub fn without_hints(&self) -> Option<Self> {
        let is_kept =
            |node: &Node| node.kind != Kind::Hint || node.text.contains("OPENCL") || node.text.contains("pack");
        self.changed(|draft| draft.file.visit_blocks(&mut |statements| statements.retain(is_kept)))
    }

    /// The draft whose kernels take groups of any size.
    pub fn with_any_group_size(&self) -> Option<Self> {
        let is_size = |node: &Node| node.children.iter().any(|word| word.is(Kind::Word, "reqd_work_group_size"));
        self.changed(|draft| draft.file.splice(&mut |node| if is_size(node) { Some(Vec::new()) } else { None }))
    }

    /// The draft with a number in place of the parameter that had this index at first.
    pub fn with_argument(&self, index: usize, number: &str) -> Option<Self> {
        let kernel = self.kernel()?;
        let name = &kernel.find(*self.parameters.get(index)?)?.text;
        if may_change(kernel, name) {
            return None;
        }
        let value = number.parse().map_or_else(|_| Node::leaf(Kind::Literal, number), Node::integer);
        self.changed(|draft| {
            let body = draft.file.find_mut(kernel.last().id).expect("it is a copy");
            substitute(&mut body.children, &HashMap::from([(name.clone(), value)]));
        })
    }

    /// The draft with a number in place of what a work-item function gives for an axis.
    pub fn with_answer(&self, function: &str, axis: usize, answer: u64) -> Option<Self> {
        self.with_calls(function, axis, |_| Node::leaf(Kind::Literal, answer))
    }

    /// The draft in which the groups along an axis count from a number.
    pub fn with_first_group(&self, axis: usize, first: u64) -> Option<Self> {
        self.with_calls("get_group_id", axis, |call| {
            Node::new(Kind::Binary, "+", vec![call, Node::leaf(Kind::Literal, first)])
        })
    }

    fn with_calls(&self, function: &str, axis: usize, replace: impl Fn(Node) -> Node) -> Option<Self> {
        let axis = [Node::leaf(Kind::Literal, axis)];
        self.changed(|draft| {
            draft.file.visit(&mut |node| {
                if node.is(Kind::Call, function) && node.children == axis {
                    *node = replace(std::mem::take(node));
                }
            });
        })
    }
}
