//! The values that rounding noise gives one number.
//!
//! Mostly they lie close together, and their furthest move is all that matters. But where rounding decides a branch,
//! a number jumps, and what lies between or beyond is as wrong as ever. So this also keeps a float's widest gap, and
//! which bits of an integer change, since one may hold several fields.
//!
//! All is inlined, so that a caller can have it compiled for one type.

use crate::scalar::Scalar;

/// By how many times its noise a number may differ. Each of two runs may have erred by as much, to opposite sides.
pub(crate) const ALLOWED: f64 = 2.0;
/// A gap is a jump if it is this many times as wide as the values on either side of it are spread.
const JUMP: f64 = 32.0;
/// An integer that moves less is taken for a count, whose values between two that were seen are just as likely.
const LEAST_MOVE_OF_A_FIELD: f64 = 256.0;

/// All but `scalar` are bits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spread {
    scalar: Scalar,
    /// The value without noise, or else the first that was finite.
    centre: u64,
    lowest: u64,
    highest: u64,
    /// For a float, the two ends of the widest gap. For an integer, the first has the bits that have changed.
    extra: [u64; 2],
}

impl Spread {
    pub(crate) const WORDS: usize = 5;

    #[inline(always)]
    pub(crate) fn around(scalar: Scalar, centre: u64) -> Self {
        let extra = if scalar.is_float() { [centre; 2] } else { [0; 2] };
        Self { scalar, centre, lowest: centre, highest: centre, extra }
    }

    #[inline(always)]
    pub(crate) fn read(scalar: Scalar, bytes: &[u8]) -> Self {
        let [centre, lowest, highest, first, second] =
            std::array::from_fn(|index| scalar.bits(&bytes[index * scalar.size()..]));
        Self { scalar, centre, lowest, highest, extra: [first, second] }
    }

    #[inline(always)]
    pub(crate) fn write(&self, bytes: &mut [u8]) {
        let size = self.scalar.size();
        let words = [self.centre, self.lowest, self.highest, self.extra[0], self.extra[1]];
        for (word, place) in words.into_iter().zip(bytes.chunks_exact_mut(size)) {
            place.copy_from_slice(&word.to_le_bytes()[..size]);
        }
    }

    #[inline(always)]
    fn between(&self, from: u64, to: u64) -> f64 {
        deviation(self.scalar, from, to)
    }

    /// Takes in a value, unless it is not finite.
    #[inline(always)]
    pub(crate) fn add(&mut self, value: u64) {
        if !self.scalar.to_f64(value).is_finite() {
            return;
        }
        if !self.scalar.to_f64(self.centre).is_finite() {
            *self = Self::around(self.scalar, value);
        }
        if self.scalar.is_float() {
            self.extra = self.widest_gap_with(value);
        } else {
            self.extra[0] |= value ^ self.centre;
        }

        let moved = self.between(self.centre, value);
        if moved < self.between(self.centre, self.lowest) {
            self.lowest = value;
        } else if moved > self.between(self.centre, self.highest) {
            self.highest = value;
        }
    }

    #[inline(always)]
    fn widest_gap_with(&self, value: u64) -> [u64; 2] {
        let [below, above] = self.extra;
        let width = |[from, to]: [u64; 2]| self.between(from, to);
        let wider = |one, other| if width(one) > width(other) { one } else { other };

        let is_in_gap = self.between(below, value) > 0.0 && self.between(value, above) > 0.0;
        if is_in_gap {
            return wider([below, value], [value, above]);
        }
        wider(wider([value, self.lowest], [self.highest, value]), self.extra)
    }

    /// The furthest move.
    #[inline(always)]
    pub(crate) fn noise(&self) -> f64 {
        if self.lowest == self.highest {
            return 0.0;
        }
        self.between(self.centre, self.highest).max(self.between(self.lowest, self.centre))
    }

    /// How many times the noise two values are apart. None if no multiple of it would do.
    #[inline(always)]
    pub(crate) fn times(&self, expected: u64, actual: u64) -> Option<f64> {
        let distance = self.between(expected, actual).abs();
        let plain = distance / self.noise();
        if self.scalar.is_float() {
            return Some(self.times_across_a_jump(expected, actual).unwrap_or(plain));
        }
        // Where the plain multiple is too large anyway, it is the better thing to tell.
        if plain > ALLOWED || self.can_change_so(expected, actual) { Some(plain) } else { None }
    }

    /// How far below and above a value all others pass. Further ones may too, beyond a jump.
    pub(crate) fn leeway(&self, expected: u64) -> [f64; 2] {
        if self.scalar.is_float() {
            return [ALLOWED * self.noise_beside_a_jump().unwrap_or(self.noise()); 2];
        }
        if self.between(self.lowest, self.highest) == 1.0 {
            return [self.highest, self.lowest].map(|end| f64::from(expected == end));
        }
        if self.noise() < LEAST_MOVE_OF_A_FIELD { [ALLOWED * self.noise(); 2] } else { [0.0; 2] }
    }

    #[inline(always)]
    fn groups(&self) -> [[u64; 2]; 2] {
        [[self.lowest, self.extra[0]], [self.extra[1], self.highest]]
    }

    /// The noise within a group, if the values lie in two.
    #[inline(always)]
    fn noise_beside_a_jump(&self) -> Option<f64> {
        let [below, above] = self.extra;
        let groups = self.groups();
        let width = |[from, to]: [u64; 2]| self.between(from, to).max(self.between(to, to ^ 1).abs());
        let noise = width(groups[0]).max(width(groups[1]));
        if self.between(below, above) < JUMP * noise { None } else { Some(noise) }
    }

    /// If the values lie in two groups, the noise is that within a group, and a change of group costs nothing.
    #[inline(always)]
    fn times_across_a_jump(&self, expected: u64, actual: u64) -> Option<f64> {
        let noise = self.noise_beside_a_jump()?;
        let groups = self.groups();

        let outside = |value| {
            let [first, second] = groups.map(|[from, to]| self.between(value, from).max(self.between(to, value)));
            first.min(second).max(0.0)
        };
        let directly = self.between(expected, actual).abs() / noise;
        Some(if directly <= ALLOWED { directly } else { directly.min((outside(expected) + outside(actual)) / noise) })
    }

    #[inline(always)]
    fn can_change_so(&self, expected: u64, actual: u64) -> bool {
        // An integer that lies on a boundary has two right values, and not those on their other sides.
        if self.between(self.lowest, self.highest) == 1.0 {
            return [expected, actual].iter().all(|value| [self.lowest, self.highest].contains(value));
        }
        if self.noise() < LEAST_MOVE_OF_A_FIELD {
            return true;
        }
        // Noise of some size changes every lower bit of one number sooner or later. Any that stays is another field's.
        let lower_bits = (1 << (self.noise() as u64).ilog2()) - 1;
        (expected ^ actual) & lower_bits & !self.extra[0] == 0
    }
}

/// The signed distance between two numbers. Wide integers wrap, as unsigned accumulators of signed terms do.
#[inline(always)]
pub(crate) fn deviation(scalar: Scalar, from: u64, to: u64) -> f64 {
    match scalar {
        Scalar::I32 | Scalar::U32 => f64::from(to.wrapping_sub(from) as i32),
        Scalar::I64 | Scalar::U64 => to.wrapping_sub(from) as i64 as f64,
        _ => scalar.to_f64(to) - scalar.to_f64(from),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the second value passes for the first, which is also the one without noise.
    fn passes(scalar: Scalar, seen: &[u64], actual: u64) -> bool {
        let mut spread = Spread::around(scalar, seen[0]);
        for &value in &seen[1..] {
            spread.add(value);
        }
        spread.times(seen[0], actual).is_some_and(|times| times <= ALLOWED)
    }

    fn float_passes(seen: &[f32], actual: f32) -> bool {
        let seen: Vec<_> = seen.iter().map(|value| value.to_bits().into()).collect();
        passes(Scalar::F32, &seen, actual.to_bits().into())
    }

    #[test]
    fn a_float_passes_within_twice_its_furthest_move() {
        let seen = [10.0, 10.5, 9.0, 9.5];
        assert_eq!([8.0, 12.0, 12.1].map(|actual| float_passes(&seen, actual)), [true, true, false]);
    }

    #[test]
    fn a_float_that_jumps_passes_only_near_where_it_lands() {
        let seen = [1.0, 2.001, 1.001, 2.0, 0.999];
        let actuals = [1.003, 2.002, 1.5, 0.5, 2.1];
        assert_eq!(actuals.map(|actual| float_passes(&seen, actual)), [true, true, false, false, false]);
    }

    #[test]
    fn a_leeway_holds_only_what_passes() {
        let leeway = |scalar, seen: &[u64]| {
            let mut spread = Spread::around(scalar, seen[0]);
            seen.iter().for_each(|&value| spread.add(value));
            spread.leeway(seen[0])
        };
        let floats = |seen: &[f32]| seen.iter().map(|value| value.to_bits().into()).collect::<Vec<_>>();
        assert_eq!(leeway(Scalar::F32, &floats(&[10.0, 10.5, 9.0, 9.5])), [2.0, 2.0]);
        assert_eq!(leeway(Scalar::F32, &floats(&[1.0, 200.0, 1.25])), [0.5, 0.5]);
        assert_eq!(leeway(Scalar::U8, &[7, 8]), [0.0, 1.0]);
        assert_eq!(leeway(Scalar::U32, &[0x80_40_20, 0x7f_40_20]), [0.0, 0.0]);
    }

    #[test]
    fn what_is_not_finite_is_no_noise() {
        assert!(!float_passes(&[1.0, f32::INFINITY, f32::NAN], 2.0));
    }

    #[test]
    fn an_integer_on_a_boundary_passes_on_that_side_only() {
        assert_eq!([8, 6, 9].map(|actual| passes(Scalar::U8, &[7, 8], actual)), [true, false, false]);
    }

    #[test]
    fn noise_in_a_high_field_excuses_nothing_in_a_low_one() {
        let seen = [0x80_40_20, 0x7f_40_20, 0x80_40_21];
        assert_eq!([0x7f_40_21, 0x80_44_20].map(|actual| passes(Scalar::U32, &seen, actual)), [true, false]);
    }

    #[test]
    fn an_unsigned_accumulator_may_cross_zero() {
        let seen = [1, u64::MAX, 4];
        assert_eq!([u64::MAX - 2, 1 << 40].map(|actual| passes(Scalar::U64, &seen, actual)), [true, false]);
    }
}
