//! What the libraries tell a user, with remedies that each front end words in its own terms.

use std::fmt;

use crate::Decimal;

/// Something that a user can do about an error or a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Change the data, as described. Every front end says it alike.
    Edit(&'static str),
    /// Add the value to the [markers of a missing cell](crate::ReadOptions::missing).
    MarkMissing,
    /// Leave the column out.
    Ignore,
    /// Read the column as categories.
    Categorical,
    /// Name the label.
    NameLabel,
    /// State the decimal mark: this one, or whichever is right.
    Decimal(Option<Decimal>),
    /// State the order of day and month.
    DateOrder,
    /// State the separator.
    Delimiter,
    /// Read quotes as ordinary text.
    NoQuotes,
    /// Name a sheet.
    Sheet,
    /// State the text encoding.
    Encoding,
    /// State the index of a LIBSVM file's first feature.
    IndexBase,
    /// Scale robustly.
    RobustScaling,
    /// Give a class a threshold.
    Threshold,
    /// Name the known classes.
    NameTruth,
    /// Shift columns to be positive.
    Shift,
    /// Name the column that puts the rows in order of time.
    NameTime,
    /// Name the column as an amount to predict.
    NameTarget,
}

/// A front end's words for the remedies that it can apply. The others are not offered.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    words: fn(Remedy) -> Option<&'static str>,
    /// One bit for each of [`Remedy::OPTIONS`].
    withheld: u32,
}

impl Terms {
    /// `words` has none for a remedy that the front end lacks. An [edit](Remedy::Edit) needs none.
    pub const fn new(words: fn(Remedy) -> Option<&'static str>) -> Self {
        Self { words, withheld: 0 }
    }

    /// The same with only the remedies that `applies` to, given each with its words.
    pub fn only(mut self, applies: impl Fn(Remedy, &str) -> bool) -> Self {
        for (bit, remedy) in Remedy::OPTIONS.into_iter().enumerate() {
            let stays = self
                .word(remedy)
                .is_some_and(|words| applies(remedy, words));
            self.withheld |= u32::from(!stays) << bit;
        }
        self
    }

    fn word(self, remedy: Remedy) -> Option<&'static str> {
        match (remedy, Remedy::OPTIONS.iter().position(|&it| it == remedy)) {
            (Remedy::Edit(words), _) => Some(words),
            (_, Some(bit)) if self.withheld >> bit & 1 == 1 => None,
            _ => (self.words)(remedy),
        }
    }
}

/// Plain words throughout.
impl Default for Terms {
    fn default() -> Self {
        Self::new(|remedy| Some(remedy.plain()))
    }
}

/// Terms are a manner of speaking, and no part of what a result says.
impl PartialEq for Terms {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Remedy {
    /// Those that one task of a front end may have, and another lack.
    const OPTIONS: [Self; 19] = [
        Self::MarkMissing,
        Self::Ignore,
        Self::Categorical,
        Self::NameLabel,
        Self::Decimal(None),
        Self::Decimal(Some(Decimal::Point)),
        Self::Decimal(Some(Decimal::Comma)),
        Self::DateOrder,
        Self::Delimiter,
        Self::NoQuotes,
        Self::Sheet,
        Self::Encoding,
        Self::IndexBase,
        Self::RobustScaling,
        Self::Threshold,
        Self::NameTruth,
        Self::Shift,
        Self::NameTime,
        Self::NameTarget,
    ];

    /// Words that suit any front end.
    pub fn plain(self) -> &'static str {
        match self {
            Self::Edit(words) => words,
            Self::MarkMissing => "mark it as missing",
            Self::Ignore => "leave it out",
            Self::Categorical => "read the column as categories",
            Self::NameLabel => "name the label column",
            Self::Decimal(None) => "state the decimal mark",
            Self::Decimal(Some(Decimal::Point)) => "state that the decimal mark is a point",
            Self::Decimal(Some(Decimal::Comma)) => "state that the decimal mark is a comma",
            Self::DateOrder => "state the order of day and month",
            Self::Delimiter => "state the delimiter",
            Self::NoQuotes => "have quotes read as ordinary text",
            Self::Sheet => "name a sheet",
            Self::Encoding => "state its encoding",
            Self::IndexBase => "state the index base",
            Self::RobustScaling => "try robust scaling",
            Self::Threshold => "give the class a threshold",
            Self::NameTruth => "give the known classes",
            Self::Shift => "have it shifted",
            Self::NameTime => "give the rows their times",
            Self::NameTarget => "make it the target, to predict it as an amount",
        }
    }
}

/// A statement, and the remedies to choose from. It displays with their plain words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// What is the matter, up to the word after which the remedies follow.
    pub text: String,
    /// The alternatives, likeliest first.
    pub remedies: Vec<Remedy>,
}

impl Message {
    /// The remedies follow a semicolon or, if `text` ends with a comma, go on from it.
    pub fn new(text: impl Into<String>, remedies: &[Remedy]) -> Self {
        let (text, remedies) = (text.into(), remedies.to_vec());
        Self { text, remedies }
    }

    /// The whole message in a front end's terms.
    pub fn worded(&self, terms: Terms) -> String {
        let remedies = self
            .remedies
            .iter()
            .filter_map(|&remedy| terms.word(remedy));
        let (text, remedies) = (&self.text, Vec::from_iter(remedies));
        let joint = if text.ends_with(',') { " " } else { "; " };
        match &remedies[..] {
            // A clause that leads up to remedies goes with them.
            [] if text.ends_with(',') => {
                text.rsplit_once("; ").map_or(&**text, |it| it.0).to_owned()
            }
            [] => text.clone(),
            [only] => format!("{text}{joint}{only}"),
            [others @ .., last] => format!("{text}{joint}{}, or {last}", others.join(", ")),
        }
    }

    /// The same after a place, such as a file's name.
    pub fn at(&self, place: &str) -> Self {
        Self::new(format!("{place}: {}", self.text), &self.remedies)
    }
}

impl<S: Into<String>> From<S> for Message {
    fn from(text: S) -> Self {
        Self::new(text, &[])
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.worded(Terms::default()))
    }
}
