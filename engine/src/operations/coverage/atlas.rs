//! The charts of all kernels, placed in the user's files, and what each run has counted.
//!
//! Programs that are built from one file share its lines, and those of its branches and mutants that look the same.

use super::counting::{Counts, Description};
use super::edited_line::{LinePair, first_characters};
use super::placing::{Origin, Placer, Spot};
use crate::operations::explain::Validation;
use clreplay_instrument::{Chart, FileLine, MutantKind};
use regex::Regex;
use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::LazyLock;

pub(super) struct Atlas {
    pub placer: Placer,
    pub charts: Vec<PlacedChart>,
    pub branches: Vec<PlacedBranch>,
    pub mutants: Vec<PlacedMutant>,
    pub runs: Vec<CountedRun>,
    /// Those of all the programs, dispatched or not.
    pub kernel_names: BTreeSet<String>,
    branch_places: HashMap<(BranchKind, usize), usize>,
    mutant_places: HashMap<(PlacedMutant, usize), usize>,
}

/// The chart of one kernel of one program. Each list here follows the chart's own.
pub(super) struct PlacedChart {
    key: String,
    pub kernel: String,
    pub chart: Chart,
    pub functions: Vec<Spot>,
    pub lines: Vec<Spot>,
    /// Their places in the atlas.
    pub branches: Vec<usize>,
    pub mutants: Vec<usize>,
}

pub(super) struct PlacedBranch {
    pub spot: Spot,
    pub code: String,
    pub arms: Vec<String>,
}

/// What branches have in common that may be the same one. Their place among their like then tells.
#[derive(Clone, PartialEq, Eq, Hash)]
struct BranchKind {
    spot: Spot,
    function: String,
    /// Its code without numbers, which build options often give.
    shape: String,
    arms: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PlacedMutant {
    pub spot: Spot,
    pub kind: MutantKind,
    pub before: String,
    pub after: String,
}

/// One dispatch on one device.
pub(super) struct CountedRun {
    /// The place of its result among all.
    pub result: usize,
    pub validation: Validation,
    pub passes: bool,
    /// Whether an empty kernel would fail it.
    pub changes_memory: bool,
    pub chart: usize,
    pub counters: Vec<u64>,
    pub size: u64,
}

impl Atlas {
    pub(super) fn new() -> Self {
        Self {
            placer: Placer::new(),
            charts: Vec::new(),
            branches: Vec::new(),
            mutants: Vec::new(),
            runs: Vec::new(),
            kernel_names: BTreeSet::new(),
            branch_places: HashMap::new(),
            mutant_places: HashMap::new(),
        }
    }

    /// The names of the kernels, in the order of their first dispatches.
    pub(super) fn kernels(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        self.charts.iter().map(|chart| chart.kernel.as_str()).filter(|&kernel| seen.insert(kernel)).collect()
    }

    /// The place of the chart that some counts are for. It is added if it is new.
    pub(super) fn chart_for(&mut self, counts: &mut Counts, origin: &Origin) -> usize {
        if let Some(known) = self.charts.iter().position(|chart| chart.key == counts.key) {
            return known;
        }
        let description = counts.description.take().expect("an unknown chart is described");
        self.add_chart(counts.key.clone(), description, origin);
        self.charts.len() - 1
    }

    fn add_chart(&mut self, key: String, Description { chart, texts, kernels }: Description, origin: &Origin) {
        let spots: HashMap<_, _> = texts.iter().map(|text| (&text.name, self.placer.place(text, origin))).collect();
        let spot = |at: &FileLine| {
            let spots = &spots[&at.file];
            spots[at.line.clamp(1, spots.len()) - 1]
        };

        let placed = PlacedChart {
            key,
            kernel: origin.kernel.into(),
            functions: chart.functions.iter().map(|function| spot(&function.at)).collect(),
            lines: chart.lines.iter().map(|line| spot(&line.at)).collect(),
            branches: self.add_branches(&chart, spot),
            mutants: self.add_mutants(&chart, spot),
            chart,
        };
        self.charts.push(placed);
        self.kernel_names.extend(kernels);
    }

    fn add_branches(&mut self, chart: &Chart, spot: impl Fn(&FileLine) -> Spot) -> Vec<usize> {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b\d[\w.]*").expect("a valid pattern"));
        let mut seen: HashMap<BranchKind, usize> = HashMap::new();
        let mut places = Vec::new();
        for branch in &chart.branches {
            let spot = spot(&branch.at);
            let arms: Vec<_> = branch.arms.iter().map(|arm| arm.name.clone()).collect();
            let function = chart.functions[branch.function].name.clone();
            let kind =
                BranchKind { spot, function, shape: NUMBER.replace_all(&branch.code, "0").into(), arms: arms.clone() };

            let rank = seen.entry(kind.clone()).or_default();
            *rank += 1;
            let placed = PlacedBranch { spot, code: first_characters(&branch.code), arms };
            places.push(place_of((kind, *rank), placed, &mut self.branch_places, &mut self.branches));
        }
        places
    }

    fn add_mutants(&mut self, chart: &Chart, spot: impl Fn(&FileLine) -> Spot) -> Vec<usize> {
        let mut pairs = HashMap::new();
        let mut seen = HashMap::new();
        let mut places = Vec::new();
        for mutant in &chart.mutants {
            let spot = spot(&mutant.at);
            let pair = || LinePair::new(self.placer.text_at(spot), &chart.expansions[mutant.expansion]);
            let (before, after) = pairs.entry(mutant.expansion).or_insert_with(pair).edit(&mutant.edits);

            let placed = PlacedMutant { spot, kind: mutant.kind, before, after };
            // The parts of a long expansion may look alike.
            let rank = seen.entry((mutant.expansion, placed.clone())).or_insert(0);
            *rank += 1;
            places.push(place_of((placed.clone(), *rank), placed, &mut self.mutant_places, &mut self.mutants));
        }
        places
    }
}

/// The place of the item with this key. If there is none, `new` gets one.
fn place_of<K: Eq + Hash, T>(key: K, new: T, places: &mut HashMap<K, usize>, items: &mut Vec<T>) -> usize {
    *places.entry(key).or_insert_with(|| {
        items.push(new);
        items.len() - 1
    })
}
