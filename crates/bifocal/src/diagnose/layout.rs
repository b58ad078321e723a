//! Draws as a table, laid out as R's posterior package lays them out.

use crate::results::Draws;
use crate::{Column, Error, Note, Table};

/// The columns that place a draw: its chain, then its position there. Dotted names come first.
pub(super) const PLACES: [[&str; 3]; 2] =
    [[".chain", ".iteration", ".draw"], ["chain", "iteration", "draw"]];

/// Why a table cannot be read as draws. Rows are counted from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DrawsError {
    /// Nothing says which chain a draw is from.
    #[error("a table of draws needs a column '.chain' or 'chain'")]
    NoChains,
    /// There is nothing to diagnose.
    #[error("the table holds no draws")]
    Empty,
    /// A variable holds text.
    #[error("column '{column}' does not hold numbers, so it cannot hold draws")]
    NotNumbers {
        /// The column.
        column: String,
    },
    /// A draw has no chain or position.
    #[error("column '{column}' has a gap in row {row}")]
    Gap {
        /// The column.
        column: String,
        /// The row.
        row: usize,
    },
    /// Two rows claim one place.
    #[error("rows {first} and {second} are the same draw of chain {chain}")]
    Repeated {
        /// The chain.
        chain: String,
        /// One row.
        first: usize,
        /// The other.
        second: usize,
    },
    /// Chains differ in length.
    #[error(
        "chain {chain} has {draws} draws but the first has {expected}; chains must be equally long"
    )]
    Unequal {
        /// The chain.
        chain: String,
        /// Its length.
        draws: usize,
        /// The first chain's length.
        expected: usize,
    },
}

impl Draws {
    /// A table with `.chain`, `.iteration`, `.draw` and a column for each quantity.
    pub fn to_table(&self) -> Result<Table, Error> {
        let total = self.values.first().map_or(0, Vec::len);
        let length = total / self.chains.max(1);
        let counter = |name, count: &dyn Fn(usize) -> usize| {
            Column::numbers(name, (0..total).map(|draw| (count(draw) + 1) as f64).collect())
        };
        let [chain, iteration, draw] = PLACES[0];
        let places = [
            counter(chain, &|at| at / length),
            counter(iteration, &|at| at % length),
            counter(draw, &|at| at),
        ];
        let quantities = self
            .names
            .iter()
            .zip(&self.values)
            .map(|(name, values)| Column::numbers(name, values.clone()));
        Ok(Table::new(places.into_iter().chain(quantities).collect())?)
    }
}

pub(super) fn numbers(column: &Column) -> Result<&[f64], DrawsError> {
    column.as_numbers().ok_or_else(|| DrawsError::NotNumbers { column: column.name.clone() })
}

/// The rows chain after chain, each in order, and the number of chains.
pub(super) fn arrange(
    table: &Table,
    places: &[&str; 3],
    notes: &mut Vec<Note>,
) -> Result<(Vec<usize>, usize), Error> {
    let (labels, position) =
        (table.column(places[0])?, places[1..].iter().find_map(|name| table.get(name)));
    for column in std::iter::once(labels).chain(position) {
        if let Some(row) = (0..table.rows()).find(|&row| column.is_gap(row)) {
            return Err(DrawsError::Gap {
                column: column.name.clone(),
                row: table.row_number(row),
            }
            .into());
        }
    }
    let codes = || labels.labels().codes().iter().map(|&code| f64::from(code)).collect();
    let chain: Vec<f64> = labels.as_numbers().map_or_else(codes, <[f64]>::to_vec);
    let position = position.map(numbers).transpose()?;
    let place = |row: usize| position.map_or(row as f64, |position| position[row]);
    let mut order: Vec<usize> = (0..table.rows()).collect();
    order.sort_by(|&a, &b| chain[a].total_cmp(&chain[b]).then(place(a).total_cmp(&place(b))));

    let label = |row: usize| labels.cell(row).into_owned();
    if let Some(&[a, b]) =
        order.array_windows().find(|&&[a, b]| chain[a] == chain[b] && place(a) == place(b))
    {
        return Err(DrawsError::Repeated {
            chain: label(a),
            first: table.row_number(a),
            second: table.row_number(b),
        }
        .into());
    }
    let chains: Vec<&[usize]> = order.chunk_by(|&a, &b| chain[a] == chain[b]).collect();
    let expected = chains.first().ok_or(DrawsError::Empty)?.len();
    if let Some(rows) = chains.iter().find(|rows| rows.len() != expected) {
        return Err(
            DrawsError::Unequal { chain: label(rows[0]), draws: rows.len(), expected }.into()
        );
    }
    if position.is_none() {
        notes.push(Note::new(
            "draw_order",
            "No column numbers the draws, so each chain is taken in the table's order.",
        ));
    }
    if chains.iter().zip(1..).any(|(rows, number)| label(rows[0]) != format!("{number}")) {
        let message = format!(
            "Chains are numbered from 1 here: chain 1 is the table's '{}'.",
            label(order[0])
        );
        notes.push(Note::new("chain_numbers", message));
    }
    let count = chains.len();
    Ok((order, count))
}
