//! The words of a text.

use unicode_segmentation::UnicodeSegmentation;

/// Visits each word of a `text` in lower case, as Unicode's Annex 29 splits it. Marks and emoji count
/// as words, and spaces do not.
///
/// Scripts without spaces, such as Chinese and Thai, fall into single characters.
///
/// ```
/// let mut words = Vec::new();
/// icc_table::for_each_word("Don't pay! 退款", |word| words.push(word.to_owned()));
/// assert_eq!(words, ["don't", "pay", "!", "退", "款"]);
/// ```
pub fn for_each_word(text: &str, mut visit: impl FnMut(&str)) {
    for run in text.to_lowercase().split_whitespace() {
        match run.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            true => visit(run),
            false => run.split_word_bounds().for_each(&mut visit),
        }
    }
}

/// Whether a cell has several words of letters, as a code or an e-mail address has not.
pub(crate) fn is_phrase(cell: &str) -> bool {
    let is_letter = |it: char| it.is_ascii_alphabetic() || it == '\'' || !it.is_ascii();
    let mut words = cell
        .unicode_words()
        .filter(|word| word.chars().all(is_letter));
    words.nth(1).is_some()
}
