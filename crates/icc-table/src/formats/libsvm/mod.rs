//! LIBSVM's sparse text: a label, then `index:value` for each feature that is not zero.

mod pairs;

use self::pairs::{for_each_row, parse_pairs, split_line};
use super::{
    BatchSource, Header, Hints, Opened, Position, batch_rows,
    lines::lines,
    pieces::{Body, Parsed},
};
use crate::{
    Batch, Column, Error, Field, Kind, Message, Remedy, Result, SparseNumbers, Values,
    batch::Stray,
    cells::{Markers, Sink, Sinks, Spelling},
    error::Fault,
    input::Input,
    limits, sparse,
};

struct SparseRows {
    body: Body,
    /// The index of the first feature: 1, or 0 as scikit-learn writes by default.
    base: usize,
    keeps_sparse: bool,
}

pub(super) fn recognises(start: &[u8]) -> bool {
    // The sample may end in the middle of a pair.
    let end = start
        .iter()
        .rposition(u8::is_ascii_whitespace)
        .filter(|_| start.len() > 60_000);
    let mut lines = lines(&start[..end.unwrap_or(start.len())]).filter_map(split_line);
    let is_number = |text: &[u8]| fast_float2::parse::<f64, _>(text).is_ok();
    // A label alone is a row of zeros, or the first row of any one-column file.
    let telling = lines.find(|(label, pairs)| !(is_number(label) && pairs.is_empty()));
    telling.is_some_and(|(label, pairs)| {
        let first = parse_pairs(pairs, limits::SPARSE_COLUMNS).next();
        let mut words = pairs.split(u8::is_ascii_whitespace);
        is_number(label)
            && first.is_some_and(|pair| pair.is_ok_and(|(_, value)| is_number(value)))
            && words.all(|word| word.is_empty() || word.contains(&b':'))
    })
}

/// What a first pass over the file finds.
#[derive(Default)]
struct Extent {
    rows: usize,
    pairs: usize,
    last_index: usize,
    has_index_zero: bool,
}

pub(super) fn open(input: Input, hints: &Hints) -> Result<Opened> {
    let name = input.name.clone();
    let mut body = Body::whole(input)?;
    let (mut extent, mut position) = (Extent::default(), Position::default());
    let known = hints.trained_on.map_or(0, |schema| schema.names.len());
    let limit = match hints.options.keep_sparse {
        true => (body.len() as usize).max(known + 1),
        false => 0,
    };
    let limit = limit.clamp(limits::COLUMNS, limits::SPARSE_COLUMNS);
    while position.offset < body.len() {
        for (piece, _) in body.read(&mut position, |piece| measure(piece, limit))? {
            extent.rows += piece.rows;
            extent.pairs += piece.pairs;
            extent.last_index = extent.last_index.max(piece.last_index);
            extent.has_index_zero |= piece.has_index_zero;
        }
        position.batches += 1;
    }
    let base = index_base(&extent, hints).map_err(|problem| Error::content(&name, problem))?;
    let features = (base..=extent.last_index).map(|index| format!("feature_{index}"));
    let names: Vec<_> = ["label".to_owned()].into_iter().chain(features).collect();
    let spelling = hints.spelling();
    let keeps_sparse = hints.options.keep_sparse
        && !Markers::new(&spelling).mark_number(0.0)
        && sparse::is_worthwhile(extent.rows, names.len().max(known) - 1, extent.pairs);
    if !keeps_sparse {
        limits::check_columns(&name, names.len())?;
        let dense_bytes = extent.rows as u64 * names.len() as u64 * 8;
        limits::check_expansion(&name, body.len(), dense_bytes, "keep fewer features")?;
        let row_bytes = (body.len() as usize / extent.rows.max(1)).max(1);
        body.batch_bytes = row_bytes.saturating_mul(batch_rows(names.len()));
    }
    Ok(Opened {
        header: Header {
            label: Some(0),
            sparse: true,
            cells_per_sparse_row: keeps_sparse.then(|| extent.pairs.div_ceil(extent.rows)),
            kinds: vec![Some(Kind::Number); names.len()],
            names,
            named: true,
            ..Header::default()
        },
        name,
        spelling,
        notes: vec!["LIBSVM".to_owned()],
        estimated_rows: extent.rows,
        rows: Box::new(SparseRows {
            body,
            base,
            keeps_sparse,
        }),
    })
}

/// Zeros are left out, so a file without the index 0 may still count from it.
fn index_base(extent: &Extent, hints: &Hints) -> Result<usize, Message> {
    let trained_on = hints.trained_on;
    let remembered = match trained_on
        .and_then(|schema| schema.names.get(1))
        .map(String::as_str)
    {
        Some("feature_0") => Some(0),
        Some("feature_1") => Some(1),
        _ => None,
    };
    let columns = trained_on.map_or(0, |schema| {
        schema
            .names
            .len()
            .saturating_sub(schema.label.is_some().into())
    });
    match (hints.options.index_base, remembered) {
        (Some(1..), _) if extent.has_index_zero => {
            Err("the index 0 occurs, so the base is not 1".into())
        }
        (Some(base), _) => Ok(base.min(1).into()),
        (None, Some(1)) if extent.has_index_zero => {
            Err("features are numbered from 0, but the model's were numbered from 1".into())
        }
        (None, Some(base)) => Ok(base),
        (None, None) if extent.has_index_zero => Ok(0),
        (None, None) if extent.last_index >= columns => Ok(1),
        (None, None) => Err(Message::new(
            format!(
                "neither index 0 nor index {columns} occurs, so the model's columns may be numbered from 0 or from 1"
            ),
            &[Remedy::IndexBase],
        )),
    }
}

fn measure(piece: &[u8], limit: usize) -> Parsed<Extent> {
    let mut extent = Extent::default();
    let lines = for_each_row(piece, |_, _, pairs| {
        extent.rows += 1;
        parse_pairs(pairs, limit).try_for_each(|pair| {
            let (index, _) = pair?;
            extent.pairs += 1;
            extent.last_index = extent.last_index.max(index);
            extent.has_index_zero |= index == 0;
            Ok(())
        })
    })?;
    Ok((extent, lines))
}

impl BatchSource for SparseRows {
    fn extent(&self) -> u64 {
        self.body.len()
    }

    fn read(
        &self,
        position: &mut Position,
        fields: &[Field],
        spelling: &Spelling,
    ) -> Result<Vec<Batch>> {
        if self.keeps_sparse {
            return Ok(vec![self.read_sparse(position, fields, spelling)?]);
        }
        self.body.read_tables(position, |piece| {
            let mut sinks = Sinks::new(fields, spelling, 0);
            let lines = for_each_row(piece, |line, label, pairs| {
                self.push_row(&mut sinks, line, label, pairs)
            })?;
            Ok((sinks.finish(), lines))
        })
    }
}

impl SparseRows {
    /// The column and the text of each of a row's pairs.
    fn cells<'a>(&self, pairs: &'a [u8]) -> impl Iterator<Item = Result<(usize, &'a [u8]), Fault>> {
        let pairs = parse_pairs(pairs, limits::SPARSE_COLUMNS);
        pairs.map(|pair| pair.map(|(index, value)| (index + 1 - self.base, value)))
    }

    fn push_row(
        &self,
        sinks: &mut Sinks<'_>,
        line: u64,
        label: &[u8],
        pairs: &[u8],
    ) -> Result<(), Fault> {
        let (mut cells, mut next) = (self.cells(pairs), Some((0, label)));
        for sink in &mut sinks.by_column {
            while next.is_some_and(|(column, _)| column < sink.field.index) {
                next = cells.next().transpose()?;
            }
            match next.filter(|&(column, _)| column == sink.field.index) {
                Some((_, cell)) => sink.push_bytes(cell)?,
                None => sink.push_number(0.0)?,
            }
        }
        sinks.end_row(line);
        Ok(())
    }

    /// Reads one batch, in which each feature that is asked for as a number is a sparse column.
    fn read_sparse(
        &self,
        position: &mut Position,
        fields: &[Field],
        spelling: &Spelling,
    ) -> Result<Batch> {
        let width = fields.iter().map(|field| field.index + 1).max();
        let (mut places, mut dense_places) = (vec![None; width.unwrap_or(0)], Vec::new());
        for (place, field) in fields.iter().enumerate() {
            match &mut places[field.index] {
                free @ None if field.kind == Kind::Number && field.index > 0 => *free = Some(place),
                _ => dense_places.push(place),
            }
        }
        let dense = Vec::from_iter(dense_places.iter().map(|&place| fields[place].clone()));
        let pieces = self.body.read(position, |piece| {
            let (mut sinks, mut cells, mut row) = (Sinks::new(&dense, spelling, 0), Vec::new(), 0);
            let sink = fields.first().map(|field| Sink::new(field, spelling, 0));
            let (mut sink, mut strays) = (sink.map(Sink::noting_strays), Vec::new());
            let lines = for_each_row(piece, |line, label, pairs| {
                for cell in self.cells(pairs) {
                    let (column, text) = cell?;
                    if let (Some(&Some(place)), Some(sink)) = (places.get(column), &mut sink) {
                        sink.field = &fields[place];
                        cells.push((row, place, sink.read_number(text)?));
                        let stray = sink.strays.as_mut().and_then(Vec::pop);
                        strays.extend(stray.map(|stray| (place, Stray { row, ..stray })));
                    }
                }
                row += 1;
                self.push_row(&mut sinks, line, label, pairs)
            })?;
            let mut piece = sinks.finish();
            let own = std::mem::take(&mut piece.strays).into_iter();
            piece.strays = own.map(|(at, strays)| (dense_places[at], strays)).collect();
            for (place, stray) in strays {
                piece.strays.entry(place).or_default().push(stray);
            }
            Ok(((piece, cells), lines))
        })?;

        let (mut batch, mut cells) = (Sinks::new(&dense, spelling, 0).finish(), Vec::new());
        for ((mut piece, own), first_line) in pieces {
            let stored = own.into_iter().filter(|&(_, _, value)| value != 0.0);
            cells
                .extend(stored.map(|(row, place, value)| (batch.table.rows() + row, place, value)));
            piece
                .table
                .origin_mut()
                .settle(&self.body.prefix, first_line);
            batch.append_all(vec![piece]);
        }
        let table = &mut batch.table;
        let numbers =
            SparseNumbers::columns_of(table.rows(), fields.len(), || cells.iter().copied());
        let mut dense = table.split_off(0).into_iter();
        let column = |(place, (field, numbers)): (usize, (&Field, _))| {
            if places[field.index] != Some(place) {
                return dense.next().expect("each other field was read");
            }
            let (name, values) = (field.name.clone(), Values::Sparse(numbers));
            Column { name, values }
        };
        let columns = fields.iter().zip(numbers).enumerate().map(column);
        *table = table.with_columns(columns.collect());
        Ok(batch)
    }
}
