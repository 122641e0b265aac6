//! The clean-ups that change no result. They follow each edit, and so cost no run of their own.

mod constants;
mod parameters;
mod statements;
mod unreached;
mod variables;

use super::syntax::tree::Node;

/// One kind of clean-up. A compiler's fault may need the very code that it removes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Chore {
    /// Removes the functions, types and tables that the kernels do not reach.
    Unreached,
    /// Removes the variables that nothing reads, with what is stored in them.
    Variables,
    /// Removes the parameters that are not used, with their arguments.
    Parameters,
    /// Removes the statements that do nothing, and needless braces.
    Statements,
    /// Works out the integers that are known, and drops the branches that they rule out.
    Constants,
}

impl Chore {
    pub const ALL: [Self; 5] = [Self::Unreached, Self::Variables, Self::Parameters, Self::Statements, Self::Constants];
}

/// Does some chores until none finds anything more to do. `kernels` are those that are launched.
pub(super) fn tidy(file: &mut Node, chores: &[Chore], kernels: &[String]) {
    loop {
        let before = file.clone();
        for chore in chores {
            match chore {
                Chore::Unreached => unreached::remove(file, kernels),
                Chore::Variables => variables::remove_unread(file),
                Chore::Parameters => parameters::remove_unused(file, kernels),
                Chore::Statements => statements::simplify(file),
                Chore::Constants => constants::work_out(file),
            }
        }
        if *file == before {
            return;
        }
    }
}

pub(super) use parameters::{remove_parameter, unused_parameters};
pub(super) use unreached::declared_by;
