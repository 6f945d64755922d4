//! The cycles of dates, and judging rows by earlier ones.

use std::ops::Range;

use icc_kernels::{Random, random_stream};
use icc_knn::{
    Column, Dataset, Drift, Evaluator, Model, Split, Table, TimeColumn, Trainer, Value, Warning,
};
use rand::RngExt;

/// Monday, 3 January 2022.
const START: f64 = 18_995.0;

struct Rows {
    days: Vec<f64>,
    table: Table,
    classes: Vec<bool>,
}

impl Rows {
    /// `rule` is given the days since the start, and two numbers.
    fn new(count: usize, span: Range<f64>, rule: impl Fn(f64, [f64; 2]) -> bool) -> Self {
        let random = &mut random_stream(span.end as u64, 0);
        let draw = |range: Range<f64>, random: &mut Random| {
            Vec::from_iter((0..count).map(|_| random.random_range(range.clone())))
        };
        let (days, a, b) = (
            draw(START + span.start..START + span.end, random),
            draw(-1.0..1.0, random),
            draw(-1.0..1.0, random),
        );
        let classes = (0..count)
            .map(|row| rule(days[row] - START, [a[row], b[row]]))
            .collect();
        let table = Table::new(vec![
            Column::numbers("when", days.clone()),
            Column::numbers("a", a),
            Column::numbers("b", b),
        ])
        .unwrap();
        Self {
            days,
            table,
            classes,
        }
    }

    fn dataset(&self) -> Dataset {
        Dataset::new(self.table.clone(), &self.classes, None)
            .unwrap()
            .dates(&["when".into()])
    }

    fn in_time(&self) -> Dataset {
        self.dataset()
            .with_times(
                TimeColumn {
                    name: "when".into(),
                    is_date: true,
                },
                &self.days,
            )
            .unwrap()
    }

    fn accuracy(&self, model: &Model) -> f64 {
        let answers = model.predict(&self.table).unwrap();
        let hits = answers
            .iter()
            .zip(&self.classes)
            .filter(|(it, class)| it.index == usize::from(**class));
        hits.count() as f64 / self.classes.len() as f64
    }
}

fn weekend(day: f64, _: [f64; 2]) -> bool {
    day % 7.0 >= 5.0
}

fn turning(day: f64, [a, b]: [f64; 2]) -> bool {
    a * (day / 200.0).cos() + b * (day / 200.0).sin() > 0.0
}

#[test]
fn weekends_nights_and_summers_hold_in_the_next_year() {
    let rules: [fn(f64, [f64; 2]) -> bool; 3] = [
        weekend,
        |day, _| !(0.25..0.9).contains(&day.fract()),
        |day, _| (150.0..242.0).contains(&(day % 365.25)),
    ];
    for rule in rules {
        let trained = Trainer::new()
            .train(&Rows::new(3000, 0.0..365.0, rule).dataset())
            .unwrap();
        let (model, next) = (
            Model::from_bytes(&trained.model.to_bytes().unwrap()).unwrap(),
            Rows::new(2000, 365.0..730.0, rule),
        );
        assert!(next.accuracy(&model) > 0.98, "{}", next.accuracy(&model));
        assert!(model.importance()[0] > 0.95);
        assert_eq!(
            trained.summary.data.warnings[..],
            [Warning::DatesMatter(vec!["when".into()])]
        );

        let mut drift = Drift::new(&model);
        drift.add(&next.table).unwrap();
        assert_eq!(drift.columns(), [""; 0]);
        let unfamiliar = model
            .predict(&next.table)
            .unwrap()
            .iter()
            .filter(|it| it.flags.unfamiliar)
            .count();
        assert!(unfamiliar < 100, "{unfamiliar}");
    }
}

#[test]
fn the_effect_of_a_weekday_and_of_a_whole_date_is_what_the_model_answers() {
    let model = Trainer::new()
        .train(&Rows::new(1500, 0.0..200.0, weekend).dataset())
        .unwrap()
        .model;
    let answer = |days: f64| {
        model
            .predict_rows(&[days, 0.0, 0.0])
            .unwrap()
            .get(0)
            .memberships[1]
    };
    let parts = model.part_effects(0);
    let weekdays = &parts.iter().find(|it| it.part == "weekday").unwrap().effect;
    assert_eq!(weekdays[5].value, Value::Category("Saturday".into()));
    for (day, point) in weekdays.iter().enumerate() {
        assert!((point.memberships[1] - answer(START + 700.5 + day as f64)).abs() < 0.05);
    }
    assert!(parts.iter().all(|it| it.part != "time_of_year"));
    for point in &model.effects(&[0])[0] {
        let days = if let Value::Number(days) = point.value {
            days
        } else {
            f64::NAN
        };
        assert!((point.memberships[1] - answer(days)).abs() < 0.1, "{days}");
    }
    assert!(
        (0.15..0.45).contains(&answer(f64::NAN)),
        "{}",
        answer(f64::NAN)
    );
}

#[test]
fn with_times_the_printed_accuracy_is_that_of_the_next_period() {
    let (known, next) = (
        Rows::new(6000, 0.0..300.0, turning),
        Rows::new(4000, 300.0..360.0, turning),
    );
    let trained = Trainer::new().train(&known.in_time()).unwrap();
    let (printed, found) = (
        trained.summary.held_out.unwrap().accuracy,
        next.accuracy(&trained.model),
    );
    assert!((printed - found).abs() < 0.03, "{printed} for {found}");
    assert!(trained.summary.data.warnings.is_empty());
}

#[test]
fn each_period_is_judged_by_those_before_it() {
    let known = Rows::new(900, 0.0..300.0, |day, [a, _]| (a > 0.0) != (day > 258.0));
    let evaluator = Evaluator::new(Trainer::new()).baselines(false);
    let evaluation = evaluator.evaluate(&known.in_time()).unwrap();
    let periods = &evaluation.periods;
    assert_eq!(Vec::from_iter(periods.iter().map(|it| it.rows)), [150; 5]);
    assert!(periods.windows(2).all(|pair| pair[0].to < pair[1].from));
    // Nothing before the last period shows that the rule will turn.
    assert!(periods[2].accuracy > 0.9 && periods[4].accuracy < 0.3);
    assert!(
        evaluator
            .clone()
            .repeats(2)
            .evaluate(&known.in_time())
            .is_err()
    );
    let at_random = evaluator.evaluate(&known.dataset()).unwrap();
    assert!(
        at_random.periods.is_empty()
            && at_random
                .data
                .warnings
                .iter()
                .any(|it| matches!(it, Warning::DatesMatter(_)))
    );
}

#[test]
fn given_splits_are_those_that_are_judged() {
    let known = Rows::new(300, 0.0..300.0, turning);
    let split = |train: Range<usize>, test: Range<usize>| {
        [Split {
            train: train.collect(),
            test: test.collect(),
        }]
    };
    let data = known
        .dataset()
        .with_splits(split(0..200, 230..300))
        .unwrap();
    assert_eq!(
        Trainer::new()
            .train(&data)
            .unwrap()
            .summary
            .held_out
            .unwrap()
            .rows,
        70
    );
    let evaluation = Evaluator::new(Trainer::new()).evaluate(&data).unwrap();
    assert!(evaluation.out_of_fold[0].rows.iter().copied().eq(230..300));
    for bad in [
        split(0..200, 190..300),
        split(0..200, 200..301),
        split(0..200, 0..0),
    ] {
        assert!(known.dataset().with_splits(bad).is_err());
    }
}
