//! Which rows have which features, with the rows sorted by outcome.

use design::Dataset;
use serde::Serialize;

/// A presence matrix whose rows run from the highest outcome to the lowest.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Presence {
    /// The original row at each position. Rows with equal outcomes keep their order.
    pub order: Vec<usize>,
    /// The positions at which the outcome changes. For a binary one, the first negative row.
    pub boundaries: Vec<usize>,
    /// For each chosen column, the ascending positions at which it is not zero.
    pub present: Vec<Vec<usize>>,
}

impl Presence {
    /// The presence matrix of the given columns.
    pub fn of(data: &Dataset, columns: &[usize]) -> Self {
        let y = &data.y;
        let mut order: Vec<usize> = (0..y.len()).collect();
        order.sort_by(|&a, &b| y[b].total_cmp(&y[a]));
        let boundaries = (1..y.len()).filter(|&at| y[order[at]] != y[order[at - 1]]).collect();
        let mut position = vec![0; y.len()];
        for (at, &row) in order.iter().enumerate() {
            position[row] = at;
        }
        let positions = |&column: &usize| {
            let mut present = Vec::new();
            data.x.columns[column].for_each(|row, x| {
                if x != 0.0 {
                    present.push(position[row]);
                }
            });
            present.sort_unstable();
            present
        };
        Self { present: columns.iter().map(positions).collect(), order, boundaries }
    }

    /// For each row, the chosen columns that it has: the rows of the highest outcome, then the rest.
    pub fn rows_by_outcome(&self) -> [Vec<Vec<usize>>; 2] {
        let mut rows = vec![Vec::new(); self.order.len()];
        for (column, positions) in self.present.iter().enumerate() {
            positions.iter().for_each(|&position| rows[position].push(column));
        }
        let others = rows.split_off(self.boundaries.first().copied().unwrap_or(rows.len()));
        [rows, others]
    }
}

#[cfg(test)]
mod tests {
    use design::{Column, Columns};

    use super::*;

    #[test]
    fn positive_rows_come_first() {
        let columns = vec![Column::indicator(vec![0, 3]), Column::dense(vec![0.0, 2.0, 1.0, 0.0])];
        let data = Dataset::new(Columns { rows: 4, columns }, vec![0.0, 1.0, 0.0, 1.0]);
        let presence = Presence::of(&data, &[1, 0]);
        assert_eq!(presence.order, [1, 3, 0, 2]);
        assert_eq!(presence.boundaries, [2]);
        assert_eq!(presence.present, [[0, 3], [1, 2]]);
        assert_eq!(presence.rows_by_outcome(), [[[0], [1]], [[1], [0]]]);
    }
}
