//! Finds the launches of today that may stand for a dispatch, without looking at all the others.

use super::arguments::key;
use super::sighting::Sighting;
use std::collections::HashMap;
use std::rc::Rc;

/// For each old dispatch: the launch that has its place in the run.
pub(super) fn in_place(old: &[Sighting], new: &[Sighting]) -> Vec<Option<usize>> {
    let mut by_number = HashMap::new();
    let mut by_occurrence = HashMap::new();
    for (position, new) in new.iter().enumerate() {
        by_number.insert(new.place(), position);
        if let Some(place) = new.place_in_kernel() {
            by_occurrence.insert(place, position);
        }
    }

    let find = |old: &Sighting| match old.place_in_kernel() {
        Some(place) if !by_occurrence.is_empty() => by_occurrence.get(&place).copied(),
        _ => by_number.get(&old.place()).copied(),
    };
    old.iter().map(find).collect()
}

/// For each old dispatch: the launches whose arguments have its sizes and values, in order.
pub(super) fn agreeing(old: &[Sighting], new: &[Sighting]) -> Vec<Rc<Vec<usize>>> {
    let mut by_signature = HashMap::new();
    let mut found = Vec::new();
    for old in old {
        let names: Vec<_> = old.dispatch.launch.args.iter().map(|arg| &arg.name).collect();
        let by_key = by_signature.entry(names).or_insert_with(|| by_key(old, new));
        found.push(by_key.get(&Some(old.arguments)).cloned().unwrap_or_default());
    }
    found
}

fn by_key(model: &Sighting, new: &[Sighting]) -> HashMap<Option<u64>, Rc<Vec<usize>>> {
    let mut positions = HashMap::<_, Rc<Vec<_>>>::new();
    for (position, new) in new.iter().enumerate() {
        let alike = positions.entry(key(&model.dispatch.launch, &new.dispatch.launch)).or_default();
        Rc::make_mut(alike).push(position);
    }
    positions
}
