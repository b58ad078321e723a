//! Folds, ranks, ties and failures in a comparison.

use std::assert_matches;

use super::{assert_close, case, fitted, has_note, simulated, spec, with_extra};
use crate::cross::Plan;
use crate::results::{Entry, Standing};
use crate::sample::{Rows, Sample};
use crate::{Column, Comparison, Error, Silent, Spec, Table};

fn among(models: &str) -> Spec {
    let mut spec = Spec::new("y");
    spec.validation.models = models.split(',').map(|model| model.parse().unwrap()).collect();
    spec
}

fn compared(table: &Table, spec: &Spec) -> Comparison {
    crate::compare(table, None, spec, &Silent).unwrap()
}

fn entry<'a>(comparison: &'a Comparison, name: &str) -> &'a Entry {
    comparison.models.iter().find(|entry| entry.name == name).unwrap()
}

/// A column's values in the training and the held-out rows of each fold.
fn by_fold(table: &Table, spec: &Spec, column: &str) -> Vec<[Vec<f64>; 2]> {
    let sample = Sample::new(table, spec).unwrap();
    let values = |rows: &Rows| rows.table.get(column).unwrap().as_numbers().unwrap().to_vec();
    let both = |(): &(), train: &Sample, test: &Rows| Ok([values(&train.rows), values(test)]);
    let outcomes = Plan::by_size(&sample, spec).unwrap().run(&[()], &Silent, both).unwrap();
    crate::cross::by_job(outcomes, 1).remove(0).unwrap()
}

#[test]
fn leaving_out_each_row_gives_the_closed_form_loss() {
    // The mean of the others misses a row by n / (n - 1) times its deviation from the mean of all.
    let (table, mut spec) = (simulated(20, 0, 1), among("constant"));
    spec.validation.folds = Some(20);
    let y = table.get("y").unwrap().as_numbers().unwrap();
    let mean = y.iter().sum::<f64>() / 20.0;
    let expected = y.iter().map(|y| ((y - mean) * 20.0 / 19.0).powi(2)).sum::<f64>() / 20.0;
    let Entry { loss, summary, .. } = compared(&table, &spec).models.remove(0);
    assert_close(
        &[loss.unwrap(), summary.test.unwrap().get("mse").unwrap()],
        &[expected; 2],
        1e-12,
    );
}

#[test]
fn near_equals_tie_and_the_constant_is_behind() {
    let table = simulated(600, 2, 1);
    let comparison = compared(&table, &among("constant,glm:mle,glm:map"));
    assert_eq!(
        (comparison.metric, comparison.validation.to_string().as_str()),
        ("log_loss", "5-fold cross-validation")
    );
    let last = &comparison.models[2];
    assert_eq!((last.name.as_str(), last.standing), ("constant", Standing::Behind));
    let leader = comparison.leader().unwrap();
    assert_close(
        &[last.gap.unwrap().difference],
        &[last.loss.unwrap() - leader.loss.unwrap()],
        1e-9,
    );
    assert_eq!((leader.gap, comparison.models[1].standing), (None, Standing::Tied));
    assert_eq!(
        entry(&comparison, "glm:mle").summary.coefficients,
        fitted(&table, &spec("glm")).summary.coefficients
    );
}

#[test]
fn a_test_table_scores_as_in_fit_and_its_unscored_rows_are_counted() {
    let kinds = Column::text("kind", (0..30).map(|row| if row < 4 { "new" } else { "a" }));
    let (table, test) = (simulated(80, 2, 1), simulated(30, 2, 2).with_column(kinds).unwrap());
    let comparison = crate::compare(&table, Some(&test), &among("glm,boost"), &Silent).unwrap();
    let summary = &entry(&comparison, "boost").summary;
    assert_eq!((summary.test.as_ref().unwrap().rows, summary.rows_unscored), (26, Some(4)));
    assert_eq!(
        summary.test,
        crate::fit(&table, Some(&test), &spec("boost"), &Silent).unwrap().summary.test
    );
    assert!(has_note(&comparison.notes, "unseen_level"));
}

#[test]
fn each_fold_learns_its_own_encoding() {
    let kinds = Column::text(
        "kind",
        (0..60).map(|row| if row == 7 { "lone" } else { ["a", "b"][row % 2] }),
    );
    let comparison =
        compared(&simulated(60, 0, 1).with_column(kinds).unwrap(), &among("glm,constant"));
    for Entry { summary, .. } in &comparison.models {
        assert_eq!((summary.test.as_ref().unwrap().rows, summary.rows_unscored), (59, Some(1)));
    }
    assert!(
        comparison
            .notes
            .iter()
            .any(|note| note.kind == "rows_unscored" && note.message.contains("row 8,"))
    );
}

#[test]
fn a_fold_that_sets_a_column_aside_says_so() {
    let (plain, spec) = (simulated(60, 0, 1), among("constant"));
    assert!(!has_note(&compared(&plain, &spec).notes, "fold_decisions"));
    let lone = Column::numbers("lone", (0..60).map(|row| f64::from(row == 7)).collect());
    let notes = compared(&with_extra(&plain, lone), &spec).notes;
    let message = &notes.iter().find(|note| note.kind == "fold_decisions").unwrap().message;
    assert!(message.starts_with("1 of 5") && message.contains("'lone' as constant"), "{message}");
}

#[test]
fn a_fit_that_failed_its_checks_cannot_lead() {
    let mut spec = among("glm:bayes,constant");
    spec.sampler.draws = Some(10);
    let comparison = compared(&simulated(200, 0, 1), &spec);
    let standings: Vec<_> =
        comparison.models.iter().map(|entry| (entry.name.as_str(), entry.standing)).collect();
    assert_eq!(standings, [("glm:bayes", Standing::FailedChecks), ("constant", Standing::Leader)]);
    assert!(has_note(&comparison.notes, "not_converged"));
}

#[test]
fn a_model_that_cannot_be_fitted_does_not_sink_the_others() {
    let table = case("more_columns_than_rows");
    let comparison = compared(&table, &among("glm:mle,glm:lasso"));
    assert_eq!(comparison.leader().unwrap().name, "glm:lasso");
    assert_matches!(
        comparison.models[1],
        Entry { standing: Standing::NotFitted, error: Some(_), loss: None, .. }
    );
    assert_matches!(
        crate::compare(&table, None, &among("glm:mle"), &Silent),
        Err(Error::InFold { fold: 1, .. })
    );
}

#[test]
fn a_rare_class_keeps_its_probability_in_every_fold() {
    for entry in compared(&case("rare_class"), &among("glm:mle,glm:map,ovr,constant")).models {
        let scores = entry.summary.test.unwrap();
        assert_eq!(
            scores.classes.iter().map(|class| class.support).collect::<Vec<_>>(),
            [50.0, 40.0, 2.0]
        );
    }
}

#[test]
fn folds_keep_clusters_whole_and_look_forwards() {
    for (rows, folds) in [(200, 5), (2000, 1)] {
        let stamps = Column::numbers("stamp", (0..rows).map(|row| (row * 7 % 50) as f64).collect());
        let (table, mut spec) = (with_extra(&simulated(rows, 2, 1), stamps), Spec::new("y"));
        spec.inference.cluster = Some("stamp".into());
        let grouped = by_fold(&table, &spec, "stamp");
        assert!(
            grouped.iter().all(|[train, test]| test.iter().all(|stamp| !train.contains(stamp)))
        );
        spec.validation.time = spec.inference.cluster.take();
        let forward = by_fold(&table, &spec, "stamp");
        assert!(
            forward
                .iter()
                .all(|[train, test]| train.iter().all(|old| test.iter().all(|new| old < new)))
        );
        assert_eq!((grouped.len(), forward.len()), (folds, folds));
        assert_eq!(forward[folds - 1].iter().map(Vec::len).sum::<usize>(), rows);
    }
}

#[test]
fn a_large_table_gets_one_split_of_a_fifth() {
    let comparison = compared(&simulated(2000, 2, 1), &among("glm,constant"));
    let summary = &entry(&comparison, "glm:mle").summary;
    assert_eq!(
        (summary.rows_read, summary.rows_used, summary.test.as_ref().unwrap().rows),
        (2000, 1600, 400)
    );
    assert_eq!(comparison.validation.to_string(), "one 20% split");
}

#[test]
fn a_weighted_row_is_held_out_once_for_each_observation() {
    let mut spec = among("glm,constant");
    spec.data.weights = Some("count".into());
    let comparison = compared(&case("frequency_weights"), &spec);
    let classes = &entry(&comparison, "glm:mle").summary.test.as_ref().unwrap().classes;
    assert_eq!(classes.iter().map(|class| class.support).sum::<f64>(), 343.0);
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let (table, mut spec) = (simulated(60, 2, 1), among("glm:lasso,glm:bayes,mlp:map,forest"));
    (spec.sampler.warmup, spec.sampler.draws, spec.network.hidden) =
        (Some(30), Some(20), vec![vec![2]]);
    let run = |threads| {
        let mut comparison = compared(&table, &Spec { threads, ..spec.clone() });
        comparison.models.iter_mut().for_each(|entry| entry.summary.seconds = Default::default());
        serde_json::to_string(&comparison).unwrap()
    };
    assert_eq!(run(1), run(4));
}
