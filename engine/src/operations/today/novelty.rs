//! What today's run does with a kernel that the baseline does not test.

use super::claims::{Claims, Fit};
use std::collections::HashSet;

/// What is new about a launch that no dispatch of the baseline stands for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Novelty {
    Kernel,
    Program,
    WorkSizes,
}

/// By the index of today's launch.
pub(super) fn novelties(claims: &Claims) -> Vec<(usize, Novelty)> {
    let mut tested_programs = HashSet::new();
    // Of any other program, the baseline was meant to have only some dispatches.
    let mut fully_selected = HashSet::new();
    let mut known_sizes = HashSet::new();
    for (old, found) in claims.old.iter().zip(&claims.matches) {
        let Some(found) = found else { continue };
        let new = &claims.new[found.launch];
        tested_programs.insert(new.program);
        if !old.dispatch.narrow_selection {
            fully_selected.insert(new.program);
        }

        // Other memory explains other work sizes. Other values may be a mere seed.
        if found.fit == Fit::Launch || old.sizes() == new.sizes() || !old.has_the_memory_of(new) {
            known_sizes.insert((new.program, new.sizes()));
        }
    }

    let partners: HashSet<_> = claims.matches.iter().flatten().map(|found| found.launch).collect();

    let mut novelties = Vec::new();
    let mut named_programs = HashSet::new();
    for (position, new) in claims.new.iter().enumerate() {
        if !tested_programs.contains(&new.program) {
            if named_programs.insert(new.program) {
                novelties.push((new.index, if claims.old.is_empty() { Novelty::Kernel } else { Novelty::Program }));
            }
            continue;
        }
        let should_be_known = fully_selected.contains(&new.program) || partners.contains(&position);
        if should_be_known && known_sizes.insert((new.program, new.sizes())) {
            novelties.push((new.index, Novelty::WorkSizes));
        }
    }
    novelties
}
