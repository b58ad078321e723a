//! The second study's charts.

use report::plot::{Bars, Frame, bars};

use super::{Contender, NAME, Results, Set};
use crate::reproduce::markdown::figure;
use crate::reproduce::publish::Document;
use crate::reproduce::run::Run;

const WIDTH: f64 = 720.0;

/// Charts 1 to 3, less any that has no data set yet.
pub(super) fn charts(results: &Results) -> Vec<Document> {
    let timed = |classes| results.sets.iter().filter(|set| set.has_classes() == classes).collect();
    let accuracy = Frame::new("Classification: accuracy").x("% of test rows");
    let time = |task| Frame::new(format!("{task}: training time")).x("seconds").log();
    let percent = |run: &Run| Some(100.0 * run.score("accuracy")?);
    let seconds = |run: &Run| report::text::significant(run.seconds, 2).parse().ok();
    let charts = [
        chart("accuracy", accuracy, results.real_of_kind(true), percent),
        chart("classification-time", time("Classification"), timed(true), seconds),
        chart("regression-time", time("Regression"), timed(false), seconds),
    ];
    charts.into_iter().flatten().collect()
}

fn chart(
    stem: &str,
    frame: Frame,
    sets: Vec<&Set>,
    value: fn(&Run) -> Option<f64>,
) -> Option<Document> {
    let series = Contender::tabled(sets.first()?.has_classes()).map(|contender| Bars {
        name: contender.label().into(),
        values: sets
            .iter()
            .map(|set| set.runs.get(&contender).and_then(value).unwrap_or(f64::NAN))
            .collect(),
    });
    let names: Vec<String> = sets.iter().map(|set| set.name.clone()).collect();
    Some(figure(NAME, stem, bars(&frame.size(WIDTH, 0.0), &names, &series)))
}
