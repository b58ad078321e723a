//! Autocovariances averaged over chains, computed only as far as they are asked for.

use realfft::RealFftPlanner;

use super::{chain_length, fast_sum};

/// Up to this lag a dot product for each is cheaper than a Fourier transform for all.
const DIRECT_LAGS: usize = 32;

/// Equally long chains, each centred on its own mean. Its buffers are reused between loads.
#[derive(Default)]
pub(super) struct Centred {
    length: usize,
    means: Vec<f64>,
    /// Zeros follow each chain, so that one dot product covers a lag in all of them.
    padded: Vec<f64>,
    covariances: Vec<f64>,
    planner: Option<RealFftPlanner<f64>>,
}

impl Centred {
    /// Takes `transform` of each draw of the chains, which must all be `length` long.
    pub(super) fn load<'a>(
        &mut self,
        chains: impl Iterator<Item = &'a [f64]>,
        length: usize,
        transform: impl Fn(f64) -> f64,
    ) -> &mut Self {
        self.length = length;
        self.means.clear();
        self.padded.clear();
        self.covariances.clear();
        lanes::dispatch!(lanes::level(), _simd => {
            for chain in chains {
                let start = self.padded.len();
                self.padded.resize(start + length + DIRECT_LAGS, 0.0);
                // Measuring from the first draw centres a constant chain on exactly zero.
                let first = transform(chain[0]);
                let shift = fast_sum(chain.iter().map(|&x| transform(x) - first)) / length as f64;
                for (centred, &x) in self.padded[start..].iter_mut().zip(chain) {
                    *centred = transform(x) - first - shift;
                }
                self.means.push(first + shift);
            }
        });
        self
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }

    pub(super) fn means(&self) -> &[f64] {
        &self.means
    }

    pub(super) fn draws(&self) -> f64 {
        (self.length * self.means.len()) as f64
    }

    /// The mean over chains of the autocovariance at a lag below their length, with that divisor.
    pub(super) fn covariance(&mut self, lag: usize) -> f64 {
        if lag > DIRECT_LAGS && lag >= self.covariances.len() {
            self.transform_all_lags();
        }
        for next in self.covariances.len()..=lag {
            let pairs = self.padded.iter().zip(&self.padded[next..]);
            let sum = lanes::dispatch!(lanes::level(), _simd => {
                fast_sum(pairs.map(|(a, &b)| a.algebraic_mul(b)))
            });
            self.covariances.push(sum / self.draws());
        }
        self.covariances[lag]
    }

    /// Adds up the chains' power spectra, so that one inverse transform serves them all.
    fn transform_all_lags(&mut self) {
        let size = (2 * self.length).next_power_of_two();
        let planner = self.planner.get_or_insert_with(RealFftPlanner::new);
        let (forward, inverse) = (planner.plan_fft_forward(size), planner.plan_fft_inverse(size));
        let (mut signal, mut scratch) = (forward.make_input_vec(), forward.make_scratch_vec());
        let (mut spectrum, mut power) = (forward.make_output_vec(), forward.make_output_vec());
        for chain in self.padded.chunks(self.length + DIRECT_LAGS) {
            signal[..self.length].copy_from_slice(&chain[..self.length]);
            signal[self.length..].fill(0.0);
            forward
                .process_with_scratch(&mut signal, &mut spectrum, &mut scratch)
                .expect("the plan made these buffers");
            power.iter_mut().zip(&spectrum).for_each(|(power, z)| power.re += z.norm_sqr());
        }
        inverse.process(&mut power, &mut signal).expect("a power spectrum is real");
        let scale = size as f64 * self.draws();
        self.covariances = signal[..self.length].iter().map(|sum| sum / scale).collect();
    }
}

/// The autocorrelation within chains at lags 0 to `lags`, or as far as the chains reach.
///
/// It is empty when undefined: for draws that are not finite, never move or make unequal chains.
pub fn autocorrelation(draws: &[f64], chains: usize, lags: usize) -> Vec<f64> {
    let Some(length) = chain_length(draws.len(), chains) else { return Vec::new() };
    let mut centred = Centred::default();
    let variance = centred.load(draws.chunks(length), length, |x| x).covariance(0);
    if !variance.is_normal() {
        return Vec::new();
    }
    (0..=lags.min(length - 1)).map(|lag| centred.covariance(lag) / variance).collect()
}
