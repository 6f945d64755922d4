//! Remedies as options of the command, of which the feature `clap` declares those for reading.

use crate::{Decimal, Remedy, Terms};

impl Terms {
    /// The terms of `icc-knn`'s command line.
    pub const COMMAND: Self = Self::new(as_option);
}

fn as_option(remedy: Remedy) -> Option<&'static str> {
    Some(match remedy {
        Remedy::Edit(_) => return None,
        Remedy::MarkMissing => "list it in --missing",
        Remedy::Ignore => "leave it out with --ignore",
        Remedy::Categorical => "list the column in --categorical",
        Remedy::NameLabel => "name the label column with --label",
        Remedy::Decimal(None) => "say which with --decimal comma or --decimal point",
        Remedy::Decimal(Some(Decimal::Point)) => "pass --decimal point",
        Remedy::Decimal(Some(Decimal::Comma)) => "pass --decimal comma",
        Remedy::DateOrder => "say which with --dates day-first or --dates month-first",
        Remedy::Delimiter => "set --delimiter",
        Remedy::NoQuotes => "pass --quote none if quotes are ordinary text",
        Remedy::Sheet => "--sheet chooses one",
        Remedy::Encoding => "name its encoding, as in --encoding windows-1252",
        Remedy::IndexBase => "say which with --index-base 0 or --index-base 1",
        Remedy::RobustScaling => "try --scale robust",
        Remedy::Threshold => "set a threshold with --recall CLASS=0.8 or --threshold CLASS=P",
        Remedy::NameTruth => "name their column with --truth",
        Remedy::Shift => "add --shift",
    })
}
