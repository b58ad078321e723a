//! The article's two open questions, answered from the results. Every finding is computed.

use report::text::{count, significant};

use super::Contender::{self, Constant, Default, DefaultRandomStart, Map, MapStart, RandomStart};
use super::contenders::DRAWS;
use super::published::NUTS_FAILED;
use super::{Gap, Results, Set};
use crate::reproduce::markdown::{Page, listed, percent, precise, shown, whole};
use crate::reproduce::run::Run;

/// A published accuracy this close to the commonest class's share may be no more than that share.
const NEAR_CONSTANT: f64 = 0.01;
/// A difference in loss counts when it exceeds this many standard errors, and this share of the
/// loss, which keeps Monte Carlo error out of it.
const CLEAR: f64 = 2.0;
const MATERIAL: f64 = 0.01;

pub(super) fn why_they_failed(page: &mut Page, results: &Results) {
    page.heading("Why did the article's samplers fail?");
    let real: Vec<&Set> = results.real().collect();
    page.text(format!(
        "On our splits the default sampler converges on {} from around the mode, and on {} from a \
         random start. The article reports no convergence diagnostics and does not say whether it \
         scaled its columns, so the causes below are likely, not proven.",
        converging(&real, Default),
        converging(&real, DefaultRandomStart),
    ));
    nuts(page, results.real_of_kind(false));
    metropolis(page, &results.real_of_kind(true));
}

fn nuts(page: &mut Page, mut sets: Vec<&Set>) {
    if sets.is_empty() {
        return;
    }
    page.subheading("NUTS");
    let runs = || {
        sets.iter()
            .flat_map(|set| [RandomStart, MapStart].map(|start| set.runs.get(&start)))
            .flatten()
    };
    page.text(format!(
        "The article's NUTS failed from a random start on {}. bifocal standardises the columns and \
         the target, and whitens the posterior by its curvature. Its NUTS converges on {} from a \
         random start and on {} from around the mode. Divergences in those runs: {}. Fall-backs to \
         Metropolis: {}.",
        listed(NUTS_FAILED),
        converging(&sets, RandomStart),
        converging(&sets, MapStart),
        count(runs().filter_map(|run| run.divergences).sum()),
        runs().filter(|run| run.has_note("sampler_fallback")).count(),
    ));
    sets.sort_by(|a, b| b.raw_sum_of_squares.total_cmp(&a.raw_sum_of_squares));
    let failed = |set: &&Set| NUTS_FAILED.contains(&set.name.as_str());
    let finding = match sets.iter().filter(|set| failed(set)).count() {
        failures if failures == 0 || failures == sets.len() => {
            "These sets alone cannot show whether that matters."
        }
        failures if sets[..failures].iter().all(failed) => {
            "It is larger on every set where the article's NUTS failed than on any where it worked. \
             That points to unscaled data, whose first gradients are huge, and not to NUTS itself."
        }
        _ => "It does not separate the sets where the article's NUTS failed from the others.",
    };
    page.text(format!(
        "Without scaling, a start with random coefficients of variance 1 has an expected sum of \
         squared errors equal to the sum of squares of the raw columns and target. {finding}"
    ));
    let row = |set: &&Set| {
        let outcome = if failed(set) { "failed" } else { "ran" };
        let ess = shown(set.runs.get(&RandomStart).and_then(Run::min_ess), whole);
        vec![set.name.clone(), format!("{:.1e}", set.raw_sum_of_squares), outcome.into(), ess]
    };
    let header = "data set | raw sum of squares | the article's NUTS, random start | our smallest ESS, random start";
    page.table(header, sets.iter().map(row));
}

fn metropolis(page: &mut Page, sets: &[&Set]) {
    if sets.is_empty() {
        return;
    }
    page.subheading("Metropolis");
    page.text(format!(
        "A random walk needs more steps for each effective draw as the coefficients multiply. With \
         {} draws in each chain, and proposals shaped by the posterior's curvature, ours converges \
         on {} from a random start and on {} from around the mode.",
        count(DRAWS),
        converging(sets, RandomStart),
        converging(sets, MapStart),
    ));
    let mut by_size = sets.to_vec();
    by_size.sort_by_key(|set| set.coefficients);
    let row = |set: &&Set| {
        let ess = |run| shown(set.runs.get(&run).and_then(Run::min_ess), whole);
        let figures = [
            ess(RandomStart),
            ess(MapStart),
            precise(set.loss(RandomStart)),
            precise(set.loss(MapStart)),
            precise(set.loss(Default)),
        ];
        [set.name.clone(), count(set.coefficients)].into_iter().chain(figures).collect()
    };
    let header = "data set | coefficients | ESS, random start | ESS, MAP start | log loss, random start | log loss, MAP start | log loss, default sampler";
    page.table(header, by_size.iter().map(row));
    if let Some(glass) = sets.iter().find(|set| set.name == "glass") {
        page.text(glass_answer(glass));
    }
    let stuck: Vec<String> = sets.iter().filter_map(|set| like_a_constant(set)).collect();
    if !stuck.is_empty() {
        page.text(format!(
            "The article's best Bayesian accuracy is within a point of what always predicting the \
             commonest class scores here on {}. So the article's fits there may have learnt nothing.",
            listed(stuck)
        ));
    }
}

fn glass_answer(glass: &Set) -> String {
    let accuracy = glass.score(RandomStart, "accuracy");
    let finding = if accuracy > glass.score(Constant, "accuracy") && glass.rarest_share > Some(0.0)
    {
        " So slow mixing alone does not explain 0%. It suggests predictions that matched no label, \
         as undefined probabilities or class indices compared with the labels would give: glass's \
         labels are 1, 2, 3, 5, 6 and 7."
    } else {
        ""
    };
    format!(
        "On glass the article's Metropolis scored 0% from a random start. Ours scores {} with an \
         R-hat of {}, and the default sampler {}. Even a chain stuck on the rarest class would score {}.{finding}",
        percent(accuracy),
        shown(glass.runs.get(&RandomStart).and_then(|run| run.max_rhat), |rhat| format!(
            "{rhat:.2}"
        )),
        percent(glass.score(Default, "accuracy")),
        percent(glass.rarest_share),
    )
}

fn like_a_constant(set: &Set) -> Option<String> {
    let bayesian =
        [RandomStart, MapStart, Map].into_iter().filter_map(|one| set.published.get(&one));
    let (best, constant) = (bayesian.copied().reduce(f64::max), set.score(Constant, "accuracy"));
    ((best? - constant?).abs() <= NEAR_CONSTANT)
        .then(|| format!("{} ({} against {})", set.name, percent(best), percent(constant)))
}

/// `k of n sets`.
fn converging(sets: &[&Set], contender: Contender) -> String {
    let passed =
        sets.iter().filter(|set| set.runs.get(&contender).is_some_and(|run| run.converged));
    format!("{} of {} sets", passed.count(), sets.len())
}

pub(super) fn what_sampling_buys(page: &mut Page, results: &Results) {
    let sets: Vec<&Set> = results.real().collect();
    let Some(cost) = median_cost(&sets) else { return };
    page.heading("Does sampling buy anything over MAP?");
    let clearly = |sign: f64| -> Vec<String> {
        let is_clear = |set: &&&Set| {
            let Gap { mean, standard_error } = set.sampling_gap;
            sign * mean > f64::max(CLEAR * standard_error, MATERIAL * set.loss(Map).unwrap_or(0.0))
        };
        let change = |set: &&Set| {
            let share = set.loss(Map).map(|loss| set.sampling_gap.mean.abs() / loss);
            format!("{} (by {})", set.name, percent(share))
        };
        sets.iter().filter(is_clear).map(change).collect()
    };
    let wins = |method, sets: &[String]| match sets {
        [] => String::new(),
        _ => format!(" {method} has the lower loss on {}.", listed(sets)),
    };
    let (better, worse) = (clearly(-1.0), clearly(1.0));
    let answer = match better.len() {
        0 => "Not in prediction.",
        wins if 2 * wins < sets.len() => "In prediction, only on a few sets.",
        _ => "In prediction, often.",
    };
    page.text(format!(
        "{answer} The two are alike on {} of {} sets, where their test losses differ by less than \
         two paired standard errors or by less than 1%.{}{} On the median set, sampling \
         takes {} times as long.",
        sets.len() - better.len() - worse.len(),
        sets.len(),
        wins("Sampling", &better),
        wins("MAP", &worse),
        significant(cost, 2),
    ));
    let header = "data set | training rows for each coefficient | loss | MAP | default sampler | difference ± standard error";
    page.table(header, sets.iter().map(|set| loss_row(set)));
    coverage(page, &results.real_of_kind(false));
}

fn loss_row(set: &Set) -> Vec<String> {
    let Gap { mean, standard_error } = set.sampling_gap;
    vec![
        set.name.clone(),
        whole(set.shape.training_rows as f64 / set.coefficients as f64),
        if set.has_classes() { "log loss" } else { "MSE" }.into(),
        precise(set.loss(Map)),
        precise(set.loss(Default)),
        shown(set.loss(Map), |loss| {
            format!("{:+.2}% ± {}", 100.0 * mean / loss, percent(Some(standard_error / loss)))
        }),
    ]
}

fn median_cost(sets: &[&Set]) -> Option<f64> {
    let cost = |set: &&Set| Some(set.runs.get(&Default)?.seconds / set.runs.get(&Map)?.seconds);
    let costs: Vec<f64> = sets.iter().filter_map(cost).collect();
    Some(bifocal::results::NumberSummary::of(&costs, None)?.median)
}

fn coverage(page: &mut Page, sets: &[&Set]) {
    let both = |set: &&Set| Some((set.score(Map, "coverage")?, set.score(Default, "coverage")?));
    let gaps = sets.iter().filter_map(both).map(|(map, sampled)| (map - sampled).abs());
    let Some(widest) = gaps.reduce(f64::max) else { return };
    let finding = if widest <= 0.015 {
        "So a linear regression needs no draws for its intervals either."
    } else {
        "So the choice matters for intervals."
    };
    page.text(format!(
        "The article expects sampling to be needed for intervals. bifocal's MAP takes them from the \
         curvature at the mode. The shares of test targets inside the two methods' 95% prediction \
         intervals differ by at most {:.2} points. {finding}",
        100.0 * widest
    ));
    let row = |set: &&Set| {
        let [map, sampled] = [Map, Default].map(|one| percent(set.score(one, "coverage")));
        vec![set.name.clone(), map, sampled]
    };
    page.table("data set | coverage, MAP | coverage, default sampler", sets.iter().map(row));
}
