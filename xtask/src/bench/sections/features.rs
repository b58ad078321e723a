//! Every feature of the binary, on small and large simulated tables of awkward shapes.

use anyhow::Result;

use super::Section;
use crate::bench::Bench;
use crate::bench::figure::Figure::{self, Count, Megabytes, Seconds};
use crate::bench::figure::Row;
use crate::bench::ours::{Bifocal, Call, Run};
use crate::bench::repeat::Timed;
use crate::bench::shapes::Shape;

pub(super) const FEATURES: Section = Section {
    name: "features",
    title: "Every feature on awkward shapes",
    target: "none",
    method: "\
Simulated classification tables: more columns than rows, many rows, indicators with 1 to 3% ones, 8 and 12 classes, rare
outcomes, nearly separable classes, and columns correlated at 0.995. Each command runs once and is stopped after 30 s.

| column | what is timed |
| --- | --- |
| reading, map, mle, bayes | `seconds.read` and `seconds.fit` of the glm; mle needs more rows than columns |
| cross-validation | the process `compare --models glm:map,boost --folds 5` |
| diagnose | the process `diagnose`, on the posterior's saved draws |
| predict | the process `predict`, with the saved posterior on every row, intervals included |
| LOO, effects, report | what `fit --method bayes` spends with `--loo`, `--effects` or `--report`, beyond reading, sampling and diagnostics |
| memory | the largest peak among the commands that finished |",
    workloads: &[
        "wide-small",
        "wide-large",
        "tall-small",
        "tall-large",
        "sparse-small",
        "sparse-large",
        "classes-small",
        "classes-large",
        "rare-small",
        "rare-large",
        "separable-small",
        "separable-large",
        "correlated-small",
        "correlated-large",
    ],
    measure,
};

/// In seconds.
const LIMIT: f64 = 30.0;

/// What a column takes from a finished command.
type Reading = fn(&Run) -> Figure;

/// A row that grows by one command at a time.
struct Survey<'a> {
    bifocal: &'a Bifocal,
    row: Row,
    megabytes: f64,
}

impl Survey<'_> {
    /// Adds a column, and says whether its command finished.
    fn time(&mut self, name: &str, call: &Call, figure: Reading) -> Result<bool> {
        let run = self.bifocal.run_within(call, LIMIT)?;
        self.megabytes = run.iter().map(|run| run.megabytes).fold(self.megabytes, f64::max);
        self.add(name, run.as_ref().map_or_else(|| Figure::text("stopped"), figure));
        Ok(run.is_some())
    }

    fn add(&mut self, name: &str, figure: Figure) {
        self.row = std::mem::take(&mut self.row).with(name, figure);
    }
}

fn measure(bench: &mut Bench, workload: &str) -> Result<Row> {
    let shape = Shape::named(workload)?;
    let files = bench.tables.simulated(workload, shape.family(), || shape.simulate())?;
    let [model, draws, report] =
        ["model", "draws.parquet", "report.html"].map(|name| bench.tables.scratch(name));
    let mut survey = Survey { bifocal: &bench.bifocal, row: Row::default(), megabytes: 0.0 };
    survey.add("rows", Count(shape.rows));
    survey.add("columns", Count(shape.columns));

    let (map, bayes) = (Call::fit(&files, "--method map"), Call::fit(&files, "--method bayes"));
    survey.time("reading", &map, |run| Seconds(run.number("/seconds/read")))?;
    survey.time("map", &map, fit)?;
    if shape.rows > shape.columns {
        survey.time("mle", &Call::fit(&files, "--method mle"), fit)?;
    } else {
        survey.add("mle", Figure::text("none"));
    }
    let folds = Call::on("compare", &files).flags("--models glm:map,boost --folds 5");
    survey.time("cross-validation", &folds, process)?;

    let saving = bayes.clone().file("--save", &model).file("--save-draws", &draws);
    let has_posterior = survey.time("bayes", &saving, fit)?;
    let uses: [(_, _, Reading); _] = [
        ("diagnose", Call::new("diagnose", &[&draws]), process),
        ("predict", Call::new("predict", &[&model, &files.test]).csv(), process),
        ("LOO", bayes.clone().flags("--loo"), after_the_fit),
        ("effects", bayes.clone().flags("--effects"), after_the_fit),
        ("report", bayes.file("--report", &report), after_the_fit),
    ];
    for (name, call, figure) in uses {
        if has_posterior {
            survey.time(name, &call, figure)?;
        } else {
            survey.add(name, Figure::text("not measured"));
        }
    }
    Ok(survey.row.with("memory", Megabytes(survey.megabytes)))
}

fn fit(run: &Run) -> Figure {
    let seconds = Seconds(run.seconds());
    match run.json["method"].as_str() {
        _ if !run.converged() => Figure::Text(format!("{seconds}, not converged")),
        Some("firth") => Figure::Text(format!("{seconds}, Firth")),
        _ => seconds,
    }
}

fn process(run: &Run) -> Figure {
    Seconds(run.process_seconds)
}

fn after_the_fit(run: &Run) -> Figure {
    let stages = ["read", "fit", "diagnose"].map(|stage| run.number(&format!("/seconds/{stage}")));
    Seconds(run.process_seconds - stages.iter().sum::<f64>())
}
