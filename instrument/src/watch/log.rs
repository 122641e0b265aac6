//! The log, as the host writes and reads it. `common.cl` has the same layout.

use std::collections::BTreeSet;
use std::ops::Range;

/// The bytes of each of the two areas that stray accesses are led to: one of zeros, and one to write into.
pub(super) const SINK: usize = 16 << 10;
/// How many sightings of a site are kept.
pub(super) const SIGHTINGS: usize = 8;
/// The bits of a float NaN that was made at site 0. The site's number lies above the lowest three, so that the upper
/// half of a double has it too.
pub(super) const NAN_TAG: u32 = 0x7fe8_0000;
pub(super) const MOST_TAGGED_SITES: usize = 1 << 16;

/// The sizes of `clreplay_log`'s parts, in 64-bit words.
const SINK_WORDS: usize = 2 * SINK / 8;
const HEAD_WORDS: usize = SINK_WORDS + 3;
const OBJECT_WORDS: usize = 3;
const SIGHTING_WORDS: usize = 4;
const TALLY_WORDS: usize = 2 + SIGHTINGS * SIGHTING_WORDS;
/// Where the four numbers for a program with mutants lie, in bytes.
pub(crate) const FOR_MUTANTS: Range<usize> = 8 * (SINK_WORDS + 1)..8 * HEAD_WORDS;
const NO_OBJECT: u64 = u32::MAX as u64;

/// The memory around a pointer that may be used, in bytes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Extent {
    pub before: u64,
    /// Of the whole, with what lies before.
    pub size: u64,
}

impl Extent {
    const ENDLESS: Self = Self { before: 1 << 62, size: 1 << 63 };
}

/// What a watched program is told of its memory. By default no argument has bounds.
#[derive(Debug, Clone, Default)]
pub struct Steering {
    /// By the number of an argument's object.
    pub extents: Vec<(usize, Extent)>,
    /// The address and the size of each allocation that stored pointers may lead into.
    pub reachable: Vec<(u64, u64)>,
}

/// What one work-item saw at a site.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sighting {
    /// Its place in the range, with the first dimension counting fastest.
    pub work_item: u64,
    /// The nearest object.
    pub object: Option<usize>,
    /// The offset in that, or the index, or the coordinate.
    pub position: i64,
    /// The bytes of the access, or the axis of the coordinate.
    pub width: u32,
    /// The size of the object, or of the image along that axis.
    pub limit: u64,
}

/// All that a run saw at a site.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tally {
    pub site: usize,
    pub work_items: u64,
    pub first: Sighting,
    /// Whether a NaN that was made there became an integer, a half or a pixel, or went into `min` or `max`.
    pub became_a_number: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Layout {
    pub objects: usize,
    pub sites: usize,
}

impl Layout {
    pub(super) fn write(self, steering: &Steering) -> Vec<u8> {
        let mut objects = vec![[Extent::ENDLESS.before, Extent::ENDLESS.size, 0]; self.objects];
        for &(object, Extent { before, size }) in &steering.extents {
            objects[object] = [before, size, 0];
        }

        let mut words = vec![0; HEAD_WORDS];
        words[SINK_WORDS] = steering.reachable.len() as u64;
        words.extend(objects.as_flattened());
        words.resize(words.len() + self.sites * TALLY_WORDS, 0);
        words.extend(steering.reachable.iter().flat_map(|&(address, size)| [address, size]));
        words.into_iter().flat_map(u64::to_le_bytes).collect()
    }

    pub(super) fn set_fill(log: &mut [u8], object: usize, fill: [u8; 8]) {
        let (words, _) = log.as_chunks_mut();
        words[HEAD_WORDS + object * OBJECT_WORDS + 2] = fill;
    }

    /// The sites at which something was seen.
    pub(super) fn read(self, log: &[u8]) -> Vec<Tally> {
        let words: Vec<_> = log.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let (tallies, _) = words[HEAD_WORDS + self.objects * OBJECT_WORDS..].as_chunks();
        (0..self.sites).zip(tallies).filter_map(|(site, words)| self.tally(site, words)).collect()
    }

    fn tally(self, site: usize, words: &[u64; TALLY_WORDS]) -> Option<Tally> {
        let (work_items, _lowest) = halves(words[0]);
        let (taken, became_a_number) = halves(words[1]);
        let (sightings, _) = words[2..].as_chunks::<SIGHTING_WORDS>();
        let &[work_item, position, limit, rest] = sightings.iter().take(taken as usize).min_by_key(|words| words[0])?;

        let (object, width) = halves(rest);
        let object = Some(object as usize).filter(|&number| object != NO_OBJECT && number < self.objects);
        let first = Sighting { work_item, object, position: position as i64, width: width as u32, limit };
        Some(Tally { site, work_items, first, became_a_number: became_a_number != 0 })
    }
}

fn halves(word: u64) -> (u64, u64) {
    (word & u64::from(u32::MAX), word >> 32)
}

/// The sites whose NaNs lie in some memory, as floats or as doubles.
pub(super) fn tagged_sites(memory: &[u8]) -> BTreeSet<usize> {
    const SITE: u32 = MOST_TAGGED_SITES as u32 - 1;
    const DOUBLE_TAG: u32 = 0x7ff0_0000 | (NAN_TAG & 0x7f_ffff) >> 3;

    let mut sites = BTreeSet::new();
    for &bytes in memory.as_chunks().0 {
        let magnitude = u32::from_le_bytes(bytes) & 0x7fff_ffff;
        if magnitude & !(SITE << 3) == NAN_TAG {
            sites.insert((magnitude >> 3 & SITE) as usize);
        } else if magnitude & !SITE == DOUBLE_TAG {
            sites.insert((magnitude & SITE) as usize);
        }
    }
    sites
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_survives_a_negation_and_a_conversion_to_double() {
        let tagged = f32::from_bits(NAN_TAG | 517 << 3);
        assert_eq!(tagged_sites(&(-tagged).to_le_bytes()), [517].into());
        assert_eq!(tagged_sites(&f64::from(std::hint::black_box(tagged)).to_le_bytes()), [517].into());
    }

    #[test]
    fn the_nans_of_hardware_have_no_tag() {
        for bits in [0x7fc0_0000u32, 0xffc0_0000, 0x7fff_ffff, 0xffff_ffff, 0x7ff8_0000] {
            assert_eq!(tagged_sites(&bits.to_le_bytes()), [].into());
        }
    }

    #[test]
    fn a_fresh_log_has_seen_nothing() {
        let layout = Layout { objects: 2, sites: 3 };
        let steering = Steering { reachable: vec![(1 << 40, 9)], ..Steering::default() };
        assert_eq!(layout.read(&layout.write(&steering)), []);
    }
}
