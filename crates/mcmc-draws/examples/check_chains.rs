//! Diagnoses four chains of normal draws, before and after one of them is moved away.

use mcmc_draws::diagnostics::{Verdict, summarise};
use rand::RngExt;
use rand_distr::StandardNormal;

fn main() {
    let mut rng = mcmc_draws::stream(1, 0);
    let mut draws: Vec<f64> = (0..4000).map(|_| rng.sample(StandardNormal)).collect();
    for shift in [0.0, 1.0] {
        draws[..1000].iter_mut().for_each(|draw| *draw += shift);
        let verdict = Verdict::of(&[summarise(&draws, 4, 0.95)], 4, 0);
        println!("first chain moved by {shift}: converged = {}", verdict.converged);
        for problem in &verdict.problems {
            println!("  {}", problem.describe(&["x".into()]));
        }
    }
}
