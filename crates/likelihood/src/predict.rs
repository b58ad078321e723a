//! Linear outputs for new rows under many parameter vectors.

use design::{BLOCK_ROWS, Matrix, Spread};
use lanes::{Pack, Real};
use rayon::prelude::*;

use crate::{Family, Layers, Model};

/// Calls `visit(batch, outputs)` with one block's outputs under each batch of eight parameter vectors.
fn for_each_batch(
    model: &dyn Model,
    matrix: &Matrix,
    block: usize,
    batches: &[Vec<Pack>],
    mut visit: impl FnMut(usize, &mut [Pack]),
) {
    let mut scratch = Pack::zeros(model.scratch());
    for (batch, theta) in batches.iter().enumerate() {
        Layers::<f64>::forward(model, &matrix.block(block, Spread::Chains), theta, &mut scratch);
        visit(batch, &mut scratch);
    }
}

fn batches(thetas: &[&[f64]]) -> Vec<Vec<Pack>> {
    thetas.chunks(f64::LANES).map(lanes::gather).collect()
}

/// Runs `per_block` on every block in parallel, and puts its rows' results in source order.
fn map_blocks<R: Send>(
    matrix: &Matrix,
    per_block: impl Fn(usize) -> Vec<R> + Sync + Send,
) -> Vec<R> {
    let blocks: Vec<Vec<R>> = matrix.all_blocks().into_par_iter().map(per_block).collect();
    let mut results: Vec<Option<R>> = (0..matrix.rows()).map(|_| None).collect();
    for (row, result) in blocks.into_iter().flatten().enumerate() {
        results[matrix.source_row(row)] = Some(result);
    }
    results.into_iter().flatten().collect()
}

/// `summarise(row, outputs)` for each source row, with the outputs as parameter vector, then output.
pub fn map_outputs<R: Send>(
    model: &dyn Model,
    matrix: &Matrix,
    outputs: usize,
    thetas: &[&[f64]],
    summarise: impl Fn(usize, &mut [f64]) -> R + Sync,
) -> Vec<R> {
    let batches = batches(thetas);
    let stride = batches.len() * f64::LANES * outputs;
    map_blocks(matrix, |block| {
        let mut eta = vec![0.0; BLOCK_ROWS * stride];
        for_each_batch(model, matrix, block, &batches, |batch, packs| {
            for (eta, packs) in eta.chunks_mut(stride).zip(packs.chunks(outputs)) {
                let eta = &mut eta[batch * f64::LANES * outputs..][..f64::LANES * outputs];
                for (output, pack) in packs.iter().enumerate() {
                    (0..f64::LANES).for_each(|lane| eta[lane * outputs + output] = pack[lane]);
                }
            }
        });
        let rows = matrix.block(block, Spread::Chains).rows().zip(eta.chunks_mut(stride));
        rows.map(|(row, eta)| summarise(matrix.source_row(row), &mut eta[..thetas.len() * outputs]))
            .collect()
    })
}

/// Mean outputs totalled two ways, as source row, then output, and as parameter vector, then
/// output. The first is a plain sum over parameter vectors; the second sums over rows by `weight`.
/// `offset` and `weight` take a source row.
pub fn sum_responses(
    model: &dyn Model,
    matrix: &Matrix,
    family: Family,
    thetas: &[&[f64]],
    offset: impl Fn(usize) -> f64 + Sync,
    weight: impl Fn(usize) -> f64 + Sync,
) -> (Vec<f64>, Vec<f64>) {
    let (batches, outputs) = (batches(thetas), family.outputs());
    let live: Vec<Pack> = (0..batches.len())
        .map(|batch| Pack::from_fn(|lane| f64::from(batch * f64::LANES + lane < thetas.len())))
        .collect();
    let sum_part = |blocks: std::ops::Range<usize>| {
        let (mut by_row, mut by_theta) = (Vec::new(), Pack::<f64>::zeros(batches.len() * outputs));
        for block in blocks {
            let sources =
                matrix.block(block, Spread::Chains).rows().map(|row| matrix.source_row(row));
            let rows: Vec<_> = sources.map(|row| (offset(row), weight(row))).collect();
            let shifted = rows.iter().any(|&(offset, _)| offset != 0.0);
            let mut sums = Pack::<f64>::zeros(rows.len() * outputs);
            for_each_batch(model, matrix, block, &batches, |batch, packs| {
                let packs = &mut packs[..sums.len()];
                if shifted {
                    packs
                        .iter_mut()
                        .enumerate()
                        .for_each(|(at, eta)| *eta = *eta + rows[at / outputs].0);
                }
                family.to_means(matrix.level(), packs);
                lanes::dispatch!(matrix.level(), simd => {
                    for ((means, sums), &(_, weight)) in packs.chunks(outputs).zip(sums.chunks_mut(outputs)).zip(&rows) {
                        for ((&mean, sum), total) in means.iter().zip(sums).zip(&mut by_theta[batch * outputs..]) {
                            *sum = mean.load(simd).mul_add(live[batch].load(simd), sum.load(simd)).pack();
                            *total = (mean.load(simd) * weight + total.load(simd)).pack();
                        }
                    }
                });
            });
            by_row.extend(sums.iter().map(Pack::sum));
        }
        (by_row, by_theta)
    };
    let parts: Vec<(Vec<f64>, Vec<Pack>)> = matrix
        .parts(model.work(matrix) * batches.len(), thetas.len())
        .into_par_iter()
        .map(sum_part)
        .collect();
    let by_row: Vec<f64> = parts.iter().flat_map(|(by_row, _)| by_row).copied().collect();
    let total = |theta: usize, output: usize| {
        parts
            .iter()
            .map(|(_, sums)| sums[theta / f64::LANES * outputs + output][theta % f64::LANES])
            .sum::<f64>()
    };
    let by_theta =
        (0..thetas.len() * outputs).map(|at| total(at / outputs, at % outputs)).collect();
    (matrix.restore(&by_row, outputs), by_theta)
}
