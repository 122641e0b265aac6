//! What there is to try.

use crate::basics::wording::shell_word;
use clreplay_format::WorkSizes;
use serde::Serialize;
use std::cmp::Reverse;

/// One combination of macro values and a local size. The default is the original: the capture as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Candidate {
    /// Whether it starts from the source and options that were asked for, and not from the captured ones.
    pub changed_source: bool,
    pub defines: Vec<String>,
    /// The local size. None keeps the captured one, and an empty one is the driver's choice.
    pub local: Option<Vec<u64>>,
}

impl Candidate {
    pub fn is_original(&self) -> bool {
        *self == Self::default()
    }

    /// The flags that make `clreplay bench` run it.
    pub fn flags(&self) -> String {
        if self.is_original() {
            return "the original".into();
        }
        let mut flags: Vec<_> = self.defines.iter().map(|define| format!("-D {}", shell_word(define))).collect();
        match self.local.as_deref() {
            Some([]) => flags.push("--local auto".into()),
            Some(sizes) => flags.push(format!("--local {}", WorkSizes::list(sizes))),
            None => {}
        }
        if flags.is_empty() { "the changed source".into() } else { flags.join(" ") }
    }
}

/// Splits `N=1,2` into `N=1` and `N=2`. Commas inside brackets belong to the value.
pub(super) fn alternatives(define: &str) -> Vec<String> {
    let Some((name, values)) = define.split_once('=') else { return vec![define.into()] };
    let mut depth = 0;
    let separates = |character| {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0
    };
    values.split(separates).map(|value| format!("{name}={}", value.trim())).collect()
}

/// Every way to take one definition of each macro. There may be too many to hold at once.
pub(super) fn combinations(macros: &[Vec<String>]) -> impl Iterator<Item = Vec<String>> {
    let count = macros.iter().map(Vec::len).fold(1, usize::saturating_mul);
    (0..count).map(|number| combination(macros, number))
}

/// Reads `number` as one digit for each macro.
fn combination(macros: &[Vec<String>], mut number: usize) -> Vec<String> {
    let mut defines = Vec::new();
    for alternatives in macros {
        defines.push(alternatives[number % alternatives.len()].clone());
        number /= alternatives.len();
    }
    defines
}

/// The local sizes other than the captured one: the driver's choice, and then those that divide the global size, the
/// likeliest first.
pub(super) fn local_sizes(work: &WorkSizes, largest_group: u64, largest_extents: &[u64]) -> Vec<Vec<u64>> {
    let mut sizes = vec![Vec::new()];
    for (&global, &largest_extent) in work.global.iter().zip(largest_extents) {
        let mut longer = Vec::new();
        for start in &sizes {
            let room = largest_extent.min(largest_group / start.iter().product::<u64>());
            for extent in (1..=room.min(global)).filter(|&extent| global.is_multiple_of(extent)) {
                longer.push([&start[..], &[extent]].concat());
            }
        }
        sizes = longer;
    }
    sizes.sort_by_cached_key(|size| unlikeliness(size));
    sizes.insert(0, Vec::new());

    let captured = work.local.clone().unwrap_or_default();
    sizes.retain(|size| *size != captured);
    sizes
}

/// Powers of two do best, then groups of a usual size, then wide ones.
fn unlikeliness(size: &[u64]) -> impl Ord + use<> {
    const USUAL_GROUP: f64 = 128.0;
    let is_odd = !size.iter().all(|extent| extent.is_power_of_two());
    let doublings_off = (size.iter().product::<u64>() as f64 / USUAL_GROUP).log2().abs();
    (is_odd, doublings_off.round() as u32, Reverse(size[0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_in_brackets_belong_to_the_value() {
        assert_eq!(alternatives("F=max(a,b), 2"), ["F=max(a,b)", "F=2"]);
    }

    #[test]
    fn every_combination_comes_once() {
        let macros = [alternatives("A=1,2"), alternatives("B=3,4")];
        let all: Vec<_> = combinations(&macros).map(|defines| defines.join(" ")).collect();
        assert_eq!(all, ["A=1 B=3", "A=2 B=3", "A=1 B=4", "A=2 B=4"]);
    }

    #[test]
    fn local_sizes_divide_the_work_fit_the_device_and_leave_out_the_captured_one() {
        let work = WorkSizes { global: vec![24], local: Some(vec![4]), offset: None };
        let expected: [&[u64]; 7] = [&[], &[8], &[2], &[1], &[12], &[6], &[3]];
        assert_eq!(local_sizes(&work, 16, &[1024]), expected);
    }
}
