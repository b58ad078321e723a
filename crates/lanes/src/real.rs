//! The two precisions that kernels are written for.

use std::fmt::Debug;
use std::ops::AddAssign;

use fearless_simd::prelude::*;
use fearless_simd::{SimdFloatElement, f32x16, f64x8, u32x16, u64x8};

use crate::Mirrored;

/// `f64`, for every reported number, or `f32`, for the forces inside a trajectory.
pub trait Real: SimdFloatElement + AddAssign + Send + Sync + 'static {
    /// How many fit in a [`Pack`](crate::Pack).
    const LANES: usize;
    /// Whether this is `f64`.
    const PRECISE: bool;
    /// The bits of the mantissa.
    const MANTISSA: u32;
    /// The bias of the exponent.
    const BIAS: f64;
    /// A pack's numbers.
    type Array: Copy + Debug + Default + PartialEq + Send + Sync + AsRef<[Self]> + AsMut<[Self]>;
    /// A pack's numbers in registers.
    type Registers<S: Simd>: SimdFloat<S, Element = Self, Array = Self::Array>;

    /// The nearest value to `x`.
    fn of(x: f64) -> Self;
    /// This value as an `f64`.
    fn wide(self) -> f64;
    /// The copy of `values` in this precision.
    fn view(values: &Mirrored) -> &[Self];
    /// The `part`th run of eight lanes, as `f64`.
    fn widen<S: Simd>(x: Self::Registers<S>, part: usize) -> f64x8<S>;
    /// Moves the low bits of the mantissa into the exponent.
    fn raise<S: Simd>(x: Self::Registers<S>) -> Self::Registers<S>;
    /// Splits a positive normal number into a factor in [√½, √2) and a power of two.
    fn decompose<S: Simd>(x: Self::Registers<S>) -> (Self::Registers<S>, Self::Registers<S>);
}

macro_rules! real {
    ($float:ident, $registers:ident, $bits:ident, $lanes:literal, $view:ident, $widen:ident) => {
        impl Real for $float {
            const LANES: usize = $lanes;
            const PRECISE: bool = $lanes == 8;
            const MANTISSA: u32 = $float::MANTISSA_DIGITS - 1;
            const BIAS: f64 = ($float::MAX_EXP - 1) as f64;
            type Array = [$float; $lanes];
            type Registers<S: Simd> = $registers<S>;

            #[inline(always)]
            fn of(x: f64) -> Self {
                x as _
            }

            #[inline(always)]
            fn wide(self) -> f64 {
                self as _
            }

            #[inline(always)]
            fn view(values: &Mirrored) -> &[Self] {
                values.$view()
            }

            #[inline(always)]
            fn widen<S: Simd>(x: $registers<S>, part: usize) -> f64x8<S> {
                $widen(x, part)
            }

            #[inline(always)]
            fn raise<S: Simd>(x: $registers<S>) -> $registers<S> {
                (x.bitcast::<$bits<S>>() << Self::MANTISSA).bitcast()
            }

            #[inline(always)]
            fn decompose<S: Simd>(x: $registers<S>) -> ($registers<S>, $registers<S>) {
                let low = std::$float::consts::FRAC_1_SQRT_2.to_bits();
                let bits = x.bitcast::<$bits<S>>() + ($float::to_bits(1.0) - low);
                let factor = (bits & ((1 << Self::MANTISSA) - 1)) + low;
                // An integer placed in the mantissa of 2^MANTISSA converts without an instruction for it.
                let carrier = (1_u64 << Self::MANTISSA) as $float;
                let biased: $registers<S> =
                    ((bits >> Self::MANTISSA) | carrier.to_bits()).bitcast();
                (factor.bitcast(), biased - (carrier + Self::of(Self::BIAS)))
            }
        }
    };
}

#[inline(always)]
fn whole<S: Simd>(x: f64x8<S>, _: usize) -> f64x8<S> {
    x
}

#[inline(always)]
fn half<S: Simd>(x: f32x16<S>, part: usize) -> f64x8<S> {
    let (low, high) = x.widen();
    if part == 0 { low } else { high }
}

real!(f64, f64x8, u64x8, 8, wide, whole);
real!(f32, f32x16, u32x16, 16, narrow, half);
