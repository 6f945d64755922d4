//! The remedies that a command line can take.

use clap::{ArgMatches, Command, parser::ValueSource};
use icc_table::{Decimal, Remedy, Terms};

/// Every remedy as an option of the command.
pub const ALL: Terms = Terms::new(as_option);

/// Those whose options the chosen subcommand has, and allows beside the ones that were given.
pub fn accepted(command: &Command, matches: &ArgMatches) -> Terms {
    let (name, matches) = matches.subcommand().expect("a subcommand is required");
    let command = command.find_subcommand(name).expect("it was parsed");
    let given = command.get_arguments().filter(|arg| {
        matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
    });
    let barred = Vec::from_iter(given.flat_map(|arg| command.get_arg_conflicts_with(arg)));
    let is_accepted = |long: &str| {
        let mut options = command.get_arguments();
        options.any(|arg| arg.get_long() == Some(long) && !barred.contains(&arg))
    };
    ALL.only(|_, words| {
        let mut options = words.split(' ').filter_map(|word| word.strip_prefix("--"));
        options.all(is_accepted)
    })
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
        Remedy::NameTime => "judge by the latest rows with --time",
        Remedy::NameTarget => "predict it as an amount with --target",
        Remedy::Shift => "add --shift",
    })
}
