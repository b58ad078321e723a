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
    }
}
