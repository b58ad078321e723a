//! A setting is honoured or refused, never ignored.

use std::assert_matches;
use std::sync::Arc;

use super::{ALL, fitted, quick_spec, simulated, spec};
use crate::spec::{Activation, Init, PriorKind, SamplerKind, SpecError, StandardErrors, TermPrior};
use crate::{Error, Silent, Spec};

type Change = fn(&mut Spec);

fn changed(candidate: &str, change: Change) -> Spec {
    let mut spec = spec(candidate);
    change(&mut spec);
    spec
}

fn term_prior(term: &str) -> Vec<TermPrior> {
    vec![TermPrior { term: term.into(), mean: 0.0, sd: 1.0 }]
}

#[test]
fn each_setting_is_accepted_by_exactly_the_fits_that_honour_it() {
    let posteriors = "glm:bayes mlp:bayes";
    let settings: [(Change, &str); 19] = [
        (|spec| spec.lambda = Some(0.1), "glm:lasso"),
        (|spec| spec.prior.scale = Some(1.0), "glm:map glm:bayes mlp:map mlp:bayes ovr"),
        (|spec| spec.prior.kind = Some(PriorKind::Hierarchical), "glm:bayes"),
        (|spec| spec.prior.terms = term_prior("x"), "glm:map glm:bayes"),
        (|spec| spec.network.hidden = vec![vec![3]], "mlp:mle mlp:map mlp:bayes"),
        (|spec| spec.network.activation = Some(Activation::Sigmoid), "mlp:mle mlp:map mlp:bayes"),
        (|spec| spec.sampler.kind = Some(SamplerKind::Hmc), posteriors),
        (|spec| spec.sampler.chains = Some(4), posteriors),
        (|spec| spec.sampler.init = Some(Init::Random), posteriors),
        (|spec| spec.sampler.adaptation_exponent = Some(2.0), ""),
        (|spec| spec.extras.loo = true, posteriors),
        (|spec| spec.extras.predictive_checks = true, posteriors),
        (|spec| spec.inference.se = Some(StandardErrors::Hc3), "glm:mle"),
        (|spec| spec.inference.profile = true, "glm:mle"),
        (|spec| spec.inference.cluster = Some("g".into()), "glm:mle glm:lasso"),
        (|spec| spec.validation.time = Some("t".into()), "glm:lasso"),
        (|spec| spec.validation.folds = Some(3), "glm:lasso"),
        (|spec| spec.data.no_intercept = true, "glm:mle glm:lasso glm:map glm:bayes ovr"),
        (
            |spec| spec.extras.effects = true,
            "glm:mle glm:lasso glm:map glm:bayes mlp:mle mlp:map mlp:bayes",
        ),
    ];
    for (change, honouring) in settings {
        let accepts = |candidate: &&str| changed(candidate, change).validate_fit().is_ok();
        assert_eq!(ALL.into_iter().filter(accepts).collect::<Vec<_>>().join(" "), honouring);
    }
}

#[test]
fn a_comparison_refuses_only_what_none_of_its_models_honours() {
    let mut spec = changed("glm", |spec| spec.sampler.draws = Some(100));
    assert_eq!(spec.validate_compare(false), Ok(()));
    spec.validation.models = vec!["glm".parse().unwrap(), "boost".parse().unwrap()];
    let message = spec.validate_compare(false).unwrap_err().to_string();
    assert_eq!(message, "--draws cannot be honoured by glm:mle or boost: it needs --method bayes");
    assert_eq!(spec.narrowed("glm:bayes".parse().unwrap()).sampler.draws, Some(100));
    assert_eq!(spec.narrowed("glm:map".parse().unwrap()).sampler.draws, None);

    let mut spec = changed("glm", |spec| spec.validation.time = Some("t".into()));
    assert_eq!(spec.validate_compare(false), Ok(()));
    assert_matches!(
        spec.validate_compare(true),
        Err(SpecError::NotHonoured { setting: "--time", .. })
    );
    spec.validation.models = vec!["glm".parse().unwrap(), "glm:mle".parse().unwrap()];
    assert_matches!(spec.validate_compare(false), Err(SpecError::Repeated { .. }));
}

#[test]
fn impossible_values_and_combinations_are_refused() {
    let out_of_range: [Change; 7] = [
        |spec| spec.inference.level = 95.0,
        |spec| spec.threshold = Some(f64::NAN),
        |spec| spec.prior.scale = Some(0.0),
        |spec| spec.sampler.chains = Some(0),
        |spec| (spec.sampler.draws, spec.sampler.thin) = (Some(5), Some(10)),
        |spec| spec.network.hidden = vec![vec![4, 0]],
        |spec| spec.threads = usize::MAX,
    ];
    for change in out_of_range {
        assert_matches!(
            changed("mlp:bayes", change).validate_fit(),
            Err(SpecError::OutOfRange { .. })
        );
    }
    let screened_loo =
        changed("glm:bayes", |spec| (spec.extras.loo, spec.data.screen) = (true, Some(3)));
    assert_matches!(
        screened_loo.validate_fit(),
        Err(SpecError::Conflict { first: "--loo", second: "--screen", .. })
    );
    assert_matches!(spec("mlp:lasso").validate_fit(), Err(SpecError::NoSuchFit { .. }));
    assert_matches!(spec("forest:mle").validate_fit(), Err(SpecError::NoSuchFit { .. }));
    assert_matches!(Spec::default().validate_fit(), Err(SpecError::NoTarget));
}

#[test]
fn what_only_the_table_reveals_is_refused_before_fitting() {
    let table = simulated(40, 0, 1);
    let error = |candidate, change| {
        crate::fit(&table, None, &changed(candidate, change), &Silent).unwrap_err()
    };
    assert!(error("glm", |spec| spec.threshold = Some(0.3)).is_usage());
    assert!(error("glm", |spec| spec.extras.audit = vec!["kind".into()]).is_usage());
    assert!(error("mlp", |spec| spec.data.formula = Some("x1 - 1".into())).is_usage());
    assert!(error("forest", |spec| spec.data.formula = Some("x1 + offset(x2)".into())).is_usage());
    assert!(!error("glm", |spec| spec.data.target = Some("z".into())).is_usage());
    assert_matches!(error("ovr", |_| ()), Error::NeedsClasses { .. });
    let unknown = error("glm:map", |spec| spec.prior.terms = term_prior("kind=bb"));
    assert_matches!(unknown, Error::UnknownTerm { nearest, .. } if nearest == "kind=b");
}

#[test]
fn an_update_keeps_the_earlier_models_terms() {
    let table = simulated(40, 2, 1);
    let mut update = spec("glm:bayes");
    update.prior.from = Some(Arc::new(fitted(&table, &quick_spec("glm:bayes")).model));
    assert_eq!(update.validate_fit(), Ok(()));
    update.extras.audit = vec!["kind".into()];
    assert_matches!(update.validate_fit(), Err(SpecError::Conflict { first: "--prior-from", .. }));
    update.prior.from = Some(Arc::new(fitted(&table, &spec("boost")).model));
    assert_matches!(
        update.validate_fit(),
        Err(SpecError::NotHonoured { setting: "--prior-from", .. })
    );
}
