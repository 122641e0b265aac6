//! How much a page tells of each dispatch, so that it stays small enough to open and to send.

/// The forms of a dispatch, from the shortest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    Absent,
    /// Its verdict, kernel and path.
    Line,
    /// All but the charts and pictures.
    Words,
    Whole,
}

/// Each depth, with the bytes that all dispatches together may have once it is given out.
const LIMITS: [(Depth, usize); 3] = [(Depth::Line, 2_000_000), (Depth::Words, 4_000_000), (Depth::Whole, 9_000_000)];

pub(super) struct Shown {
    pub depth: Depth,
    pub html: String,
}

/// Gives each dispatch the longest form that there is room for. `by_importance` has the index of each.
pub(super) fn fit(by_importance: &[usize], render: impl Fn(usize, Depth) -> String) -> Vec<Shown> {
    let mut all: Vec<_> = by_importance.iter().map(|_| Shown { depth: Depth::Absent, html: String::new() }).collect();
    let mut size = 0;
    for (depth, limit) in LIMITS {
        for &index in by_importance {
            let html = render(index, depth);
            let grown = size + html.len() - all[index].html.len();
            if grown <= limit {
                all[index] = Shown { depth, html };
                size = grown;
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The depths of dispatches whose forms have these sizes, where the last is the most important.
    fn depths(count: usize, sizes: [usize; 3]) -> Vec<Depth> {
        let render = |_, depth| "x".repeat(sizes[depth as usize - 1]);
        let all = fit(&Vec::from_iter((0..count).rev()), render);
        assert!(all.iter().map(|shown| shown.html.len()).sum::<usize>() <= 9_000_000);
        all.iter().map(|shown| shown.depth).collect()
    }

    #[test]
    fn a_small_report_is_whole() {
        assert_eq!(depths(3, [100, 1000, 100_000]), [Depth::Whole; 3]);
    }

    #[test]
    fn pictures_give_way_before_words_and_words_before_verdicts() {
        use Depth::*;
        assert_eq!(depths(3, [100, 1000, 4_000_000]), [Words, Whole, Whole]);
        assert_eq!(depths(4, [500_000, 1_500_000, 6_000_000]), [Line, Line, Words, Whole]);
        assert_eq!(depths(3, [1_000_000, 20_000_000, 20_000_000]), [Absent, Line, Line]);
    }
}
