//! Scores five probabilities against what happened.

use evaluate::{Error, Predictions};

fn main() -> Result<(), Error> {
    let observed = [1.0, 0.0, 1.0, 1.0, 0.0];
    let predicted = [0.9, 0.2, 0.4, 0.7, 0.6].map(|positive| [1.0 - positive, positive]);
    let scores = Predictions::new(&observed, predicted.as_flattened(), Some(2), None)?.scores();
    for (metric, value) in scores.iter() {
        if let Some(value) = value {
            println!("{}: {value:.3}", metric.label);
        }
    }
    Ok(())
}
