//! The reasons why a compiler that gives another result may be within its rights.

use super::case::Case;
use super::conclusion::{at_place, in_words};
use super::lab::{Lab, gaps_in};
use super::scrutiny::{Liberty, compiler_names};
use crate::basics::wording::{first_line, listed};
use crate::results::dispatch::Findings;
use crate::run::mentions::mentions;
use crate::run::source_line::SourceLine;
use clreplay_format::Dispatch;
use clreplay_reflect::compiler_macros_asked;

/// The options under which a compiler may change a result by more than rounding.
pub(super) const RELAXING: [&str; 4] =
    ["-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-no-signed-zeros"];
/// A difference of so many times the noise may still be a less accurate, and right, result.
const NEAR_THE_NOISE: f64 = 16.0;

pub(super) struct Doubt {
    pub what: String,
    pub at: SourceLine,
}

impl Doubt {
    fn new(what: impl Into<String>) -> Self {
        Self { what: what.into(), at: SourceLine::default() }
    }

    fn of_liberty(case: &Case, liberty: &Liberty) -> Self {
        let at = case.line_of(liberty);
        Self { what: format!("{}{}", liberty.what, at_place(&at)), at }
    }
}

/// What the result is held against.
#[derive(Clone, Copy)]
pub(super) enum Against {
    /// Another build on the same device.
    SameDevice,
    Device(usize),
    /// The capture, whose device is not here.
    Capture,
}

/// All of them, the weightiest first. `checked` are the findings of `check`.
pub(super) fn doubts(lab: &mut Lab, case: &Case, checked: &Findings, against: Against) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    doubts.extend(of_macros(lab, case, against));
    doubts.extend(of_undefined_operations(lab, case));
    doubts.extend(of_restrict(lab, case));

    let faults = checked.faults.iter().filter(|fault| fault.is_undefined());
    doubts.extend(faults.map(|fault| Doubt { what: format!("check finds {}", in_words(fault)), at: fault.at.clone() }));
    doubts.extend(case.liberties().map(|liberty| Doubt::of_liberty(case, liberty)));
    doubts.extend(of_the_launch(case).into_iter().map(Doubt::new));
    doubts.extend(of_rounding(lab, case).map(Doubt::new));
    doubts.extend(gaps_in(checked).into_iter().map(Doubt::new));
    doubts
}

fn of_undefined_operations(lab: &mut Lab, case: &Case) -> Vec<Doubt> {
    let tried = "looking for undefined arithmetic";
    match case.scrutiny.clone().and_then(|_| lab.scrutinize(lab.here, &case.setup, true)) {
        Ok(found) => {
            let doubts: Vec<_> = found.liberties.iter().map(|liberty| Doubt::of_liberty(case, liberty)).collect();
            lab.note(tried, doubts.first().map_or("finds nothing", |doubt| &doubt.what));
            doubts
        }
        Err(error) => {
            lab.note(tried, first_line(&error));
            vec![Doubt::new(format!("it could not be checked for undefined arithmetic ({})", first_line(error)))]
        }
    }
}

/// Two `restrict` pointers to one place let the optimizer change the result.
fn of_restrict(lab: &mut Lab, case: &Case) -> Option<Doubt> {
    if !mentions(&case.setup.dispatch.program, "restrict") {
        return None;
    }
    let setup = case.setup.with_options(|step| format!("{} -Drestrict= -D__restrict= -D__restrict__=", step.options));
    if lab.trial("without `restrict`", &setup.ok()?, 1).passes() {
        return Some(Doubt::new("it passes without `restrict`, so two such pointers may lead to the same memory"));
    }
    None
}

fn of_macros(lab: &mut Lab, case: &Case, against: Against) -> Option<Doubt> {
    let names = device_macros(&case.setup.dispatch);
    match against {
        Against::SameDevice => None,
        _ if names.is_empty() => None,
        Against::Capture => Some(Doubt::new(format!("the source asks about the device, through {}", listed(&names)))),
        Against::Device(other) => {
            let theirs = lab.scrutinize(other, &case.setup, false);
            let is_same = matches!((&case.scrutiny, theirs), (Ok(ours), Ok(theirs)) if ours.code == theirs.code);
            lab.note("the source under each device's macros", if is_same { "is the same" } else { "is not the same" });
            if is_same {
                return None;
            }
            Some(Doubt::new(format!("the two devices may read the source otherwise, as it names {}", listed(&names))))
        }
    }
}

/// The macros in a program that are up to the device.
pub(super) fn device_macros(dispatch: &Dispatch) -> Vec<String> {
    let mut names = compiler_names(&dispatch.program);
    for unit in dispatch.program.units() {
        let asked = compiler_macros_asked(unit).into_iter();
        names
            .extend(asked.filter(|name| !name.starts_with("CL_VERSION") && !mentions(unit, &format!("define {name}"))));
    }
    // The same program must give the same result with and without optimization.
    names.remove("__OPTIMIZE__");
    names.into_iter().collect()
}

fn of_the_launch(case: &Case) -> Vec<String> {
    let Dispatch { launch, program, origin, .. } = &case.setup.dispatch;
    let mut doubts = Vec::new();
    if let Some(flag) = RELAXING.into_iter().find(|flag| case.setup.has_option(flag)) {
        doubts.push(format!("{flag} lets a compiler change results"));
    }
    let is_shared = |allocation| launch.args_on(allocation).count() > 1;
    if mentions(program, "restrict") && (0..launch.allocations.len()).any(is_shared) {
        doubts.push("the source says `restrict`, and two arguments share memory".into());
    }
    if case.varies {
        doubts.push("its runs disagree, as those of a race would".into());
    }
    if launch.args.iter().any(|arg| arg.guessed) {
        doubts.push("the kind of an argument was a guess".into());
    }
    if origin.intel_dump {
        doubts.push("a dump does not tell whether its source was edited, nor where it was made".into());
    }
    doubts
}

fn of_rounding(lab: &Lab, case: &Case) -> Option<String> {
    if !case.failure.has_outputs() {
        return None;
    }
    if let Some(cause) = lab.unmeasured.get(&lab.here) {
        return Some(format!("rounding could not be ruled out ({cause})"));
    }

    let fits: Vec<_> = case.failure.failing().filter_map(|arg| Some((arg.mismatches, arg.noise?))).collect();
    let may_be_rounding = fits.iter().all(|(mismatches, fit)| {
        let is_near = fit.without_noise == 0 && fit.times.is_none_or(|times| times < NEAR_THE_NOISE);
        is_near || fit.not_numbers == *mismatches
    });
    if fits.is_empty() || !may_be_rounding {
        return None;
    }
    Some(
        "the difference is close to the rounding noise, or between a number and none, which rounding may decide".into(),
    )
}
