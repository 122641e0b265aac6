//! Lists the edits of each kind, and makes them.

use super::change::Change;
use super::{calls, declarations, expressions, statements};
use crate::shrink::chores::{remove_parameter, unused_parameters};
use crate::shrink::syntax::tree::{Kind, Node};
use std::cmp::Reverse;

/// One change to a [`Draft`](crate::Draft). It also fits the drafts that are made of that, while its code is there.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Edit(Change);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum EditKind {
    /// Removes statements and declarations, or keeps one branch.
    Statements,
    /// Runs a loop's body once.
    Loops,
    /// Puts a function's body in place of its call.
    Calls,
    /// Makes a subscript 0.
    Subscripts,
    /// Puts an operand or a constant in place of an operation.
    Operations,
    /// Puts a variable's value, or an array's first element, in its place.
    Variables,
    /// Puts a type in place of its other name.
    Typedefs,
    /// Removes `const` and the like.
    Qualifiers,
    /// Removes attributes, fields and parameters, and lowers single numbers and the bounds of loops.
    Details,
}

impl EditKind {
    /// Its edits for a file, the most rewarding first.
    pub(crate) fn list(self, file: &Node, kernels: &[String]) -> Vec<Edit> {
        let changes = match self {
            Self::Statements => heaviest_first(statements::list(file, kernels)),
            Self::Loops => statements::loops(file),
            Self::Calls => calls::list(file),
            Self::Subscripts => expressions::subscripts(file),
            Self::Operations => heaviest_first(expressions::operations(file)),
            Self::Variables => declarations::variables(file),
            Self::Typedefs => declarations::typedefs(file),
            Self::Qualifiers => declarations::qualifiers(file),
            Self::Details => {
                let unused = unused_parameters(file, kernels).into_iter();
                let parameters = unused.map(|(function, index)| Change::RemoveParameter(function, index)).collect();
                [declarations::trimmings(file), parameters, expressions::bounds(file), expressions::leaves(file)]
                    .concat()
            }
        };
        changes.into_iter().map(Edit).collect()
    }
}

fn heaviest_first(mut weighed: Vec<(usize, Change)>) -> Vec<Change> {
    weighed.sort_by_key(|&(weight, _)| Reverse(weight));
    weighed.into_iter().map(|(_, change)| change).collect()
}

impl Edit {
    /// None if its code is gone, or turns out not to suit it.
    pub(crate) fn apply(&self, file: &mut Node, kernels: &[String]) -> Option<()> {
        // Two drafts that are made of one give the same ids to their new nodes, so an id may be that of any kind.
        match &self.0 {
            Change::Remove(id) => statements::remove(file, *id)?,
            Change::RemoveSeveral { block, ids } => statements::remove_several(file, *block, ids, kernels)?,
            Change::RemoveParameter(function, index) => {
                unused_parameters(file, kernels).iter().find(|unused| (&unused.0, &unused.1) == (function, index))?;
                remove_parameter(file, function, *index);
            }
            Change::Keep { whole, part } => statements::keep(file, *whole, *part)?,
            Change::Once(id) => statements::run_once(file, *id)?,
            Change::Constant(id, value) => {
                *file.find_mut(*id).filter(|node| node.is_expression())? = Node::integer(*value)
            }
            Change::PlainStore(id) => {
                file.find_mut(*id).filter(|node| node.kind == Kind::Assignment)?.text = "=".into()
            }
            Change::Truncate(id, length) => {
                file.find_mut(*id).filter(|node| node.kind == Kind::Braces)?.children.truncate(*length)
            }
            Change::InlineCall(id) => calls::inline(file, *id)?,
            Change::InlineVariable(id) => declarations::inline_variable(file, *id)?,
            Change::InlineTypedef(id) => declarations::inline_typedef(file, *id)?,
            Change::FirstElement(id) => declarations::keep_first_element(file, *id)?,
        }
        Some(())
    }
}
