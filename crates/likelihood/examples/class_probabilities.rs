//! Turns two rows' linear outputs into class probabilities, and scores the observed classes.

use likelihood::Family;

fn main() {
    let family = Family::Multinomial { classes: 3 };
    let eta = [0.5, -1.0, 2.0, 2.5];
    println!("probabilities: {:.3?}", family.responses(&eta));
    println!("log densities: {:.3?}", family.log_densities(&eta, &[0.0, 2.0], 1.0));
}
