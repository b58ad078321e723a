//! Reports of results built by hand.

use bifocal::results::{
    Coefficient, Diagnostics, Draws, FitSummary, Key, Predicted, Prediction, Variable,
};
use bifocal::{Diagnosis, Note, Predictions};
use mcmc_draws::diagnostics::summarise;

use crate::{Provenance, Report};

fn slope(term: &str, estimate: f64) -> Coefficient {
    let (conf_low, conf_high) = (Some(0.5 * estimate), Some(1.5 * estimate));
    Coefficient {
        term: term.into(),
        estimate: Some(estimate),
        conf_low,
        conf_high,
        ..Coefficient::default()
    }
}

fn fit(coefficients: Vec<Coefficient>) -> FitSummary {
    let diagnostics = Diagnostics { converged: true, ..Diagnostics::default() };
    let (family, method) = ("gaussian", Some("mle"));
    FitSummary {
        family,
        method,
        target: "y".into(),
        level: 0.9,
        coefficients,
        diagnostics,
        ..FitSummary::default()
    }
}

fn page(report: Report) -> String {
    report.html(&Provenance::default())
}

#[test]
fn a_table_keeps_small_numbers_and_explains_missing_ones() {
    let fit = fit(vec![
        slope("dollars", 5.8e-8),
        Coefficient { term: "twin".into(), ..Coefficient::default() },
    ]);
    let text = Report::Fit(&fit).text();
    let words = |start| {
        text.lines().map(str::trim).find(|line| line.starts_with(start)).unwrap().split_whitespace()
    };
    assert!(words("term").eq(["term", "estimate", "5%", "95%"]), "{text}");
    assert!(words("dollars").eq(["dollars", "5.800e-8", "2.900e-8", "8.700e-8"]), "{text}");
    assert!(
        words("twin").eq(["twin", "-", "-", "-"]) && text.contains("has no estimate"),
        "{text}"
    );
}

#[test]
fn a_leak_is_said_once_and_in_the_verdict() {
    let fit = FitSummary {
        notes: vec![Note::new("leak", "'boat' gives the target away")],
        ..fit(Vec::new())
    };
    let page = page(Report::Fit(&fit));
    assert!(page.contains("verdict caution") && !page.contains("<h2>Notes"), "{page}");
    assert_eq!(page.matches("gives the target away").count(), 1);
}

#[test]
fn slopes_of_different_magnitudes_get_their_own_axes() {
    let plots = |estimates: &[f64]| {
        let fit =
            fit(estimates.iter().map(|&estimate| slope(&estimate.to_string(), estimate)).collect());
        page(Report::Fit(&fit)).matches("<svg").count()
    };
    assert_eq!([plots(&[1.0, 0.0, 9.0]), plots(&[1.0, 4e5, 9.0, 2e-6])], [1, 3]);
}

#[test]
fn a_page_stays_small_however_many_terms_there_are() {
    let term = |index: usize| Coefficient {
        class: Some((index % 50).to_string()),
        ..slope(&format!("{index:0200}"), 1.0)
    };
    let page = page(Report::Fit(&fit((0..50_000).map(term).collect())));
    assert!(page.len() < 3_000_000 && page.contains("These are the first"), "{}", page.len());
}

#[test]
fn the_worst_chains_come_first() {
    let noise = |draw: u32| (f64::from(draw).powi(2) * 0.37).sin();
    let apart = (0..2000).map(|draw| noise(draw) + f64::from(draw / 500));
    let values: Vec<Vec<f64>> =
        vec![(0..2000).map(noise).collect(), apart.collect(), vec![f64::NAN; 2000]];
    let summaries = values.iter().map(|draws| summarise(draws, 4, 0.9)).collect();
    let draws = Draws {
        names: ["mixed", "apart", "broken"].map(String::from).into(),
        chains: 4,
        values,
        summaries,
    };
    let (variables, diagnostics) = (Vec::<Variable>::new(), Diagnostics::default());
    let page = page(Report::Diagnosis(&Diagnosis {
        variables,
        diagnostics,
        level: 0.9,
        notes: Vec::new(),
        draws,
    }));
    let positions = ["broken: R-hat undefined", "apart: R-hat", "mixed: R-hat"]
        .map(|caption| page.find(caption).unwrap());
    assert!(positions.is_sorted());
}

#[test]
fn predictions_have_one_csv_row_each_and_no_formula() {
    let value = Some(Predicted::Class(1));
    let known = Prediction {
        value,
        probabilities: vec![0.25, 0.75],
        interval: Some([0.5, 0.875]),
        reason: None,
    };
    let rows =
        vec![known, Prediction { reason: Some("a gap, in 'age'".into()), ..Prediction::default() }];
    let predictions = Predictions {
        classes: vec!["-1".into(), "=A1".into()],
        level: 0.9,
        key: Some(Key { column: "reason".into(), values: vec![Some("=B1".into()), None] }),
        rows,
        notes: Vec::new(),
    };
    let mut csv = Vec::new();
    Report::Predictions(&predictions).write_csv(&mut csv).unwrap();
    let expected = "input_reason,prediction,probability_-1,probability_=A1,lower,upper,reason\n\
                    '=B1,'=A1,0.25,0.75,0.5,0.875,\n\
                    ,,,,,,\"a gap, in 'age'\"\n";
    assert_eq!(String::from_utf8(csv).unwrap(), expected);
}
