//! The second study's page.

use std::collections::BTreeSet;

use report::text::{count, significant};

use super::contenders::{DRAWS, METROPOLIS_CHAINS, NUTS_CHAINS, WARMUP};
use super::{Contender, NAME, Results, Set, answers, published};
use crate::datasets::{CLASSIFICATION, REGRESSION};
use crate::reproduce::markdown::{NONE, Page, listed, percent, precise, shown};
use crate::reproduce::publish::{Document, Study};

pub(super) fn page(results: &Results) -> Document {
    let mut page = Page::new(NAME, "Bayesian regression and classification against baselines");
    introduction(&mut page, results);
    classification(&mut page, results);
    regression(&mut page, results);
    answers::why_they_failed(&mut page, results);
    answers::what_sampling_buys(&mut page, results);
    shapes(&mut page, results);
    diagnostics(&mut page, results);
    page.heading("References");
    page.text(
        "The command fails unless each of these holds. The expected scores are those of \
         scikit-learn 1.9 (a linear model and a forest) and XGBoost 3.2 on the same splits. \"Near\" \
         is within one point of accuracy or three test rows, or within 15% of a mean squared error. \
         Financial-distress has no expected scores.",
    );
    page.claims(results.claims());
    page.finish()
}

fn introduction(page: &mut Page, results: &Results) {
    page.text(
        "A published benchmark fits Bayesian softmax and linear regression in PyMC3 to thirteen data \
         sets, beside the usual baselines. This page regenerates that article's tables and charts, \
         under its numbers, and answers the two questions that it leaves open. Its random splits are \
         unknown, so its figures are context only. Ours are the standard test files, or else every \
         fifth row, and nothing is tuned to a data set.",
    );
    let machines: BTreeSet<_> = results.sets.iter().map(|set| &set.machine).collect();
    page.text(format!(
        "`cargo xtask reproduce {NAME}` writes this page and [{NAME}.json]({NAME}.json). Times are \
         of fitting alone, on {}.",
        listed(machines)
    ));
    let (draws, warmup) = (count(DRAWS), count(WARMUP));
    page.text(format!(
        "- **MCMC** is the article's sampler: random-walk Metropolis for classes ({METROPOLIS_CHAINS} \
         chains) and NUTS for numbers ({NUTS_CHAINS} chains), with {draws} draws in each chain after \
         {warmup} of warm-up. If NUTS fails, Metropolis takes over and the diagnostics say so.\n\
         - **The default sampler** is `bifocal fit --method bayes`, which runs until it converges.\n\
         - **MAP** is the mode of the same posterior, under the default prior.\n\
         - † marks a run that failed its convergence checks."
    ));
    let sets = CLASSIFICATION.into_iter().chain(REGRESSION);
    let absent: Vec<_> = sets.filter(|name| results.set(name).is_none()).collect();
    if !absent.is_empty() {
        page.text(format!("Not yet run: {}.", listed(absent)));
    }
}

fn classification(page: &mut Page, results: &Results) {
    let real = results.real_of_kind(true);
    if !real.is_empty() {
        page.heading("Table 3 and Chart 1: accuracy");
        scores(page, &real, "accuracy", percent, percent);
        page.figure("accuracy", "Accuracy by data set and method");
    }
    if results.sets.iter().any(Set::has_classes) {
        page.heading("Chart 2: classification time");
        if results.set("scania-simulated").is_some() {
            page.text(
                "`scania-simulated` is a simulated table with the shape of IDA 2016 (Scania trucks): \
                 8% gaps and 1.7% of rows positive. It is timed, and never compared with the article.",
            );
        }
        page.figure("classification-time", "Training time by data set and method");
    }
}

fn regression(page: &mut Page, results: &Results) {
    let real = results.real_of_kind(false);
    if real.is_empty() {
        return;
    }
    page.heading("Table 4: mean squared error");
    scores(page, &real, "mse", precise, |error| shown(error, |error| significant(error, 3)));
    if let Some(set) = results.set("financial-distress") {
        page.text(format!(
            "Financial-distress proves little: one extreme target falls among its test rows, where a \
             constant scores {}.",
            precise(set.loss(Contender::Constant))
        ));
    }
    page.heading("Chart 3: regression time");
    page.figure("regression-time", "Training time by data set and method");
}

/// For each set, a row of our scores over a row of the article's.
fn scores(
    page: &mut Page,
    sets: &[&Set],
    metric: &str,
    show: fn(Option<f64>) -> String,
    show_published: fn(Option<f64>) -> String,
) {
    let columns = Contender::tabled(sets[0].has_classes());
    let rows = sets.iter().flat_map(|set| {
        let ours = columns.map(|contender| {
            let failed = set.runs.get(&contender).is_some_and(|run| !run.converged);
            show(set.score(contender, metric)) + if failed { " †" } else { "" }
        });
        let theirs =
            columns.map(|contender| show_published(set.published.get(&contender).copied()));
        [(set.name.as_str(), ours), ("*published*", theirs)]
            .map(|(label, cells)| [label.to_owned()].into_iter().chain(cells).collect())
    });
    page.table(&format!("data set | {}", columns.map(Contender::label).join(" | ")), rows);
}

fn shapes(page: &mut Page, results: &Results) {
    page.heading("Tables 1 and 2: the data sets");
    let row = |set: &Set| {
        let (shape, printed) = (&set.shape, published::shape(&set.name));
        vec![
            set.name.clone(),
            count(shape.training_rows + shape.test_rows),
            count(shape.test_rows),
            count(shape.predictors),
            shown(shape.classes, count),
            printed.map_or(NONE.into(), |(rows, test, predictors)| {
                format!("{}; {test}; {predictors}", count(rows))
            }),
        ]
    };
    let header = "data set | rows | test rows | predictors | classes | published rows; test rows; predictors";
    page.table(header, results.sets.iter().map(row));
    page.text(
        "Identifiers and dates are left out. Gaps are filled with the training median and adult's \
         `?` is a level, so every test row is scored.",
    );
}

fn diagnostics(page: &mut Page, results: &Results) {
    page.heading("Diagnostics of every run");
    let runs = || {
        results
            .sets
            .iter()
            .flat_map(|set| set.runs.iter().map(move |(one, run)| (set, one.label(), run)))
    };
    page.text("R-hat and ESS are the worst over the model's parameters.");
    page.diagnostics(
        "data set | run",
        runs().map(|(set, label, run)| (format!("{} | {label}", set.name), run)),
    );
    let failed = runs().filter(|(_, _, run)| run.sampler.is_none() && !run.converged);
    let failed = listed(failed.map(|(set, label, _)| format!("{label} on {}", set.name)));
    page.text(format!("Runs that do not sample and failed their checks: {failed}."));
}
