//! Guessing what a misspelt name meant.

/// The candidate that is nearest to a name, if one is near. Of two as near, the first.
pub fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let limit = name.len().div_ceil(3);
    let near = candidates.into_iter().filter_map(|candidate| {
        let distance = (name.len().abs_diff(candidate.len()) <= limit)
            .then(|| strsim::osa_distance(name, candidate))?;
        (distance <= limit).then_some((distance, candidate))
    });
    near.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}
