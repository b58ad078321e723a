//! What samplers share: the driver, random streams, whitening, step adaptation, draws and diagnostics.
//!
//! A sampler implements [`Sampler`] and hands itself to [`run`], which warms it up, collects its
//! draws, and extends the run until the draws pass their checks or the work budget ends.

mod adaptation;
pub mod diagnostics;
mod driver;
mod job;
mod random;
mod sampler;
mod starts;
mod store;
#[cfg(test)]
mod tests;
mod whitening;

pub use adaptation::{StepSize, windows};
pub use driver::{Run, run};
pub use job::{DEFAULT_BUDGET, Event, Job, MAX_STORED_VALUES, Monitor, Settings};
pub use random::{Stream, acceptance, accepts, fill_normal, stream};
pub use sampler::{Effort, Group, Sampler, group_sizes};
pub use whitening::Whitening;
