//! Delta debugging.

/// A part of `items` that is still enough, and from which no single item can go. All of them must be enough.
pub(super) fn minimize<T: Clone>(mut items: Vec<T>, mut is_enough: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let mut parts = 2;
    while items.len() > 1 {
        let size = items.len().div_ceil(parts);
        if let Some(part) = items.chunks(size).find(|part| is_enough(part)) {
            items = part.to_vec();
            parts = 2;
            continue;
        }

        let without = |start: usize| [&items[..start], &items[items.len().min(start + size)..]].concat();
        if let Some(rest) = (0..items.len()).step_by(size).map(without).find(|rest| is_enough(rest)) {
            items = rest;
            parts = (parts - 1).max(2);
        } else if size == 1 {
            break;
        } else {
            parts *= 2;
        }
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_of_many_takes_few_tries() {
        let mut tries = 0;
        let found = minimize((0..64).collect(), |part| {
            tries += 1;
            part.contains(&41)
        });
        assert_eq!(found, [41]);
        assert!(tries <= 12, "{tries}");
    }

    #[test]
    fn items_that_need_each_other_stay_together() {
        assert_eq!(minimize((0..11).collect(), |part| part.contains(&1) && part.contains(&9)), [1, 9]);
    }
}
