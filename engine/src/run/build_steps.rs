//! The steps of a program's build, and their options.

use clreplay_format::{Code, Program};
use clreplay_reflect::options;

const NO_OPTIMIZATION: &str = "-cl-opt-disable";

/// A program, and all that is linked into it.
pub(crate) fn steps(program: &Program) -> Vec<&Program> {
    let mut all = vec![program];
    if let Code::Linked(inputs) = &program.code {
        all.extend(inputs.iter().flat_map(steps));
    }
    all
}

/// Visits them in the order of [`steps`].
pub(crate) fn each_step(program: &mut Program, visit: &mut impl FnMut(&mut Program)) {
    visit(program);
    if let Code::Linked(inputs) = &mut program.code {
        for input in inputs {
            each_step(input, visit);
        }
    }
}

pub(crate) fn has_option(program: &Program, flag: &str) -> bool {
    let mut all = steps(program).into_iter().flat_map(|step| options::parse(&step.options));
    all.any(|option| option.flag == flag)
}

/// Turns optimization off, or on if it was off, and returns words for that.
pub(crate) fn switch_optimization(program: &mut Program) -> String {
    if has_option(program, NO_OPTIMIZATION) {
        each_step(program, &mut |step| {
            step.options = options::without(&step.options, |one| one.flag == NO_OPTIMIZATION)
        });
        return format!("without {NO_OPTIMIZATION}");
    }
    for unit in program.units_mut() {
        unit.options = format!("{} {NO_OPTIMIZATION}", unit.options);
    }
    format!("with {NO_OPTIMIZATION}")
}
