//! A scorecard as one SQL query, in what SQLite and DuckDB have in common.

use icc_kernels::Setting;
use icc_table::{Kind, Notation};

use super::{ColumnPoints, Model, Scorecard, Value};
use crate::Result;

const HEADER: &str = "-- A scorecard from icc-knn. Each number must be a plain one, and each date must start as 2024-03-31.\n";

impl Model {
    /// One `SELECT` from a table named `data`. It gives `prediction` and a `membership_CLASS` for each class or, for an
    /// amount, `low` and `high`, which hold this `level` of the true amounts.
    ///
    /// # Errors
    /// If the model is no [scorecard](Self::scorecard), or the level is not between 0 and 1.
    pub fn sql(&self, level: f64) -> Result<String> {
        let card = self.require_scorecard()?;
        let mut prefix = "icc_".to_owned();
        while self
            .schema()
            .names
            .iter()
            .any(|name| name.to_lowercase().starts_with(&prefix))
        {
            prefix.push('_');
        }
        let (mut cells, mut totals) = (
            Vec::new(),
            Vec::from_iter(card.base.iter().map(|&it| number(it))),
        );
        for (at, column) in (1..).zip(&card.columns) {
            let cell = format!("{prefix}cell_{at}");
            cells.push(format!("{} AS {cell}", self.cell(column.feature)?));
            for (class, total) in totals.iter_mut().enumerate() {
                *total += &format!("\n    + {}", self.points(column, &cell, class)?);
            }
        }
        let names = Vec::from_iter((1..=totals.len()).map(|at| format!("{prefix}total_{at}")));
        let totals = Vec::from_iter(
            totals
                .iter()
                .zip(&names)
                .map(|(total, name)| format!("{total}\n    AS {name}")),
        );
        let answers = match self.classes() {
            [] => self.amounts(&card, &names[0], level)?,
            _ => self.memberships(names),
        };
        Ok(format!(
            "{HEADER}SELECT\n  {}\nFROM (\n  SELECT *,\n    {}\n  FROM (\n    SELECT *,\n      {}\n    FROM data\n  ) AS cells\n) AS totals;\n",
            answers.join(",\n  "),
            totals.join(",\n    "),
            cells.join(",\n      ")
        ))
    }

    /// Its [scorecard](Self::scorecard).
    ///
    /// # Errors
    /// If it is of another preset.
    pub fn require_scorecard(&self) -> Result<Scorecard> {
        let refusal = || {
            Setting::Preset.refuse(
                self.preset(),
                "scorecard for a table of points or for SQL, which have no vote",
            )
        };
        Ok(self.scorecard().ok_or_else(refusal)?)
    }

    /// A feature as tidy text or, if it is numeric, as a number that is null for a blank or a word.
    fn cell(&self, feature: usize) -> Result<String> {
        let (field, tidy) = (
            &self.schema().features[feature],
            tidy(&self.features()[feature]),
        );
        let value = match (field.kind, &field.notation) {
            (Kind::Date, _) => days(&tidy),
            (Kind::Number, Notation::Truth) => {
                format!(
                    "CASE LOWER({tidy}) WHEN 'true' THEN 1e0 WHEN 'false' THEN 0e0 ELSE CAST({tidy} AS DOUBLE) END"
                )
            }
            (Kind::Number, _) => format!("CAST({} AS DOUBLE)", identifier(&field.name)),
            _ => return Ok(tidy),
        };
        let blanks = self.spellings(feature)?.into_iter().map(|it| it.0);
        let others = list(blanks.chain(field.words.iter().cloned()));
        let marked = self.schema().spelling.missing_numbers().into_iter();
        let value = marked.fold(value, |value, marker| {
            format!("NULLIF({value}, {})", number(marker))
        });
        Ok(format!(
            "CASE WHEN {tidy} IN ({others}) THEN NULL ELSE {value} END"
        ))
    }

    /// What a `column`, whose [cell](Self::cell) has this name, adds to the total of a `class`.
    fn points(&self, column: &ColumnPoints, cell: &str, class: usize) -> Result<String> {
        let (mut cases, mut corners, field) = (
            Vec::new(),
            Vec::new(),
            &self.schema().features[column.feature],
        );
        let of = |at: usize| number(column.values[at].points[class]);
        let blank = column.values.len() - 1;
        if !field.kind.is_numeric() {
            let mut spellings = self.spellings(column.feature)?;
            spellings.sort_by_key(|it| it.1);
            for own in spellings.chunk_by(|a, b| a.1 == b.1) {
                let texts = list(own.iter().map(|it| it.0.clone()));
                cases.push(format!(
                    "WHEN {cell} IN ({texts}) THEN {}",
                    of(own[0].1.unwrap_or(blank))
                ));
            }
            // All texts that are no category share the points of one.
            let lexicon = self.encoding().codes()[column.feature].lexicon();
            cases.push(format!(
                "ELSE {}",
                lexicon.and_then(|it| it.other).map_or(number(0.0), of)
            ));
            return Ok(case(cases));
        }
        for (at, own) in column.values.iter().enumerate() {
            match &own.value {
                &Value::Number(value) => corners.push([value, own.points[class]]),
                Value::Category(word) => cases.push(format!(
                    "WHEN {} = {} THEN {}",
                    tidy(&field.name),
                    text(word),
                    of(at)
                )),
                Value::Blank => cases.push(format!("WHEN {cell} IS NULL THEN {}", of(at))),
            }
        }
        Ok(case(
            cases.into_iter().chain(pieces(cell, &corners)).collect(),
        ))
    }

    fn memberships(&self, mut totals: Vec<String>) -> Vec<String> {
        let classes = self.classes();
        if let (2, Some(own)) = (classes.len(), self.positive_class()) {
            totals.insert(1 - own, number(0.0));
        }
        let membership = |class: usize| {
            let others = (0..classes.len()).filter(|&other| other != class);
            let odds = String::from_iter(
                others.map(|other| format!(" + EXP({} - {})", totals[other], totals[class])),
            );
            format!("1e0 / (1e0{odds})")
        };
        let (mut open, mut cases) = (Vec::from_iter(0..classes.len()), Vec::new());
        if let Some(rule) = self.parts.decision.filter(|_| open.len() > 1) {
            let class = open.remove(rule.class);
            cases.push(format!(
                "WHEN {} >= {} THEN {}",
                membership(class),
                number(rule.threshold),
                text(&classes[class])
            ));
        }
        for (at, &class) in open.iter().enumerate() {
            let leads = open[at + 1..]
                .iter()
                .map(|&later| format!("{} >= {}", totals[class], totals[later]));
            let leads = Some(Vec::from_iter(leads).join(" AND ")).filter(|it| !it.is_empty());
            cases.push(format!(
                "WHEN {} THEN {}",
                leads.as_deref().unwrap_or("1 = 1"),
                text(&classes[class])
            ));
        }
        let named = |class: usize| {
            format!(
                "{} AS {}",
                membership(class),
                identifier(&format!("membership_{}", classes[class]))
            )
        };
        [format!("{} AS prediction", case(cases))]
            .into_iter()
            .chain((0..classes.len()).map(named))
            .collect()
    }

    fn amounts(&self, card: &Scorecard, total: &str, level: f64) -> Result<Vec<String>> {
        let (Some(scale), Some(spread), Some(bounds)) =
            (self.amount_scale(), self.blend().spread(), card.bounds)
        else {
            return Ok(Vec::new());
        };
        let at_least = |value: String, least: f64| {
            format!(
                "CASE WHEN {value} < {0} THEN {0} ELSE {value} END",
                number(least)
            )
        };
        let amount = if card.multiplies {
            format!("EXP({total})")
        } else {
            total.to_owned()
        };
        let prediction = format!(
            "CASE WHEN {amount} > {0} THEN {0} ELSE {1} END",
            number(bounds[1]),
            at_least(amount.clone(), bounds[0])
        );
        let corner = |(&score, &logarithm): (&f32, &f32)| match card.multiplies {
            true => [scale.unit.ln() + f64::from(score), logarithm.into()],
            false => [
                scale.offset + scale.unit * f64::from(score),
                logarithm.into(),
            ],
        };
        let corners = Vec::from_iter(spread.knots.iter().zip(&spread.logarithms).map(corner));
        let spread = format!("EXP({})", case(pieces(total, &corners)));
        let [low, high] = scale
            .ratios(level)?
            .map(|it| format!("{prediction} + {} * {spread}", number(it * scale.unit)));
        let low = if scale.is_never_negative {
            at_least(low, 0.0)
        } else {
            low
        };
        Ok(vec![
            format!("{prediction} AS prediction"),
            format!("{low} AS low"),
            format!("{high} AS high"),
        ])
    }
}

/// The cases of a line through some `corners`, at least one, that is level beyond them.
fn pieces(cell: &str, corners: &[[f64; 2]]) -> Vec<String> {
    let ([start, height], [_, last]) = (corners[0], corners[corners.len() - 1]);
    let piece = |pair: &[[f64; 2]]| {
        let slope = (pair[1][1] - pair[0][1]) / (pair[1][0] - pair[0][0]);
        let [from, height, to, slope] = [pair[0][0], pair[0][1], pair[1][0], slope].map(number);
        format!("WHEN {cell} <= {to} THEN {height} + ({cell} - {from}) * {slope}")
    };
    let first = format!("WHEN {cell} <= {} THEN {}", number(start), number(height));
    let between = corners
        .windows(2)
        .filter(|pair| pair[0][0] < pair[1][0])
        .map(piece);
    [first]
        .into_iter()
        .chain(between)
        .chain([format!("ELSE {}", number(last))])
        .collect()
}

/// The days since 1970 of a `date` as text, with any time of day.
fn days(date: &str) -> String {
    let part = |start: usize, length: usize| {
        format!("COALESCE(CAST(NULLIF(SUBSTR({date}, {start}, {length}), '') AS INTEGER), 0)")
    };
    // The two databases divide whole numbers differently, unless nothing is left over.
    let over = |whole: &str, divisor: u32| format!("({whole} - {whole} % {divisor}) / {divisor}");
    // With years that start in March, a leap day comes last.
    let year = format!(
        "({} - CASE WHEN {} < 3 THEN 1 ELSE 0 END)",
        part(1, 4),
        part(6, 2)
    );
    let before_month = over(&format!("(153 * (({} + 9) % 12) + 2)", part(6, 2)), 5);
    let leap_days = format!(
        "{} - {} + {}",
        over(&year, 4),
        over(&year, 100),
        over(&year, 400)
    );
    let time = format!(
        "{} / 24e0 + {} / 1440e0 + {} / 86400e0",
        part(12, 2),
        part(15, 2),
        part(18, 2)
    );
    format!(
        "365 * {year} + {leap_days} + {before_month} + {} - 719469 + {time}",
        part(9, 2)
    )
}

fn case(cases: Vec<String>) -> String {
    format!("CASE\n      {} END", cases.join("\n      "))
}

fn tidy(column: &str) -> String {
    format!("TRIM(COALESCE(CAST({} AS TEXT), ''))", identifier(column))
}

fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn list(texts: impl Iterator<Item = String>) -> String {
    Vec::from_iter(texts.map(|it| text(&it))).join(", ")
}

/// With an exponent, it is a double in both databases. A negative one is in brackets, as two minus signs start a comment.
fn number(value: f64) -> String {
    let digits = if (1e-4..1e9).contains(&value.abs()) {
        format!("{value}e0")
    } else {
        format!("{:e}", value + 0.0)
    };
    if value < 0.0 {
        format!("({digits})")
    } else {
        digits
    }
}
