//! Gradients, closed forms and the separation check. The binary's tests compare whole fits with R.

use design::{Column, Columns, Dataset};
use likelihood::testing::{FAMILIES, check_coordinates, check_gradient, simulate, slope};
use likelihood::{Family, Model, Posterior, Prior, Problem, Target};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::collapsed::Collapsed;
use crate::reduction::Reduction;
use crate::*;

fn weighted_with_offset(family: Family) -> Dataset {
    let weights = Some((0..45).map(|row| f64::from(1 + row % 3)).collect());
    Dataset {
        weights,
        offset: Some((0..45).map(|row| f64::from(row % 5) / 9.0).collect()),
        ..simulate(family, 45, 2)
    }
}

#[test]
fn gradients_match_finite_differences_on_every_path() {
    for (family, (_, level)) in FAMILIES
        .into_iter()
        .flat_map(|family| lanes::paths().into_iter().map(move |path| (family, path)))
    {
        for data in [simulate(family, 70, 1), weighted_with_offset(family)] {
            let problem = Problem::new(&data, family, true).on_path(level);
            let (model, beliefs) =
                (Linear::of(&problem), default_beliefs(&problem.units.x, family, 2.5));
            for prior in [Prior::normal(beliefs.clone()), Prior::hierarchical(beliefs)] {
                let posterior = Posterior { likelihood: model.on(&problem), prior: &prior };
                check_gradient(&posterior);
                check_coordinates(&posterior);
            }
        }
    }
}

#[test]
fn firths_gradient_matches_finite_differences() {
    for family in FAMILIES.into_iter().filter(|family| !family.has_scale()) {
        let problem = Problem::new(&weighted_with_offset(family), family, true);
        let theta: Vec<f64> =
            (0..Linear::of(&problem).parameters()).map(|at| (at as f64).sin() / 2.0).collect();
        let mut gradient = theta.clone();
        firth::penalised(&problem, &theta, &mut gradient);
        for (at, found) in gradient.iter().enumerate() {
            let expected =
                slope(|theta| firth::penalised(&problem, theta, &mut theta.to_vec()), &theta, at);
            assert!((found - expected).abs() < 1e-6, "{family:?}: {found} against {expected}");
        }
    }
}

#[test]
fn reduced_and_collapsed_gaussians_are_the_same_posterior() {
    for rows in [4, 60] {
        let problem = Problem::new(&simulate(Family::Gaussian, rows, 3), Family::Gaussian, true);
        let (model, reduction) = (Linear::of(&problem), Reduction::new(&problem));
        let prior = Prior::normal(default_beliefs(&problem.units.x, Family::Gaussian, 2.5));
        let (reduced, collapsed) =
            (reduction.problem(&problem), Collapsed::new(&reduction, &prior));
        check_gradient(&collapsed);
        let density = |problem, position: &[f64]| {
            Posterior { likelihood: model.on(problem), prior: &prior }.at(position, &mut [])
        };
        let gaps: Vec<f64> = (1..5)
            .map(|trial| {
                let position: Vec<f64> =
                    (0..6).map(|at| f64::from(at * trial + trial).sin()).collect();
                let image = |position: &[f64]| {
                    lanes::lane(&collapsed.parameters(&lanes::splat(position)), 0)
                };
                let jacobian =
                    faer::Mat::from_fn(6, 6, |to, from| slope(|x| image(x)[to], &position, from));
                assert!((density(&problem, &position) - density(&reduced, &position)).abs() < 1e-9);
                density(&problem, &image(&position)) + jacobian.determinant().abs().ln()
                    - collapsed.at(&position, &mut [])
            })
            .collect();
        assert!(gaps.iter().all(|gap| (gap - gaps[0]).abs() < 1e-6), "{gaps:?}");
    }
}

/// A two-by-two table of counts: x = 0 with y = 0 and 1, then x = 1 with y = 0 and 1.
fn two_by_two(counts: [usize; 4]) -> Dataset {
    let cells =
        counts.iter().enumerate().flat_map(|(cell, &count)| std::iter::repeat_n(cell, count));
    let (x, y): (Vec<f64>, Vec<f64>) =
        cells.map(|cell| ((cell / 2) as f64, (cell % 2) as f64)).unzip();
    Dataset::new(Columns::dense(y.len(), [x]), y)
}

#[test]
fn a_two_by_two_table_gives_its_log_odds_ratio() {
    let mle = fit_mle(&two_by_two([30, 10, 7, 21]), Family::Binomial, true).unwrap();
    let (estimate, error) = mle.fit.coefficient(&mle.problem.units, 1, 0);
    assert!((estimate - 9.0_f64.ln()).abs() < 1e-9 && mle.fit.converged);
    assert!((error.powi(2) - (1.0 / 30.0 + 0.1 + 1.0 / 7.0 + 1.0 / 21.0)).abs() < 1e-9);
}

#[test]
fn firths_fit_adds_a_half_to_each_cell_of_a_saturated_table() {
    let mle = fit_mle(&two_by_two([30, 10, 0, 6]), Family::Binomial, true).unwrap();
    assert_eq!(mle.separation, Some(Separation { complete: false, columns: vec![0] }));
    assert!(
        (mle.fit.coefficient(&mle.problem.units, 1, 0).0 - (30.5 * 6.5 / (10.5 * 0.5_f64)).ln())
            .abs()
            < 1e-8
    );
}

#[test]
fn a_level_with_only_zero_counts_is_separated() {
    let mle = fit_mle(&two_by_two([3, 10, 5, 0]), Family::Poisson, true).unwrap();
    assert_eq!(mle.separation, Some(Separation { complete: false, columns: vec![0] }));
}

/// With an intercept and two whole-number columns, a separating line exists if and only if one
/// through two of the points does, which exact arithmetic can try.
fn separable(points: &[(i64, i64, bool)]) -> bool {
    let mut pairs = points.iter().flat_map(|a| points.iter().map(move |b| (a, b)));
    pairs.any(|(a, b)| {
        let mut margins = points.iter().map(|p| {
            ((b.0 - a.0) * (p.1 - a.1) - (b.1 - a.1) * (p.0 - a.0)) * if p.2 { 1 } else { -1 }
        });
        margins.clone().all(|margin| margin >= 0) && margins.any(|margin| margin > 0)
    })
}

#[test]
fn the_separation_check_agrees_with_exact_geometry() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut separated = 0;
    for trial in 0..1500 {
        let reach = [2, 5, 1000][trial % 3];
        let point = |_| {
            let (a, b): (i64, i64) =
                (rng.random_range(-reach..=reach), rng.random_range(-reach..=reach));
            (
                a.pow(1 + 2 * (trial as u32 % 2 * u32::from(reach < 9))),
                b,
                3 * (a + b) + rng.random_range(-2 * reach..=2 * reach) > 0,
            )
        };
        let points: Vec<_> = (0..8 + trial % 30).map(point).collect();
        let columns = vec![
            Column::dense(points.iter().map(|p| p.0 as f64).collect()),
            Column::dense(points.iter().map(|p| p.1 as f64).collect()),
        ];
        let data = Dataset::new(
            Columns { rows: points.len(), columns },
            points.iter().map(|p| f64::from(p.2)).collect(),
        );
        let mle = fit_mle(&data, Family::Binomial, true).unwrap();
        if mle.aliased.is_empty() {
            assert_eq!(mle.separation.is_some(), separable(&points), "{points:?}");
            assert!(mle.fit.converged, "{points:?}");
            separated += usize::from(mle.separation.is_some());
        }
    }
    assert!(
        (300..1200).contains(&separated),
        "both answers should be common, not {separated} of 1500"
    );
}

#[test]
fn weights_equal_repeated_rows() {
    for family in FAMILIES {
        let data = weighted_with_offset(family);
        let rows: Vec<usize> =
            (0..45).flat_map(|row| std::iter::repeat_n(row, data.weight(row) as usize)).collect();
        let repeat = |values: &[f64]| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
        let x = Columns::dense(
            rows.len(),
            data.x.columns.iter().map(|column| repeat(&column.to_vec(45))),
        );
        let expanded = Dataset {
            offset: data.offset.as_deref().map(repeat),
            ..Dataset::new(x, repeat(&data.y))
        };
        let [a, b] = [&data, &expanded].map(|data| fit_mle(data, family, true).unwrap());
        let [robust_a, robust_b] =
            [&a, &b].map(|mle| robust_covariance(&mle.problem, &mle.fit, Correction::Hc3));
        assert!((a.fit.log_likelihood - b.fit.log_likelihood).abs() < 1e-8, "{family:?}");
        assert!(
            (&a.fit.covariance - &b.fit.covariance).norm_max() < 1e-7
                && (robust_a - robust_b).norm_max() < 1e-7,
            "{family:?}"
        );
    }
}

/// The offset alone puts every row on its own side, while the column pulls both ways.
#[test]
fn a_strong_offset_is_not_separation() {
    let data = two_by_two([5, 5, 5, 5]);
    let offset = Some(data.y.iter().map(|y| 12.0 * y - 6.0).collect());
    let mle = fit_mle(&Dataset { offset, ..data }, Family::Binomial, true).unwrap();
    assert!(mle.separation.is_none() && mle.fit.theta.iter().all(|x| x.abs() < 1e-8));
}

#[test]
fn without_an_intercept_the_prior_reaches_the_outcomes_level() {
    let halves = [0, 20].map(|first| Column::indicator((first..first + 20).collect()));
    let y = (0..40).map(|row| 1000.0 + f64::from(row / 20 * 3 + row % 2)).collect();
    let problem = Problem::new(
        &Dataset::new(Columns { rows: 40, columns: halves.into() }, y),
        Family::Gaussian,
        false,
    );
    let fit =
        fit_map(&problem, &Prior::normal(default_beliefs(&problem.units.x, Family::Gaussian, 2.5)));
    for (term, mean) in [(0, 1000.5), (1, 1003.5)] {
        assert!((fit.coefficient(&problem.units, term, 0).0 - mean).abs() < 1e-4);
    }
}
