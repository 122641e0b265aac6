//! How much alike two programs are. Generated code may be one long line, or SPIR-V, so this looks at bytes.

use clreplay_format::Program;
use std::cmp::Ordering;

/// Every run of eight bytes in a program's code and options, sorted.
pub(super) struct Fingerprint(Vec<[u8; 8]>);

impl Fingerprint {
    pub(super) fn of(program: &Program) -> Self {
        // The blanks give the first and the last bytes as many runs as the others.
        let mut bytes = vec![b' '; 7];
        for step in program.units().into_iter().chain([program]) {
            bytes.extend(step.options.as_bytes());
        }
        for file in program.files() {
            bytes.extend(file.bytes.iter());
        }
        bytes.extend([b' '; 7]);

        let mut runs: Vec<[u8; 8]> = bytes.windows(8).map(|run| run.try_into().expect("eight bytes")).collect();
        runs.sort_unstable_by_key(|run| u64::from_be_bytes(*run));
        Self(runs)
    }

    /// The number of runs that only one of the two has.
    pub(super) fn distance(&self, other: &Self) -> usize {
        let mut ours = self.0.iter().peekable();
        let mut theirs = other.0.iter().peekable();
        let mut shared = 0;
        while let (Some(our), Some(their)) = (ours.peek(), theirs.peek()) {
            let order = our.cmp(their);
            if order != Ordering::Greater {
                ours.next();
            }
            if order != Ordering::Less {
                theirs.next();
            }
            if order == Ordering::Equal {
                shared += 1;
            }
        }
        self.0.len() + other.0.len() - 2 * shared
    }
}
