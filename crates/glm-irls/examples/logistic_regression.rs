//! Fits a logistic regression to simulated rows and prints its coefficients.

use likelihood::{Family, testing};

fn main() -> Result<(), glm_irls::MleError> {
    let mle =
        glm_irls::fit_mle(&testing::simulate(Family::Binomial, 500, 1), Family::Binomial, true)?;
    for term in 0..mle.problem.matrix.terms() {
        let (estimate, error) = mle.fit.coefficient(&mle.problem.units, term, 0);
        println!("term {term}: {estimate:8.3} ± {error:.3}");
    }
    Ok(())
}
