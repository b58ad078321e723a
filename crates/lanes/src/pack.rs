//! One cache line of numbers, and plain arithmetic on it.
//!
//! That arithmetic is for code outside kernels. Inside a dispatched loop the compiler vectorises
//! it across packs, with slow gathers, so kernels load a [`Vector`] first.

use std::ops::{Add, AddAssign, Deref, DerefMut, Mul, Sub};

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use crate::{Real, Vector};

/// Eight `f64` or sixteen `f32`: usually one quantity in each of several chains.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub struct Pack<T: Real = f64>(pub(crate) T::Array);

impl<T: Real> Pack<T> {
    /// Zero in every lane.
    #[inline(always)]
    pub fn zero() -> Self {
        Self(T::Array::default())
    }

    /// `len` packs of zeros.
    pub fn zeros(len: usize) -> Vec<Self> {
        vec![Self::zero(); len]
    }

    /// `value(lane)` in each lane.
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> f64) -> Self {
        let mut pack = Self::zero();
        for (lane, x) in pack.iter_mut().enumerate() {
            *x = T::of(value(lane));
        }
        pack
    }

    /// `x` in every lane.
    #[inline(always)]
    pub fn splat(x: f64) -> Self {
        Self::from_fn(|_| x)
    }

    /// The value in one lane.
    #[inline(always)]
    pub fn at(&self, lane: usize) -> f64 {
        self[lane].wide()
    }

    /// `f` of each lane.
    #[inline(always)]
    pub fn map(&self, mut f: impl FnMut(f64) -> f64) -> Self {
        Self::from_fn(|lane| f(self.at(lane)))
    }

    /// The total over lanes.
    #[inline(always)]
    pub fn sum(&self) -> f64 {
        self.iter().map(|x| x.wide()).sum()
    }

    /// These numbers in registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vector<T, S> {
        Vector(T::Registers::load_array_ref(simd, &self.0))
    }
}

impl<T: Real> Deref for Pack<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.0.as_ref()
    }
}

impl<T: Real> DerefMut for Pack<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.0.as_mut()
    }
}

macro_rules! lanewise {
    ($($operator:ident $method:ident),*) => {$(
        impl<T: Real> $operator for Pack<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                self.iter_mut().zip(other.iter()).for_each(|(x, &y)| *x = (*x).$method(y));
                self
            }
        }

        impl<T: Real> $operator<f64> for Pack<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::splat(other))
            }
        }
    )*};
}

lanewise!(Add add, Sub sub, Mul mul);

impl<T: Real> AddAssign for Pack<T> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// One vector, repeated in every lane.
pub fn splat<T: Real>(values: &[f64]) -> Vec<Pack<T>> {
    values.iter().map(|&x| Pack::splat(x)).collect()
}

/// The vector in one lane.
pub fn lane<T: Real>(packs: &[Pack<T>], lane: usize) -> Vec<f64> {
    packs.iter().map(|pack| pack.at(lane)).collect()
}

/// Equally long vectors, one to a lane. They repeat if there are fewer than lanes.
pub fn gather<T: Real>(vectors: &[impl AsRef<[f64]>]) -> Vec<Pack<T>> {
    let by_lane: Vec<&[f64]> = vectors.iter().map(AsRef::as_ref).cycle().take(T::LANES).collect();
    (0..by_lane[0].len()).map(|index| Pack::from_fn(|lane| by_lane[lane][index])).collect()
}

/// Copies `from` over `to` in the lanes where `mask` is positive.
pub fn blend<T: Real>(mask: Pack<T>, from: &[Pack<T>], to: &mut [Pack<T>]) {
    crate::dispatch!(crate::level(), simd => {
        for (to, from) in to.iter_mut().zip(from) {
            *to = mask.load(simd).if_positive(from.load(simd), to.load(simd)).pack();
        }
    });
}

/// Adds `factor` times each of `from` to `to`.
pub fn add_scaled<T: Real>(to: &mut [Pack<T>], factor: Pack<T>, from: &[Pack<T>]) {
    crate::dispatch!(crate::level(), simd => {
        for (to, from) in to.iter_mut().zip(from) {
            *to = from.load(simd).mul_add(factor.load(simd), to.load(simd)).pack();
        }
    });
}
