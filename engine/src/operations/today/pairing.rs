//! Which of today's launches stands for each dispatch of a baseline, and what the baseline lacks.

use super::claims::{Claims, Match, Repeats};
use super::novelty::{Novelty, novelties};
use super::sighting::Sighting;
use std::collections::{BTreeMap, HashMap};

#[derive(Debug, Default)]
pub(super) struct Correspondence {
    /// By the index of the baseline's dispatch, to that of today's launch. One that is missing has no partner.
    pub matches: HashMap<usize, Match>,
    /// By the index of today's launch. Of a program or of work sizes, only the first launch is here.
    pub novelties: BTreeMap<usize, Novelty>,
}

impl Correspondence {
    pub(super) fn of<'a>(baseline: &[Sighting<'a>], today: &[Sighting<'a>], repeats: Repeats) -> Self {
        let mut by_kernel = HashMap::<_, [Vec<_>; 2]>::new();
        for (side, sightings) in [baseline, today].into_iter().enumerate() {
            for &sighting in sightings {
                by_kernel.entry(&sighting.dispatch.launch.kernel).or_default()[side].push(sighting);
            }
        }

        let mut pairs = Self::default();
        for [mut old, mut new] in by_kernel.into_values() {
            old.sort_by_key(Sighting::place);
            new.sort_by_key(Sighting::place);
            let claims = Claims::settle(&old, &new, repeats);

            pairs.novelties.extend(novelties(&claims));
            for (old, found) in old.iter().zip(&claims.matches) {
                if let Some(found) = found {
                    pairs.matches.insert(old.index, Match { launch: new[found.launch].index, fit: found.fit });
                }
            }
        }
        pairs
    }
}
