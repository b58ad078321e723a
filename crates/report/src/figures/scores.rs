//! Figures of how well models predict.

use bifocal::results::{Comparison, Plots, Roc, Tuning};

use super::{half, wide};
use crate::document::Document;
use crate::plot::{self, Interval, Intervals, Series};
use crate::text::count;

const MOST_CLASSES: usize = 20;
const MOST_RESIDUAL_PLOTS: usize = 2;
/// The side of the ROC plot's corner, which is drawn alone when every class's curve crowds into it.
const CORNER: f64 = 0.2;

/// ROC and calibration, or residuals, of the named models, the best first.
pub(crate) fn curves(document: &mut Document, models: &[(&str, &Plots)]) {
    let Some(&(best, plots)) = models.first() else { return };
    let rows = if plots.held_out { "held-out rows" } else { "training rows" };
    if !plots.residuals.is_empty() {
        let caption = format!(
            "Residuals of {} {rows}. A curve or a fan in the cloud is something that the model misses.",
            count(plots.residuals.len())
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
        let roc = if by_class {
            roc_by_class(&titled("ROC by class", best), plots)
        } else {
            let curves = models
                .iter()
                .filter_map(|(name, plots)| Some(roc_series(name, plots.roc.first()?)));
            plot::roc(&half("ROC"), &curves.collect::<Vec<_>>())
        };
        vec![roc, calibration(models)]
    });
}

fn roc_by_class(title: &str, plots: &Plots) -> String {
    let curves: Vec<_> =
        plots.roc.iter().take(MOST_CLASSES).map(|roc| roc_series(&roc.class, roc)).collect();
    let is_deep_in_corner = |&(x, y): &(f64, f64)| x.max(1.0 - y) <= CORNER / 2.0;
    if curves.iter().all(|curve| curve.points.iter().any(is_deep_in_corner)) {
        plot::roc_corner(&half(&format!("{title}, top left corner")), &curves, CORNER)
    } else {
        plot::roc(&half(title), &curves)
    }
}

/// Every model's calibration, with intervals if there is only one.
fn calibration(models: &[(&str, &Plots)]) -> String {
    let bins = models.iter().map(|(name, plots)| {
        Series::new(*name, plots.calibration.iter().map(|bin| (bin.predicted, bin.observed.value)))
    });
    let alone = if let [(_, plots)] = models { plots.calibration.as_slice() } else { &[] };
    let whiskers: Vec<_> =
        alone.iter().map(|bin| (bin.predicted, [bin.observed.lower, bin.observed.upper])).collect();
    plot::calibration(&half("Calibration"), &bins.collect::<Vec<_>>(), &whiskers)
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
