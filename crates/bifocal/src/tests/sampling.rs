//! Every sampler against posteriors integrated numerically, and against one another.

use super::quadrature::{PRIOR_SD, posterior};
use super::{fitted, simulated, spec};
use crate::results::Draws;
use crate::spec::{Init, PriorKind, SamplerKind};
use crate::{Column, Spec, Table};

const BATCHES: usize = 32;
/// Student's t on 31 degrees of freedom passes this 2 times in 100,000, so that the 400 or so
/// comparisons here would all hold for 99 seeds in 100.
const MOST_ERRORS: f64 = 5.0;
const X: [f64; 14] = [-2.1, 0.4, 3.3, -0.7, 1.9, 2.6, -1.4, 0.9, 4.2, -0.2, 1.2, -3.0, 2.2, 0.1];

fn samplers() -> impl Iterator<Item = SamplerKind> {
    SamplerKind::NAMES.iter().map(|name| name.parse().unwrap())
}

fn sampled_by(kind: SamplerKind) -> Spec {
    let mut spec = spec("glm:bayes");
    spec.sampler.kind = Some(kind);
    spec
}

#[track_caller]
fn converged_draws(table: &Table, spec: &Spec) -> Draws {
    let summary = fitted(table, spec).summary;
    assert!(summary.diagnostics.converged, "{:?}: {:?}", spec.sampler, summary.diagnostics);
    assert_eq!(summary.sampler, spec.sampler.kind.map(SamplerKind::name));
    summary.draws.unwrap()
}

/// The mean of `f` over the draws and its standard error, by batch means.
fn average(draws: &[f64], f: impl Fn(f64) -> f64) -> (f64, f64) {
    let size = draws.len() / BATCHES;
    let batch = |batch: &[f64]| batch.iter().map(|&x| f(x)).sum::<f64>() / size as f64;
    let means: Vec<f64> = draws.chunks_exact(size).take(BATCHES).map(batch).collect();
    let mean = means.iter().sum::<f64>() / BATCHES as f64;
    let squares: f64 = means.iter().map(|x| (x - mean).powi(2)).sum();
    (mean, (squares / (BATCHES * (BATCHES - 1)) as f64).sqrt())
}

/// Compares each term's mean, variance and two tail quantiles, for each sampler and start.
fn check_against_quadrature(family: &str, y: [f64; 14]) {
    let exact = posterior(family, &X, &y);
    let columns = vec![Column::numbers("x", X.to_vec()), Column::numbers("y", y.to_vec())];
    let table = Table::new(columns).unwrap();
    for (kind, init) in samplers().flat_map(|kind| [(kind, Init::Map), (kind, Init::Random)]) {
        let mut spec = sampled_by(kind);
        (spec.data.family, spec.prior.scale) = (Some(family.into()), Some(PRIOR_SD));
        spec.sampler.init = Some(init);
        spec.seed += u64::from(init == Init::Random);
        let Draws { names, values, .. } = converged_draws(&table, &spec);
        assert_eq!(names.len(), exact.len());
        for ((name, mut draws), exact) in names.iter().zip(values).zip(&exact) {
            if name == "sigma" {
                draws.iter_mut().for_each(|sigma| *sigma = sigma.ln());
            }
            let check = |what: &str, expected: f64, f: &dyn Fn(f64) -> f64| {
                let (found, error) = average(&draws, f);
                assert!(
                    (found - expected).abs() < MOST_ERRORS * error,
                    "{kind} from {init}, {what} of {name}: {found} ± {error} against {expected}"
                );
            };
            let mean = exact.mean();
            check("mean", mean, &|x| x);
            check("variance", exact.variance(), &|x| (x - mean).powi(2));
            for (quantile, below) in [0.05, 0.95].map(|tail| exact.quantile_near(tail)) {
                check("tail", below, &|x| f64::from(x < quantile));
            }
        }
    }
}

#[test]
fn samplers_agree_with_the_integrated_binomial_posterior() {
    let y = [0, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0, 1, 1];
    check_against_quadrature("binomial", y.map(f64::from));
}

#[test]
fn samplers_agree_with_the_integrated_multinomial_posterior() {
    let y = [0, 1, 2, 0, 2, 1, 1, 0, 2, 1, 1, 0, 1, 2];
    check_against_quadrature("multinomial", y.map(f64::from));
}

#[test]
fn samplers_agree_with_the_integrated_gaussian_posterior() {
    let y = [0.3, 2.9, 2.4, -0.6, 1.1, 3.8, 1.7, 0.2, 3.1, 2.2, 0.9, -0.8, 4.0, 1.4];
    check_against_quadrature("gaussian", y);
}

#[test]
fn samplers_agree_with_the_integrated_poisson_posterior() {
    let y = [0, 1, 2, 0, 0, 3, 1, 0, 5, 0, 1, 0, 2, 1];
    check_against_quadrature("poisson", y.map(f64::from));
}

/// `mwg` draws μ and Σ, and `hmc` integrates them out, so the two share no code for this prior.
#[test]
fn mwg_and_hmc_agree_under_the_hierarchical_prior() {
    for classes in [2, 0] {
        let table = simulated(40, classes, 1);
        let [gibbs, hmc] = [SamplerKind::Mwg, SamplerKind::Hmc].map(|kind| {
            let mut spec = sampled_by(kind);
            spec.prior.kind = Some(PriorKind::Hierarchical);
            converged_draws(&table, &spec)
        });
        for (at, name) in hmc.names.iter().enumerate() {
            let summary = &hmc.summaries[at];
            let features: [&dyn Fn(f64) -> f64; 3] =
                [&|x| x, &|x| (x - summary.mean).powi(2), &|x| f64::from(x > summary.upper)];
            for f in features {
                let [a, b] = [&gibbs, &hmc].map(|draws| average(&draws.values[at], f));
                assert!((a.0 - b.0).abs() < MOST_ERRORS * a.1.hypot(b.1), "{name}: {a:?}, {b:?}");
            }
        }
    }
}

#[test]
fn a_seed_gives_one_result_on_any_number_of_threads_and_its_chains_differ() {
    // Enough chains for several groups, the last of them partly filled.
    const CHAINS: usize = 19;
    let table = simulated(150, 3, 1);
    let cases = samplers().map(|kind| (kind, PriorKind::Normal));
    for (kind, prior) in cases.chain([(SamplerKind::Mwg, PriorKind::Hierarchical)]) {
        let draws = |seed, threads| {
            let mut spec = Spec { seed, threads, ..sampled_by(kind) };
            (spec.sampler.warmup, spec.sampler.draws) = (Some(40), Some(60));
            (spec.sampler.chains, spec.prior.kind) = (Some(CHAINS), Some(prior));
            fitted(&table, &spec).summary.draws.unwrap().values
        };
        let values = draws(1, 1);
        assert!(values == draws(1, 4), "{kind} depends on the threads");
        assert!(values != draws(2, 1), "{kind} ignores the seed");
        let mut ends: Vec<f64> = values[0].chunks(60).map(|chain| chain[59]).collect();
        ends.sort_by(f64::total_cmp);
        ends.dedup();
        assert_eq!(ends.len(), CHAINS, "{kind} repeats a chain");
    }
}

/// The outcome is 500 times the difference of two columns. The hierarchical prior's tails charge a
/// few powers of that, and the likelihood gains far more, so the mode near zero holds no mass.
#[test]
fn chains_start_at_the_mode_that_holds_the_mass() {
    let column =
        |name, of: fn(f64) -> f64| Column::numbers(name, (0..30).map(f64::from).map(of).collect());
    let table = Table::new(vec![
        column("a", f64::sin),
        column("b", |row| row.sin() + 0.002 * (3.0 * row).cos()),
        column("y", |row| (3.0 * row).cos() + 0.01 * (row * row).cos()),
    ]);
    for kind in [SamplerKind::Hmc, SamplerKind::Nuts, SamplerKind::Metropolis] {
        let mut spec = sampled_by(kind);
        spec.prior.kind = Some(PriorKind::Hierarchical);
        let slopes = &converged_draws(table.as_ref().unwrap(), &spec).values[2];
        let (slope, _) = average(slopes, |slope| slope);
        assert!((slope - 500.0).abs() < 5.0, "{kind}: {slope}");
    }
}
