//! How often each indicator appears among the positive rows, those whose outcome is 1.

use design::Dataset;
use serde::Serialize;

/// How often one 0/1 column is 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Feature {
    /// The column's index.
    pub column: usize,
    /// The positive observations that have it.
    pub positives: f64,
    /// The other observations that have it.
    pub negatives: f64,
    /// The share of all positive observations that have it; `None` when there are none.
    pub share: Option<f64>,
}

/// The counts of every 0/1 column, in column order.
pub fn features(data: &Dataset) -> Vec<Feature> {
    let is_positive = |row: &usize| data.y[*row] == 1.0;
    let total: f64 = (0..data.x.rows).filter(is_positive).map(|row| data.weight(row)).sum();
    let indicators = data.x.columns.iter().enumerate().filter(|(_, values)| values.is_binary());
    indicators
        .map(|(column, values)| {
            let mut counts = [0.0; 2];
            values.for_each(|row, x| counts[is_positive(&row) as usize] += x * data.weight(row));
            let [negatives, positives] = counts;
            let share = (total > 0.0).then(|| positives / total);
            Feature { column, positives, negatives, share }
        })
        .collect()
}

/// The columns that pass screening, ascending: the indicators present in more than `more_than`
/// positive observations, and every column that is not an indicator.
pub fn screen(data: &Dataset, more_than: f64) -> Vec<usize> {
    let mut passes = vec![true; data.x.columns.len()];
    for feature in features(data) {
        passes[feature.column] = feature.positives > more_than;
    }
    (0..passes.len()).filter(|&column| passes[column]).collect()
}

/// The `count` indicators most frequent among the positive observations. Ties keep column order.
pub fn top_features(data: &Dataset, count: usize) -> Vec<Feature> {
    let mut features = features(data);
    features.sort_by(|a, b| b.positives.total_cmp(&a.positives));
    features.truncate(count);
    features
}

#[cfg(test)]
mod tests {
    use design::{Column, Columns};

    use super::*;

    fn data() -> Dataset {
        let columns = vec![
            Column::indicator(vec![0, 3]),
            Column::dense(vec![0.0, 0.0, 0.0, 2.5]),
            Column::dense(vec![0.0, 1.0, 1.0, 0.0]),
            Column::indicator(vec![0, 1, 3]),
        ];
        Dataset::new(Columns { rows: 4, columns }, vec![1.0, 1.0, 1.0, 0.0])
    }

    #[test]
    fn screening_is_strict_and_spares_measurements() {
        assert_eq!(screen(&data(), 1.0), [1, 2, 3]);
        assert_eq!(screen(&data(), 2.0), [1]);
    }

    #[test]
    fn screening_counts_observations() {
        let weighted = Dataset { weights: Some(vec![5.0, 1.0, 1.0, 9.0]), ..data() };
        assert_eq!(screen(&weighted, 4.0), [0, 1, 3]);
    }

    #[test]
    fn ties_keep_column_order() {
        let feature = |column, negatives| Feature {
            column,
            positives: 2.0,
            negatives,
            share: Some(2.0 / 3.0),
        };
        assert_eq!(top_features(&data(), 2), [feature(2, 0.0), feature(3, 1.0)]);
    }
}
