//! The lasso against glmnet, and against its own optimality conditions.

use design::{Column, Columns, Dataset};
use likelihood::Family::{self, Binomial, Gaussian, Poisson};

use super::{Point, fit, lambdas, path};

const MULTINOMIAL: Family = Family::Multinomial { classes: 4 };
const FAMILIES: [Family; Family::NAMES.len()] = Family::all(4);

/// Irregular values that R can repeat: `sin(i * i * 0.37 * k + k)` for `i` from 0.
fn wave(rows: usize, k: usize) -> Vec<f64> {
    (0..rows).map(|i| ((i * i) as f64 * 0.37 * k as f64 + k as f64).sin()).collect()
}

fn outcome(family: Family, signal: f64) -> f64 {
    match family {
        Gaussian => signal,
        Binomial => f64::from(signal > 0.0),
        Poisson => ((signal / 2.0).exp() * 2.0).floor(),
        _ => (signal + 2.0).floor().clamp(0.0, 3.0),
    }
}

/// 120 rows: correlated measurements on different scales, a constant, and two sparse columns.
fn mixed(family: Family) -> Dataset {
    let [a, b, c, d, noise] = [1, 2, 3, 4, 5].map(|k| wave(120, k));
    let scaled = a.iter().zip(&b).map(|(a, b)| 100.0 * (a + b) + 1000.0).collect();
    let mut x = Columns::dense(120, [a.clone(), scaled, c, vec![3.0; 120]]);
    x.columns.push(Column::indicator((0..120).step_by(7).collect()));
    let values = Some(d.iter().skip(1).step_by(5).map(|d| 2.0 + d).collect());
    x.columns.push(Column::Sparse { rows: (1..120).step_by(5).collect(), values });
    let [flag, amount] = [4, 5].map(|column| x.columns[column].to_vec(120));
    let signal = |i: usize| a[i] + 0.5 * b[i] + flag[i] - 0.3 * amount[i] + 1.5 * noise[i];
    Dataset::new(x, (0..120).map(|i| outcome(family, signal(i))).collect())
}

fn weighted(data: Dataset) -> Dataset {
    Dataset { weights: Some((0..data.x.rows).map(|i| (1 + i % 3) as f64).collect()), ..data }
}

fn with_offset(data: Dataset) -> Dataset {
    Dataset { offset: Some(wave(data.x.rows, 6).iter().map(|x| 0.5 * x).collect()), ..data }
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    let close = |(a, e): (&f64, &f64)| (a - e).abs() <= tolerance * e.abs();
    let agree = actual.len() == expected.len() && actual.iter().zip(expected).all(close);
    assert!(agree, "{actual:?} is not {expected:?}");
}

fn default_path(data: &Dataset, family: Family, intercept: bool) -> Vec<Point> {
    path(data, family, intercept, &lambdas(data, family, intercept))
}

#[track_caller]
fn solved(data: &Dataset, family: Family, intercept: bool, lambda: f64) -> Vec<f64> {
    let point = fit(data, family, intercept, lambda);
    assert!(point.converged, "{family:?} at {lambda}");
    point.coefficients
}

/// From R with glmnet 4.1-6, as recorded in `tests/cases/expected.json`.
#[test]
fn more_columns_than_rows_matches_glmnet() {
    let text = include_str!("../../../../tests/cases/more_columns_than_rows.csv");
    let numbers = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<Vec<f64>> = text.lines().skip(1).map(numbers).collect();
    let column = |column: usize| rows.iter().map(|row| row[column]).collect();
    let data = Dataset::new(Columns::dense(25, (0..60).map(column)), column(60));
    let mut expected = [0.0; 61];
    (expected[0], expected[3]) = (5.25409316664, 0.226953460216);
    (expected[17], expected[41]) = (-2.12280995867, 1.62442873576);
    assert_close(&solved(&data, Gaussian, true, 0.5), &expected, 1e-6);
    let lambdas = lambdas(&data, Gaussian, true);
    assert_close(&[lambdas[0], lambdas[99]], &[3.08179811399, 0.0308179811399], 1e-9);
}

/// From glmnet 4.1-6: `glmnet(x, y, family, lambda = 0.02, thresh = 1e-22)`, then the same with
/// `weights` and `offset`, then with `intercept = FALSE`.
#[test]
fn single_outputs_match_glmnet() {
    #[rustfmt::skip]
    let expected = [
        (Gaussian, [
            [-3.78712196, 0.443732052, 0.00396041859, -0.0208753348, 0.0, 0.927183858, -0.319639751],
            [-4.52558327, 0.461716861, 0.00460486424, -0.0708734847, 0.0, 0.936388898, -0.245257964],
            [0.0, 0.796976244, 0.000227866112, -0.00288296438, 0.0, 0.894240914, -0.372089625],
        ]),
        (Binomial, [
            [-4.73974415, 0.487407659, 0.00497401002, 0.0, 0.0, 1.10331679, -0.202542315],
            [-5.92421334, 0.401383502, 0.00606346298, -0.124416634, 0.0, 0.983697371, -0.145489513],
            [0.0, 0.906350782, 0.000294231198, 0.0, 0.0, 1.04395257, -0.266042988],
        ]),
        (Poisson, [
            [-1.71532142, 0.279772992, 0.00238055944, -0.0234780205, 0.0, 0.555080126, -0.220061448],
            [-2.1607079, 0.350729364, 0.00269939321, -0.0769019798, 0.0, 0.571390326, -0.151953014],
            [0.0, 0.432315116, 0.000703153698, -0.00795165118, 0.0, 0.534581308, -0.235636897],
        ]),
    ];
    for (family, [plain, adjusted, through_zero]) in expected {
        let data = mixed(family);
        assert_close(&solved(&data, family, true, 0.02), &plain, 1e-6);
        assert_close(&solved(&data, family, false, 0.02), &through_zero, 1e-6);
        assert_close(&solved(&with_offset(weighted(data)), family, true, 0.02), &adjusted, 1e-6);
    }
}

/// From glmnet 4.1-6 as above, less the first class's coefficients; the second fit has `weights`
/// and `intercept = FALSE`.
#[test]
fn four_classes_match_glmnet() {
    #[rustfmt::skip]
    let [plain, adjusted] = [
        [
            -5.42767204, -6.16370881, -8.66334663, 0.154190872, 0.362920794, 0.675195524,
            0.00591583968, 0.00676484727, 0.00932801389, 0.0, 0.0, 0.0,
            0.0, 0.0, 0.0, 2.00088424, 2.18616964, 2.23195615,
            -0.23870383, -0.23870383, -0.870824453,
        ],
        [
            0.0, 0.0, 0.0, 0.676033901, 0.785475221, 1.49157432,
            0.000399587338, 0.000520289399, 0.000520600906, 0.134620953, -0.0245178834, 0.0,
            0.0, 0.0, 0.0, 1.9322372, 1.9322372, 2.3130305,
            -0.203054169, -0.203054169, -0.826558506,
        ],
    ];
    assert_close(&solved(&mixed(MULTINOMIAL), MULTINOMIAL, true, 0.02), &plain, 1e-6);
    assert_close(&solved(&weighted(mixed(MULTINOMIAL)), MULTINOMIAL, false, 0.02), &adjusted, 1e-6);
}

/// From glmnet 4.1-6, `f <- glmnet(x, y, family, thresh = 1e-14)`: `length(f$lambda)`,
/// `f$lambda[c(1, 10)]` and `f$dev.ratio[20]`.
#[test]
fn default_paths_match_glmnet() {
    let expected = [
        (61, [0.661081498065, 0.286166399246], 0.373066154397),
        (54, [0.180539445536, 0.0781512161545], 0.149619063546),
        (67, [0.145051093163, 0.0627891555861], 0.128038815957),
        (58, [0.841731269995, 0.364365373063], 0.319379553147),
    ];
    for (family, (length, lambdas, explained)) in
        [Gaussian, Binomial, MULTINOMIAL, Poisson].into_iter().zip(expected)
    {
        let points = default_path(&mixed(family), family, true);
        assert_eq!(points.len(), length, "{family:?}");
        assert_close(&[points[0].lambda, points[9].lambda], &lambdas, 1e-9);
        assert_close(&[points[19].deviance_explained], &[explained], 1e-4);
        assert!(points[0].coefficients[family.outputs()..].iter().all(|&slope| slope == 0.0));
        assert!(points.iter().all(|point| point.converged));
    }
}

/// The largest failure of the optimality conditions, by plain arithmetic on raw columns.
fn violation(data: &Dataset, family: Family, point: &Point) -> f64 {
    let (rows, outputs) = (data.x.rows, family.outputs());
    let mut columns = vec![vec![1.0; rows]];
    columns.extend(data.x.columns.iter().map(|column| column.to_vec(rows)));
    let terms = || columns.iter().zip(point.coefficients.chunks(outputs));
    let eta = |at: usize| terms().map(|(x, slopes)| x[at / outputs] * slopes[at % outputs]).sum();
    let means = family.means(&(0..rows * outputs).map(eta).collect::<Vec<_>>());
    let average = |of: &dyn Fn(usize) -> f64| (0..rows).map(of).sum::<f64>() / rows as f64;
    let of_term = |(term, (x, slopes)): (usize, (&Vec<f64>, &[f64]))| {
        let mean = average(&|row| x[row]);
        let sd = average(&|row| (x[row] - mean).powi(2)).sqrt();
        let (sd, penalty) = if term == 0 { (1.0, 0.0) } else { (sd, point.lambda) };
        let residual = |row, k| family.observed(data.y[row], k) - means[row * outputs + k];
        let score = |k| average(&|row| x[row] * residual(row, k)) / sd;
        let (mut scores, mut slopes): (Vec<_>, _) =
            ((0..outputs).map(score).collect(), slopes.to_vec());
        if outputs > 1 {
            // Of all slopes with these contrasts, those with median zero have the least penalty.
            scores.push(-scores.iter().sum::<f64>());
            slopes.push(0.0);
            let mut sorted = slopes.clone();
            sorted.sort_by(f64::total_cmp);
            slopes.iter_mut().for_each(|slope| *slope -= sorted[outputs / 2]);
        }
        let failure = |(score, &slope): (f64, &f64)| match slope {
            0.0 => score.abs() - penalty,
            _ => (score - penalty.copysign(slope)).abs(),
        };
        scores.into_iter().zip(&slopes).map(failure).fold(0.0, f64::max)
    };
    terms().enumerate().map(of_term).fold(0.0, f64::max)
}

/// Nearly equal columns, one exact copy, and the levels of a factor.
fn awkward(family: Family, rows: usize, measured: usize, levels: usize) -> Dataset {
    let common = wave(rows, 1000);
    let near = |k| wave(rows, k).iter().zip(&common).map(|(x, common)| 0.1 * x + common).collect();
    let mut x = Columns::dense(rows, (1..=measured).chain([1]).map(near));
    let level = |level| Column::indicator((level as u32..rows as u32).step_by(levels).collect());
    x.columns.extend((0..levels).map(level));
    let (effects, noise) = (wave(levels, 1001), wave(rows, 1002));
    let y = (0..rows).map(|row| outcome(family, common[row] + effects[row % levels] + noise[row]));
    Dataset::new(x, y.collect())
}

#[test]
fn tall_wide_and_sparse_fits_are_optimal() {
    for (rows, measured, levels) in [(200, 8, 3), (30, 90, 5), (600, 1, 200)] {
        // With six classes, the last two never occur.
        for family in FAMILIES.into_iter().chain([Family::Multinomial { classes: 6 }]) {
            let data = awkward(family, rows, measured, levels);
            let lambdas: Vec<_> = lambdas(&data, family, true).into_iter().step_by(14).collect();
            let on_path =
                path(&data, family, true, &lambdas).into_iter().map(|point| (point, 1e-4));
            for (point, allowed) in on_path.chain([(fit(&data, family, true, lambdas[7]), 1e-9)]) {
                let (lambda, point) = (point.lambda, &point);
                let violation = violation(&data, family, point);
                assert!(point.converged, "{family:?}, {rows} rows, at {lambda}");
                assert!(violation < allowed, "{family:?}, {rows} rows: {violation}");
            }
        }
    }
}

#[test]
fn a_path_carries_on_past_penalties_that_leave_no_slope() {
    let data = mixed(Binomial);
    let points = path(&data, Binomial, true, &[9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 0.02]);
    assert_close(&points[6].coefficients, &solved(&data, Binomial, true, 0.02), 1e-2);
    let share = data.y.iter().sum::<f64>() / 120.0;
    let null = [(share / (1.0 - share)).ln(), 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    assert_close(&points[1].coefficients, &null, 1e-9);
}

#[test]
fn the_outcomes_units_and_origin_do_not_matter() {
    let data = mixed(Gaussian);
    let expected = solved(&data, Gaussian, true, 0.02);
    for (unit, origin) in [(1e-12, 0.0), (1e12, 0.0), (1.0, 1e6)] {
        let moved =
            Dataset { y: data.y.iter().map(|y| y * unit + origin).collect(), ..data.clone() };
        let slopes: Vec<_> = expected[1..].iter().map(|slope| slope * unit).collect();
        assert_close(&solved(&moved, Gaussian, true, 0.02 * unit)[1..], &slopes, 1e-6);
    }
}

#[test]
fn without_a_penalty_separated_classes_do_not_converge() {
    let x = Columns::dense(6, [vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0]]);
    let overlapping = Dataset::new(x.clone(), vec![0.0, 0.0, 1.0, 0.0, 1.0, 1.0]);
    // The log odds are ln(1/2) and ln(2).
    assert_close(&solved(&overlapping, Binomial, true, 0.0), &[-(2f64.ln()), 4f64.ln()], 1e-8);
    let separated = Dataset::new(x, vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
    assert!(!fit(&separated, Binomial, true, 0.0).converged);
    assert!(fit(&separated, Binomial, true, 1e-6).converged);
}

#[test]
fn a_constant_outcome_gets_no_slopes() {
    for (family, y) in FAMILIES.into_iter().flat_map(|family| [(family, 0.0), (family, 1.0)]) {
        let data = Dataset { y: vec![y; 120], ..mixed(family) };
        for point in default_path(&data, family, true) {
            assert!(
                point.coefficients[family.outputs()..].iter().all(|&slope| slope == 0.0),
                "{family:?}: {point:?}"
            );
        }
    }
}

#[test]
fn degenerate_data_give_finite_fits() {
    for family in FAMILIES {
        let data = mixed(family);
        let no_columns = Dataset::new(Columns::dense(120, []), data.y.clone());
        let all_zero = Dataset { y: vec![0.0; 120], ..data.clone() };
        let no_first_class =
            Dataset { y: data.y.iter().map(|y| y.max(1.0)).collect(), ..data.clone() };
        for data in [no_columns, all_zero, no_first_class, data.take(&[3])] {
            for point in [true, false].iter().flat_map(|&on| default_path(&data, family, on)) {
                assert!(point.lambda > 0.0 && point.coefficients.iter().all(|x| x.is_finite()));
            }
        }
    }
}
