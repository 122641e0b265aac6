//! Validates each dispatch and counts what it runs, then tries mutants, and then prunes.

use super::atlas::Atlas;
use super::campaign::{Campaign, MutantOptions};
use super::census::{Census, not_measured};
use super::figures::{self, Sums};
use super::gate::{Minimums, shortfalls};
use super::prune::{Pruner, check_rules};
use super::rounds::conduct;
use super::selection::covering_runs;
use crate::basics::error::Result;
use crate::basics::progress::Progress;
use crate::basics::warning::Warning;
use crate::basics::wording::listed;
use crate::operations::validate::{Plan, ValidateOptions, Validated};
use crate::results::coverage::CoverageReport;
use crate::results::dispatch::DispatchResult;
use crate::results::report::Report;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::worker::client::Worker;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

/// What to measure. The default is what `clreplay coverage` does with no flag.
#[derive(Debug, Clone, Default)]
pub struct CoverageOptions {
    /// The validation whose strength is measured: its dispatches, devices, programs and rules.
    pub validation: ValidateOptions,
    pub mutants: Option<MutantOptions>,
    pub minimums: Minimums,
    /// An empty or new folder, for copies of the few dispatches that keep the same coverage and catches.
    pub prune: Option<PathBuf>,
}

/// Measures which lines and branches a suite runs, and which mutants it catches.
///
/// A dispatch that cannot be replayed has that as its verdict, and one that cannot be measured has a warning. It is an
/// error if none can be measured, and wherever it is one for [`validate`](crate::validate).
pub fn coverage(
    worker: &mut Worker,
    suite: &Suite,
    options: &CoverageOptions,
    progress: &mut dyn Progress<DispatchResult>,
) -> Result<CoverageReport> {
    let pruner = options.prune.as_deref().map(|folder| Pruner::new(suite, folder)).transpose()?;
    let mutants = options.mutants.or(options.minimums.mutants.map(|_| MutantOptions::default()));
    let plan = Plan::make(worker, suite, &options.validation, progress)?;

    let Census { atlas, mut all, .. } = Census::take(worker, &plan, mutants.is_some(), progress)?;

    let mut warnings = plan.warnings.clone();
    let mut campaign = None;
    if let Some(options) = mutants {
        let campaign = campaign.insert(conduct(&atlas, options, worker, progress)?);
        for (&run, error) in &campaign.unfit {
            all[atlas.runs[run].result].findings.warnings.push(not_measured("mutants", error));
        }
        warnings.extend(plan.book.report_unless_allowed(Vec::from_iter(untried_kernels(campaign)), progress));
    }

    let mut pruned = None;
    if let Some(pruner) = pruner {
        let of = all.iter().map(|validated| std::ptr::from_ref(validated.entry)).collect::<HashSet<_>>().len();
        let kept = worth_keeping(&atlas, campaign.as_ref(), &all);
        let (written, copies) = pruner.write(&kept, of, &plan.book)?;
        let doubt = check_rules(&kept, &copies, &plan.book, &options.validation.rules);
        warnings.extend(plan.book.report_unless_allowed(Vec::from_iter(doubt), progress));
        pruned = Some(written);
    }

    let results = all.into_iter().map(|one| DispatchResult::new(one.context, one.findings)).collect();
    let validation = Report::new("coverage", options.validation.strict, warnings, results);
    Ok(CoverageReport { pruned, ..report(&atlas, campaign.as_ref(), validation, suite, options.minimums) })
}

fn untried_kernels(campaign: &Campaign) -> Option<Warning> {
    let untried = campaign.draws.iter().filter(|draw| draw.tried().is_empty() && !draw.is_finished());
    let kernels: Vec<_> = untried.map(|draw| format!("`{}`", draw.kernel)).collect();
    if kernels.is_empty() {
        return None;
    }
    let cause = format!("the time ran out before any of {} was judged; raise --budget", listed(&kernels));
    Some(Warning::NotMeasured { what: "mutants".into(), cause })
}

/// A dispatch is left out only if it passes, and others are known to do all that it does.
fn worth_keeping<'a>(atlas: &Atlas, campaign: Option<&Campaign>, all: &[Validated<'a>]) -> Vec<&'a Entry> {
    let mut required: BTreeSet<_> = (0..atlas.runs.len()).filter(|&run| !atlas.runs[run].passes).collect();
    if let Some(campaign) = campaign {
        required.extend(campaign.catchers());
        required.extend(campaign.unfit.keys());
    }
    let covering = covering_runs(atlas, &required);
    let needless = (0..atlas.runs.len()).filter(|run| !covering.contains(run));
    let needless: HashSet<_> = needless.map(|run| atlas.runs[run].result).collect();

    // A dispatch has a result for each device.
    let mut seen = HashSet::new();
    let kept = (0..all.len()).filter(|result| !needless.contains(result)).map(|result| all[result].entry);
    kept.filter(|&entry| seen.insert(std::ptr::from_ref(entry))).collect()
}

fn report(
    atlas: &Atlas,
    campaign: Option<&Campaign>,
    validation: Report,
    suite: &Suite,
    minimums: Minimums,
) -> CoverageReport {
    let sums = Sums::of(atlas, &atlas.runs);
    let total = sums.figures(campaign.map(|campaign| figures::caught(campaign, &campaign.tried())));
    let mut dispatched: HashSet<_> = suite.entries.iter().filter_map(Entry::kernel).collect();
    // One kernel may call another.
    dispatched.extend(atlas.charts.iter().flat_map(|one| &one.chart.functions).map(|function| function.name.as_str()));
    let undispatched = atlas.kernel_names.iter().filter(|name| !dispatched.contains(name.as_str()));

    CoverageReport {
        total,
        kernels: atlas.kernels().into_iter().map(|kernel| figures::of_kernel(atlas, kernel, campaign)).collect(),
        kernels_without_dispatch: undispatched.cloned().collect(),
        files: sums.files(),
        mutants: campaign.map(|all| figures::mutant_results(atlas, all, &validation.dispatches)).unwrap_or_default(),
        sampling: campaign.map(|campaign| figures::sampling(atlas, campaign)),
        pruned: None,
        shortfalls: shortfalls(minimums, total, &validation),
        validation,
    }
}
