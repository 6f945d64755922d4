//! From examples to a task: their encoding, their folds and, for an amount, its link.

use icc_kernels::{Monitor, Setting, random_stream};

use super::{
    Design, Settings, columns::Columns, fit::Task, folds::Folds, trial::PointsTrial, wild::Tamed,
};
use crate::{
    Preset, Result,
    dataset::{Examples, FullTable, Target},
    encoding::{Encoding, dense_columns},
    folds::Scheme,
};

/// Encodes the examples and deals them into folds, for some `work` on them. They may be a sample of a `table`.
/// For an amount, the work is also given the points alone that chose its link.
pub(super) fn with_task<T>(
    examples: &Examples<'_>,
    settings: &Settings,
    design: &Design,
    (table, monitor): (Option<&FullTable<'_>>, &Monitor),
    work: impl FnOnce(&Task<'_>, Option<PointsTrial>) -> Result<T>,
) -> Result<T> {
    let hold_out = || settings.hold_out(examples, table.is_some());
    let (encoding, (splitter, mut splits)) = rayon::join(|| encoding(examples, settings), hold_out);
    let (mut encoding, dense) = encoding?;
    // A descent has one rate and decay for all sparse lines, which a sparse table needs for its own.
    let can_derive = dense == encoding.codes().len();
    let (directed, is_scorecard) = (
        settings.directed(examples)?,
        settings.preset == Preset::Scorecard,
    );
    Setting::Preset.require(
        can_derive || !is_scorecard,
        settings.preset,
        "another, as the rows are sparse",
    )?;
    encoding.add_texts(
        examples.features,
        examples.fields,
        examples.weights,
        can_derive && !is_scorecard,
    );
    if can_derive {
        // A cycle that only held-out rows complete could not be judged.
        let longest = splits.iter().map(|it| &it.train).max_by_key(|it| it.len());
        let known = longest
            .filter(|_| *examples.scheme != Scheme::Random)
            .cloned();
        encoding.add_dates(
            examples.features,
            examples.fields,
            &known.unwrap_or_else(|| examples.all_rows()),
            |column| is_scorecard || directed.iter().any(|it| it.column == column),
        );
        // A fit that saw only part of a cycle would make errors that the saved model does not.
        if *examples.scheme != Scheme::Random {
            splits.retain(|it| encoding.cycles_are_covered(examples.features, &it.train));
        }
    }
    if let Some(table) = table {
        encoding = table.complete(encoding, monitor)?;
    }
    let classes = examples.target.classes;
    let positive = settings
        .positive_class(classes)?
        .unwrap_or(usize::from(classes.len() > 1));
    let columns = &Columns::new(examples, &encoding, dense, (&directed, positive))?;
    let tamed = Tamed::of(examples, &encoding, columns, monitor)?;
    let examples = &tamed.as_ref().map_or(*examples, |it| Examples {
        target: Target {
            amounts: Some(&it.amounts),
            ..examples.target
        },
        weights: Some(&it.weights),
        ..*examples
    });
    let log_priors = match examples.target.amounts {
        Some(_) => vec![0.0],
        None => Vec::from_iter(examples.class_shares().iter().map(|it| it.ln() as f32)),
    };
    let random = &mut random_stream(settings.seed, 1);
    let task = Task {
        wild: tamed.as_ref().map_or(&[], |it| &it.rows),
        scaled: None,
        examples,
        encoding: &encoding,
        columns,
        splitter: &splitter,
        folds: &Folds::new(
            examples,
            columns,
            splits,
            splitter.originals(),
            table.is_some(),
            random,
        ),
        log_priors: &log_priors,
        settings,
        design,
    };
    let (scaled, points) = task.choose_link(monitor)?.unzip();
    work(
        &Task {
            scaled: scaled.as_ref(),
            ..task
        },
        points,
    )
}

/// The encoding, and the number of its dense columns. Principal components need all to be dense. It
/// sees no label, so all trials share one that is fitted on all rows.
fn encoding(examples: &Examples<'_>, settings: &Settings) -> Result<(Encoding, usize)> {
    let (features, weights, scaling) = (examples.features, examples.weights, settings.scaling());
    let (mut encoding, dense) = match settings.pca {
        None => (
            Encoding::keeping_sparse(features, weights, scaling)?,
            dense_columns(features),
        ),
        Some(_) => (
            Encoding::of(features, weights, scaling)?,
            features.columns().len(),
        ),
    };
    encoding.bound(dense);
    Ok((encoding, dense))
}
