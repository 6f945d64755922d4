//! Published and measured figures side by side, printed as Markdown.

use std::fmt;

/// Stands for a figure that was not published.
const UNPUBLISHED: &str = "-";

pub struct Table {
    title: &'static str,
    /// The first is above the rows' labels.
    headings: Vec<String>,
    rows: Vec<Row>,
}

struct Row {
    label: String,
    published: Vec<&'static str>,
    /// `None` where undefined.
    measured: Vec<Option<f64>>,
    decimals: usize,
}

impl Table {
    pub fn new(
        title: &'static str,
        corner: &str,
        columns: impl IntoIterator<Item: ToString>,
    ) -> Self {
        let mut headings = vec![corner.to_owned()];
        headings.extend(columns.into_iter().map(|column| column.to_string()));
        Self {
            title,
            headings,
            rows: Vec::new(),
        }
    }

    /// Adds a row. `published` lists the figures as printed, between spaces. Either list may
    /// end early.
    pub fn add(
        &mut self,
        label: impl ToString,
        published: &'static str,
        measured: impl IntoIterator<Item: Into<Option<f64>>>,
        decimals: usize,
    ) {
        let measured: Vec<_> = measured.into_iter().map(Into::into).collect();
        let mut published: Vec<_> = published.split_whitespace().collect();
        published.resize(self.headings.len() - 1, UNPUBLISHED);
        self.rows.push(Row {
            label: label.to_string(),
            published,
            measured,
            decimals,
        });
    }

    /// A row's measurements, with NaN for the undefined.
    #[cfg(test)]
    pub fn measured(&self, label: &str) -> Vec<f64> {
        let row = self.rows.iter().find(|row| row.label == label).unwrap();
        row.measured
            .iter()
            .map(|value| value.unwrap_or(f64::NAN))
            .collect()
    }

    /// Checks a row from column `first` on, to a share of each expected value.
    #[cfg(test)]
    #[track_caller]
    pub fn assert_near(&self, label: &str, first: usize, expected: &[f64], share: f64) {
        let measured = &self.measured(label)[first..first + expected.len()];
        let is_near =
            |(found, expected): (&f64, &f64)| (found - expected).abs() <= share * expected;
        assert!(
            measured.iter().zip(expected).all(is_near),
            "{label}: {measured:?}"
        );
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "### {}\n\n| {} |",
            self.title,
            self.headings.join(" | ")
        )?;
        writeln!(out, "{}|", "|---".repeat(self.headings.len()))?;
        for Row {
            label,
            published,
            measured,
            decimals,
        } in &self.rows
        {
            write!(out, "| {label} |")?;
            for (column, &published) in published.iter().enumerate() {
                if published != UNPUBLISHED {
                    write!(out, " {published} /")?;
                }
                match measured.get(column) {
                    None => write!(out, " not measured |")?,
                    Some(Some(value)) => write!(out, " {value:.decimals$} |")?,
                    Some(None) => write!(out, " undefined |")?,
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

/// The mean, unless a value is undefined.
pub fn mean(values: impl IntoIterator<Item: Into<Option<f64>>>) -> Option<f64> {
    let values: Vec<f64> = values.into_iter().map(Into::into).collect::<Option<_>>()?;
    Some(values.iter().sum::<f64>() / values.len() as f64)
}
