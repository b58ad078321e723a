//! A fixed linear map applied to a batch of vectors: a preconditioner, a prior, a change of units.

use faer::MatRef;
use lanes::{Level, Mirrored, Pack, Real, Simd, Vector, dispatch};

const TILE: usize = 8;

/// The nonzero entries of a row, as column and value.
pub type SparseRow = Vec<(usize, f64)>;

/// A matrix stored in tiles of eight rows, each keeping only the columns that it uses. Dense,
/// triangular, block-diagonal and sparse maps all cost about what their entries do.
#[derive(Debug)]
pub struct Operator {
    level: Level,
    rows: Vec<u32>,
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Mirrored,
}

impl Operator {
    /// A map from numbered rows. Rows that share columns should come together.
    pub fn new(rows: impl IntoIterator<Item = (usize, SparseRow)>) -> Self {
        let (mut numbers, mut starts, mut columns, mut values) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        // Where each column last stood in `columns`.
        let mut places: Vec<Option<usize>> = Vec::new();
        let mut tile_start = 0;
        for (at, (number, entries)) in rows.into_iter().enumerate() {
            if at % TILE == 0 {
                tile_start = columns.len();
                starts.push(tile_start);
            }
            numbers.push(number as u32);
            for (column, value) in entries {
                places.resize(places.len().max(column + 1), None);
                let place =
                    places[column].filter(|&place| place >= tile_start).unwrap_or_else(|| {
                        columns.push(column as u32);
                        values.extend([0.0; TILE]);
                        columns.len() - 1
                    });
                places[column] = Some(place);
                values[place * TILE + at % TILE] += value;
            }
        }
        starts.push(columns.len());
        Self {
            level: lanes::level(),
            rows: numbers,
            starts,
            columns,
            values: Mirrored::new(&values),
        }
    }

    /// A map with the entries of `matrix`.
    pub fn dense(matrix: MatRef<f64>) -> Self {
        Self::new(
            matrix.row_iter().map(|row| row.iter().copied().enumerate().collect()).enumerate(),
        )
    }

    /// The same map, applied on the given vector path.
    pub fn on_path(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The multiplications in one application.
    pub fn work(&self) -> usize {
        self.columns.len() * TILE
    }

    /// Sets each of this map's rows of `output` to that row times `input`.
    pub fn apply<T: Real>(&self, input: &[Pack<T>], output: &mut [Pack<T>]) {
        dispatch!(self.level, simd => self.apply_on(simd, input, output));
    }

    #[inline(always)]
    fn apply_on<T: Real, S: Simd>(&self, simd: S, input: &[Pack<T>], output: &mut [Pack<T>]) {
        if Vector::<T, S>::IS_ONE_REGISTER {
            self.apply_in_runs::<T, S, TILE>(simd, input, output);
        } else {
            self.apply_in_runs::<T, S, { TILE / 2 }>(simd, input, output);
        }
    }

    #[inline(always)]
    fn apply_in_runs<T: Real, S: Simd, const N: usize>(
        &self,
        simd: S,
        input: &[Pack<T>],
        output: &mut [Pack<T>],
    ) {
        let values = T::view(&self.values).as_chunks::<TILE>().0;
        for (rows, &[start, end]) in self.rows.chunks(TILE).zip(self.starts.array_windows()) {
            for (run, rows) in rows.chunks(N).enumerate().take(TILE / N) {
                let mut sums = [Vector::zero(simd); N];
                for (&column, values) in self.columns[start..end].iter().zip(&values[start..end]) {
                    let x = input[column as usize].load(simd);
                    for (k, sum) in sums.iter_mut().enumerate() {
                        *sum = Vector::splat(simd, values[run * N % TILE + k]).mul_add(x, *sum);
                    }
                }
                for (k, sum) in sums.iter().enumerate() {
                    if let Some(&row) = rows.get(k) {
                        output[row as usize] = sum.pack();
                    }
                }
            }
        }
    }
}
