//! Properties that every split must have, on random tables.

use super::*;

struct Table {
    classes: Vec<f64>,
    weights: Option<Vec<f64>>,
    codes: Vec<u32>,
}

impl Table {
    fn random(seed: u64) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        let count = rng.random_range(40..120);
        let mut skewed = |limit: f64| (rng.random::<f64>().powi(2) * limit).floor();
        Self {
            classes: (0..count).map(|_| skewed(4.0)).collect(),
            weights: (seed % 2 == 1).then(|| (0..count).map(|_| skewed(30.0)).collect()),
            codes: (0..count).map(|_| skewed(20.0) as u32).collect(),
        }
    }

    fn rows(&self) -> Rows<'_> {
        let (count, weights) = (self.classes.len(), self.weights.as_deref());
        Rows { count, classes: Some(&self.classes), weights }
    }

    fn counts(&self, part: &Part) -> Vec<f64> {
        assert!(!part.rows.is_empty() && part.rows.is_sorted());
        let mut counts = vec![0.0; self.classes.len()];
        for (at, &row) in part.rows.iter().enumerate() {
            counts[row] += weight(part.weights.as_deref(), at);
        }
        counts
    }

    /// Each observation is tested once, and trained on in every other fold.
    fn assert_partition(&self, folds: &[Fold]) {
        let tests: Vec<_> = folds.iter().map(|fold| self.counts(&fold.test)).collect();
        let trains: Vec<_> = folds.iter().map(|fold| self.counts(&fold.train)).collect();
        for row in 0..self.classes.len() {
            let weight = self.rows().weight(row);
            assert_eq!(tests.iter().map(|test| test[row]).sum::<f64>(), weight);
            assert!(
                tests.iter().zip(&trains).all(|(test, train)| test[row] + train[row] == weight)
            );
        }
    }

    fn codes(&self, part: &Part) -> Vec<u32> {
        part.rows.iter().map(|&row| self.codes[row]).collect()
    }
}

fn plain(count: usize) -> Rows<'static> {
    Rows { count, classes: None, weights: None }
}

#[test]
fn stratified_folds_are_even_in_each_class_and_in_all() {
    for seed in 0..100 {
        let table = Table::random(seed);
        let folds = table.rows().stratified(5, seed).unwrap();
        table.assert_partition(&folds);
        for class in [None, Some(0.0), Some(1.0), Some(2.0), Some(3.0)] {
            let size = |fold: &Fold| {
                let rows = table.counts(&fold.test).into_iter().zip(&table.classes);
                rows.filter(|row| class.is_none_or(|class| class == *row.1))
                    .map(|r| r.0 as u64)
                    .sum()
            };
            let sizes: Vec<u64> = folds.iter().map(size).collect();
            assert!(sizes.iter().max().unwrap() - sizes.iter().min().unwrap() <= 1, "{sizes:?}");
        }
        assert_eq!(test_to_train(&folds), 0.25);
        assert_eq!(table.rows().holdout(seed).unwrap(), folds[0]);
    }
}

#[test]
fn every_row_is_equally_likely_to_be_held_out() {
    let mut times = [0.0f64; 10];
    for seed in 0..5000 {
        plain(10).holdout(seed).unwrap().test.rows.iter().for_each(|&row| times[row] += 1.0);
    }
    // Each count is binomial with mean 1,000 and variance 800.
    assert!(times.iter().all(|n| (n - 1000.0).abs() < 4.0 * 800f64.sqrt()), "{times:?}");
}

#[test]
fn huge_frequencies_are_divided_without_being_expanded() {
    let rows = Rows { weights: Some(&[3e12, 1e12]), ..plain(2) };
    let weights = rows.holdout(1).unwrap().test.weights.unwrap();
    assert_eq!(weights[0] + weights[1], 8e11);
    assert!((weights[0] / 6e11 - 1.0).abs() < 1e-4);
}

#[test]
fn a_cluster_stays_in_one_fold() {
    for seed in 0..100 {
        let table = Table::random(seed);
        let folds = table.rows().grouped(&table.codes, 4, seed).unwrap();
        table.assert_partition(&folds);
        for Fold { train, test } in &folds {
            assert!(table.codes(test).iter().all(|code| !table.codes(train).contains(code)));
        }
    }
}

#[test]
fn grouped_folds_share_out_a_rare_class() {
    let clusters: Vec<u32> = (0..200).map(|row| row / 4).collect();
    let classes: Vec<f64> = clusters.iter().map(|&cluster| f64::from(cluster < 5)).collect();
    for fold in (Rows { classes: Some(&classes), ..plain(200) }).grouped(&clusters, 5, 3).unwrap() {
        let positives: f64 = fold.test.rows.iter().map(|&row| classes[row]).sum();
        assert_eq!((fold.test.rows.len(), positives), (40, 4.0));
    }
}

#[test]
fn training_always_ends_before_testing_starts() {
    for seed in 0..100 {
        let table = Table::random(seed);
        let times: Vec<f64> = table.codes.iter().map(|&code| code.into()).collect();
        let folds = table.rows().forwards(&times, 5).unwrap();
        for Fold { train, test } in &folds {
            assert!(
                !train.rows.is_empty()
                    && table.codes(train).iter().max() < table.codes(test).iter().min()
            );
        }
        let tested: f64 = folds.iter().map(|fold| fold.test.observations()).sum();
        let all = Vec::from_iter(0..times.len());
        assert_eq!(folds[0].train.observations() + tested, table.rows().size(&all));
    }
}

#[test]
fn spans_of_time_are_even_where_ties_allow() {
    let tests = |times: &[f64]| {
        let folds = plain(times.len()).forwards(times, 2).unwrap();
        folds.into_iter().map(|fold| fold.test.rows).collect::<Vec<_>>()
    };
    assert_eq!(tests(&[6.0, 5.0, 4.0, 3.0, 2.0, 1.0]), [[2, 3], [0, 1]]);
    assert_eq!(tests(&[1.0, 2.0, 3.0, 3.0, 3.0, 3.0, 3.0, 3.0]), [vec![1], (2..8).collect()]);
}

#[test]
fn impossible_splits_are_explained() {
    let message = |folds: Result<Vec<Fold>, Error>| folds.unwrap_err().to_string();
    let rows = plain(3);
    assert_eq!(message(rows.stratified(1, 0)), "cross-validation needs at least 2 folds, not 1");
    assert_eq!(message(rows.stratified(5, 0)), "5 folds need at least 5 rows, but the data have 3");
    assert_eq!(
        message(rows.grouped(&[4, 4, 4], 2, 0)),
        "2 folds need at least 2 clusters, but the data have 1"
    );
    assert_eq!(
        message(rows.forwards(&[1.0, 1.0, 2.0], 2)),
        "2 folds need at least 3 distinct times, but the data have 2"
    );
    assert_eq!(
        message(rows.forwards(&[1.0, f64::NAN, 2.0], 2)),
        "row 2 holds NaN, which is not a time"
    );
}
