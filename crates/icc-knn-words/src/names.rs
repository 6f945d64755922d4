//! Long names cut to fit, and kept apart from each other.

use std::collections::BTreeMap;

/// The letters of a name that suit a table.
pub const LONGEST_NAME: usize = 32;

/// A name that has no fellows, such as a file's, cut to that length.
pub fn shortened(text: &str) -> String {
    abridged(text, LONGEST_NAME)
}

/// A name cut to that length, such that it can be told from its `fellows`.
pub fn among<'a>(name: &'a str, fellows: impl IntoIterator<Item = &'a String>) -> String {
    let short = shortened(name);
    let Some((head, tail)) = short.split_once('…').filter(|_| short != name) else {
        return short;
    };
    let tail = tail.rsplit('…').next().unwrap_or_default();
    let alike = fellows.into_iter().map(String::as_str);
    let alike = alike.filter(|it| it.starts_with(head) && it.ends_with(tail));
    all_shortened(&Vec::from_iter([name].into_iter().chain(alike))).swap_remove(0)
}

/// The same in quotation marks.
pub fn quoted(name: &str, fellows: &[String]) -> String {
    format!("“{}”", among(name, fellows))
}

/// Names cut to that length, such that those that differ still do.
pub fn all_shortened(names: &[impl AsRef<str>]) -> Vec<String> {
    distinct(names, LONGEST_NAME)
}

/// Names cut to about this many letters, such that those that differ still do. Names that would
/// look alike show where they part, and are numbered if even that is not enough.
pub fn distinct(names: &[impl AsRef<str>], letters: usize) -> Vec<String> {
    let names = names.iter().map(AsRef::as_ref);
    let mut short: BTreeMap<_, _> = (names.clone())
        .map(|name| (name, abridged(name, letters)))
        .collect();
    for alike in lookalikes(&short) {
        // They are sorted, so the first and the last share the least.
        let pairs = alike[0].chars().zip(alike[alike.len() - 1].chars());
        let shared = pairs.take_while(|(first, last)| first == last).count();
        let (head, start) = (letters / 4, shared.saturating_sub(letters / 6));
        for name in alike.into_iter().filter(|_| start > head) {
            let rest: String = name.chars().skip(start).collect();
            short.insert(name, cut(name, head) + &cut(&rest, letters - head - 2));
        }
    }
    for alike in lookalikes(&short) {
        for (name, number) in alike.into_iter().zip(1..) {
            (short.entry(name)).and_modify(|short| *short += &format!(" #{number}"));
        }
    }
    names.map(|name| short[name].clone()).collect()
}

/// Each set of several names that have the same short form.
fn lookalikes<'a>(short: &BTreeMap<&'a str, String>) -> Vec<Vec<&'a str>> {
    let mut sets = BTreeMap::<_, Vec<_>>::new();
    for (&name, short) in short {
        sets.entry(short).or_default().push(name);
    }
    sets.into_values().filter(|set| set.len() > 1).collect()
}

/// A name cut in the middle, since long names often differ only at their ends.
pub fn abridged(name: &str, letters: usize) -> String {
    let tail = letters / 3;
    match name.char_indices().nth(letters) {
        Some(_) if tail > 0 => {
            let end = name
                .char_indices()
                .nth_back(tail - 1)
                .map_or(0, |(end, _)| end);
            cut(name, letters - tail - 1) + &name[end..]
        }
        _ => cut(name, letters),
    }
}

/// The start of a text, with an ellipsis if there was more.
pub fn cut(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
