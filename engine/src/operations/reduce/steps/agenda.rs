//! The order of the steps: first those that make the others quicker, then those that remove the most.

use super::step::Step;
use super::{memory, program, values, work};
use crate::operations::reduce::specimen::{Specimen, size_of};
use clreplay_instrument::{Chore, EditKind};

/// More memory than this makes each trial slow.
const MUCH_MEMORY: u64 = 4 << 20;

/// A stretch of the agenda. Its steps are listed only when it is reached.
#[derive(Clone, Copy)]
enum Stage {
    Start,
    Groups,
    Options,
    MuchMemory,
    /// All of a kind's edits at once.
    Every(EditKind),
    /// Each by itself.
    Each(EditKind),
    Lines,
    Items,
    Numbers,
    Memory,
}

const STAGES: [Stage; 28] = [
    Stage::Start,
    Stage::Groups,
    Stage::Options,
    Stage::MuchMemory,
    Stage::Lines,
    Stage::Every(EditKind::Loops),
    Stage::Items,
    Stage::Each(EditKind::Statements),
    Stage::Every(EditKind::Loops),
    Stage::Each(EditKind::Loops),
    Stage::Items,
    Stage::Every(EditKind::Calls),
    Stage::Each(EditKind::Calls),
    Stage::Every(EditKind::Typedefs),
    Stage::Every(EditKind::Qualifiers),
    Stage::Items,
    Stage::Every(EditKind::Subscripts),
    Stage::Memory,
    Stage::Each(EditKind::Operations),
    Stage::Every(EditKind::Variables),
    Stage::Each(EditKind::Variables),
    Stage::Numbers,
    Stage::Each(EditKind::Typedefs),
    Stage::Each(EditKind::Qualifiers),
    Stage::Each(EditKind::Details),
    Stage::Items,
    Stage::Memory,
    Stage::Groups,
];

pub(in crate::operations::reduce) fn agenda(specimen: &Specimen) -> impl Iterator<Item = Step> {
    STAGES.into_iter().enumerate().flat_map(|(place, stage)| stage.steps(specimen, place))
}

impl Stage {
    fn steps(self, specimen: &Specimen, place: usize) -> Vec<Step> {
        let draft = specimen.draft.as_ref();
        match self {
            Self::Start => start(specimen),
            Self::Groups => work::group_steps(specimen),
            Self::Options => program::option_steps(specimen),
            Self::MuchMemory if size_of(&specimen.capture.dispatch).bytes > MUCH_MEMORY => vec![Step::Cut { place }],
            Self::MuchMemory => Vec::new(),
            Self::Every(kind) => Vec::from_iter(draft.map(|_| Step::Every { kind, place })),
            Self::Each(kind) => {
                let edits = draft.into_iter().flat_map(|draft| draft.edits(kind));
                edits.map(|edit| Step::Edits(vec![edit])).collect()
            }
            Self::Lines => program::line_steps(specimen),
            Self::Items => work::item_steps(specimen, place),
            Self::Numbers => values::number_steps(specimen),
            Self::Memory => [memory::steps(specimen, place), values::fill_steps(specimen)].concat(),
        }
    }
}

fn start(specimen: &Specimen) -> Vec<Step> {
    let mut steps = vec![Step::FirstGroup, Step::DropEarlier];
    if specimen.has_open_group_size() {
        steps.push(Step::FixGroupSize);
    }
    match &specimen.draft {
        None => steps.push(Step::Expand),
        Some(draft) => {
            steps.extend(Chore::ALL.into_iter().filter(|chore| !draft.chores().contains(chore)).map(Step::Chore));
            steps.extend([Step::DropHints, Step::InitialValues]);
        }
    }
    steps
}
