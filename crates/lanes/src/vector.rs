//! A pack in registers. Everything here must inline into a dispatched kernel.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;

use crate::{Pack, Real};

/// The lanes of a [`Pack`] in the registers of vector path `S`.
#[derive(Clone, Copy, Debug)]
pub struct Vector<T: Real, S: Simd>(pub(crate) T::Registers<S>);

impl<T: Real, S: Simd> Vector<T, S> {
    /// Whether a vector is one register, so that a kernel can hold eight running sums.
    pub const IS_ONE_REGISTER: bool = <S::f64s as SimdBase<S>>::LEN == 8;

    /// Zero in every lane.
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, T::of(0.0))
    }

    /// `x` in every lane.
    #[inline(always)]
    pub fn splat(simd: S, x: T) -> Self {
        Self(T::Registers::splat(simd, x))
    }

    /// The first [`Real::LANES`] of `values`.
    #[inline(always)]
    pub fn read(simd: S, values: &[T]) -> Self {
        Self(T::Registers::from_slice(simd, &values[..T::LANES]))
    }

    /// `x` in every lane, on the same path as `self`.
    #[inline(always)]
    pub fn constant(self, x: f64) -> Self {
        Self::splat(self.0.token(), T::of(x))
    }

    /// These numbers at rest.
    #[inline(always)]
    pub fn pack(self) -> Pack<T> {
        Pack(self.0.to_array())
    }

    /// The `part`th run of eight lanes, as `f64`.
    #[inline(always)]
    pub fn widen(self, part: usize) -> Vector<f64, S> {
        Vector(T::widen(self.0, part))
    }

    /// `self * factor + addend`, fused where the processor can.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(self.0.mul_add(factor.0, addend.0))
    }

    /// The lanes of `self` and `other` taken alternately, over two vectors.
    #[inline(always)]
    pub fn interleave(self, other: Self) -> (Self, Self) {
        let (low, high) = self.0.interleave(other.0);
        (Self(low), Self(high))
    }

    /// The total over lanes.
    #[inline(always)]
    pub fn sum(self) -> T {
        self.0.reduce_sum()
    }

    /// The absolute value.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// The square root.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    /// The larger value; either one where a lane is NaN.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    /// The smaller value; either one where a lane is NaN.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// `then` in the lanes where `self` is above zero, and `otherwise` in the rest.
    #[inline(always)]
    pub fn if_positive(self, then: Self, otherwise: Self) -> Self {
        Self(self.0.simd_gt(self.constant(0.0).0).select(then.0, otherwise.0))
    }

    /// 1 in the lanes that equal `x`, and 0 in the rest.
    #[inline(always)]
    pub fn indicates(self, x: f64) -> Self {
        Self(self.0.simd_eq(self.constant(x).0).select(self.constant(1.0).0, self.constant(0.0).0))
    }
}

macro_rules! lanewise {
    ($($operator:ident $method:ident),*) => {$(
        impl<T: Real, S: Simd> $operator for Vector<T, S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl<T: Real, S: Simd> $operator<f64> for Vector<T, S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(self.constant(other))
            }
        }
    )*};
}

lanewise!(Add add, Sub sub, Mul mul, Div div);

impl<T: Real, S: Simd> Neg for Vector<T, S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}
