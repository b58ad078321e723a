//! A random forest and a booster on one histogram tree learner.
//!
//! [`Forest::fit`] and [`Booster::fit`] each give an [`Ensemble`], which predicts and can be
//! saved. One seed gives one ensemble on any number of threads.

mod bins;
mod booster;
mod ensemble;
mod forest;
mod histogram;
mod learner;
mod sample;
mod search;
#[cfg(test)]
mod tests;
mod tree;

pub use booster::Booster;
pub use ensemble::Ensemble;
pub use forest::Forest;

/// Hears `(done, total)` after each tree of a forest or round of a booster, from any thread.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Why no ensemble could be fitted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The data hold no rows.
    #[error("trees need at least one row")]
    NoRows,
    /// A forest was given an offset.
    #[error("a forest has no linear output to add an offset to; the booster has")]
    ForestOffset,
    /// A setting is outside its range.
    #[error("{name} is {value}, but must be above 0 and at most {most}")]
    Setting {
        /// The field at fault.
        name: &'static str,
        /// Its value.
        value: f64,
        /// Its largest allowed value.
        most: f64,
    },
}

fn check_setting(name: &'static str, value: f64, most: f64) -> Result<(), Error> {
    if value > 0.0 && value <= most { Ok(()) } else { Err(Error::Setting { name, value, most }) }
}

/// The most trees in a forest, or rounds of a booster.
const MOST_TREES: f64 = 1e6;
