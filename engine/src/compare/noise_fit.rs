//! One region's differences, measured in their rounding noise.

use crate::results::arg::{Bar, Counts, NoiseFit};
use clreplay_compare::{Comparison as ElementComparison, Difference, Noise};
use std::ops::ControlFlow;

/// Where the bars end, in multiples of the noise. One more takes the rest.
const BAR_ENDS: [f64; 6] = [0.5, 1.0, 2.0, 10.0, 100.0, 10_000.0];

pub(super) struct NoiseTally<'a> {
    noise: &'a Noise,
    largest_passing: Option<f64>,
    largest_failing: Option<f64>,
    bars: [Counts; BAR_ENDS.len() + 1],
    without_noise: Counts,
    not_numbers: u64,
}

impl<'a> NoiseTally<'a> {
    pub(super) fn new(noise: &'a Noise) -> Self {
        Self {
            noise,
            largest_passing: None,
            largest_failing: None,
            bars: Default::default(),
            without_noise: Counts::default(),
            not_numbers: 0,
        }
    }

    /// Adds the window that `elements` is about to be fed.
    pub(super) fn add(&mut self, elements: &ElementComparison, expected: &[u8], actual: &[u8]) {
        let _ = elements.each_difference(expected, actual, |difference| {
            if self.noise.covers(difference.scalar) {
                self.add_difference(difference);
            }
            ControlFlow::Continue(())
        });
    }

    fn add_difference(&mut self, Difference { offset, scalar, expected, actual, outcome }: Difference) {
        let is_finite = [expected, actual].iter().all(|&bits| scalar.to_f64(bits).is_finite());
        if outcome.inexcusable || !is_finite {
            self.not_numbers += u64::from(outcome.fails);
            return;
        }
        let Some(times) = self.noise.envelope.times(offset, scalar, expected, actual) else {
            self.without_noise.add(outcome.fails);
            return;
        };
        self.bars[BAR_ENDS.partition_point(|&end| end < times)].add(outcome.fails);

        let largest = if outcome.fails { &mut self.largest_failing } else { &mut self.largest_passing };
        *largest = Some(largest.map_or(times, |known| known.max(times)));
    }

    pub(super) fn fit(&self) -> NoiseFit {
        let without_noise = self.without_noise.failing;
        let of_those_that_pass = if without_noise + self.not_numbers == 0 { self.largest_passing } else { None };
        NoiseFit { times: self.largest_failing.or(of_those_that_pass), without_noise, not_numbers: self.not_numbers }
    }

    pub(super) fn bars(self) -> Vec<Bar> {
        let labels = BAR_ENDS.iter().map(|end| format!("up to {end}×")).chain(["more".into(), "no noise".into()]);
        let counts = self.bars.into_iter().chain([self.without_noise]);
        labels.zip(counts).map(|(label, counts)| Bar { label, counts }).collect()
    }
}
