//! Finds the name that was probably meant.

/// Longer names are not compared, because the cost is the product of the two lengths.
const LONGEST_NAME: usize = 100;

/// The candidate with the least edit distance to `wrong`, if that is at most one edit for every three letters.
///
/// Letter case does not count.
pub fn nearest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if wrong.len() > LONGEST_NAME {
        return None;
    }
    let lower = wrong.to_lowercase();
    let allowed = (lower.chars().count() + 1) / 3;
    candidates
        .into_iter()
        .filter(|candidate| *candidate != wrong && candidate.len().abs_diff(wrong.len()) <= 2 * allowed)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(edits, _)| edits <= allowed)
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn offers_only_what_is_close() {
        let names = ["aggressiveness", "meanness", "size", "x"];
        assert_eq!(nearest("agressiveness", names), Some("aggressiveness"));
        assert_eq!(nearest("SIZE", names), Some("size"));
        assert_eq!(nearest("szie", names), Some("size"));
        assert_eq!(nearest("colour", names), None);
        assert_eq!(nearest("y", names), None);
    }
}
