//! The references that the first study is held to. Fitted values come from R 4.2.2's `glm`,
//! scikit-learn 1.9 and nutpie 0.16.

use super::Results;
use super::published::published;
use crate::reproduce::markdown::percent;
use crate::reproduce::publish::Claim;
use crate::reproduce::run::Run;

/// Half the last digit of Table 1's shares.
const PRINTED_SHARE: f64 = 5e-8;

pub(super) fn claims(results: &Results) -> Vec<Claim> {
    let mut claims = exploration(results);
    claims.extend(estimates(results));
    claims.extend(accuracies(results));
    claims
}

fn exploration(results: &Results) -> Vec<Claim> {
    let (ours, theirs) = (&results.top_skills, published().top_skills);
    let agrees = |((skill, count), (printed, share)): (&(String, usize), &(String, f64))| {
        let difference = *count as f64 / results.interviewed as f64 - share;
        skill == printed && difference.abs() <= PRINTED_SHARE
    };
    let agreeing = ours.iter().zip(&theirs).filter(|&pair| agrees(pair)).count();
    let important = results.important.len();
    vec![
        Claim::new(
            "Table 1 matches the paper in order and in every digit",
            format!("{agreeing} of {} rows", theirs.len()),
            agreeing == theirs.len(),
        ),
        Claim::new("36 skills pass the screen", important.to_string(), important == 36),
        Claim::new(
            "the skills' counts fall in two groups",
            results.group_ranges(),
            results.groups.len() == 2,
        ),
    ]
}

fn estimates(results: &Results) -> Vec<Claim> {
    let (variants, full) = (&results.variants, &results.paper_settings.logistic);
    let printed = |what: &str, expected: &str, found: String| {
        Claim::new(format!("{what}: {expected}"), &found, found == expected)
    };
    let counted = |run: &Run| {
        let errors = run.errors.map(|e| (e.true_positives, e.false_positives, e.false_negatives));
        let (hits, alarms, misses) = errors.unwrap_or_default();
        format!("{}, TP {hits}, FP {alarms}, FN {misses}", percent(run.score("accuracy")))
    };
    let protected = variants.with_protected.as_ref().and_then(|run| run.score("accuracy"));
    let verdict = if full.has_note("separation") { "separated" } else { "not separated" };
    vec![
        printed("218 skills", "separated", verdict.into()),
        printed("36 skills", "89.68%, TP 537, FP 108, FN 97", counted(&variants.important)),
        printed("their deviance", "228.1918", format!("{:.4}", variants.deviance)),
        printed("no intercept", "49.75%, TP 487, FP 851, FN 147", counted(&variants.no_intercept)),
        printed("with the protected columns", "93.45%", percent(protected)),
    ]
}

fn accuracies(results: &Results) -> Vec<Claim> {
    let (paper, defaults) = (&results.paper_settings, &results.defaults);
    // Each run's least accuracy and its reference, in percent, and whether it must converge.
    let bars = [
        ("Bayesian logistic, paper's settings", &paper.bayesian_logistic, 88.5, 89.68, false),
        ("Bayesian network, paper's settings", &paper.bayesian_network, 88.5, 89.6, false),
        ("Bayesian logistic, defaults", &defaults.bayesian_logistic, 95.5, 96.1, true),
        ("network, defaults", &defaults.network, 95.0, 95.7, false),
    ];
    let mut claims = Vec::new();
    for (name, run, least, reference, must_converge) in bars {
        claims.push(accurate(name, run, least, Some(reference)));
        claims.extend(must_converge.then(|| Claim::converges(name, run)));
    }
    let (name, run) = ("Bayesian network, defaults", &defaults.bayesian_network);
    claims.extend([accurate(name, run, 95.0, None), Claim::converges(name, run)]);
    claims
}

fn accurate(name: &str, run: &Run, least: f64, reference: Option<f64>) -> Claim {
    let accuracy = run.score("accuracy");
    let near = reference.map(|reference| format!(", and within a point of {reference}%"));
    let is_enough = |ours: f64| ours >= least && reference.is_none_or(|x| (ours - x).abs() <= 1.0);
    Claim::new(
        format!("{name}: at least {least}%{}", near.unwrap_or_default()),
        percent(accuracy),
        accuracy.is_some_and(|share| is_enough(100.0 * share)),
    )
}
