//! The first study's figures.

use bifocal::results::{Density, Draws, Features, autocorrelation};
use report::plot::{self, Band, Frame, Interval, Intervals, Series};

use super::{Layout, Results};
use crate::datasets::SCREEN;
use crate::reproduce::markdown::figure;
use crate::reproduce::publish::{Document, Study};

/// The size of one coefficient's plot in Appendix C.
const PANEL: (f64, f64) = (310.0, 165.0);
const PANELS_ACROSS: usize = 3;
const HALF: (f64, f64) = (420.0, 300.0);
const LAGS: usize = 20;
const DENSITY_POINTS: usize = 48;

/// Draws one coefficient from its draws and its interval.
type Panel<'a> = dyn Fn(&Frame, &[f64], [f64; 2]) -> String + 'a;

/// Figures 2, 3 and 4.
pub(super) fn of_skills(
    results: &Results,
    all: &Features,
    important: &Features,
    density: &Density,
) -> Vec<Document> {
    let counts = frame(results, "How often each skill appears")
        .x("interviewed applicants who hold the skill")
        .y("density");
    vec![
        presence(results, "presence", "All skills", all),
        presence(results, "presence-important", "The important skills", important),
        figure(results.name(), "counts", plot::density(&counts, &curve(density), &[SCREEN as f64])),
    ]
}

/// Figure 5, and Appendix C's intervals.
pub(super) fn of_results(results: &Results) -> Vec<Document> {
    let by_width = |title, label, value: fn(&Layout) -> f64| {
        let points = results.widths.iter().map(|layout| (layout.hidden[0] as f64, value(layout)));
        let frame = frame(results, title).x("hidden units").y(label).size(HALF.0, HALF.1);
        plot::lines(&frame, &[Series::new("", points)])
    };
    let widths = [
        by_width("Cross-validated loss", "log loss", |layout| layout.loss),
        by_width("Training time", "milliseconds a fold", |layout| 1e3 * layout.seconds),
    ];
    let (terms, rows): (Vec<_>, _) = (results.coefficients.iter())
        .map(|one| {
            (one.term.clone(), Some(Interval { estimate: one.mean, bounds: Some(one.interval) }))
        })
        .unzip();
    let axes = frame(results, "Posterior means and 95% intervals").x("log odds").size(680.0, 0.0);
    let intervals =
        plot::forest(&axes, &terms, &[Intervals { name: String::new(), rows }], Some(0.0));
    vec![
        figure(results.name(), "widths", sheet(&widths, HALF, 2)),
        figure(results.name(), "intervals", intervals),
    ]
}

/// Appendix C: one sheet each of traces, autocorrelations and densities.
pub(super) fn of_draws(results: &Results, draws: &Draws) -> Vec<Document> {
    let each = |stem, draw: &Panel| {
        let panels: Vec<_> = (results.coefficients.iter().zip(&draws.values))
            .map(|(one, values)| {
                draw(&Frame::new(&one.term).size(PANEL.0, PANEL.1), values, one.interval)
            })
            .collect();
        figure(results.name(), stem, sheet(&panels, PANEL, PANELS_ACROSS))
    };
    vec![
        each("traces", &|frame, values, _| {
            plot::trace(frame, &values[..values.len() / draws.chains], 1)
        }),
        each("autocorrelations", &|frame, values, _| {
            plot::autocorrelation(frame, &autocorrelation(values, draws.chains, LAGS))
        }),
        each("densities", &|frame, values, interval| {
            let curves = Density::of(values, None, DENSITY_POINTS).as_ref().map(curve);
            plot::density(frame, &curves.unwrap_or_default(), &interval)
        }),
    ]
}

/// A frame whose title says so when the data are simulated. The stand-in's skills say it by their names.
fn frame(results: &Results, title: &str) -> Frame {
    let label = if results.simulated.is_some() { "SIMULATED: " } else { "" };
    Frame::new(format!("{label}{title}"))
}

fn presence(results: &Results, stem: &str, title: &str, features: &Features) -> Document {
    let [interviewed, others] = features.presence.rows_by_outcome();
    let bands = [("interviewed", interviewed), ("others", others)]
        .map(|(name, rows)| Band { name: name.into(), rows });
    let frame = frame(results, title).x("skill, in the table's order").size(840.0, 500.0);
    figure(results.name(), stem, plot::presence(&frame, features.count, &bands))
}

fn curve(density: &Density) -> Vec<Series> {
    vec![Series::new("", density.x.iter().copied().zip(density.y.iter().copied()))]
}

/// Plots of one size, `across` to a row, as one SVG.
fn sheet(panels: &[String], (width, height): (f64, f64), across: usize) -> String {
    let size = (width * across as f64, height * panels.len().div_ceil(across) as f64);
    let place = |(index, panel): (usize, &String)| {
        let (x, y) = (width * (index % across) as f64, height * (index / across) as f64);
        panel.replacen("<svg ", &format!(r#"<svg x="{x}" y="{y}" "#), 1)
    };
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}"><rect width="100%" height="100%" fill="white"/>{2}</svg>"#,
        size.0,
        size.1,
        panels.iter().enumerate().map(place).collect::<String>()
    )
}
