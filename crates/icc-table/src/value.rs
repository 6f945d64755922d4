//! The types of labels and categories, their order, and when two spellings mean one value.

use std::{cmp::Ordering, sync::OnceLock};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::cells::{composed, is_code, parse_number, trim, truth};

/// What the names of some classes stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueType {
    /// Themselves.
    Text,
    /// Whole numbers, such as `-1` and `+1`.
    Integer,
    /// Any numbers.
    Number,
    /// `false` and `true`, in any letter case.
    Truth,
}

impl ValueType {
    /// The narrowest type that holds all `names` and keeps them apart. `007` is text.
    pub fn of(names: &[impl AsRef<str>]) -> Self {
        let are_codes = names.iter().any(|name| is_code(name.as_ref()));
        let mut types = [Self::Truth, Self::Integer, Self::Number].into_iter();
        types
            .find(|it| !are_codes && it.holds(names))
            .unwrap_or(Self::Text)
    }

    /// Whether `names` are distinct values of this type.
    pub fn holds(self, names: &[impl AsRef<str>]) -> bool {
        let is_one = |name: &str| match self {
            Self::Text => true,
            Self::Integer => name.parse::<i128>().is_ok(),
            Self::Number => name.parse::<f64>().is_ok_and(f64::is_finite),
            Self::Truth => truth(name).is_some(),
        };
        let mut seen = HashSet::default();
        let mut names = names.iter().map(AsRef::as_ref);
        self == Self::Text || names.all(|name| is_one(name) && seen.insert(Value::of(name)))
    }

    /// Orders text by its characters, and all else by value.
    pub fn compare(self, one: &str, other: &str) -> Ordering {
        let number = |name: &str| name.parse().unwrap_or(f64::NAN);
        match self {
            Self::Text => one.cmp(other),
            Self::Integer => one.parse::<i128>().ok().cmp(&other.parse().ok()),
            Self::Number => number(one).total_cmp(&number(other)),
            Self::Truth => truth(one).cmp(&truth(other)),
        }
    }
}

/// A name as a number. Truth values are 0 and 1, and long integers keep every digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Value {
    Whole(i128),
    Bits(u64),
}

impl Value {
    fn of(name: &str) -> Option<Self> {
        if let Some(whole) = name.parse().ok().or(truth(name).map(i128::from)) {
            return Some(Self::Whole(whole));
        }
        let number = parse_number(name, None)?;
        Some(match number.fract() == 0.0 && number.abs() < 1e30 {
            true => Self::Whole(number as i128),
            false => Self::Bits(number.to_bits()),
        })
    }
}

/// Finds a name among those of training, however a later file spells it.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    exact: HashMap<String, usize>,
    /// Made when a name first has no exact match.
    loose: OnceLock<Loose>,
}

/// `None` marks a key that several names share.
#[derive(Clone, Debug, Default)]
struct Loose {
    by_case: HashMap<String, usize>,
    by_value: HashMap<Value, Option<usize>>,
}

impl Vocabulary {
    /// Numbers the names from 0.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a String>) -> Self {
        Self {
            exact: names.into_iter().cloned().zip(0..).collect(),
            loose: OnceLock::new(),
        }
    }

    /// The same name, else the first that differs in letter case, else the only one of that value.
    pub fn category(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied().or_else(|| {
            let by_case = self.loose().by_case.get(&name.to_lowercase());
            by_case.copied().or_else(|| self.by_value(name))
        })
    }

    /// The same name, else the only one of that value, else the only one that differs in nothing
    /// but letter case, a final point, or spaces, hyphens and underscores between words.
    pub fn class(&self, name: &str) -> Option<usize> {
        if let Some(&place) = self.exact.get(name) {
            return Some(place);
        }
        if Value::of(name).is_some() {
            return self.by_value(name);
        }
        let bare = bare_spelling(name);
        let mut alike = self
            .exact
            .iter()
            .filter(|(known, _)| bare_spelling(known) == bare);
        let (_, &place) = alike.next()?;
        alike.next().is_none().then_some(place)
    }

    fn by_value(&self, name: &str) -> Option<usize> {
        *self.loose().by_value.get(&Value::of(name)?)?
    }

    fn loose(&self) -> &Loose {
        self.loose.get_or_init(|| {
            let mut loose = Loose::default();
            for (name, &place) in &self.exact {
                let first = loose.by_case.entry(name.to_lowercase()).or_insert(place);
                *first = place.min(*first);
                if let Some(value) = Value::of(name) {
                    let only = loose.by_value.entry(value);
                    only.and_modify(|only| *only = None).or_insert(Some(place));
                }
            }
            loose
        })
    }
}

/// `A-` keeps its sign, and `1-2` stays apart from `12`.
fn bare_spelling(name: &str) -> String {
    let name = composed(trim(name).trim_end_matches('.')).to_lowercase();
    let letters: Vec<char> = name.chars().collect();
    let is_kept = |&at: &usize| {
        let around = [letters.get(at.wrapping_sub(1)), letters.get(at + 1)];
        match letters[at] {
            ' ' | '_' => around.iter().all(|it| it.is_some_and(|it| it.is_numeric())),
            '-' => !around
                .iter()
                .all(|it| it.is_some_and(|it| it.is_alphabetic())),
            _ => true,
        }
    };
    (0..letters.len())
        .filter(is_kept)
        .map(|at| letters[at])
        .collect()
}
