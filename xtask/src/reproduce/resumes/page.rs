//! The first study's page.

use report::text::{count, significant};

use super::published::Scores;
use super::{Layout, Models, Results};
use crate::datasets::SCREEN;
use crate::reproduce::markdown::{NONE, Page, listed, percent, shown, whole};
use crate::reproduce::publish::{Document, Study};
use crate::reproduce::run::Run;

const SCORES: &str = "accuracy | precision | recall | F1 | log loss | time";

pub(super) fn page(results: &Results) -> Document {
    let title =
        if results.simulated.is_some() { "Simulated résumés" } else { "Résumé screening" };
    let mut page = Page::new(results.name(), title);
    introduction(&mut page, results);
    paper_settings(&mut page, results);
    defaults(&mut page, results);
    variants(&mut page, results);
    skills(&mut page, results);
    layouts(&mut page, results);
    coefficients(&mut page, results);
    if results.published.is_some() {
        page.heading("Differences from the paper");
        page.text(include_str!("differences.md"));
        page.heading("References");
        page.text(
            "The command fails unless each of these holds. Expected fits come from R 4.2.2's `glm`, \
             scikit-learn 1.9 and nutpie 0.16. Times depend on the machine and are never checked.",
        );
        page.claims(results.claims());
    }
    page.finish()
}

fn introduction(page: &mut Page, results: &Results) {
    let Results { training_rows, interviewed, skills, machine, .. } = results;
    page.text(results.simulated.as_ref().map_or_else(
        || {
            "Kelly Kung, Zihuan Qiao and Benjamin Draves (2019), \"Frequentist and Bayesian \
             Perspectives on Logistic Regression and Neural Networks\", predict who is interviewed \
             from the skills on a résumé. This page regenerates their tables and figures, under \
             their numbers. The résumés are artificial, by Vinesh Kannan; the row index and the four \
             protected columns stay out of the models."
                .into()
        },
        |warning| format!("**{warning}**"),
    ));
    page.text(format!(
        "Models are trained on {training_rows} résumés with {skills} skills, of which {interviewed} \
         led to an interview, and tested on {} others. `cargo xtask reproduce {name}` writes this \
         page and [{name}.json]({name}.json). Times are of fitting alone, on {machine}.",
        count(results.defaults.logistic.test_rows),
        name = results.name(),
    ));
}

fn scores(label: &str, run: &Run) -> Vec<String> {
    let decimal = |name| shown(run.score(name), |value| format!("{value:.4}"));
    let shares = ["accuracy", "precision", "recall"].map(|name| percent(run.score(name)));
    let rest = [decimal("f1"), decimal("log_loss"), format!("{} s", significant(run.seconds, 2))];
    [label.to_owned()].into_iter().chain(shares).chain(rest).collect()
}

fn printed_scores(Scores { accuracy, precision, recall, f1, time }: &Scores) -> Vec<String> {
    let shares = [accuracy, precision, recall].map(|&share| percent(Some(share)));
    let rest = [format!("{f1:.4}"), NONE.into(), time.clone()];
    ["*published*".to_owned()].into_iter().chain(shares).chain(rest).collect()
}

fn model_rows(models: &Models) -> [Vec<String>; 4] {
    models.named().map(|(name, run)| match run.method.as_deref() {
        Some("firth") => scores(&format!("{name} (separated: Firth's fit)"), run),
        _ if !run.converged => scores(&format!("{name} (not converged)"), run),
        _ => scores(name, run),
    })
}

fn paper_settings(page: &mut Page, results: &Results) {
    let (all, few) = (results.skills, results.important.len());
    page.heading("Table 3: the paper's settings");
    let mut rows = Vec::new();
    for (index, row) in model_rows(&results.paper_settings).into_iter().enumerate() {
        rows.push(row);
        rows.extend(results.published.iter().map(|paper| printed_scores(&paper.models[index])));
    }
    page.table(&format!("model | {SCORES}"), rows);
    page.text(format!(
        "- Logistic: {all} skills, by IRLS.\n\
         - Bayesian logistic: {few} skills and the hierarchical prior; burn-in 1,000, thinning 15.\n\
         - Network: {all} → 12 → 1 sigmoid units, unpenalised.\n\
         - Bayesian network: {few} → 12 → 1 with no output bias, and Normal(0, 1) on its {} weights; \
         burn-in 500, thinning 10.",
        12 * (few + 2)
    ));
    page.text(
        "Both posteriors come from Metropolis-within-Gibbs: eight chains of 10,000 iterations, \
         first steps of 1 and a target acceptance of 0.3.",
    );
}

fn defaults(page: &mut Page, results: &Results) {
    page.heading(&format!("All four models on {} skills, with bifocal's defaults", results.skills));
    page.text(
        "Here every model sees the same skills. The network has Normal(0, 1) weight decay (`map`), \
         and both posteriors come from the default sampler.",
    );
    page.table(&format!("model | {SCORES}"), model_rows(&results.defaults));
    page.subheading("Convergence of the four posteriors");
    page.diagnostics("model", results.main_runs());
}

fn variants(page: &mut Page, results: &Results) {
    let (variants, few) = (&results.variants, results.important.len());
    page.heading(&format!("Maximum likelihood on the {few} important skills"));
    let row = |(name, run): (&str, &Run)| {
        let errors = run.errors.map(|e| [e.true_positives, e.false_positives, e.false_negatives]);
        let counts = errors.unwrap_or_default().map(count);
        [name.into(), percent(run.score("accuracy"))].into_iter().chain(counts).collect()
    };
    let header = "the skills | accuracy | true positives | false positives | false negatives";
    page.table(header, variants.named().into_iter().map(row));
    page.text(format!("The first fit's deviance is {:.4}.", variants.deviance));
    let (Some(paper), Some(protected), Some(errors)) =
        (&results.published, &variants.with_protected, variants.no_intercept.errors)
    else {
        return;
    };
    let Scores { accuracy, precision, .. } = paper.models[1];
    // errors = FP + (positives - TP), and FP = TP (1 / precision - 1).
    let positives = (errors.true_positives + errors.false_negatives) as f64;
    let wrong = (1.0 - accuracy) * protected.test_rows as f64;
    let hits = ((wrong - positives) / (1.0 / precision - 2.0)).round();
    page.text(format!(
        "A missing intercept is a likely cause of the published Bayesian logistic model's {}, \
         though not a proven one. Its accuracy and precision imply {} true and {} false positives, \
         and the fit without an intercept has {} and {}.",
        percent(Some(accuracy)),
        whole(hits),
        whole(wrong - positives + hits),
        errors.true_positives,
        errors.false_positives,
    ));
    page.text(format!(
        "No fit here gives the published logistic model's {}. On all the skills R's `glm` stops \
         unconverged and scores 89.27%. The important skills with the protected columns score {}.",
        percent(Some(paper.models[0].accuracy)),
        percent(protected.score("accuracy")),
    ));
}

fn skills(page: &mut Page, results: &Results) {
    page.heading("Figures 2 to 4 and Table 1: the skills");
    page.text("Figure 2 has a row for each résumé, sorted by outcome. Neighbouring rows share a cell, which is darker when fuller.");
    page.figure("presence", "Which résumés hold which skills");
    page.text(format!(
        "Figure 3 is the kernel density of each skill's count among those interviewed. The counts \
         cluster in {}. The dashed line is the screen: {} skills appear more than {SCREEN} times.",
        results.group_ranges(),
        results.important.len(),
    ));
    page.figure("counts", "The density of the skills' counts");
    page.text(format!(
        "Figure 4 keeps those important skills, from left to right: {}.",
        listed(&results.important)
    ));
    page.figure("presence-important", "Which résumés hold which important skills");
    page.text("Table 1 lists the commonest skills among those interviewed. Ties keep the order of the columns.");
    let row = |(index, (skill, held)): (usize, &(String, usize))| {
        let share = *held as f64 / results.interviewed as f64;
        let printed = results.published.iter().map(|paper| &paper.top_skills[index]);
        let ours =
            [skill.clone(), format!("{held} of {}", results.interviewed), format!("{share:.7}")];
        ours.into_iter()
            .chain(printed.map(|(skill, share)| format!("{share:.7} ({skill})")))
            .collect()
    };
    let header = beside(results, "skill | résumés | share", "published");
    page.table(&header, results.top_skills.iter().enumerate().map(row));
}

fn layouts(page: &mut Page, results: &Results) {
    fn best(layouts: &[Layout]) -> Option<&Layout> {
        layouts.iter().min_by(|a, b| a.loss.total_cmp(&b.loss))
    }
    page.heading("Figure 5 and Table 4: the network's shape");
    let chosen = if results.published.is_some() { " The paper chose one layer of 12." } else { "" };
    page.text(format!(
        "Each unpenalised network is cross-validated in 10 folds of the training rows. With one \
         layer, the loss is lowest at a width of {}. With layers of 12, it is lowest at a depth \
         of {}.{chosen} Each loss rests on one set of folds and starting weights, so small \
         differences are noise.",
        shown(best(&results.widths), |layout| layout.hidden[0].to_string()),
        shown(best(&results.depths), |layout| layout.hidden.len().to_string()),
    ));
    page.figure("widths", "Cross-validated loss and training time by width");
    let row = |(index, layout): (usize, &Layout)| {
        let ours = [
            (index + 1).to_string(),
            format!("{:.5}", layout.loss),
            significant(layout.seconds, 2),
        ];
        let printed = results.published.iter().map(|paper| paper.depths[index]);
        ours.into_iter()
            .chain(printed.flat_map(|(loss, time)| [loss, time].map(|x| x.to_string())))
            .collect()
    };
    let header = beside(
        results,
        "layers of 12 | log loss | seconds a fold",
        "published loss | published seconds",
    );
    page.table(&header, results.depths.iter().enumerate().map(row));
}

fn coefficients(page: &mut Page, results: &Results) {
    page.heading("Appendix C: the Bayesian logistic model's coefficients");
    let skills = results.coefficients.iter().filter(|one| one.term != "intercept");
    let (clear, unclear): (Vec<_>, Vec<_>) =
        skills.partition(|one| one.interval[0] > 0.0 || one.interval[1] < 0.0);
    let mut text = format!(
        "With the paper's settings, the 95% intervals of {} of the {} skills exclude zero. Those that include it: {}.",
        clear.len(),
        results.important.len(),
        listed(unclear.iter().map(|one| &one.term)),
    );
    if let Some(paper) = &results.published {
        let shared = clear.iter().filter(|one| paper.significant.contains(&one.term)).count();
        let named = listed(&paper.significant);
        text +=
            &format!(" The paper names {named} as significant, and {shared} of those are so here.");
    }
    page.text(text);
    page.figure("intervals", "Posterior means and 95% intervals");
    for (stem, caption) in [
        ("traces", "The trace of the first chain"),
        ("autocorrelations", "Autocorrelation after thinning, over all chains"),
        ("densities", "Posterior density over all chains, with the 95% interval dashed"),
    ] {
        page.text(format!("{caption}:"));
        page.figure(stem, caption);
    }
}

/// A table's header, with the paper's columns unless the data are simulated.
fn beside(results: &Results, ours: &str, published: &str) -> String {
    if results.published.is_some() { format!("{ours} | {published}") } else { ours.into() }
}
