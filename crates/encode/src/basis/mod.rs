//! One numeric variable as several columns: polynomials and natural splines.

mod polynomial;
mod spline;

use std::sync::Arc;

use eda::quantiles;
use serde::{Deserialize, Serialize};

use crate::limits;
use polynomial::Orthogonal;
use spline::Spline;

/// The basis that a formula asks for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    Identity,
    Polynomial { degree: usize, raw: bool },
    SplineOfSize(usize),
    SplineWithKnots(Vec<f64>),
}

/// A basis, with whatever it learnt from the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Basis {
    Identity,
    Powers(usize),
    Orthogonal(Orthogonal),
    Spline(Spline),
}

impl Basis {
    /// Learns from finite values, or says why it cannot.
    pub(crate) fn learn(
        request: &Request,
        x: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<Self, String> {
        Ok(match *request {
            Request::Identity => Self::Identity,
            Request::Polynomial { degree, raw: true } => Self::Powers(degree),
            Request::Polynomial { degree, raw: false } => {
                Self::Orthogonal(Orthogonal::learn(degree, x, weights)?)
            }
            Request::SplineOfSize(size) => {
                let levels: Vec<f64> = (0..=size).map(|knot| knot as f64 / size as f64).collect();
                Self::Spline(Spline::new(quantiles(x, weights, &levels))?)
            }
            Request::SplineWithKnots(ref inner) => {
                let mut knots = quantiles(x, weights, &[0.0, 1.0]);
                knots.splice(1..1, inner.iter().copied());
                Self::Spline(Spline::new(knots)?)
            }
        })
    }

    /// The number of columns.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Identity => 1,
            Self::Powers(degree) => *degree,
            Self::Orthogonal(polynomials) => polynomials.degree(),
            Self::Spline(spline) => spline.size(),
        }
    }

    pub(crate) fn is_consistent(&self) -> bool {
        let is_sound = match self {
            Self::Identity | Self::Powers(_) => true,
            Self::Orthogonal(polynomials) => polynomials.is_consistent(),
            Self::Spline(spline) => spline.is_consistent(),
        };
        is_sound && (1..=limits::DEGREE).contains(&self.size())
    }

    pub(crate) fn columns(&self, x: Arc<Vec<f64>>) -> Vec<Arc<Vec<f64>>> {
        let columns = match self {
            Self::Identity => return vec![x],
            Self::Powers(degree) => (1..=*degree as i32)
                .map(|power| x.iter().map(|x| x.powi(power)).collect())
                .collect(),
            Self::Orthogonal(polynomials) => polynomials.columns(&x),
            Self::Spline(spline) => spline.columns(&x),
        };
        columns.into_iter().map(Arc::new).collect()
    }
}
