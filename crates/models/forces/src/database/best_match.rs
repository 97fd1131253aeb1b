//! Finds the patterns that match a type. The best is decided from the left, where an exact field beats a wildcard.

use crate::entity_type::Pattern;

/// The items that match, best first. They are sorted by their patterns, so each field narrows them by a search.
pub fn matches<'a, T>(
    sorted: &'a [T],
    pattern_of: &impl Fn(&T) -> Pattern,
    ty: Pattern,
) -> impl Iterator<Item = &'a T> {
    // Items that match in all the fields before the index. The better are on top.
    let mut waiting = vec![(sorted, 0)];
    std::iter::from_fn(move || {
        loop {
            let (items, index) = waiting.pop()?;
            if index == ty.0.len() {
                return items.first();
            }
            let end_below = |field| items.partition_point(|item| pattern_of(item).0[index] < field);
            let narrowed =
                ty.matches_at(index).map(|field| (&items[end_below(field)..end_below(field + 1)], index + 1));
            let before = waiting.len();
            waiting.extend(narrowed.filter(|(items, _)| !items.is_empty()));
            waiting[before..].reverse();
        }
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
