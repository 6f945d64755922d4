//! Finds the columns that a model was trained on in another file.

use foldhash::{HashMap, HashSet};

use crate::{
    Error, Field, Kind, Result, Schema,
    error::quoted,
    formats::Header,
    names::{fold, make_distinct, near_match, positional_name},
    roles::says_identifier,
};

impl Schema {
    /// The same columns in the file that `header` describes.
    pub(crate) fn locate(&self, file: &str, header: &Header) -> Result<Self> {
        let by_name = self.positions_by_name(&header.names);
        let found = |field: &Field| by_name.contains_key(&field.index);
        let both_named = is_named(&self.names) && is_named(&header.names);
        let positions = if header.sparse {
            self.positions_in_sparse()
        } else if both_named || (header.named && self.features.iter().all(found)) {
            by_name
        } else {
            self.positions_by_order(file, header)?
        };
        let relocate = |field: &Field| {
            let index = *positions.get(&field.index)?;
            Some(Field {
                index,
                ..field.clone()
            })
        };
        let features = self.features.iter().map(relocate).collect::<Option<_>>();
        let features: Vec<_> =
            features.ok_or_else(|| self.missing_columns(file, header, &positions))?;
        let label = match &self.label {
            Some(label) => relocate(label),
            None => (header.plain_label())
                .filter(|&column| features.iter().all(|field| field.index != column))
                .map(|column| header.field(column, Kind::Label)),
        };
        let taken: HashSet<usize> = (features.iter().chain(&label))
            .map(|field| field.index)
            .collect();
        let is_identifier = |&column: &usize| {
            let says_so = header.index.contains(&column) || says_identifier(&header.names[column]);
            says_so && !taken.contains(&column)
        };
        let own_identifier = (0..header.names.len()).find(is_identifier);
        let own_identifier = own_identifier.map(|column| header.field(column, Kind::Verbatim));
        Ok(Self {
            features,
            label,
            identifier: (self.identifier.as_ref().and_then(relocate)).or(own_identifier),
            names: header.names.clone(),
            ..self.clone()
        })
    }

    /// Exact names match first, then names that differ only in case, spaces and underscores.
    fn positions_by_name(&self, names: &[String]) -> HashMap<usize, usize> {
        let exact: HashMap<&String, usize> = names.iter().zip(0..).collect();
        // A table in memory may have had blank or repeated names, which no header keeps.
        let mut own = self.names.clone();
        make_distinct(&mut own);
        let known: HashSet<&String> = own.iter().collect();
        let mut loose: HashMap<String, Vec<usize>> = HashMap::default();
        for (name, index) in names.iter().zip(0..) {
            if !known.contains(name) {
                loose.entry(fold(name)).or_default().push(index);
            }
        }
        let mut find = |name: &String| match exact.get(name) {
            Some(&index) => Some(index),
            None => match loose.remove(&fold(name))?[..] {
                [only] => Some(only),
                _ => None,
            },
        };
        let found = own.iter().enumerate();
        found
            .filter_map(|(index, name)| Some((index, find(name)?)))
            .collect()
    }

    /// The numbers of columns that a file without names may have.
    pub(crate) fn widths(&self) -> [usize; 3] {
        let all = self.names.len();
        [
            self.features.len(),
            all.saturating_sub(self.label.iter().len()),
            all,
        ]
    }

    /// Without names, a file must hold the training columns, all but the label, or the features.
    fn positions_by_order(&self, file: &str, header: &Header) -> Result<HashMap<usize, usize>> {
        let label = self.label.as_ref().map(|label| label.index);
        let all: Vec<usize> = (0..self.names.len()).collect();
        let unlabelled = all.iter().copied().filter(|&index| Some(index) != label);
        let mut features: Vec<usize> = self.features.iter().map(|field| field.index).collect();
        features.sort_unstable();
        let layouts = [features, unlabelled.collect(), all];
        let has_own_label = label.is_none() && header.plain_label() == Some(self.names.len());
        let width = header.names.len() - usize::from(has_own_label);
        if let Some(layout) = layouts.iter().find(|layout| layout.len() == width) {
            return Ok(layout.iter().copied().zip(0..).collect());
        }
        let nameless = match header.named {
            true => "the model's columns have no names",
            false => "the file has no header",
        };
        Err(Error::Column {
            file: file.to_owned(),
            problem: format!(
                "{nameless}, so columns are matched by position, but there are {width} where \
                 the training file had {} and the model uses {}",
                self.names.len(),
                self.features.len()
            ),
        })
    }

    /// A sparse file holds a label and then every feature, though it may omit the last ones.
    fn positions_in_sparse(&self) -> HashMap<usize, usize> {
        let label = self.label.as_ref().map(|label| label.index);
        let others = (0..self.names.len()).filter(|&index| Some(index) != label);
        let positions = others.zip(1..).chain(label.map(|label| (label, 0)));
        positions.collect()
    }

    fn missing_columns(&self, file: &str, header: &Header, found: &HashMap<usize, usize>) -> Error {
        const SHOWN: usize = 8;
        let taken: HashSet<usize> = found.values().copied().collect();
        let spare = header.names.iter().zip(0..);
        let spare = spare.filter_map(|(name, index)| (!taken.contains(&index)).then_some(name));
        let missing = self.features.iter();
        let missing: Vec<_> = missing
            .filter(|field| !found.contains_key(&field.index))
            .collect();
        let describe = |field: &&Field| match near_match(&field.name, spare.clone()) {
            Some(near) => format!("{} (there is {})", quoted(&field.name), quoted(near)),
            None => quoted(&field.name),
        };
        let shown: Vec<_> = missing.iter().take(SHOWN).map(describe).collect();
        let shown = shown.join(", ");
        Error::Column {
            file: file.to_owned(),
            problem: match missing.len() {
                1 => format!("the model needs the missing column {shown}"),
                ..=SHOWN => format!("the model needs the missing columns {shown}"),
                all => format!("the model needs {all} missing columns, among them {shown}"),
            },
        }
    }
}

/// Whether most names are a user's own. A label joined to a bare matrix does not make it named.
fn is_named(names: &[String]) -> bool {
    let positional = names.iter().enumerate();
    let positional = positional.filter(|&(index, name)| *name == positional_name(index));
    positional.count() * 2 < names.len()
}
