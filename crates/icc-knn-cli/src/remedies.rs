//! The remedies that a command line can take.

use clap::{ArgMatches, Command, parser::ValueSource};
use icc_table::Terms;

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
    Terms::COMMAND.only(|_, words| {
        let mut options = words.split(' ').filter_map(|word| word.strip_prefix("--"));
        options.all(is_accepted)
    })
}
