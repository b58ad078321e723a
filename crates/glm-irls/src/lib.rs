//! The linear model: IRLS, separation, Firth's fit, the lasso and inference.
//!
//! [`fit_mle`] and [`fit_map`] give a [`PointFit`]. [`with_posterior`] gives samplers their target.

mod collapsed;
mod factor;
mod firth;
mod irls;
pub mod lasso;
mod linear;
mod map;
mod mle;
mod profile;
mod reduction;
mod robust;
mod sampling;
mod separation;
#[cfg(test)]
mod tests;

pub use irls::PointFit;
pub use linear::{Linear, OutputCovariances};
pub use map::{default_beliefs, fit_map};
pub use mle::{Aliased, Mle, MleError, aliased_columns, fit_mle, is_separated};
pub use profile::Profile;

pub use robust::{Correction, clustered_covariance, robust_covariance};
pub use sampling::with_posterior;
pub use separation::Separation;
