//! The buffer that steers a traced program, and takes its answers. It is made of 64-bit words.

use crate::editing::LOG_TYPE;
use crate::numeric::Numeric;
use clreplay_compare::Scalar;

/// The work-item to follow, counted from 1.
const FOLLOWED: usize = 0;
/// The watched byte: its offset in the watched argument, and its address.
pub(super) const OFFSET: usize = 1;
pub(super) const ADDRESS: usize = 2;
/// A work-item that has stored to that, counted from 1.
const WRITER: usize = 3;
/// The words of values that there are, or would be with enough room. Each value is its site, and then its lanes.
const USED: usize = 4;
const HEADER: usize = 5;
const ROOM: usize = 1 << 17;

const OWN_NUMBER: &str = "(1 + get_global_id(0) - get_global_offset(0) + get_global_size(0) * (get_global_id(1) \
                          - get_global_offset(1) + get_global_size(1) * (get_global_id(2) - get_global_offset(2))))";

/// One value that the followed work-item has calculated.
#[derive(Debug, Clone, PartialEq)]
pub struct TracedValue {
    pub site: usize,
    /// The bits of each lane.
    pub lanes: Vec<u64>,
}

/// The log of a traced program. Work-items are numbered from 0, with the first dimension running fastest.
pub struct TraceLog(Vec<u64>);

impl TraceLog {
    /// The log that asks who stores to a byte of the watched argument.
    pub fn watching(offset: u64) -> Vec<u8> {
        Self::with(OFFSET, offset, HEADER)
    }

    /// The log that asks for the values of a work-item.
    pub fn following(work_item: u64) -> Vec<u8> {
        Self::with(FOLLOWED, work_item + 1, HEADER + ROOM)
    }

    fn with(index: usize, word: u64, words: usize) -> Vec<u8> {
        let mut bytes = vec![0; 8 * words];
        bytes[8 * index..][..8].copy_from_slice(&word.to_le_bytes());
        bytes
    }

    /// Reads the buffer after a run.
    pub fn read(bytes: &[u8]) -> Self {
        Self(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
    }

    pub fn writer(&self) -> Option<u64> {
        self.0[WRITER].checked_sub(1)
    }

    /// Whether the work-item had more values than there is room for.
    pub fn is_full(&self) -> bool {
        self.0[USED] > ROOM as u64
    }

    /// `lanes_at` knows each site. A kernel that writes astray may have left anything here.
    pub(super) fn values(&self, lanes_at: impl Fn(usize) -> Option<usize>) -> Vec<TracedValue> {
        let mut values = Vec::new();
        let mut words = &self.0[HEADER..];
        while let Some((first, rest)) = words.split_first()
            && let Some(site) = (*first as usize).checked_sub(1)
            && let Some((lanes, rest)) = lanes_at(site).and_then(|lanes| rest.split_at_checked(lanes))
        {
            values.push(TracedValue { site, lanes: lanes.into() });
            words = rest;
        }
        values
    }
}

/// A function that returns its value, and notes it for the followed work-item.
pub(super) fn noting(ty: Numeric) -> String {
    let bits = Scalar::with(ty.scalar.size(), false, true).expect("each size has an unsigned type").name();
    let words = 1 + ty.lanes;

    let mut stores = String::new();
    for lane in 0..ty.lanes {
        let value = if ty.lanes == 1 { "value".into() } else { format!("value.s{lane:x}") };
        stores += &format!("at[{}] = as_{bits}({value}); ", 1 + lane);
    }
    format!(
        "{ty} NAME({ty} value, uint site, {LOG_TYPE} words) {{
            if (words[{FOLLOWED}] == {OWN_NUMBER} && words[{USED}] <= {ROOM}) {{
                {LOG_TYPE} at = words + {HEADER} + words[{USED}];
                words[{USED}] += {words};
                if (words[{USED}] <= {ROOM}) {{ at[0] = site + 1; {stores} }}
            }}
            return value;
        }}"
    )
}

/// A function that returns the address of a store, and notes the work-item if that covers the watched byte.
pub(super) fn watching() -> String {
    format!(
        "size_t NAME(size_t address, size_t size, {LOG_TYPE} words) {{
            if (words[{ADDRESS}] - address < size) words[{WRITER}] = {OWN_NUMBER};
            return address;
        }}"
    )
}
