//! Sums the counts of runs, by kernel and by file.

use super::atlas::{Atlas, CountedRun};
use super::campaign::{Campaign, Draw};
use super::edited_line::first_characters;
use super::placing::Spot;
use crate::results::coverage::{
    ArmCoverage, BranchCoverage, Figures, FileCoverage, FunctionCoverage, KernelCoverage, LineCoverage, MissedArm,
    MissedLine, MutantFate, MutantResult, Sampling, Share,
};
use crate::results::dispatch::DispatchResult;
use std::collections::BTreeMap;

/// The counts of some runs.
pub(super) struct Sums<'a> {
    atlas: &'a Atlas,
    functions: BTreeMap<(Spot, &'a str), u64>,
    lines: BTreeMap<Spot, u64>,
    /// By a branch's spot and its place in the atlas: the count of each arm.
    branches: BTreeMap<(Spot, usize), Vec<u64>>,
}

impl<'a> Sums<'a> {
    pub(super) fn of(atlas: &'a Atlas, runs: impl IntoIterator<Item = &'a CountedRun>) -> Self {
        let mut sums = Self { atlas, functions: BTreeMap::new(), lines: BTreeMap::new(), branches: BTreeMap::new() };
        runs.into_iter().for_each(|run| sums.add(run));
        sums
    }

    fn add(&mut self, run: &CountedRun) {
        let placed = &self.atlas.charts[run.chart];
        for (function, &spot) in placed.chart.functions.iter().zip(&placed.functions) {
            *self.functions.entry((spot, &function.name)).or_default() += function.calls.among(&run.counters);
        }

        // Within one function, a line runs as often as the part of it that runs most.
        let mut most: BTreeMap<(Spot, usize), u64> = BTreeMap::new();
        for (line, &spot) in placed.chart.lines.iter().zip(&placed.lines) {
            let count = most.entry((spot, line.function)).or_default();
            *count = line.runs.among(&run.counters).max(*count);
        }
        for ((spot, _), count) in most {
            *self.lines.entry(spot).or_default() += count;
        }

        for (branch, &place) in placed.chart.branches.iter().zip(&placed.branches) {
            let key = (self.atlas.branches[place].spot, place);
            let counts = self.branches.entry(key).or_insert_with(|| vec![0; branch.arms.len()]);
            for (count, arm) in counts.iter_mut().zip(&branch.arms) {
                *count += arm.taken.among(&run.counters);
            }
        }
    }

    pub(super) fn figures(&self, mutants: Option<Share>) -> Figures {
        let lines = self.lines.values().map(|&count| count > 0).collect();
        let branches = self.branches.values().flatten().map(|&count| count > 0).collect();
        Figures { lines, branches, mutants }
    }

    fn file_name(&self, spot: Spot) -> String {
        self.atlas.placer.files[spot.file].name.clone()
    }

    fn branch(&self, place: usize, counts: &[u64]) -> BranchCoverage {
        let branch = &self.atlas.branches[place];
        let arms = branch.arms.iter().zip(counts).map(|(name, &count)| ArmCoverage { name: name.clone(), count });
        BranchCoverage { line: branch.spot.line, code: branch.code.clone(), arms: arms.collect() }
    }

    fn missed_lines(&self) -> Vec<MissedLine> {
        let missed = self.lines.iter().filter(|(_, count)| **count == 0).map(|(&spot, _)| spot);
        let quote = |spot| first_characters(self.atlas.placer.text_at(spot).trim());
        missed.map(|spot| MissedLine { file: self.file_name(spot), line: spot.line, quote: quote(spot) }).collect()
    }

    fn missed_arms(&self) -> Vec<MissedArm> {
        let mut missed = Vec::new();
        for (&(spot, place), counts) in &self.branches {
            let branch = self.branch(place, counts);
            for arm in branch.arms.iter().filter(|arm| arm.count == 0) {
                missed.push(MissedArm {
                    file: self.file_name(spot),
                    line: spot.line,
                    code: branch.code.clone(),
                    arm: arm.name.clone(),
                    is_reached: branch.is_reached(),
                });
            }
        }
        missed
    }

    /// The files that have any code which a kernel reaches.
    pub(super) fn files(&self) -> Vec<FileCoverage> {
        let all = self.atlas.placer.files.iter().map(|file| FileCoverage {
            file: file.name.clone(),
            is_on_disk: file.is_on_disk,
            text: file.lines.clone(),
            functions: Vec::new(),
            lines: Vec::new(),
            branches: Vec::new(),
        });
        let mut files: Vec<_> = all.collect();
        for (&(spot, name), &count) in &self.functions {
            files[spot.file].functions.push(FunctionCoverage { name: name.into(), line: spot.line, count });
        }
        for (spot, &count) in &self.lines {
            files[spot.file].lines.push(LineCoverage { line: spot.line, count });
        }
        for (&(spot, place), counts) in &self.branches {
            files[spot.file].branches.push(self.branch(place, counts));
        }
        files.retain(|file| !file.lines.is_empty());
        files
    }
}

pub(super) fn of_kernel(atlas: &Atlas, kernel: &str, campaign: Option<&Campaign>) -> KernelCoverage {
    let runs: Vec<_> = atlas.runs.iter().filter(|run| atlas.charts[run.chart].kernel == kernel).collect();
    let sums = Sums::of(atlas, runs.iter().copied());
    let draw = campaign.and_then(|campaign| campaign.draws.iter().find(|draw| draw.kernel == kernel));
    KernelCoverage {
        kernel: kernel.into(),
        dispatches: runs.len(),
        dispatches_without_change: runs.iter().filter(|run| !run.changes_memory).count(),
        figures: sums.figures(campaign.zip(draw).map(|(campaign, draw)| caught(campaign, draw.tried()))),
        possible_mutants: draw.map(|draw| draw.possible),
        lines_never_run: sums.missed_lines(),
        branches_never_taken: sums.missed_arms(),
    }
}

pub(super) fn caught<'m>(campaign: &Campaign, mutants: impl IntoIterator<Item = &'m usize>) -> Share {
    mutants.into_iter().map(|mutant| campaign.outcomes[mutant].fate == MutantFate::Caught).collect()
}

pub(super) fn mutant_results(atlas: &Atlas, campaign: &Campaign, results: &[DispatchResult]) -> Vec<MutantResult> {
    let mut kernels_by_mutant: BTreeMap<(Spot, usize), Vec<String>> = BTreeMap::new();
    for draw in &campaign.draws {
        for &mutant in draw.tried() {
            kernels_by_mutant.entry((atlas.mutants[mutant].spot, mutant)).or_default().push(draw.kernel.clone());
        }
    }

    let mut all = Vec::new();
    for ((spot, index), kernels) in kernels_by_mutant {
        let mutant = &atlas.mutants[index];
        let outcome = campaign.outcomes[&index];
        all.push(MutantResult {
            kind: mutant.kind,
            file: atlas.placer.files[spot.file].name.clone(),
            line: spot.line,
            before: mutant.before.clone(),
            after: mutant.after.clone(),
            kernels,
            fate: outcome.fate,
            caught_by: outcome.catch.map(|(run, _)| results[atlas.runs[run].result].context.path.clone()),
            caught_as: outcome.catch.map(|(_, catch)| catch),
        });
    }
    all
}

pub(super) fn sampling(atlas: &Atlas, campaign: &Campaign) -> Sampling {
    Sampling {
        possible: atlas.mutants.len(),
        tried: campaign.tried().len(),
        seed: campaign.options.seed,
        most_per_kernel: campaign.options.most_per_kernel,
        budget_seconds: campaign.options.budget.as_secs_f64(),
        budget_spent: !campaign.draws.iter().all(Draw::is_finished),
    }
}
