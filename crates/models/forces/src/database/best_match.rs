//! Finds the patterns that match a type. The best is decided from the left, where an exact field beats a wildcard.

use crate::entity_type::Pattern;

/// The items whose patterns match in all the fields before `next_field`.
struct Candidates<'a, T> {
    items: &'a [T],
    next_field: usize,
}

/// The items that match, best first. They must be sorted by pattern, so that a binary search narrows them by each field.
pub fn matches<'a, T>(
    sorted: &'a [T],
    pattern_of: &impl Fn(&T) -> Pattern,
    ty: Pattern,
) -> impl Iterator<Item = &'a T> {
    // This is a depth-first search, with the better candidates on top of the stack.
    let mut stack = vec![Candidates { items: sorted, next_field: 0 }];
    std::iter::from_fn(move || {
        while let Some(Candidates { items, next_field }) = stack.pop() {
            if next_field == ty.0.len() {
                return items.first();
            }
            for value in ty.matches_at(next_field).rev() {
                let start = items.partition_point(|item| pattern_of(item).0[next_field] < value);
                let end = items.partition_point(|item| pattern_of(item).0[next_field] <= value);
                if start < end {
                    stack.push(Candidates { items: &items[start..end], next_field: next_field + 1 });
                }
            }
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_what_sorting_all_that_match_does() {
        let choices = [-1, 0, 2, 3];
        let pattern = |code: usize| Pattern(std::array::from_fn(|index| choices[code >> (2 * index.min(3)) & 3]));
        let mut sorted: Vec<_> = (0..256).filter(|code| code % 7 != 1).map(pattern).collect();
        sorted.sort();
        for ty in (0..256).map(pattern) {
            let mut expected: Vec<_> = sorted.iter().filter(|pattern| pattern.covers(ty)).collect();
            expected.reverse();
            assert_eq!(matches(&sorted, &|pattern| *pattern, ty).collect::<Vec<_>>(), expected, "{ty}");
        }
    }
}
