//! Split Hamiltonian dynamics (Casas, Sanz-Serna and Shaw, 2022).
//!
//! In whitened coordinates the posterior is close to a standard normal, whose motion is an exact
//! rotation of score and momentum. Only what is left over acts through kicks, so the nearer the
//! posterior is to normal, the longer a step can be.

use lanes::{Pack, Vector, dispatch};
use likelihood::{Precision, Target, Want};
use mcmc_draws::Whitening;

/// Scores, and the force on them beyond the standard normal's.
#[derive(Clone, Debug)]
pub(crate) struct Point<T: Precision> {
    pub(crate) scores: Vec<Pack<T>>,
    pub(crate) force: Vec<Pack<T>>,
}

/// A point in motion, with the buffers that moving it takes.
#[derive(Debug)]
pub(crate) struct Trajectory<T: Precision> {
    pub(crate) point: Point<T>,
    pub(crate) momentum: Vec<Pack<T>>,
    position: Vec<Pack<T>>,
    gradient: Vec<Pack<T>>,
}

impl<T: Precision> Trajectory<T> {
    pub(crate) fn new(dimension: usize) -> Self {
        let zeros = || Pack::zeros(dimension);
        Self {
            point: Point { scores: zeros(), force: zeros() },
            momentum: zeros(),
            position: zeros(),
            gradient: zeros(),
        }
    }

    pub(crate) fn update_force(&mut self, target: &dyn Target, whitening: &Whitening) {
        let Point { scores, force } = &mut self.point;
        whitening.position(scores, &mut self.position);
        T::density(target).log_density(&self.position, Want::Gradient, &mut self.gradient);
        whitening.pull_back(&self.gradient, force);
        lanes::add_scaled(force, Pack::splat(1.0), scores);
    }

    /// Takes `count` steps, each lane with its own size.
    pub(crate) fn integrate(
        &mut self,
        target: &dyn Target,
        whitening: &Whitening,
        sizes: Pack<T>,
        count: usize,
    ) {
        let (cos, sin) = (sizes.map(f64::cos), sizes.map(f64::sin));
        // This kick makes a step exact for a constant leftover force, such as a misplaced centre.
        let half_kick = sizes.map(|size| (size / 2.0).tan());
        for step in 0..count {
            self.kick_and_rotate(if step == 0 { half_kick } else { half_kick * 2.0 }, cos, sin);
            self.update_force(target, whitening);
        }
        self.kick_and_rotate(half_kick, Pack::splat(1.0), Pack::zero());
    }

    fn kick_and_rotate(&mut self, kick: Pack<T>, cos: Pack<T>, sin: Pack<T>) {
        let Point { scores, force } = &mut self.point;
        dispatch!(lanes::level(), simd => {
            let (kick, cos, sin) = (kick.load(simd), cos.load(simd), sin.load(simd));
            for ((score, momentum), force) in scores.iter_mut().zip(&mut self.momentum).zip(&*force) {
                let (start, kicked) = (score.load(simd), force.load(simd).mul_add(kick, momentum.load(simd)));
                (*score, *momentum) = (start.mul_add(cos, kicked * sin).pack(), (kicked * cos - start * sin).pack());
            }
        });
    }

    /// The kinetic energy of the `part`th eight lanes.
    pub(crate) fn kinetic_energy(&self, part: usize) -> Pack {
        dispatch!(lanes::level(), simd => {
            let mut squares = Vector::zero(simd);
            for momentum in &self.momentum {
                let momentum = momentum.load(simd).widen(part);
                squares = momentum.mul_add(momentum, squares);
            }
            (squares * 0.5).pack()
        })
    }
}
