//! Every layout and every vector path against plain dense arithmetic.

use faer::Mat;
use lanes::Pack;

use crate::*;

fn noise(seed: usize) -> f64 {
    (seed as f64 * 12.9898).sin() * 2.0
}

/// Tables of every mix of column kinds, at sizes around the edges of a block.
fn layouts() -> Vec<(Columns, bool)> {
    let mut layouts = Vec::new();
    for rows in [1, 31, 32, 70, 300] {
        let dense =
            |j: usize| Column::dense((0..rows).map(|i| 100.0 + noise(i * 31 + j)).collect());
        let above = |j: usize, cut| {
            (0..rows as u32).filter(|&i| noise(i as usize * 17 + j) > cut).collect::<Vec<_>>()
        };
        let indicator = |j| Column::indicator(above(j, if j % 4 == 0 { -1.0 } else { 1.5 }));
        let valued = |j| Column::Sparse {
            values: Some(above(j, 1.5).iter().map(|&i| noise(i as usize)).collect()),
            rows: above(j, 1.5),
        };
        let mixes: [Vec<Column>; 5] = [
            Vec::new(),
            (0..14).map(dense).collect(),
            (1..4).map(indicator).collect(),
            (0..20).map(|j| if j % 3 == 0 { dense(j) } else { indicator(j) }).collect(),
            vec![valued(1), dense(2), indicator(3), Column::indicator(Vec::new())],
        ];
        for (mix, columns) in mixes.into_iter().enumerate() {
            layouts.push((Columns { rows, columns }, mix != 2));
        }
    }
    layouts
}

/// Runs `check` on each matrix and its plain counterpart, in stored order with padding.
fn for_each_matrix(check: impl Fn(&Matrix, &Mat<f64>)) {
    for (x, intercept) in layouts() {
        let scaling = Scaling::learn(&x, None, intercept);
        let raw: Vec<_> = x.columns.iter().map(|column| column.to_vec(x.rows)).collect();
        for (_, level) in lanes::paths() {
            let matrix = Matrix::new(&x, &scaling).on_path(level);
            let plain = Mat::from_fn(matrix.padded_rows(), matrix.terms(), |row, term| match term
                .checked_sub(scaling.first_slope())
            {
                _ if row >= x.rows => 0.0,
                None => 1.0,
                Some(j) => {
                    (raw[j][matrix.source_row(row)] - scaling.columns[j].shift)
                        / scaling.columns[j].scale
                }
            });
            check(&matrix, &plain);
        }
    }
}

fn assert_close(found: &Mat<f64>, expected: &Mat<f64>, tolerance: f64) {
    assert!(
        (found - expected).norm_max() <= tolerance * (1.0 + expected.norm_max()),
        "{found:?} against {expected:?}"
    );
}

fn flat(matrix: &Mat<f64>) -> Vec<f64> {
    matrix.row_iter().flat_map(|row| row.iter().copied()).collect()
}

#[test]
fn whole_matrix_products_match_dense_arithmetic() {
    for_each_matrix(|matrix, plain| {
        let (rows, terms) = plain.shape();
        for width in [1, 3] {
            let weights = Mat::from_fn(terms, width, |i, j| noise(i * 7 + j));
            let found = matrix.times(&flat(&weights), width);
            assert_close(
                &Mat::from_fn(rows, width, |i, j| found[i * width + j]),
                &(plain * &weights),
                1e-13,
            );
            let values = Mat::from_fn(rows, width, |i, j| noise(i * 5 + j));
            let found = matrix.transpose_times(&flat(&values), width);
            assert_close(
                &Mat::from_fn(terms, width, |i, j| found[i * width + j]),
                &(plain.transpose() * &values),
                1e-13,
            );
        }
        let weights: Vec<f64> = (0..rows).map(noise).collect();
        let weighted = Mat::from_fn(rows, terms, |i, j| weights[i] * plain[(i, j)]);
        assert_close(&matrix.gram(&weights), &(plain.transpose() * weighted), 1e-13);

        let middle = Mat::from_fn(terms, terms, |i, j| noise(i * 3 + j * 11));
        let (found, full) =
            (matrix.quadratic_forms(middle.as_ref()), plain * &middle * plain.transpose());
        assert_close(
            &Mat::from_fn(rows, 1, |i, _| found[i]),
            &Mat::from_fn(rows, 1, |i, _| full[(i, i)]),
            1e-13,
        );
    });
}

fn check_chain_products<T: Element>(
    matrix: &Matrix,
    plain: &Mat<f64>,
    width: usize,
    tolerance: f64,
) {
    let weights: Vec<Pack<T>> =
        (0..plain.ncols() * width).map(|at| Pack::from_fn(|lane| noise(at * 16 + lane))).collect();
    let mut outputs = Pack::zeros(plain.nrows() * width);
    let mut sums = Pack::zeros(weights.len());
    for (block, outputs) in outputs.chunks_mut(BLOCK_ROWS * width).enumerate() {
        matrix.block(block, Spread::Chains).times(&weights, width, outputs);
        matrix.block(block, Spread::Chains).add_transpose_times(outputs, width, &mut sums);
    }
    for lane in [0, T::LANES - 1] {
        let view = |packs: &[Pack<T>]| {
            Mat::from_fn(packs.len() / width, width, |i, j| packs[i * width + j].at(lane))
        };
        let expected = plain * view(&weights);
        assert_close(&view(&outputs), &expected, tolerance);
        assert_close(&view(&sums), &(plain.transpose() * expected), tolerance);
    }
}

#[test]
fn batched_products_match_dense_arithmetic() {
    for_each_matrix(|matrix, plain| {
        for width in [1, 2, 17] {
            check_chain_products::<f64>(matrix, plain, width, 1e-13);
            check_chain_products::<f32>(matrix, plain, width, 1e-5);
        }
    });
}

fn check_single_products<T: Element>(
    matrix: &Matrix,
    plain: &Mat<f64>,
    width: usize,
    tolerance: f64,
) {
    let weights = Mat::from_fn(plain.ncols(), width, |i, j| noise(i * 7 + j));
    let (wiring, expected) = (Wiring::single::<T>(matrix, width), plain * &weights);
    let packs = wiring.lay_out::<T>(&flat(&weights));
    let (mut sums, mut spare) = (Pack::zeros(packs.len()), Pack::zeros(wiring.spare()));
    let mut outputs = Pack::zeros(plain.nrows() / T::LANES * width);
    for (block, outputs) in outputs.chunks_mut(BLOCK_ROWS / T::LANES * width).enumerate() {
        let block = matrix.block(block, wiring.spread);
        wiring.times(&block, &packs, outputs, &mut spare);
        wiring.add_transpose_times(&block, outputs, &mut sums, &mut spare);
    }
    let output =
        |row: usize, unit: usize| outputs[row / T::LANES * width + unit].at(row % T::LANES);
    let rows = matrix.rows();
    assert_close(
        &Mat::from_fn(rows, width, output),
        &expected.subrows(0, rows).to_owned(),
        tolerance,
    );
    let mut totals = vec![0.0; plain.ncols() * width];
    wiring.total(&sums, &mut totals);
    let totals = Mat::from_fn(plain.ncols(), width, |i, j| totals[i * width + j]);
    assert_close(&totals, &(plain.transpose() * expected), tolerance);
}

#[test]
fn single_products_match_dense_arithmetic_in_both_wirings() {
    let across = std::cell::RefCell::new(std::collections::BTreeSet::new());
    for_each_matrix(|matrix, plain| {
        for width in [1, 3, 12, 16, 30] {
            across.borrow_mut().insert(Wiring::single::<f32>(matrix, width).spare() > 0);
            check_single_products::<f64>(matrix, plain, width, 1e-13);
            check_single_products::<f32>(matrix, plain, width, 1e-5);
        }
    });
    assert_eq!(across.borrow().len(), 2);
}

#[test]
fn a_product_without_a_matrix_matches_one_with() {
    for (x, intercept) in layouts() {
        let mut scaling = Scaling::learn(&x, None, intercept);
        scaling.columns.iter_mut().step_by(2).for_each(|column| column.shift += 0.5);
        let (matrix, weights) =
            (Matrix::new(&x, &scaling), (0..2 * scaling.terms()).map(noise).collect::<Vec<_>>());
        let expected = matrix.restore(&matrix.times(&weights, 2), 2);
        let found = scaling.times(&x, &weights, 2);
        assert!(
            found.len() == expected.len()
                && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12)
        );
    }
}

#[test]
fn an_operator_matches_dense_arithmetic() {
    let plain = Mat::from_fn(21, 13, |i, j| if (i + j) % 3 == 0 { 0.0 } else { noise(i * 13 + j) });
    let row = |i: usize| (0..13).map(|j| (j, plain[(i, j)])).filter(|&(_, x)| x != 0.0).collect();
    let input: Vec<Pack> = (0..13).map(|j| Pack::from_fn(|lane| noise(j * 8 + lane))).collect();
    let view = |packs: &[Pack]| Mat::from_fn(packs.len(), 8, |i, lane| packs[i][lane]);
    for (_, level) in lanes::paths() {
        let mut output = Pack::zeros(21);
        Operator::new((0..21).rev().map(|i| (i, row(i)))).on_path(level).apply(&input, &mut output);
        assert_close(&view(&output), &(&plain * view(&input)), 1e-14);
    }
}

#[test]
fn weights_count_as_repeated_rows_and_a_constant_has_no_spread() {
    let weighted = mean_and_sd(&Column::dense(vec![1.0, 4.0]), 2, Some(&[2.0, 1.0]));
    assert_eq!(weighted, (2.0, 3.0_f64.sqrt()));
    assert_eq!(mean_and_sd(&Column::indicator(vec![0]), 4, None), (0.25, 0.5));
    assert_eq!(mean_and_sd(&Column::dense(vec![3.7; 99]), 99, None), (3.7, 0.0));
}
