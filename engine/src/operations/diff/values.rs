//! How an argument that is passed by value differs between two dispatches, and whether that is a matter of data.

use super::couple::Couple;
use crate::types::resolver::Authority;
use clreplay_compare::{Layout, Tolerance, Type, compare};
use clreplay_format::{Binding, Launch};

pub(super) struct ValueDifference {
    pub shown: [String; 2],
    /// Whether it changes in step with the work sizes, as when an application fits its work to the device.
    pub follows_work: bool,
    /// Whether the rules let it pass.
    pub is_excused: bool,
}

impl ValueDifference {
    /// None if the arguments are equal, or are no values.
    pub(super) fn of(couple: &Couple, pair: [usize; 2]) -> Option<Self> {
        let args = [0, 1].map(|run| &couple.dispatches[run].launch.args[pair[run]]);
        let criteria = couple.rules.for_arg(&couple.dispatches[0].launch, pair[0]);
        let other_data = |shown| Self { shown, follows_work: false, is_excused: criteria.is_ignored() };

        let (expected, mut actual) = match args.map(|arg| &arg.binding) {
            [Binding::Value(expected), Binding::Value(actual)] => (expected, actual.clone()),
            [Binding::Sampler(ours), Binding::Sampler(theirs)] if ours != theirs => {
                return Some(other_data([ours, theirs].map(|sampler| format!("{sampler:?}"))));
            }
            _ => return None,
        };
        couple.pairing.translation.apply_unless_equal(&mut actual, expected);
        if *expected == actual {
            return None;
        }

        let values = [&expected[..], &actual[..]];
        let types = [0, 1].map(|run| {
            let declared = couple.comparer.types.of_arg(couple.dispatches[run], args[run], Authority::Program);
            declared.filter(|ty| ty.size() == values[run].len()).unwrap_or(Type::Bytes(values[run].len()))
        });
        let shown = [0, 1].map(|run| types[run].show(values[run]));

        let is_unknown = |ty: &Type| matches!(ty, Type::Bytes(_));
        let has_one_layout = types[0].same_layout(&types[1]) || is_unknown(&types[1]);
        if expected.len() != actual.len() || !has_one_layout {
            // The same number may come as an `int` and as a `long`.
            let are_numbers = types.iter().all(|ty| matches!(ty, Type::Scalar(_) | Type::Vector(..)));
            return if are_numbers && shown[0] == shown[1] { None } else { Some(other_data(shown)) };
        }

        let layout = Layout::flat(types[0].clone());
        if compare(expected, &actual, &layout, Tolerance::default()).passes() {
            return None;
        }
        Some(Self {
            shown,
            follows_work: follows_work(&types[0], values, work_measures(couple)),
            is_excused: criteria.is_ignored() || compare(expected, &actual, &layout, criteria.allowance.fixed).passes(),
        })
    }
}

/// Whether each integer that differs is in proportion to a measure of the work that differs, or in inverse proportion.
fn follows_work(ty: &Type, [ours, theirs]: [&[u8]; 2], measures: Vec<[u64; 2]>) -> bool {
    let (Type::Scalar(scalar) | Type::Vector(scalar, _)) = ty else { return false };
    if scalar.is_float() {
        return false;
    }

    let lanes = ours.chunks(scalar.size()).zip(theirs.chunks(scalar.size()));
    lanes.filter(|(ours, theirs)| ours != theirs).all(|(ours, theirs)| {
        let [ours, theirs] = [ours, theirs].map(|lane| u128::from(scalar.bits(lane)));
        let mut known = measures.iter().filter(|measure| !measure.contains(&0)).map(|measure| measure.map(u128::from));
        known.any(|[first, second]| ours * second == theirs * first || ours * first == theirs * second)
    })
}

/// The sizes of the work in both runs, and those of their local memory.
fn work_measures(couple: &Couple) -> Vec<[u64; 2]> {
    let launches = couple.dispatches.map(|dispatch| &dispatch.launch);
    let [ours, theirs] = launches.map(sizes_of_work);
    let mut measures: Vec<_> = ours.into_iter().zip(theirs).map(|(ours, theirs)| [ours, theirs]).collect();

    for pair in &couple.args {
        if let [Binding::Local(ours), Binding::Local(theirs)] = [0, 1].map(|run| &launches[run].args[pair[run]].binding)
        {
            measures.push([*ours, *theirs]);
        }
    }
    measures
}

/// The global size, the local size and the number of groups: each in three dimensions and as a whole. 0 is not known.
fn sizes_of_work(launch: &Launch) -> Vec<u64> {
    let in_three = |sizes: &[u64]| [0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1));
    let global = in_three(&launch.work.global);
    let local = launch.work.local.as_deref().map_or([0; 3], in_three);
    let groups = [0, 1, 2].map(|axis| global[axis].checked_div(local[axis]).unwrap_or(0));

    let mut sizes = Vec::new();
    for extents in [global, local, groups] {
        sizes.extend(extents);
        sizes.push(extents.into_iter().fold(1, u64::saturating_mul));
    }
    sizes
}
