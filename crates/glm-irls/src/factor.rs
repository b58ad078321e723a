//! A Cholesky factorisation that sets aside each column that depends on earlier ones.

use design::SparseRow;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::ldlt::factor::{
    LdltError, LdltRegularization, cholesky_in_place, cholesky_in_place_scratch,
};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Mat, Par};
use likelihood::dot;

/// A column depends on earlier ones when they explain all but this share of its sum of squares.
const DEPENDENT_SHARE: f64 = 1e-11;
/// Put in place of a dependent column's pivot, this removes the column from every solve.
const HUGE_PIVOT: f64 = 1e100;

/// The factor of a positive semi-definite matrix scaled to a unit diagonal.
pub(crate) struct Factor {
    lower: Mat<f64>,
    inverse_scales: Vec<f64>,
    /// The columns set aside, ascending.
    pub(crate) dependent: Vec<usize>,
}

/// The Cholesky factor with small pivots replaced, or the column at which it overflowed.
fn factorise(mut lower: Mat<f64>) -> Result<Mat<f64>, usize> {
    let size = lower.nrows();
    // faer's LLᵀ leaves a replaced pivot off the diagonal, so this goes by way of LDLᵀ.
    let positive = vec![1; size];
    let regularization = LdltRegularization {
        dynamic_regularization_signs: Some(&positive),
        dynamic_regularization_delta: HUGE_PIVOT,
        dynamic_regularization_epsilon: DEPENDENT_SHARE,
    };
    let mut memory =
        MemBuffer::new(cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
    cholesky_in_place(
        lower.as_mut(),
        regularization,
        Par::Seq,
        MemStack::new(&mut memory),
        Default::default(),
    )
    .map_err(|LdltError::ZeroPivot { index }| index)?;
    for column in 0..size {
        let entries = &mut lower.col_as_slice_mut(column)[column..];
        let root = std::mem::replace(&mut entries[0], 1.0).sqrt();
        entries.iter_mut().for_each(|x| *x *= root);
    }
    Ok(lower)
}

impl Factor {
    pub(crate) fn new(matrix: Mat<f64>) -> Self {
        let size = matrix.nrows();
        let inverse_scale = |j: usize| {
            Some(matrix[(j, j)]).filter(|x| x.is_normal()).map_or(0.0, |x| x.abs().sqrt().recip())
        };
        let inverse_scales: Vec<f64> = (0..size).map(inverse_scale).collect();
        let attempt = |ridge: f64| {
            let mut lower = Mat::zeros(size, size);
            for (column, &right) in inverse_scales.iter().enumerate() {
                let scaled = matrix
                    .col_as_slice(column)
                    .iter()
                    .zip(&inverse_scales)
                    .map(|(x, left)| x * left * right);
                for (entry, x) in lower.col_as_slice_mut(column).iter_mut().zip(scaled).skip(column)
                {
                    *entry = if x.is_finite() { x.clamp(-1.0, 1.0) } else { 0.0 };
                }
                lower[(column, column)] += ridge;
            }
            factorise(lower)
        };
        let is_replaced = |lower: &Mat<f64>, j: usize| lower[(j, j)] >= HUGE_PIVOT.sqrt() / 2.0;
        // When nearly every row is fitted perfectly, the information is mostly rounding error and
        // can overflow. A ridge then leaves a usable preconditioner; the last always succeeds.
        let (lower, broke_at) = match attempt(0.0) {
            Ok(lower) => (lower, None),
            Err(column) => {
                let ridged = [1e-6, 1e-2, size as f64 + 1.0]
                    .into_iter()
                    .find_map(|ridge| attempt(ridge).ok());
                (ridged.expect("a diagonally dominant matrix has a factor"), Some(column))
            }
        };
        let dependent =
            (0..size).filter(|&j| is_replaced(&lower, j) || broke_at == Some(j)).collect();
        Self { lower, inverse_scales, dependent }
    }

    /// The solution that is zero in the dependent columns.
    pub(crate) fn solve(&self, right: &[f64]) -> Vec<f64> {
        let mut x: Vec<f64> =
            right.iter().zip(&self.inverse_scales).map(|(x, scale)| x * scale).collect();
        lanes::dispatch!(lanes::level(), _ => {
            for j in 0..x.len() {
                let column = &self.lower.col_as_slice(j)[j..];
                let solved = x[j] / column[0];
                x[j..].iter_mut().zip(column).for_each(|(x, entry)| *x -= solved * entry);
                x[j] = solved;
            }
        });
        self.back_substitute(x)
    }

    /// Solves the transposed leading triangle that has the size of `x`, and undoes the scaling.
    fn back_substitute(&self, mut x: Vec<f64>) -> Vec<f64> {
        lanes::dispatch!(lanes::level(), _ => {
            for j in (0..x.len()).rev() {
                let column = &self.lower.col_as_slice(j)[j..];
                x[j] = (x[j] - dot(&column[1..], &x[j + 1..])) / column[0];
            }
        });
        x.iter_mut().zip(&self.inverse_scales).for_each(|(x, scale)| *x *= scale);
        x
    }

    pub(crate) fn inverse(&self) -> Mat<f64> {
        let size = self.lower.nrows();
        let (mut root, mut inverse) = (Mat::zeros(size, size), Mat::zeros(size, size));
        invert_lower_triangular(root.as_mut(), self.lower.as_ref(), Par::Seq);
        let (lower, upper) = (BlockStructure::TriangularLower, BlockStructure::TriangularUpper);
        matmul(
            &mut inverse,
            lower,
            Accum::Replace,
            root.transpose(),
            upper,
            &root,
            lower,
            1.0,
            Par::Seq,
        );
        for column in 0..size {
            for row in column..size {
                inverse[(row, column)] *= self.inverse_scales[row] * self.inverse_scales[column];
                inverse[(column, row)] = inverse[(row, column)];
            }
        }
        inverse
    }

    /// The log determinant, when no column is dependent.
    pub(crate) fn ln_determinant(&self) -> f64 {
        self.inverse_scales
            .iter()
            .enumerate()
            .map(|(j, scale)| 2.0 * (self.lower[(j, j)] / scale).ln())
            .sum()
    }

    /// An upper triangular R with RᵀR equal to the matrix, and zero rows for dependent columns.
    pub(crate) fn root(&self) -> Mat<f64> {
        let size = self.lower.nrows();
        let kept = |row: usize, column: usize| {
            row <= column
                && self.dependent.binary_search(&row).is_err()
                && self.inverse_scales[column] > 0.0
        };
        Mat::from_fn(size, size, |row, column| {
            if kept(row, column) {
                self.lower[(column, row)] / self.inverse_scales[column]
            } else {
                0.0
            }
        })
    }

    /// The combination of earlier columns that equals a dependent one.
    pub(crate) fn combination(&self, column: usize) -> SparseRow {
        let scale = self.inverse_scales[column];
        if scale == 0.0 {
            return SparseRow::new();
        }
        let shares = self
            .back_substitute((0..column).map(|earlier| self.lower[(column, earlier)]).collect());
        let matters =
            |&(earlier, share): &(usize, f64)| share.abs() > 1e-7 * self.inverse_scales[earlier];
        shares
            .into_iter()
            .enumerate()
            .filter(matters)
            .map(|(earlier, share)| (earlier, share / scale))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matrix_that_is_all_rounding_error_still_gives_finite_steps() {
        let entry = |a: usize, b: usize| match (a / 2 == b / 2, a == b) {
            (_, true) => 1.0,
            (true, _) => 1.0 - 1e-10,
            _ => ((a * b + a + b) as f64).sin(),
        };
        for scale in [1.0, 1e-300, 1e300] {
            let off_scale = |a, b| if a == b { 1.0 } else { scale };
            let factor = Factor::new(Mat::from_fn(200, 200, |a, b| entry(a, b) * off_scale(a, b)));
            assert!(factor.solve(&[1.0; 200]).iter().all(|x| x.is_finite()), "{scale}");
            assert_eq!(factor.dependent.is_empty(), scale < 1.0);
        }
    }

    #[test]
    fn dependent_columns_are_found_across_the_blocks_of_a_large_matrix() {
        let mut x = Mat::from_fn(400, 300, |row, column| {
            ((row * row + 7 * column * (row + column)) as f64).sin()
        });
        for row in 0..400 {
            (x[(row, 5)], x[(row, 130)]) = (0.0, 2.0 * x[(row, 3)] - x[(row, 100)]);
        }
        let gram = x.transpose() * &x;
        let factor = Factor::new(gram.clone());
        assert_eq!(factor.dependent, [5, 130]);
        let [(3, twice), (100, less)] = factor.combination(130)[..] else {
            panic!("wrong columns")
        };
        assert!((twice - 2.0).abs() < 1e-10 && (less + 1.0).abs() < 1e-10);
        assert!((factor.root().transpose() * factor.root() - &gram).norm_max() < 1e-9);
        assert!((&gram * factor.inverse() * &gram - &gram).norm_max() < 1e-8);
    }
}
