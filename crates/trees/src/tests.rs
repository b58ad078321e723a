//! Both ensembles against exact answers, and the promises that they share.

use std::assert_matches;
use std::sync::atomic::{AtomicUsize, Ordering};

use design::{Column, Columns, Dataset};
use likelihood::Family::{self, Binomial, Gaussian, Poisson};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{Booster, Ensemble, Error, Forest};

const FAMILIES: [Family; Family::NAMES.len()] = Family::all(3);
const FOREST: Forest = Forest { trees: 20, column_share: None, seed: 0 };
const BOOSTER: Booster =
    Booster { rounds: 20, learning_rate: 0.3, depth: 3, column_share: 0.5, seed: 0 };

/// Rows from a model with an interaction, a rare indicator and a rare signed amount, with the
/// true linear outputs.
fn simulate(family: Family, rows: usize, seed: u64) -> (Dataset, Vec<f64>) {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let mut uniform = || (0..rows).map(|_| rng.random_range(-1.0..1.0)).collect::<Vec<f64>>();
    let [a, b, noise, chance] = [(); 4].map(|()| uniform());
    let rare = |centre: f64| -> Vec<u32> {
        (0..rows as u32).filter(|&row| (chance[row as usize] - centre).abs() < 0.04).collect()
    };
    let values = Some(rare(0.5).iter().map(|&row| noise[row as usize].signum()).collect());
    let sparse = [Column::indicator(rare(0.0)), Column::Sparse { rows: rare(0.5), values }];
    let [flag, amount] = sparse.each_ref().map(|column| column.to_vec(rows));
    let signal = |row: usize| {
        3.0 * f64::from(a[row] > 0.0 && b[row] > -0.5) - 1.0 - 2.0 * flag[row] + 2.0 * amount[row]
    };
    let outputs = family.outputs();
    let eta: Vec<_> =
        (0..rows * outputs).map(|at| signal(at / outputs) * [1.0, -1.0][at % outputs]).collect();
    let means = family.means(&eta);
    let y = means.chunks(outputs).map(|mean| family.simulate(mean, 0.3, &mut rng)).collect();
    let mut x = Columns::dense(rows, [a, b, noise, vec![7.0; rows]]);
    x.columns.extend(sparse);
    (Dataset::new(x, y), eta)
}

fn both(data: &Dataset, family: Family) -> [Ensemble; 2] {
    [FOREST.fit(data, family, &|_, _| ()), BOOSTER.fit(data, family, &|_, _| ())]
        .map(Result::unwrap)
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / a.len() as f64
}

#[test]
fn both_come_far_closer_to_the_truth_than_a_constant() {
    for family in FAMILIES {
        let ((train, _), (test, eta)) = (simulate(family, 3000, 1), simulate(family, 1000, 2));
        let truth = family.responses(&eta);
        let constant = family.responses(&family.null_outputs(&train.y, None)).repeat(1000);
        for (model, share) in both(&train, family).iter().zip([0.5, 0.1]) {
            let error = squared_distance(&model.responses(&test.x, None), &truth);
            assert!(error < share * squared_distance(&constant, &truth), "{family:?}: {error}");
        }
    }
}

/// Every threshold of every column, tried by plain arithmetic.
fn best_stump(data: &Dataset) -> Vec<f64> {
    let rows = data.x.rows;
    let mean = data.y.iter().sum::<f64>() / rows as f64;
    let mut best = (0.0, vec![]);
    for x in data.x.columns.iter().map(|column| column.to_vec(rows)) {
        for &threshold in &x {
            let mut sides = [(0.0, 1.0); 2];
            for (&x, y) in x.iter().zip(&data.y) {
                let (sum, weight) = &mut sides[usize::from(x > threshold)];
                (*sum, *weight) = (*sum + y - mean, *weight + 1.0);
            }
            let merit: f64 = sides.iter().map(|(sum, weight)| sum * sum / weight).sum();
            if merit > best.0 {
                let steps = sides.map(|(sum, weight)| sum / weight);
                best =
                    (merit, x.iter().map(|&x| mean + steps[usize::from(x > threshold)]).collect());
            }
        }
    }
    best.1
}

#[test]
fn one_split_is_the_best_of_an_exhaustive_search() {
    let stump = Booster { rounds: 1, learning_rate: 1.0, depth: 1, column_share: 1.0, seed: 0 };
    for seed in 0..24 {
        let (mut data, _) = simulate(Gaussian, 200, seed);
        // Each kind of column takes a turn at mattering most. Repeats call for a whole histogram.
        let driver = data.x.columns[seed as usize % 6].to_vec(200);
        data.y.iter_mut().zip(driver).for_each(|(y, x)| *y += 30.0 * x);
        if seed >= 12 {
            let rounded = |column: &Column| {
                Column::dense(column.to_vec(200).iter().map(|x| (4.0 * x).round()).collect())
            };
            data.x.columns = data.x.columns.iter().map(rounded).collect();
        }
        let fitted = stump.fit(&data, Gaussian, &|_, _| ()).unwrap().responses(&data.x, None);
        assert!(squared_distance(&fitted, &best_stump(&data)) < 1e-20, "seed {seed}");
    }
}

#[test]
fn threads_and_column_layout_do_not_change_the_fit_but_the_seed_does() {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for (family, rows) in [(Binomial, 30_000), (Family::Multinomial { classes: 3 }, 3000)] {
        let (data, _) = simulate(family, rows, 3);
        let dense = Columns::dense(rows, data.x.columns.iter().map(|column| column.to_vec(rows)));
        let models = pool(1).install(|| both(&data, family));
        let data = Dataset { x: dense, ..data };
        assert!(pool(4).install(|| both(&data, family)) == models);
        assert!(Forest { seed: 1, ..FOREST }.fit(&data, family, &|_, _| ()).unwrap() != models[0]);
        assert!(
            Booster { seed: 1, ..BOOSTER }.fit(&data, family, &|_, _| ()).unwrap() != models[1]
        );
    }
}

#[test]
fn the_booster_treats_a_weight_as_repeated_rows() {
    for family in FAMILIES {
        let (mut data, _) = simulate(family, 400, 4);
        data.x.columns.truncate(3);
        let rows: Vec<_> = (0..400).flat_map(|row| std::iter::repeat_n(row, 1 + row % 3)).collect();
        let repeat = |values: Vec<f64>| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
        let columns = data.x.columns.iter().map(|column| repeat(column.to_vec(400)));
        let repeated = Dataset::new(Columns::dense(rows.len(), columns), repeat(data.y.clone()));
        data.weights = Some((0..400).map(|row| f64::from(1 + row % 3)).collect());
        let predict =
            |train| BOOSTER.fit(train, family, &|_, _| ()).unwrap().responses(&data.x, None);
        assert!(squared_distance(&predict(&data), &predict(&repeated)) < 1e-18, "{family:?}");
    }
}

#[test]
fn the_forest_resamples_observations_rather_than_rows() {
    let data = Dataset::new(Columns::dense(2, []), vec![0.0, 1.0]);
    let data = Dataset { weights: Some(vec![9e5, 1e5]), ..data };
    let [forest, _] = both(&data, Binomial);
    assert!(squared_distance(&forest.responses(&data.x, None), &[0.9, 0.1, 0.9, 0.1]) < 1e-7);
}

#[test]
fn the_booster_finds_rates_beside_an_offset() {
    // Counts are exactly 2 or 6 per unit of exposure, and the exposures differ ten-thousandfold.
    let exposures: Vec<_> = (0..100).map(|row| 10f64.powi(1 + row % 5)).collect();
    let group: Vec<_> = (0..100).map(|row| f64::from(row % 2)).collect();
    let y = group.iter().zip(&exposures).map(|(group, time)| (2.0 + 4.0 * group) * time).collect();
    let offset = Some(exposures.iter().map(|time| time.ln()).collect());
    let data = Dataset { offset, ..Dataset::new(Columns::dense(100, [group]), y) };
    let model = Booster::default().fit(&data, Poisson, &|_, _| ()).unwrap();
    let counts = model.responses(&Columns::dense(2, [vec![0.0, 1.0]]), Some(&[0.0, 10f64.ln()]));
    assert!(squared_distance(&counts, &[2.0, 60.0]) < 1e-12, "{counts:?}");
    assert_eq!(FOREST.fit(&data, Poisson, &|_, _| ()), Err(Error::ForestOffset));
}

#[test]
fn no_class_or_count_is_ever_impossible() {
    let x = Columns::dense(40, [(0..40).map(f64::from).collect()]);
    let separated = Dataset::new(x.clone(), (0..40).map(|row| f64::from(row / 20)).collect());
    let constant = Dataset::new(x, vec![0.0; 40]);
    for family in FAMILIES.iter().filter(|family| !family.has_scale()) {
        for data in [&separated, &constant, &separated.take(&[39])] {
            for model in both(data, *family) {
                let responses = model.responses(&data.x, None);
                assert!(model.is_consistent(1) && responses.iter().all(|&p| p > 0.0), "{family:?}");
                let mut rows = family.classes().into_iter().flat_map(|k| responses.chunks(k));
                assert!(rows.all(|row| (row.iter().sum::<f64>() - 1.0).abs() < 1e-12));
            }
        }
    }
}

#[test]
fn a_measured_outcomes_units_do_not_matter() {
    let (data, _) = simulate(Gaussian, 300, 5);
    let predict = |data: &Dataset| both(data, Gaussian).map(|model| model.responses(&data.x, None));
    for unit in [2f64.powi(-600), 2f64.powi(600)] {
        let rescaled = Dataset { y: data.y.iter().map(|y| y * unit).collect(), ..data.clone() };
        for (expected, actual) in predict(&data).iter().zip(predict(&rescaled)) {
            let actual: Vec<_> = actual.iter().map(|y| y / unit).collect();
            assert!(squared_distance(expected, &actual) < 1e-20);
        }
    }
}

#[test]
fn saved_models_come_back_exactly_and_damaged_ones_never_panic() {
    let mut rng = Pcg64Mcg::seed_from_u64(6);
    for family in FAMILIES {
        let (data, _) = simulate(family, 20, 7);
        for model in both(&data, family) {
            let bytes = rmp_serde::to_vec(&model).unwrap();
            assert_eq!(rmp_serde::from_slice::<Ensemble>(&bytes).unwrap(), model);
            assert!(model.is_consistent(6) && !model.is_consistent(0));
            let mut caught = 0;
            for _ in 0..300 {
                let mut bytes = bytes.clone();
                let position = rng.random_range(0..bytes.len());
                bytes[position] = rng.random_range(0..40);
                match rmp_serde::from_slice::<Ensemble>(&bytes) {
                    Ok(model) if model.is_consistent(6) => _ = model.responses(&data.x, None),
                    Ok(_) => caught += 1,
                    Err(_) => {}
                }
            }
            assert!(caught > 0);
        }
    }
}

#[test]
fn progress_counts_up_to_the_total() {
    let (data, _) = simulate(Gaussian, 50, 8);
    let sum = AtomicUsize::new(0);
    let progress = |done, total| {
        assert_eq!(total, 20);
        sum.fetch_add(done, Ordering::Relaxed);
    };
    FOREST.fit(&data, Gaussian, &progress).unwrap();
    BOOSTER.fit(&data, Gaussian, &progress).unwrap();
    assert_eq!(sum.into_inner(), 2 * (1..=20).sum::<usize>());
}

#[test]
fn bad_settings_and_empty_data_are_refused() {
    let (data, _) = simulate(Gaussian, 10, 9);
    let no_trees = Forest { trees: 0, ..FOREST }.fit(&data, Gaussian, &|_, _| ());
    assert_matches!(no_trees, Err(Error::Setting { name: "trees", .. }));
    let no_rate = Booster { learning_rate: f64::NAN, ..BOOSTER }.fit(&data, Gaussian, &|_, _| ());
    assert_matches!(no_rate, Err(Error::Setting { name: "learning_rate", .. }));
    assert_eq!(FOREST.fit(&data.take(&[]), Gaussian, &|_, _| ()), Err(Error::NoRows));
    assert_eq!(BOOSTER.fit(&data.take(&[]), Gaussian, &|_, _| ()), Err(Error::NoRows));
}
