//! Where two traces of one work-item part.

use super::task::{Site, Trace, Value, distance};
use clreplay_compare::Scalar;
use std::collections::HashMap;

/// Few seeds are run, so a value may lie well outside its noise.
const TIMES_THE_NOISE: f64 = 4.0;

/// A value that differs. One side has none if its macros leave out that code.
pub(super) struct Parting<'a> {
    pub site: &'a Site,
    pub pass: usize,
    /// Whether macros give the two sides other code there.
    pub is_by_macros: bool,
    pub failing: Option<String>,
    pub passing: Option<String>,
}

/// The first value of the failing trace that differs by more than the noise of the passing one.
pub(super) fn first_difference<'a>(failing: &'a Trace, passing: &'a Trace) -> Option<Parting<'a>> {
    let partners = pair_sites(&failing.sites, &passing.sites);
    let places: HashMap<_, _> =
        passing.values.iter().enumerate().map(|(index, value)| ((value.site, value.pass), index)).collect();
    let only_failing = |before: usize| {
        let value = unpaired_before(failing, before, |site| partners[site].is_some())?;
        let site = &failing.sites[value.site];
        Some(Parting { site, pass: value.pass, is_by_macros: true, failing: Some(shown(site, value)), passing: None })
    };
    let only_passing = |before: usize| {
        let value = unpaired_before(passing, before, |site| partners.contains(&Some(site)))?;
        let site = &passing.sites[value.site];
        Some(Parting { site, pass: value.pass, is_by_macros: true, failing: None, passing: Some(shown(site, value)) })
    };

    for (index, ours) in failing.values.iter().enumerate() {
        // Rounding may have given a loop another pass.
        let Some(&place) = partners[ours.site].and_then(|partner| places.get(&(partner, ours.pass))) else { continue };
        let theirs = &passing.values[place];
        let (site, their_site) = (&failing.sites[ours.site], &passing.sites[theirs.site]);
        if !is_same(site.scalar(), ours, their_site.scalar(), theirs) {
            let both = Parting {
                site,
                pass: ours.pass,
                is_by_macros: site.code != their_site.code,
                failing: Some(shown(site, ours)),
                passing: Some(shown(their_site, theirs)),
            };
            return only_failing(index).or_else(|| only_passing(place)).or(Some(both));
        }
    }
    only_failing(failing.values.len()).or_else(|| only_passing(passing.values.len()))
}

/// A value that the other side has no site for, and that leads to the one at some place: the last of a variable that
/// is read there, or else the first of those right before.
fn unpaired_before(trace: &Trace, place: usize, is_paired: impl Fn(usize) -> bool) -> Option<&Value> {
    let earlier = || trace.values[..place].iter().rev();
    let last_of = |name: &String| earlier().find(|value| trace.sites[value.site].name == *name);

    let read = trace.values.get(place).into_iter().flat_map(|differing| &trace.sites[differing.site].reads);
    let right_before = earlier().take_while(|value| !is_paired(value.site)).last();
    read.filter_map(last_of).find(|value| !is_paired(value.site)).or(right_before)
}

/// For each of our sites, the other side's: on the same line, or else in another branch of an `#if`.
fn pair_sites(ours: &[Site], theirs: &[Site]) -> Vec<Option<usize>> {
    let mut partners = vec![None; ours.len()];
    let mut is_taken = vec![false; theirs.len()];
    for by_line in [true, false] {
        let key = |site: &Site| (site.file.clone(), if by_line { site.line } else { 0 }, site.name.clone());
        let mut free = HashMap::<_, Vec<_>>::new();
        for (index, site) in theirs.iter().enumerate().rev().filter(|&(index, _)| !is_taken[index]) {
            free.entry(key(site)).or_default().push(index);
        }
        for (site, partner) in ours.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = free.get_mut(&key(site)).and_then(Vec::pop);
            if let Some(index) = *partner {
                is_taken[index] = true;
            }
        }
    }
    partners
}

fn is_same(our_type: Scalar, ours: &Value, scalar: Scalar, theirs: &Value) -> bool {
    let lane_is_same = |lane: usize| {
        let (one, other) = (ours.lanes[lane], theirs.lanes[lane]);
        let size = scalar.to_f64(other).abs().min(f64::MAX);
        let allowed = match theirs.noise.get(lane) {
            Some(noise) => TIMES_THE_NOISE * noise + size * precision(scalar).max(precision(our_type)),
            None => size * precision(scalar).sqrt(),
        };
        // A macro may choose the type.
        if our_type != scalar {
            return (our_type.to_f64(one) - scalar.to_f64(other)).abs() <= allowed;
        }
        distance(scalar, one, other) <= allowed
    };
    ours.lanes.len() == theirs.lanes.len() && (0..ours.lanes.len()).all(lane_is_same)
}

/// A few ULP, as a share of the value.
fn precision(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::F16 => 2e-3,
        Scalar::F32 => 5e-7,
        Scalar::F64 => 1e-15,
        _ => 0.0,
    }
}

fn shown(site: &Site, value: &Value) -> String {
    let lanes: Vec<_> = value.lanes.iter().map(|&bits| site.scalar().show(bits)).collect();
    match &lanes[..] {
        [truth] if site.name == "if" => (truth == "1").to_string(),
        [only] => only.clone(),
        _ => format!("({})", lanes.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each value has its line, its variable, and a noise of 0.01.
    fn trace(values: &[(usize, &str, f32)]) -> Trace {
        let mut trace = Trace::default();
        for (site, &(line, name, value)) in values.iter().enumerate() {
            trace.sites.push(Site {
                file: "k.cl".into(),
                line,
                name: name.into(),
                reads: Vec::new(),
                code: String::new(),
                what: name.into(),
                scalar: "float".into(),
            });
            trace.values.push(Value { site, pass: 0, lanes: vec![value.to_bits().into()], noise: vec![0.01] });
        }
        trace
    }

    fn line(failing: &[(usize, &str, f32)], passing: &[(usize, &str, f32)]) -> Option<usize> {
        first_difference(&trace(failing), &trace(passing)).map(|parting| parting.site.line)
    }

    #[test]
    fn a_difference_within_the_noise_is_passed_over() {
        assert_eq!(line(&[(1, "a", 0.01), (2, "b", 5.0)], &[(1, "a", 0.02), (2, "b", 6.0)]), Some(2));
    }

    #[test]
    fn two_branches_of_a_macro_that_agree_are_passed_over() {
        assert_eq!(line(&[(2, "a", 1.0), (6, "b", 5.0)], &[(4, "a", 1.0), (6, "b", 6.0)]), Some(6));
    }

    #[test]
    fn a_line_that_only_one_side_has_is_named() {
        assert_eq!(line(&[(1, "a", 1.0), (5, "b", 1.0)], &[(1, "a", 1.0), (3, "a", 2.0), (5, "b", 2.0)]), Some(3));
    }
}
