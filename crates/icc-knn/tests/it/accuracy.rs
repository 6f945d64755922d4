//! Floors under the default recipe, on tables that are ordinary in practice and hard for a distance.

use icc_kernels::Random;
use icc_knn::Trainer;
use rand::RngExt;

use crate::generated::{Generated, Row, noise};

/// The accuracy and log-loss on new rows after training on so many.
fn score(rows: usize, trainer: &Trainer, make: impl Fn(usize, &mut Random) -> Row) -> (f64, f64) {
    Generated::new(2000, 2, &make).score(&Generated::new(rows, 1, &make).train(trainer))
}

fn assert_accuracy(least: f64, rows: usize, make: impl Fn(usize, &mut Random) -> Row) {
    let (accuracy, _) = score(rows, &Trainer::new(), make);
    assert!(accuracy >= least, "{accuracy}");
}

/// A threshold on a skewed amount, a telling blank and a branch's own effect, among noise.
fn loans(_: usize, random: &mut Random) -> Row {
    let mut numbers = noise(6, random);
    let (branch, is_blank) = (random.random_range(0..30), random.random_bool(0.2));
    let log_odds = 3.0 * f64::from(numbers[0] > 0.4) - 2.0 * f64::from(is_blank)
        + f64::from(branch % 3 - 1) * numbers[2].signum() * 1.5
        - 0.7;
    numbers[0] = (3.0 * numbers[0]).exp();
    numbers[1] = if is_blank { f64::NAN } else { numbers[1] };
    let class = random.random_bool(1.0 / (1.0 + f64::exp(-log_odds)));
    (numbers, vec![format!("b{branch}")], class.into())
}

#[test]
fn a_mixed_table_comes_near_the_least_loss_and_twelve_prototypes_cost_little() {
    // The true chances have a log-loss of 0.445, and the classes' shares one of 0.69.
    let (_, loss) = score(6000, &Trainer::new(), loans);
    let (_, short) = score(6000, &Trainer::new().max_prototypes(12), loans);
    assert!(loss < 0.49 && short < 0.5, "{loss}, {short}");
}

#[test]
fn a_small_mixed_table_is_learnt_too() {
    let (_, loss) = score(800, &Trainer::new(), loans);
    assert!(loss < 0.62, "{loss}");
}

#[test]
fn a_few_telling_columns_are_found_in_a_wide_table() {
    assert_accuracy(0.95, 100, |row, random| {
        let mut numbers = noise(1500, random);
        (numbers[700..720].iter_mut()).for_each(|it| *it += 1.5 * (row % 2) as f64);
        (numbers, Vec::new(), row % 2)
    });
}

#[test]
fn a_chequerboard_is_found_though_smooth_recipes_see_next_to_nothing() {
    assert_accuracy(0.75, 8000, |_, random| {
        let numbers = noise(8, random);
        let is_dark = (3.0 * numbers[0]).sin() * (3.0 * numbers[1]).sin() > 0.0;
        let class = is_dark != random.random_bool(0.1);
        (numbers, Vec::new(), class.into())
    });
}

#[test]
fn two_columns_that_matter_only_together_are_found_among_thirty() {
    assert_accuracy(0.95, 2500, |_, random| {
        let numbers = noise(30, random);
        let class = numbers[3] * numbers[17] > 0.0;
        (numbers, Vec::new(), class.into())
    });
}

#[test]
fn a_flag_is_not_lost_among_scores_that_share_a_scale() {
    assert_accuracy(0.995, 600, |row, random| {
        let scores = (0..20).map(|_| f64::from(random.random_range(0..=100)));
        (
            scores.chain([(row % 2) as f64]).collect(),
            Vec::new(),
            row % 2,
        )
    });
}

#[test]
fn each_of_many_categories_has_its_own_vector() {
    assert_accuracy(0.99, 6000, |_, random| {
        let code = random.random_range(0..500_usize);
        (
            noise(3, random),
            vec![format!("z{code}")],
            code * 7919 % 11 / 6,
        )
    });
}

#[test]
fn a_marker_in_the_deciding_column_costs_only_its_own_rows() {
    // The best possible is 0.9, give or take 0.007 on these rows.
    assert_accuracy(0.87, 2000, |_, random| {
        let mut numbers = noise(4, random);
        let class = numbers[0] > 0.0;
        numbers[0] = if random.random_bool(0.2) {
            -999.0
        } else {
            numbers[0]
        };
        (numbers, Vec::new(), class.into())
    });
}

#[test]
fn many_like_columns_keep_their_accuracy() {
    let digits = icc_knn::Dataset::open("../../fixtures/digits.csv", &Default::default()).unwrap();
    let evaluator = icc_knn::Evaluator::new(Trainer::new()).baselines(false);
    let found = evaluator
        .evaluate_split(&digits, |row| row % 3 == 0)
        .unwrap();
    assert!(found.scores.accuracy > 0.98, "{}", found.scores.accuracy);
}
