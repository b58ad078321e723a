//! Polynomial exp and log: good to a few units in the last place in `f64`, and to 1e-5 in `f32`.

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::Simd;

use crate::{Real, Vector};

/// ln 2 with its low bits cleared, so that its product with any exponent is exact.
const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() >> 21 << 21);
/// What the true ln 2 has beyond `LN_2_HIGH`.
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

const INVERSE_FACTORIALS: [f64; 13] = {
    let mut terms = [1.0; 13];
    let mut k = 1;
    while k < terms.len() {
        terms[k] = terms[k - 1] / k as f64;
        k += 1;
    }
    terms
};

impl<T: Real, S: Simd> Vector<T, S> {
    /// eˣ. Beyond ±700 (±60 in `f32`) it levels off, so it neither overflows nor turns subnormal.
    #[inline(always)]
    pub fn exp(self) -> Self {
        let (limit, degree) = if T::PRECISE { (700.0, 12) } else { (60.0, 5) };
        let x = self.constant(limit).min(self.constant(-limit).max(self));
        // Adding this rounds to a whole number, and leaves it in the low bits as a biased exponent.
        let rounder = x.constant(1.5 * (1_u64 << T::MANTISSA) as f64 + T::BIAS);
        let biased = x.mul_add(x.constant(LOG2_E), rounder);
        let power = biased - rounder;
        let rest = if T::PRECISE {
            power.mul_add(x.constant(-LN_2_LOW), power.mul_add(x.constant(-LN_2_HIGH), x))
        } else {
            power.mul_add(x.constant(-LN_2), x)
        };
        // Odd and even powers are summed apart, which halves the chain of steps that wait on each other.
        let (terms, square) = (&INVERSE_FACTORIALS[2..=degree], rest * rest);
        let mut halves = [x.constant(terms[degree - 2]), x.constant(terms[degree - 3])];
        for (at, &coefficient) in terms[..degree - 3].iter().rev().enumerate() {
            halves[at % 2] = halves[at % 2].mul_add(square, x.constant(coefficient));
        }
        let (even, odd) = (halves[degree % 2], halves[1 - degree % 2]);
        let series = odd.mul_add(rest, even).mul_add(square, rest) + 1.0;
        series * Self(T::raise(biased.0))
    }

    /// The natural logarithm of a positive normal number; NaN for an infinite one.
    #[inline(always)]
    pub fn ln(self) -> Self {
        let (factor, power) = T::decompose(self.0);
        let ratio = (Self(factor) - 1.0) / (Self(factor) + 1.0);
        let mut series = self * 0.0;
        for k in (0..if T::PRECISE { 11 } else { 4 }).rev() {
            series = series.mul_add(ratio * ratio, self.constant(2.0 / f64::from(2 * k + 1)));
        }
        Self(power).mul_add(self.constant(LN_2), series * ratio)
    }

    /// The logistic function, 1 / (1 + e⁻ˣ).
    #[inline(always)]
    pub fn sigmoid(self) -> Self {
        self.constant(1.0) / ((-self).exp() + 1.0)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Pack, Real, dispatch, paths};

    fn worst_errors<T: Real>(level: crate::Level, range: f64) -> (f64, f64) {
        let (mut exp_error, mut ln_error) = (0.0_f64, 0.0_f64);
        for step in 0..2000 {
            let x = Pack::<T>::from_fn(|lane| {
                range * f64::sin((step * T::LANES + lane) as f64).powi(3)
            });
            let exp = dispatch!(level, simd => x.load(simd).exp().pack());
            let ln = dispatch!(level, simd => exp.load(simd).ln().pack());
            for lane in 0..T::LANES {
                exp_error = exp_error.max((exp.at(lane) / x.at(lane).exp() - 1.0).abs());
                let exact = exp.at(lane).ln();
                ln_error = ln_error.max((ln.at(lane) - exact).abs() / exact.abs().max(1e-300));
            }
        }
        (exp_error, ln_error)
    }

    #[test]
    fn exp_and_ln_match_the_standard_library_on_every_path() {
        for (name, level) in paths() {
            let (exp, ln) = worst_errors::<f64>(level, 700.0);
            assert!(exp < 1e-15 && ln < 1e-15, "{name}: {exp:e}, {ln:e}");
            let (exp, ln) = worst_errors::<f32>(level, 60.0);
            assert!(exp < 1e-5 && ln < 1e-5, "{name}: {exp:e}, {ln:e}");
        }
    }

    #[test]
    fn sigmoid_stays_a_probability_at_the_extremes() {
        let x = [f64::NEG_INFINITY, -1e300, -800.0, 0.0, 40.0, 800.0, 1e300, f64::INFINITY];
        for (name, level) in paths() {
            let p = dispatch!(level, simd => Pack::<f64>::from_fn(|lane| x[lane]).load(simd).sigmoid().pack());
            assert!(p[..3].iter().all(|&p| p > 0.0 && p < 1e-300), "{name}");
            assert_eq!(p[3..], [0.5, 1.0, 1.0, 1.0, 1.0], "{name}");
        }
    }
}
