//! The driver and the whitening, on a normal target and a sampler whose every move is known.

use faer::mat;
use lanes::{Pack, Real};
use likelihood::{CurvatureBlock, Density, Target, Want};

use crate::{
    Effort, Group, Job, Run, Sampler, Settings, Stream, Whitening, fill_normal, run, stream,
    windows,
};

/// The first and last coordinates are correlated, and the middle one stands alone.
const PRECISION: [[f64; 3]; 3] = [[4.0, 0.0, -5.0], [0.0, 0.01, 0.0], [-5.0, 0.0, 9.0]];
const WORK_PER_ITERATION: f64 = 1e6;

struct Normal;

impl<T: Real> Density<T> for Normal {
    fn log_density(&self, x: &[Pack<T>], _: Want, gradient: &mut [Pack<T>]) -> Pack<T> {
        let slopes = PRECISION.map(|[a, b, c]| (x[0] * a + x[1] * b + x[2] * c) * -1.0);
        gradient.iter_mut().zip(slopes).for_each(|(to, slope)| *to = slope);
        (x[0] * slopes[0] + x[1] * slopes[1] + x[2] * slopes[2]) * 0.5
    }
}

impl Target for Normal {
    fn dimension(&self) -> usize {
        3
    }

    fn work(&self) -> usize {
        9
    }

    fn curvature(&self, _: &[Vec<f64>]) -> Vec<CurvatureBlock> {
        let pair = CurvatureBlock { indices: vec![2, 0], matrix: mat![[9.0, -5.0], [-5.0, 4.0]] };
        vec![CurvatureBlock::single(1, 0.01), pair]
    }
}

/// Chains of standard normal autoregressions. Their "log density" counts the iterations, so that
/// a stored draw shows when it was made.
struct Autoregression {
    chains: usize,
    correlation: f64,
    /// Every transition diverges until a warm-up has been this cautious.
    caution_needed: i32,
    cautions: Vec<i32>,
    position: Vec<Pack>,
    iterations: f64,
    rng: Stream,
}

impl Autoregression {
    fn new(chains: usize, correlation: f64) -> Self {
        let (mut position, mut rng) = (Pack::zeros(3), stream(1, 0));
        fill_normal(&mut rng, &mut position);
        let (caution_needed, cautions, iterations) = (0, Vec::new(), 0.0);
        Self { chains, correlation, caution_needed, cautions, position, iterations, rng }
    }

    fn drive(&mut self, settings: Settings, monitor: fn(&[Pack], Pack) -> Vec<Pack>) -> Run {
        let (modes, progress) = (&[vec![0.0; 3]], &|_| {});
        run(self, &Job { target: &Normal, modes, monitor: &monitor, settings: &settings, progress })
    }
}

impl Group for Autoregression {
    fn chains(&self) -> usize {
        self.chains
    }

    fn advance(&mut self) -> Effort {
        let (mut noise, fresh) = (Pack::<f64>::zeros(3), (1.0 - self.correlation.powi(2)).sqrt());
        fill_normal(&mut self.rng, &mut noise);
        for (x, noise) in self.position.iter_mut().zip(noise) {
            *x = *x * self.correlation + noise * fresh;
        }
        self.iterations += 1.0;
        let divergences = usize::from(self.cautions.last() < Some(&self.caution_needed));
        Effort { work: WORK_PER_ITERATION, divergences }
    }

    fn state(&self, _: usize) -> (&[Pack], Pack) {
        (&self.position, Pack::splat(self.iterations))
    }
}

impl Sampler for Autoregression {
    fn warm_up(&mut self, _: Option<usize>, caution: i32) -> f64 {
        self.cautions.push(caution);
        0.0
    }

    fn groups(&mut self) -> Vec<&mut dyn Group> {
        vec![self]
    }

    fn first_length(&self) -> usize {
        400
    }
}

fn positions(position: &[Pack], _: Pack) -> Vec<Pack> {
    position.to_vec()
}

fn clock(_: &[Pack], iterations: Pack) -> Vec<Pack> {
    vec![iterations]
}

fn lag_one(draws: &[f64]) -> f64 {
    draws.array_windows().map(|[a, b]| a * b).sum::<f64>()
        / draws.iter().map(|x| x * x).sum::<f64>()
}

#[test]
fn an_easy_run_ends_at_its_first_check() {
    let run = Autoregression::new(8, 0.0).drive(Settings::default(), positions);
    assert!(run.verdict.converged);
    assert_eq!((run.chains, run.iterations, run.values[0].len()), (8, 400, 3200));
}

#[test]
fn a_slow_run_extends_and_thins_itself_until_it_converges() {
    let run = Autoregression::new(8, 0.99).drive(Settings::default(), positions);
    assert!(run.verdict.converged);
    // 100 effective draws take 100 (1 + ρ) / (1 − ρ) = 19,900 iterations.
    assert!((15_000..150_000).contains(&run.iterations), "{}", run.iterations);
    let kept = run.values[0].len() / 8;
    assert!((2000..=4000).contains(&kept), "{kept}");
    // Evenly thinned draws are an autoregression too. The bound is over four standard errors.
    let expected = 0.99_f64.powi((run.iterations / kept) as i32);
    assert!((lag_one(&run.values[0]) - expected).abs() < 0.015);
    assert!((2048..=4096).contains(&run.parameters.len()));
}

#[test]
fn a_run_that_cannot_converge_stops_within_its_budget_and_says_so() {
    let mut sampler = Autoregression::new(8, 0.9999);
    let settings = Settings { budget: 5000.0 * WORK_PER_ITERATION, ..Settings::default() };
    let run = sampler.drive(settings, positions);
    assert!(!run.verdict.converged && !run.verdict.problems.is_empty());
    assert!((3000.0..=5000.0).contains(&sampler.iterations), "{}", sampler.iterations);
}

#[test]
fn divergences_start_the_run_again_with_more_caution() {
    let mut sampler = Autoregression { caution_needed: 2, ..Autoregression::new(8, 0.0) };
    let run = sampler.drive(Settings::default(), positions);
    assert_eq!(sampler.cautions, [0, 1, 2]);
    assert!(run.verdict.converged && run.verdict.divergences == 0);

    let mut hopeless = Autoregression { caution_needed: i32::MAX, ..Autoregression::new(8, 0.0) };
    let run = hopeless.drive(Settings::default(), positions);
    assert!(!run.verdict.converged);
    assert_eq!(run.verdict.divergences, run.iterations);
}

#[test]
fn a_set_length_and_thinning_are_honoured_whatever_the_verdict_and_the_budget() {
    for (draws, thin) in [(50, None), (50, Some(7)), (9000, None)] {
        let settings = Settings { draws: Some(draws), thin, budget: 1.0, ..Settings::default() };
        let run = Autoregression::new(3, 0.5).drive(settings, clock);
        let thin = thin.unwrap_or(1);
        let chain: Vec<f64> = (thin..=draws).step_by(thin).map(|at| at as f64).collect();
        assert_eq!((run.iterations, &run.values[0]), (draws, &chain.repeat(3)));
    }
}

#[test]
fn a_set_thinning_holds_while_a_run_extends_itself() {
    let settings = Settings { thin: Some(3), ..Settings::default() };
    let run = Autoregression::new(8, 0.99).drive(settings, positions);
    assert!(run.verdict.converged && run.iterations > 3 * 4000);
    assert_eq!(run.values[0].len(), 8 * (run.iterations / 3));
}

#[test]
fn kept_parameters_are_evenly_spaced_draws() {
    let settings = Settings { draws: Some(400), parameter_draws: 500, ..Settings::default() };
    let run = Autoregression::new(5, 0.5).drive(settings, positions);
    let kept: Vec<f64> = run.parameters.iter().map(|theta| theta[1]).collect();
    assert_eq!(kept, run.values[1].iter().copied().skip(3).step_by(4).collect::<Vec<_>>());
}

#[test]
fn whitening_round_trips_and_makes_a_normal_target_standard() {
    let whitening = Whitening::around(&Normal, &[vec![1.0, -2.0, 3.0], vec![-1.0, 2.0, -3.0]]);
    let [mut scores, mut position, mut gradient, mut force] = [3; 4].map(Pack::<f64>::zeros);
    fill_normal(&mut stream(1, 0), &mut scores);
    whitening.position(&scores, &mut position);
    let log_density = Normal.log_density(&position, Want::Both, &mut gradient);
    whitening.pull_back(&gradient, &mut force);
    for lane in 0..8 {
        let (sent, back) =
            (lanes::lane(&scores, lane), whitening.scores(&lanes::lane(&position, lane)));
        for at in 0..3 {
            assert!((back[at] - sent[at]).abs() < 1e-12);
            assert!((force[at][lane] + sent[at]).abs() < 1e-12);
        }
        assert!((log_density[lane] + 0.5 * sent.iter().map(|x| x * x).sum::<f64>()).abs() < 1e-12);
    }
    let moved = vec![5.0, 6.0, 7.0];
    assert_eq!(Whitening::around(&Normal, std::slice::from_ref(&moved)).scores(&moved), [0.0; 3]);
}

#[test]
fn windows_use_every_iteration_and_none_is_empty() {
    for iterations in 0..100 {
        let lengths = windows(iterations, &[6, 10, 14, 10]);
        assert!(lengths.iter().sum::<usize>() == iterations && !lengths.contains(&0));
    }
}
