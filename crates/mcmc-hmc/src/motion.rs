//! The evidence on which warm-up sets the trajectory length.

use lanes::Pack;

/// How far each monitored quantity jumps, against how far it spreads.
pub(crate) struct Motion {
    last: Vec<(Vec<Pack>, usize)>,
    origins: Vec<f64>,
    /// For each quantity: the sums of its offsets from the origin, their squares, and its squared jumps.
    sums: Vec<[Pack; 3]>,
    count: f64,
}

impl Motion {
    /// Starts from each eight chains' quantities, with the number of lanes in use.
    pub(crate) fn new(first: Vec<(Vec<Pack>, usize)>) -> Self {
        let origins = lanes::lane(&first[0].0, 0);
        Self { sums: vec![[Pack::zero(); 3]; origins.len()], origins, last: first, count: 0.0 }
    }

    pub(crate) fn add(&mut self, next: Vec<(Vec<Pack>, usize)>) {
        for ((before, _), (after, chains)) in self.last.iter().zip(&next) {
            let live = Pack::from_fn(|lane| f64::from(lane < *chains));
            for (at, [offsets, squares, jumps]) in self.sums.iter_mut().enumerate() {
                let (offset, jump) =
                    ((after[at] - self.origins[at]) * live, (after[at] - before[at]) * live);
                (*offsets, *squares, *jumps) =
                    (*offsets + offset, *squares + offset * offset, *jumps + jump * jump);
            }
            self.count += *chains as f64;
        }
        self.last = next;
    }

    /// One less the largest lag-one autocorrelation.
    pub(crate) fn slowest(&self) -> f64 {
        let ratio = |[offsets, squares, jumps]: &[Pack; 3]| {
            0.5 * jumps.sum() / (squares.sum() - offsets.sum().powi(2) / self.count)
        };
        self.sums.iter().map(ratio).fold(2.0, f64::min)
    }
}
