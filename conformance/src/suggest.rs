//! "Did you mean".

use inbox_view::shorten;

/// Says that `word` is not among `known`, and what was probably meant.
pub(crate) fn unknown(what: &str, word: &str, known: &[impl AsRef<str>]) -> String {
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let word = shorten(word, 60);
    let mut hint = did_you_mean(&word, known.iter().copied());
    if hint.is_empty() && !known.is_empty() {
        hint = format!("; expected one of: {}", known.join(", "));
    }
    format!("unknown {what} `{word}`{hint}")
}

/// The end of a sentence that names one of `known`, if `word` is a slip of the fingers away from it.
pub(crate) fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = shorten(word, 100).to_lowercase();
    let allowed = word.chars().count().div_ceil(3);
    known
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, meant)| format!("; did you mean `{meant}`?"))
        .unwrap_or_default()
}
