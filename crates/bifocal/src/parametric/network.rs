//! A network by `mle`, `map` or `bayes`.

use design::{Matrix, Spread};
use lanes::Pack;
use likelihood::{Likelihood, Model, Posterior, Problem};
use mlp_backprop::{Network, Shape, Stop, Trained, train_map, train_mle};

use super::sampling::{Plan, Sampling};
use super::{Estimate, FitError, Parametric, Training, priors};
use crate::results::Diagnostics;
use crate::{Method, Progress, Spec};

const MAX_PARAMETERS: usize = 200_000;
/// Weights are not identified, so chains are compared on this many rows' outputs.
const MONITORED_ROWS: usize = 100;

pub(super) fn fit(
    training: &Training,
    spec: &Spec,
    hidden: &[usize],
    progress: &dyn Progress,
) -> Result<Estimate, FitError> {
    let Training { data, family, .. } = *training;
    let widths: Vec<usize> =
        [training.terms.len()].iter().chain(hidden).chain(&[family.outputs()]).copied().collect();
    let count = widths.array_windows().fold(0_usize, |count, [below, above]| {
        count.saturating_add(below.saturating_add(1).saturating_mul(*above))
    });
    FitError::check_parameters(count, MAX_PARAMETERS, "use fewer columns or a smaller --hidden")?;
    let rows = monitored_rows(data.x.rows);
    let plan = (spec.method() == Some(Method::Bayes))
        .then(|| Plan::new(training, spec, quantity_names(training, &rows)))
        .transpose()?;

    let shape = Shape {
        hidden: hidden.to_vec(),
        activation: spec.network.activation(),
        output_bias: !spec.network.no_output_bias,
    };
    let problem = Problem::new(data.merged().as_ref().unwrap_or(data), family, true);
    let network = Network::new(&shape, problem.matrix.terms(), family);
    progress.start("training the network", None);
    if spec.method() == Some(Method::Mle) {
        return Ok(of_trained(
            train_mle(&network, data, &problem, spec.seed),
            "mle",
            &problem,
            shape,
        ));
    }
    let (prior, words) = priors::for_network(&network, training, spec);
    let trained = train_map(&network, data, &problem, &prior, spec.seed);
    let estimate = match plan {
        None => of_trained(trained, "map", &problem, shape),
        Some(plan) => {
            let posterior = Posterior {
                likelihood: Likelihood { problem: &problem, model: &network },
                prior: &prior,
            };
            let matrix = Matrix::new(&data.x.take(&rows), &problem.units.x);
            let monitor = |parameters: &[Pack], log_density| {
                quantities(&network, &problem, &matrix, parameters, log_density)
            };
            let mode = posterior.position(&trained.theta, trained.sigma);
            let sampled = plan.run(
                &Sampling { posterior, target: &posterior, modes: &[mode], monitor: &monitor },
                progress,
            )?;
            sampled.into_estimate(&problem, Some(shape), prior)
        }
    };
    Ok(Estimate { prior: Some(words), ..estimate })
}

fn of_trained(trained: Trained, method: &'static str, problem: &Problem, shape: Shape) -> Estimate {
    let stopping = match trained.stop {
        Stop::Levelled => "ten steps gained less than 0.0001 in log density per row",
        Stop::HeldOut => {
            "the training loss reached the level at which a held-out fifth of the rows was predicted best"
        }
        Stop::Unfinished => "training ended before it had levelled off",
    };
    let predictor = Parametric::point(
        problem.family,
        problem.units.clone(),
        Some(shape),
        trained.theta,
        trained.sigma,
    );
    Estimate {
        log_likelihood: Some(trained.log_likelihood),
        diagnostics: Diagnostics::of_search(
            trained.stop != Stop::Unfinished,
            trained.iterations,
            stopping,
        ),
        ..Estimate::new(predictor, method)
    }
}

fn monitored_rows(rows: usize) -> Vec<usize> {
    let count = rows.min(MONITORED_ROWS);
    (0..count).map(|at| at * rows / count).collect()
}

fn quantity_names(training: &Training, rows: &[usize]) -> Vec<String> {
    let name = |row: usize, output| {
        training
            .class_of(output)
            .map_or(format!("output[{}]", row + 1), |class| format!("output[{},{class}]", row + 1))
    };
    let outputs = rows
        .iter()
        .flat_map(|&row| (0..training.family.outputs()).map(move |output| name(row, output)));
    outputs
        .chain(training.family.has_scale().then(|| "sigma".into()))
        .chain(["log_posterior".into()])
        .collect()
}

/// The monitored rows' outputs, σ and the log posterior.
fn quantities(
    network: &Network,
    problem: &Problem,
    matrix: &Matrix,
    parameters: &[Pack],
    log_density: Pack,
) -> Vec<Pack> {
    let (outputs, units) = (problem.family.outputs(), &problem.units);
    let (mut quantities, mut scratch) =
        (Pack::zeros(matrix.rows() * outputs), Pack::zeros(network.scratch()));
    for block in matrix.all_blocks().map(|number| matrix.block(number, Spread::Chains)) {
        network.predict(&block, parameters, &mut scratch);
        for (row, eta) in block.rows().zip(scratch.chunks(outputs)) {
            quantities[matrix.source_row(row) * outputs..]
                .iter_mut()
                .zip(eta)
                .for_each(|(quantity, &eta)| *quantity = eta * units.scale + units.shift);
        }
    }
    quantities.extend(
        parameters.get(network.parameters()).map(|ln_sigma| ln_sigma.map(f64::exp) * units.scale),
    );
    quantities.push(log_density);
    quantities
}
