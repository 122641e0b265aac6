//! Runs a dispatch again with other bytes in the memory that nobody wrote, since the zeros of a capture hide two
//! faults: a store that is lost, and a result that depends on that memory.

use super::reference::{Asked, Reference};
use super::subject::Subject;
use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::compare::comparer::Change;
use crate::compare::comparison::Comparison;
use crate::results::verdict::Verdict;
use crate::run::outputs::Outputs;
use crate::run::prepared::Prepared;
use crate::run::unwritten::{Observed, Unwritten};
use crate::types::resolver::Authority;
use clreplay_format::Launch;

/// The most allocations that get a run each, to find those that a result depends on.
const MOST_TRIED_ALONE: usize = 32;

const LOST_STORE: &str = "a store is lost: the captured kernel wrote there, and this one leaves what fresh memory holds \
                          (\"actual\" is from a run in which that was not zero)";
const NEWLY_DEPENDS: &str = "it is right only while fresh memory holds what it held under capture, and the captured \
                             kernel does not need that";
const DISAGREES: &str = "nondeterministic: of several runs on the same inputs, only some match the capture";

/// A capture's memory before and after its kernel.
pub(super) struct Recorded<'a> {
    pub inputs: Outputs<'a>,
    pub outputs: Outputs<'a>,
}

pub(super) struct FillCheck<'a> {
    subject: Subject<'a>,
    recorded: &'a Recorded<'a>,
    unwritten: Unwritten,
}

/// How a run on the fill fails to give the recorded outputs.
enum Deviation {
    Differs(Comparison),
    /// It gave no outputs, for this cause.
    Fails(String),
}

impl<'a> FillCheck<'a> {
    /// None if there is nothing to fill.
    pub(super) fn new(
        subject: Subject<'a>,
        recorded: &'a Recorded<'a>,
        mut unwritten: Unwritten,
    ) -> Result<Option<Self>> {
        let dispatch = &recorded.inputs.dispatch;
        if unwritten.is_empty() {
            return Ok(None);
        }

        for region in dispatch.launch.regions() {
            let criteria = subject.rules.for_region(&dispatch.launch, &region);
            if criteria.is_unordered() {
                let types = &subject.device.comparer.types;
                let layout = types.layout(dispatch, &region, criteria.ty.as_ref(), Authority::Program)?;
                let smallest_number = layout.element.runs().iter().map(|run| run.scalar.size()).min();
                unwritten.set_unit(region.view.allocation, smallest_number.unwrap_or(1));
            }
        }
        Ok(Some(Self { subject, recorded, unwritten }))
    }

    /// Adds what it finds to `comparison`, which is that of the passing run `first`. Returns `change`, which is real
    /// also if the kernel's only stores are of what fresh memory held.
    pub(super) fn run(
        &self,
        prepared: &mut Prepared,
        first: &Outputs,
        reference: &mut Reference,
        comparison: &mut Comparison,
        mut change: Change,
    ) -> Result<Change> {
        let deviation = match run_on_fill(self.subject, prepared, &self.unwritten)? {
            Ok(on_fill) => {
                let observed = Observed { inputs: &self.recorded.inputs, outputs: first, on_fill: &on_fill };
                let (deviation, with_untouched) = self.judge(observed, &self.unwritten)?;
                match self.lost_stores(observed, &steady(with_untouched, &deviation), reference)? {
                    Ok(Some(lost)) => comparison.take_failures(lost, Verdict::Different, LOST_STORE),
                    Ok(None) => {}
                    Err(cause) => comparison.warnings.push(Warning::StoresUnchecked { cause }),
                }
                if change != Change::Real && self.catches_an_empty_kernel(&on_fill)? {
                    change = Change::Real;
                }
                deviation
            }
            Err(cause) => Some(Deviation::Fails(cause)),
        };

        if let Some(deviation) = deviation {
            self.explain(deviation, prepared, first, reference, comparison)?;
        }
        Ok(change)
    }

    /// For memory that may or may not have been written: the warning if the kernel relies on its zeros, and the
    /// captured one did not.
    pub(super) fn run_in_doubt(
        &self,
        prepared: &mut Prepared,
        first: &Outputs,
        reference: &mut Reference,
    ) -> Result<Option<Warning>> {
        let mut relies_on_zeros = false;
        let mut deviates = true;
        if let Ok(on_fill) = run_on_fill(self.subject, prepared, &self.unwritten)? {
            let observed = Observed { inputs: &self.recorded.inputs, outputs: first, on_fill: &on_fill };
            let (deviation, with_untouched) = self.judge(observed, &self.unwritten)?;
            deviates = deviation.is_some();
            relies_on_zeros =
                matches!(self.lost_stores(observed, &steady(with_untouched, &deviation), reference)?, Ok(Some(_)));
        }

        if relies_on_zeros || (deviates && self.is_new(reference)?) {
            let args = names_in(&first.dispatch.launch, &self.unwritten.allocations());
            return Ok(Some(Warning::ReliesOnZeros { args }));
        }
        Ok(None)
    }

    /// How a run on the fill deviates, and the allocations in which it left some of the fill untouched.
    fn judge(&self, observed: Observed, filled: &Unwritten) -> Result<(Option<Deviation>, Vec<usize>)> {
        let (restored, with_untouched) = filled.restore_untouched(observed)?;
        if restored.has_same_memory(observed.outputs) {
            return Ok((None, with_untouched));
        }
        let comparison = self.subject.compare(&self.recorded.outputs, &restored)?;
        let deviation = if comparison.verdict().passes() { None } else { Some(Deviation::Differs(comparison)) };
        Ok((deviation, with_untouched))
    }

    fn deviates(&self, prepared: &mut Prepared, first: &Outputs, filled: &Unwritten) -> Result<bool> {
        let Ok(on_fill) = run_on_fill(self.subject, prepared, filled)? else { return Ok(true) };
        let observed = Observed { inputs: &self.recorded.inputs, outputs: first, on_fill: &on_fill };
        Ok(self.judge(observed, filled)?.0.is_some())
    }

    /// The comparison that shows the stores which only the captured kernel makes, if it fails.
    fn lost_stores(
        &self,
        observed: Observed,
        with_untouched: &[usize],
        reference: &mut Reference,
    ) -> Result<Asked<Option<Comparison>>> {
        if !reference.differs || !self.is_any_compared(with_untouched) {
            return Ok(Ok(None));
        }
        let captured_on_fill = match reference.run_on_fill(&self.unwritten)? {
            Ok(outputs) => outputs,
            Err(cause) => return Ok(Err(cause)),
        };

        let Some(exposed) = self.unwritten.only(with_untouched).expose_lost_stores(observed, &captured_on_fill)? else {
            return Ok(Ok(None));
        };
        let comparison = self.subject.compare(&self.recorded.outputs, &exposed)?;
        Ok(Ok(if comparison.verdict().passes() { None } else { Some(comparison) }))
    }

    fn catches_an_empty_kernel(&self, on_fill: &Outputs) -> Result<bool> {
        let inputs = &self.recorded.inputs;
        let filled = self.unwritten.filled(inputs)?;
        let empty_kernel = Observed { inputs, outputs: inputs, on_fill: &filled };

        let Some(exposed) = self.unwritten.expose_lost_stores(empty_kernel, on_fill)? else { return Ok(false) };
        Ok(self.subject.device.comparer.change(&exposed, &self.recorded.outputs, self.subject.rules)? == Change::Real)
    }

    /// Finds out whether the fill is the cause of a deviation, in which arguments, and whether that is new.
    fn explain(
        &self,
        deviation: Deviation,
        prepared: &mut Prepared,
        first: &Outputs,
        reference: &mut Reference,
        comparison: &mut Comparison,
    ) -> Result<()> {
        let plain_again =
            self.subject.compare(&self.recorded.outputs, &prepared.run_quietly(&Unwritten::default())?)?;
        if !plain_again.verdict().passes() {
            comparison.take_failures(plain_again, Verdict::Nondeterministic, DISAGREES);
            return Ok(());
        }

        let culprits = find_culprits(&self.unwritten, |filled| self.deviates(prepared, first, filled))?;
        let args = names_in(&first.dispatch.launch, &culprits);
        match deviation {
            Deviation::Differs(differing) if culprits.is_empty() => {
                comparison.take_failures(differing, Verdict::Nondeterministic, DISAGREES);
            }
            Deviation::Differs(differing) => {
                comparison.warnings.push(Warning::ReadsUnwritten { args, failure: None });
                if self.is_new(reference)? {
                    comparison.take_failures(differing, Verdict::Different, NEWLY_DEPENDS);
                }
            }
            Deviation::Fails(cause) => {
                comparison.warnings.push(Warning::ReadsUnwritten { args, failure: Some(cause) });
                if self.is_new(reference)? {
                    comparison.fail_allocations(&culprits, NEWLY_DEPENDS);
                }
            }
        }
        Ok(())
    }

    /// Whether the captured dispatch gives its outputs on the fill too.
    fn is_new(&self, reference: &mut Reference) -> Result<bool> {
        if !reference.differs {
            return Ok(false);
        }
        let Ok(mut on_fill) = reference.run_on_fill(&self.unwritten)? else {
            return Ok(false);
        };
        let Recorded { inputs, outputs } = self.recorded;
        on_fill.dispatch = outputs.dispatch.clone();
        Ok(self.judge(Observed { inputs, outputs, on_fill: &on_fill }, &self.unwritten)?.0.is_none())
    }

    fn is_any_compared(&self, allocations: &[usize]) -> bool {
        let launch = &self.recorded.inputs.dispatch.launch;
        let mut regions = launch.regions().into_iter().filter(|region| allocations.contains(&region.view.allocation));
        regions.any(|region| !self.subject.rules.for_region(launch, &region).is_ignored())
    }
}

/// A venture, since what is read from the fill may well serve as an index or a count.
pub(super) fn run_on_fill<'p>(
    subject: Subject,
    prepared: &'p mut Prepared,
    filled: &Unwritten,
) -> Result<Asked<Outputs<'p>>> {
    let name = format!("{}, with a fill in {:?}", prepared.identity(), filled.allocations());
    subject.device.parent.venture(name, move || prepared.run_quietly(filled))
}

/// The allocations whose fill makes a run deviate. There are none if the deviation does not come again.
pub(super) fn find_culprits(
    unwritten: &Unwritten,
    mut deviates: impl FnMut(&Unwritten) -> Result<bool>,
) -> Result<Vec<usize>> {
    let all = unwritten.allocations();
    let mut culprits = Vec::new();
    if (2..=MOST_TRIED_ALONE).contains(&all.len()) {
        for &allocation in &all {
            if deviates(&unwritten.only(&[allocation]))? {
                culprits.push(allocation);
            }
        }
    }
    if culprits.is_empty() && deviates(unwritten)? {
        return Ok(all);
    }
    Ok(culprits)
}

/// Those of some allocations whose outputs do not deviate. In the others, a byte may equal the fill by chance.
fn steady(mut allocations: Vec<usize>, deviation: &Option<Deviation>) -> Vec<usize> {
    if let Some(Deviation::Differs(comparison)) = deviation {
        allocations.retain(|&allocation| !comparison.fails_in(allocation));
    }
    allocations
}

/// The names of the regions that lie in these allocations.
pub(in crate::operations) fn names_in(launch: &Launch, allocations: &[usize]) -> Vec<String> {
    let regions = launch.regions().into_iter().filter(|region| allocations.contains(&region.view.allocation));
    regions.map(|region| launch.region_name(&region)).collect()
}
