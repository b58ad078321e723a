//! The no-U-turn sampler, through nuts-rs, on the whitened density.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};

use lanes::Pack;
use likelihood::Target;
use mcmc_draws::{Effort, Group, Job, Run, Sampler, Stream, Whitening, stream};
use nuts_rs::{
    Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings,
};
use rayon::prelude::*;

/// The usual number for this sampler.
pub const DEFAULT_CHAINS: usize = 4;
const WARMUP: usize = 400;
/// Draws come from a chain's thread this many at a time.
const BATCH: usize = 32;

/// NUTS could not run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("NUTS failed: {0}")]
pub struct NutsError(String);

#[derive(Debug, thiserror::Error)]
#[error("the density is not finite")]
struct Overflow;

impl LogpError for Overflow {
    fn is_recoverable(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy)]
struct Whitened<'a> {
    target: &'a dyn Target,
    whitening: &'a Whitening,
}

impl Whitened<'_> {
    fn position(&self, scores: &[f64]) -> Vec<Pack> {
        let mut position = Pack::zeros(scores.len());
        self.whitening.position(&lanes::splat(scores), &mut position);
        position
    }

    fn draw(&self, scores: &[f64], effort: Effort) -> Draw {
        let position = self.position(scores);
        let log_density = Pack::splat(self.target.at(&lanes::lane(&position, 0), &mut []));
        Draw { log_density, position, effort }
    }
}

impl HasDims for Whitened<'_> {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".into(), self.target.dimension() as u64)])
    }
}

impl CpuLogpFunc for Whitened<'_> {
    type LogpError = Overflow;
    type FlowParameters = ();
    type ExpandedVector = Vec<f64>;

    fn dim(&self) -> usize {
        self.target.dimension()
    }

    fn logp(&mut self, scores: &[f64], slopes: &mut [f64]) -> Result<f64, Overflow> {
        let mut position = self.position(scores);
        let value = self.target.at(&lanes::lane(&position, 0), slopes);
        self.whitening.pull_back(&lanes::splat(slopes), &mut position);
        slopes.iter_mut().zip(&position).for_each(|(slope, force)| *slope = force[0]);
        if value.is_finite() && slopes.iter().all(|slope| slope.is_finite()) {
            Ok(value)
        } else {
            Err(Overflow)
        }
    }

    fn expand_vector<R: rand::Rng + ?Sized>(
        &mut self,
        _: &mut R,
        scores: &[f64],
    ) -> Result<Vec<f64>, CpuMathError> {
        Ok(scores.to_vec())
    }
}

struct Draw {
    position: Vec<Pack>,
    log_density: Pack,
    effort: Effort,
}

enum Request {
    WarmUp { iterations: usize, acceptance: f64 },
    Draws,
}

type Reply = Result<Vec<Draw>, NutsError>;

/// Keeps one chain, which cannot leave its thread, and answers requests until they end.
fn serve(
    density: Whitened,
    start: &[f64],
    mut rng: Stream,
    requests: &Receiver<Request>,
    replies: &Sender<Reply>,
) -> Result<(), NutsError> {
    let failed = |error| NutsError(format!("{error:#}"));
    let step_work = (density.target.work() / 4 + density.whitening.work() + 2000) as f64;
    let (mut scores, mut chain) = (density.whitening.scores(start), None);
    for request in requests {
        let (count, kept) = if let Request::WarmUp { iterations, acceptance } = request {
            let mut settings =
                DiagNutsSettings { num_tune: iterations.max(1) as u64, ..Default::default() };
            settings.adapt_options.step_size_settings.target_accept = acceptance;
            chain
                .insert(settings.new_chain(0, CpuMath::new(density), &mut rng).map_err(failed)?)
                .set_position(&scores)
                .map_err(failed)?;
            (iterations.max(1), 1)
        } else {
            (BATCH, BATCH)
        };
        let chain = chain.as_mut().expect("warm-up comes first");
        let (mut draws, mut effort) = (Vec::new(), Effort::default());
        for done in 1..=count {
            let (draw, progress) = chain.draw().map_err(failed)?;
            scores = draw.into();
            effort += Effort {
                work: progress.num_steps as f64 * step_work,
                divergences: progress.diverging.into(),
            };
            if done + kept > count {
                draws.push(density.draw(&scores, std::mem::take(&mut effort)));
            }
        }
        _ = replies.send(Ok(draws));
    }
    Ok(())
}

/// The driver's end of a chain. After a failure it stays where it was.
struct Remote {
    requests: Sender<Request>,
    replies: Receiver<Reply>,
    current: Draw,
    waiting: std::vec::IntoIter<Draw>,
    failure: Option<NutsError>,
}

impl Remote {
    fn ask(&mut self, request: Request) {
        _ = self.requests.send(request);
        match self.replies.recv() {
            Ok(Ok(draws)) => self.waiting = draws.into_iter(),
            Ok(Err(failure)) => self.failure = Some(failure),
            Err(_) => {}
        }
    }
}

impl Group for Remote {
    fn chains(&self) -> usize {
        1
    }

    fn advance(&mut self) -> Effort {
        if self.waiting.len() == 0 {
            self.ask(Request::Draws);
        }
        match self.waiting.next() {
            Some(draw) => self.current = draw,
            None => self.current.effort = Effort { work: f64::INFINITY, divergences: 0 },
        }
        self.current.effort
    }

    fn state(&self, _: usize) -> (&[Pack], Pack) {
        (&self.current.position, self.current.log_density)
    }
}

struct Nuts(Vec<Remote>);

impl Sampler for Nuts {
    fn warm_up(&mut self, iterations: Option<usize>, caution: i32) -> f64 {
        let (iterations, acceptance) =
            (iterations.unwrap_or(WARMUP), 1.0 - 0.2 * 0.3_f64.powi(caution));
        let warm_up = |chain: &mut Remote| {
            chain.ask(Request::WarmUp { iterations, acceptance });
            chain.advance().work
        };
        self.0.par_iter_mut().map(warm_up).collect::<Vec<_>>().iter().sum()
    }

    fn groups(&mut self) -> Vec<&mut dyn Group> {
        self.0.iter_mut().map(|chain| chain as _).collect()
    }

    fn first_length(&self) -> usize {
        1000
    }
}

/// Samples by NUTS.
pub fn sample(job: &Job) -> Result<Run, NutsError> {
    let (whitening, starts) = job.start(job.settings.chains.unwrap_or(DEFAULT_CHAINS));
    let density = Whitened { target: job.target, whitening: &whitening };
    std::thread::scope(|scope| {
        let remotes = starts.iter().enumerate().map(|(number, start)| {
            let ((requests, inbox), (outbox, replies)) = (channel(), channel());
            scope.spawn(move || {
                // The caller's workers wait for this thread, so its kernels must not wait for them.
                let alone = rayon::ThreadPoolBuilder::new()
                    .num_threads(1)
                    .build()
                    .map_err(|error| NutsError(error.to_string()));
                let replies = outbox.clone();
                let served = alone.and_then(|pool| {
                    pool.install(move || {
                        serve(density, start, stream(job.settings.seed, number), &inbox, &replies)
                    })
                });
                _ = served.map_err(|failure| outbox.send(Err(failure)));
            });
            let current = Draw {
                position: lanes::splat(start),
                log_density: Pack::zero(),
                effort: Effort::default(),
            };
            Remote { requests, replies, current, waiting: Default::default(), failure: None }
        });
        let mut nuts = Nuts(remotes.collect());
        let run = mcmc_draws::run(&mut nuts, job);
        nuts.0.into_iter().find_map(|chain| chain.failure).map_or(Ok(run), Err)
    })
}
