//! Figures of how well models predict.

use bifocal::results::{Comparison, Plots, Roc, Tuning};

use super::{half, wide};
use crate::document::Document;
use crate::plot::{self, Interval, Intervals, Series};

const MOST_CLASSES: usize = 20;
const MOST_RESIDUAL_PLOTS: usize = 2;

/// ROC and calibration, or residuals, of the named models, the best first.
pub(crate) fn curves(document: &mut Document, models: &[(&str, &Plots)]) {
    let Some(&(best, plots)) = models.first() else { return };
    let rows = if plots.held_out { "held-out rows" } else { "training rows" };
    if !plots.residuals.is_empty() {
        let caption = format!(
            "Residuals on {rows}. A curve or a fan in the cloud is something that the model misses."
        );
        let draw = |(name, plots): &(&str, &Plots)| {
            plot::residuals(&half(&titled("Residuals", name)), &plots.residuals)
        };
        return document
            .figure(caption, || models.iter().take(MOST_RESIDUAL_PLOTS).map(draw).collect());
    }
    let by_class = plots.roc.len() > 1;
    let probability = if by_class { "each row's predicted class" } else { "the positive label" };
    let caption = format!(
        "On {rows}. A ROC curve is better the nearer it comes to the top left. The probabilities of {probability} are \
         honest where calibration follows the diagonal."
    );
    document.figure(caption, || {
        let (title, curves): (_, Vec<_>) = if by_class {
            let classes = plots.roc.iter().take(MOST_CLASSES);
            (titled("ROC by class", best), classes.map(|roc| roc_series(&roc.class, roc)).collect())
        } else {
            let curves = models
                .iter()
                .filter_map(|(name, plots)| Some(roc_series(name, plots.roc.first()?)));
            ("ROC".into(), curves.collect())
        };
        let bins = models.iter().map(|(name, plots)| {
            Series::new(
                *name,
                plots.calibration.iter().map(|bin| (bin.predicted, bin.observed.value)),
            )
        });
        vec![
            plot::roc(&half(&title), &curves),
            plot::calibration(&half("Calibration"), &bins.collect::<Vec<_>>()),
        ]
    });
}

fn titled(kind: &str, model: &str) -> String {
    if model.is_empty() { kind.into() } else { format!("{kind}: {model}") }
}

fn roc_series(name: &str, roc: &Roc) -> Series {
    Series::new(
        name,
        roc.points.iter().map(|point| (point.false_positive_rate, point.true_positive_rate)),
    )
}

/// Each model's gap to the leader, with the bound that chance explains on either side.
pub(crate) fn gaps(document: &mut Document, comparison: &Comparison, metric: &str) {
    document.figure("A model whose line crosses zero cannot be told from the leader.", || {
        let scored = comparison.models.iter().filter(|entry| entry.loss.is_some());
        let (labels, rows): (Vec<_>, _) = scored
            .map(|entry| {
                let estimate = entry.gap.map_or(0.0, |gap| gap.difference);
                let bounds = entry
                    .gap
                    .and_then(|gap| gap.bound)
                    .map(|bound| [estimate - bound, estimate + bound]);
                (entry.name.clone(), Some(Interval { estimate, bounds }))
            })
            .unzip();
        let frame = wide("").x(format!("{metric} above the leader's"));
        vec![plot::forest(&frame, &labels, &[Intervals { name: String::new(), rows }], Some(0.0))]
    });
}

/// The held-out loss along the lasso's path.
pub(crate) fn penalty_path(document: &mut Document, tuning: &Tuning) {
    let path = Series::new(
        "",
        tuning.trials.iter().filter_map(|trial| Some((trial.lambda?.log10(), trial.loss?))),
    );
    if !path.points.is_empty() {
        document.figure("", || {
            vec![plot::lines(&half("").x("log₁₀ of lambda").y("held-out loss"), &[path])]
        });
    }
}
