//! Figures of a posterior: its chains, and the outcomes that it simulates.

use bifocal::results::{Density, DrawSummary, Draws, PredictiveCheck, autocorrelation};
use mcmc_draws::diagnostics::{RHAT_LIMIT, required_ess};

use super::{curve, quarter};
use crate::document::{Document, Medium};
use crate::grid::whole;
use crate::plot::{self, Frame};
use crate::text::count;

const MOST_QUANTITIES: usize = 6;
const MOST_CHECKS: usize = 12;
const LAGS: usize = 25;
const DENSITY_POINTS: usize = 128;

/// Trace, rank, autocorrelation and density of the quantities that mixed worst.
pub(crate) fn chains(document: &mut Document, heading: &str, draws: &Draws) {
    if document.medium != Medium::Page {
        return;
    }
    let mut order: Vec<usize> = (0..draws.summaries.len()).collect();
    let trouble_of = |index: usize| trouble(&draws.summaries[index], draws.chains);
    order.sort_by(|&a, &b| trouble_of(b).total_cmp(&trouble_of(a)));
    let shown = order.len().min(MOST_QUANTITIES);
    document.heading(heading);
    document.text(format!(
        "{shown} of {} quantities, each with its trace, ranks, autocorrelation and density. Healthy chains overlap in \
         one band, have flat ranks and soon lose their correlation. Ranks are of the least flat chains, \
         and dashed lines mark the interval.",
        count(order.len())
    ));
    for index in order.into_iter().take(shown) {
        let (values, summary) = (&draws.values[index], &draws.summaries[index]);
        let figure =
            |value: Option<f64>, show: fn(f64) -> String| value.map_or("undefined".into(), show);
        let caption = format!(
            "{}: R-hat {}, bulk ESS {}, tail ESS {}",
            draws.names[index],
            figure(summary.rhat, |rhat| format!("{rhat:.3}")),
            figure(summary.ess_bulk, whole),
            figure(summary.ess_tail, whole)
        );
        document.figure(caption, || {
            let frame = quarter("");
            let mut plots = vec![
                plot::trace(&frame, values, draws.chains),
                plot::rank(&frame, values, draws.chains),
                plot::autocorrelation(
                    &frame.clone().y("autocorrelation"),
                    &autocorrelation(values, draws.chains, LAGS),
                ),
            ];
            plots.extend(density(
                &frame.x(&draws.names[index]),
                values,
                &[summary.lower, summary.upper],
            ));
            plots
        });
    }
}

/// How near a quantity comes to failing its worst check; above 1 it fails.
fn trouble(summary: &DrawSummary, chains: usize) -> f64 {
    match (summary.rhat, summary.ess_bulk, summary.ess_tail) {
        (Some(rhat), Some(bulk), Some(tail)) if summary.stuck_chains.is_empty() => {
            f64::max((rhat - 1.0) / (RHAT_LIMIT - 1.0), required_ess(chains) / bulk.min(tail))
        }
        _ => f64::INFINITY,
    }
}

/// Each statistic over the simulated tables, against its observed value.
pub(crate) fn predictive(document: &mut Document, checks: &[PredictiveCheck]) {
    document.figure(
        "Each statistic over the simulated tables. The dashed line is its observed value.",
        || {
            let draw = |check: &PredictiveCheck| {
                density(&quarter("").x(&check.statistic), &check.simulated, &[check.observed])
            };
            checks.iter().take(MOST_CHECKS).filter_map(draw).collect()
        },
    );
}

fn density(frame: &Frame, values: &[f64], marks: &[f64]) -> Option<String> {
    Some(plot::density(frame, &curve(&Density::of(values, None, DENSITY_POINTS)?), marks))
}
