//! Diagnostics against R 4.2.2 with posterior 1.4.0, and fast paths against plain arithmetic.

use super::ranks::Sorted;
use super::*;

/// An autoregression on the minimal standard generator from state 42, which R reproduces exactly.
fn autoregression(draws: usize, memory: f64) -> Vec<f64> {
    let (mut state, mut x) = (42u64, 0.0);
    let step = |_| {
        state = state * 48271 % 2147483647;
        x = memory * x + (state as f64 / 2147483647.0 - 0.5);
        x
    };
    (0..draws).map(step).collect()
}

fn mapped(draws: Vec<f64>, f: impl Fn(f64) -> f64) -> Vec<f64> {
    draws.into_iter().map(f).collect()
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], relative: f64) {
    let close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= relative * b.abs());
    assert!(close && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}

fn diagnostics(summary: &Summary) -> Vec<f64> {
    [summary.rhat, summary.ess_bulk, summary.ess_tail, summary.mcse].into_iter().flatten().collect()
}

/// `expected` holds R's `rhat`, `ess_bulk`, `ess_tail` and `mcse_mean`.
#[track_caller]
fn assert_matches_r(draws: &[f64], chains: usize, expected: [f64; 4]) {
    assert_close(&diagnostics(&summarise(draws, chains, 0.95)), &expected, 1e-10);
}

#[test]
fn fast_slow_and_antithetic_chains_match_r() {
    let fast = [1.001683349664, 4941.19425343, 6948.361388452, 0.004231766106781];
    assert_matches_r(&autoregression(9600, 0.3), 32, fast);
    let slow = [1.110308639507, 28.75679412201, 109.4395795097, 0.3830660601268];
    assert_matches_r(&autoregression(4004, 0.99), 4, slow);
    let antithetic = [1.000462043952, 3695.017495257, 646.9629573256, 0.007547422314325];
    assert_matches_r(&autoregression(1200, -0.8), 4, antithetic);
}

#[test]
fn ties_and_heavy_tails_match_r() {
    let tied = [1.009217839371, 242.1138090697, 321.3901737415, 0.1083231786027];
    assert_matches_r(&mapped(autoregression(1203, 0.7), |x| (4.0 * x).floor()), 3, tied);
    let heavy = [1.00402300949, 1795.470291967, 1973.856574711, 34865108.46728];
    assert_matches_r(&mapped(autoregression(2000, 0.5), |x| 1.0 / x.powi(3)), 4, heavy);
}

#[test]
fn single_and_short_chains_match_r() {
    let single = [1.005545039762, 147.6471073554, 246.2657642138, 0.02758217426462];
    assert_matches_r(&autoregression(501, 0.5), 1, single);
    assert_matches_r(&autoregression(36, 0.2), 4, [1.161502936134, 16.0, 16.0, 0.07362274535309]);
}

#[test]
fn estimates_and_autocorrelations_match_r() {
    let draws = autoregression(1200, 0.9);
    let Summary { mean, sd, median, lower, upper, .. } = summarise(&draws, 4, 0.9);
    let expected =
        [0.007302019748788, 0.6589880448624, 0.02275129760617, -1.175546511046, 1.066863971804];
    assert_close(&[mean, sd, median, lower, upper], &expected, 1e-11);
    // R's acf. The last two lags come from the Fourier transform.
    let lags = autocorrelation(&draws, 1, 50);
    let expected = [1.0, 0.8972923608342, 0.0006641131501063, 0.006562888862776, 0.05154537603673];
    assert_close(&[0, 1, 32, 33, 50].map(|lag| lags[lag]), &expected, 1e-10);
    assert_eq!(autocorrelation(&draws, 100, 50).len(), 12);
}

#[test]
fn units_do_not_matter() {
    let draws = autoregression(1002, 0.6);
    let plain = summarise(&draws, 2, 0.95);
    for (scale, shift) in [(1e-100, 0.0), (1e100, 0.0), (1.0, 1e6)] {
        let mut moved = summarise(&mapped(draws.clone(), |x| x * scale + shift), 2, 0.95);
        moved.mcse = moved.mcse.map(|mcse| mcse / scale);
        // Rounding decides whether the two middle draws tie once they are folded.
        assert_close(&diagnostics(&moved), &diagnostics(&plain), 1e-4);
    }
}

#[test]
fn the_radix_sort_agrees_with_a_comparison_sort() {
    let shapes: [fn(f64) -> f64; 5] =
        [|x| x, |x| x.powi(-9), |x| (3.0 * x).round(), |x| x * f64::MAX, |x| x * 1e-320];
    let mut sorted = Sorted::default();
    for (count, shape) in [5001, 1, 2, 77].into_iter().flat_map(|n| shapes.map(|shape| (n, shape)))
    {
        let draws = mapped(autoregression(count, 0.4), shape);
        let mut expected = draws.clone();
        expected.sort_by(f64::total_cmp);
        sorted.sort(&draws, expected[0], expected[count - 1]);
        assert!(sorted.draws.iter().map(|draw| draws[draw.index()]).eq(expected));
        for centre in [0.0, 0.5, 1.0].map(|probability| sorted.quantile(probability)) {
            let mut order: Vec<usize> = sorted.fold(centre).iter().map(|d| d.index()).collect();
            assert!(order.is_sorted_by_key(|&at| (draws[at] - centre).abs()));
            order.sort_unstable();
            assert!(order.into_iter().eq(0..count));
        }
    }
}

#[test]
fn a_batch_equals_its_quantities_alone() {
    let shapes = [(404, 0.1), (404, 0.99), (404, -0.5), (800, 0.2), (404, 0.5)];
    let quantities = shapes.map(|(draws, memory)| autoregression(draws, memory));
    let alone = quantities.each_ref().map(|draws| summarise(draws, 4, 0.95));
    assert_eq!(summarise_all(&quantities, 4, 0.95), alone);
}

#[test]
fn bad_draws_are_undefined_and_never_pass() {
    let with = |bad: f64| [autoregression(3999, 0.0), vec![bad]].concat();
    for (draws, chains, reason) in [
        (with(f64::NAN), 4, Reason::NotFinite),
        (with(f64::INFINITY), 4, Reason::NotFinite),
        (vec![0.3; 4000], 4, Reason::Constant),
        (with(0.0), 3, Reason::TooFewValues),
        (with(0.0), 0, Reason::TooFewValues),
        (with(0.0), 2000, Reason::TooFewValues),
        (with(0.0), 4000, Reason::TooFewValues),
    ] {
        let summary = summarise(&draws, chains, 0.95);
        assert_eq!(diagnostics(&summary), []);
        let verdict = Verdict::of(&[summary], chains, 0);
        assert!(!verdict.converged);
        assert_eq!(verdict.problems, [Problem::Undefined { reason, quantities: vec![0] }]);
    }
    assert_eq!(diagnostics(&summarise(&[], 4, 0.95)), []);
    assert_eq!(autocorrelation(&[0.3; 40], 4, 5), []);
    assert_eq!(Verdict::of(&[], 4, 0).problems, [Problem::NoDraws]);
}

#[test]
fn each_threshold_decides_the_verdict() {
    let healthy = summarise(&autoregression(4000, 0.0), 4, 0.95);
    let passes = |summary: Summary, chains, divergences| {
        Verdict::of(&[healthy.clone(), summary], chains, divergences).converged
    };
    let with_ess =
        |bulk, tail| Summary { ess_bulk: Some(bulk), ess_tail: Some(tail), ..healthy.clone() };
    assert!(passes(with_ess(400.0, 400.0), 1, 0) && passes(with_ess(800.0, 800.0), 8, 0));
    assert!(!passes(with_ess(399.0, 400.0), 1, 0) && !passes(with_ess(800.0, 799.0), 8, 0));
    assert!(!passes(Summary { rhat: Some(1.01), ..healthy.clone() }, 4, 0));
    assert!(!passes(healthy.clone(), 4, 1));
}

#[test]
fn the_stuck_chains_case_matches_r_and_names_its_faults() {
    let table = include_str!("../../../../tests/cases/stuck_chains.csv");
    let rows: Vec<Vec<&str>> =
        table.lines().map(|line| line.split(',').skip(2).collect()).collect();
    let column = |at: usize| rows[1..].iter().map(|row| row[at].parse().unwrap()).collect();
    let summaries = summarise_all(&(0..5).map(column).collect::<Vec<Vec<f64>>>(), 4, 0.95);
    for (at, expected) in [
        (0, [1.00450314477, 294.276296911, 297.883596812]),
        (3, [1.20740938406, 270.698795008, 65.1038299098]),
        (4, [1.53921487817, 332.679360338, 285.505641697]),
    ] {
        assert_close(&diagnostics(&summaries[at])[..3], &expected, 1e-10);
    }
    let names: Vec<String> = rows[0].iter().map(|&name| name.to_owned()).collect();
    let problems = Verdict::of(&summaries, 4, 0).problems;
    assert_eq!(
        problems.iter().map(|problem| problem.describe(&names)).collect::<Vec<_>>()[..5],
        [
            "In frozen, chains 1, 2, 3 and 4 are stuck at one value.",
            "In y, chain 3 is stuck at one value.",
            "R-hat or ESS is undefined for constant: every draw is the same.",
            "R-hat or ESS is undefined for frozen: the chains hold too few distinct draws.",
            "The chains disagree on y and wider: R-hat reaches 1.539 and should be below 1.01.",
        ]
    );
}
