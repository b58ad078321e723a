//! Column summaries, presence matrix, kernel density and screening.
//!
//! Weights are frequencies: a row of weight 3 gives the same result as three copies of it.
//! Nothing here can fail. A result that the data do not define is `None`.

mod density;
mod presence;
mod quantiles;
mod screening;
mod summary;

pub use density::Density;
pub use presence::Presence;
pub use quantiles::quantiles;
pub use screening::{Feature, features, screen, top_features};
pub use summary::Summary;

/// Each finite value with its positive weight.
fn observations<'a>(
    values: &'a [f64],
    weights: Option<&'a [f64]>,
) -> impl Iterator<Item = (f64, f64)> + 'a {
    let weighted = values.iter().enumerate().map(move |(row, &x)| (x, weight(weights, row)));
    weighted.filter(|&(x, weight)| x.is_finite() && weight > 0.0)
}

fn weight(weights: Option<&[f64]>, row: usize) -> f64 {
    weights.map_or(1.0, |weights| weights[row])
}
