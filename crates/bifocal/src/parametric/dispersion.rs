//! Whether counts vary more than their family allows, which makes every interval too narrow.

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::{Parametric, Training};
use crate::Note;

/// Less excess than this changes a standard error by under a tenth.
const NOTABLE: f64 = 1.2;
const BY_CHANCE: f64 = 0.001;

/// A warning from Pearson's statistic, for a family whose mean fixes the variance of a number.
pub(super) fn note(training: &Training, glm: &Parametric) -> Option<Note> {
    let Training { data, family, .. } = *training;
    if family.classes().is_some() || family.has_scale() {
        return None;
    }
    let means = glm.responses(&data.x, data.offset.as_deref());
    let pearson = |(row, &mean): (usize, &f64)| {
        data.weight(row) * (data.y[row] - mean).powi(2) / family.covariance(&[mean], 0, 0)
    };
    let statistic: f64 = means.iter().enumerate().map(pearson).sum();
    let freedom = data.total_weight() - training.term_names().count() as f64;
    let (reference, ratio) = (ChiSquared::new(freedom).ok()?, statistic / freedom);
    (ratio > NOTABLE && ratio.is_finite() && reference.sf(statistic) < BY_CHANCE).then(|| {
        let message = format!(
            "The outcome varies {ratio:.1} times as much as a {} allows, so intervals that trust the model are about {:.1} times too narrow. \
             --method mle with --se hc3 gives coefficients' intervals that do not.",
            family.name(),
            ratio.sqrt()
        );
        Note::new("overdispersion", message)
    })
}
