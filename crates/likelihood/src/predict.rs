//! Linear outputs for new rows under many parameter vectors.

use design::{BLOCK_ROWS, Matrix, Spread};
use lanes::{Pack, Real};
use rayon::prelude::*;

use crate::{Family, Model};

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
        model.predict(&matrix.block(block, Spread::Chains), theta, &mut scratch);
        visit(batch, &mut scratch);
    }
}

pub(crate) fn batches(thetas: &[&[f64]]) -> Vec<Vec<Pack>> {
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

/// Each source row's mean outputs, summed over parameter vectors. `offset` takes a source row.
pub fn sum_responses(
    model: &dyn Model,
    matrix: &Matrix,
    family: Family,
    thetas: &[&[f64]],
    offset: impl Fn(usize) -> f64 + Sync,
) -> Vec<f64> {
    let (batches, outputs) = (batches(thetas), family.outputs());
    let sum_block = |block: usize| {
        let rows = matrix.block(block, Spread::Chains).rows();
        let offsets: Vec<f64> = rows.map(|row| offset(matrix.source_row(row))).collect();
        let shifted = offsets.iter().any(|&offset| offset != 0.0);
        let mut sums = Pack::<f64>::zeros(offsets.len() * outputs);
        for_each_batch(model, matrix, block, &batches, |batch, packs| {
            let packs = &mut packs[..sums.len()];
            if shifted {
                (0..).zip(&mut *packs).for_each(|(at, eta)| *eta = *eta + offsets[at / outputs]);
            }
            family.to_means(matrix.level(), packs);
            let live = Pack::from_fn(|lane| f64::from(batch * f64::LANES + lane < thetas.len()));
            lanes::add_scaled(&mut sums, live, packs);
        });
        sums.iter().map(Pack::sum).collect::<Vec<_>>()
    };
    let sums: Vec<f64> = matrix.all_blocks().into_par_iter().flat_map_iter(sum_block).collect();
    matrix.restore(&sums, outputs)
}
