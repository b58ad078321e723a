//! Fits a Bayesian logistic regression to the Titanic table and predicts the first passenger's fate.

use bifocal::{Method, ModelKind, Silent, Spec};

fn main() -> Result<(), bifocal::Error> {
    let table = bifocal::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/titanic.csv"))?;
    let spec = Spec::new("survived").using(ModelKind::Glm, Method::Bayes);
    let fit = bifocal::fit(&table, None, &spec, &Silent)?;
    for coefficient in &fit.summary.coefficients {
        println!("{:<12} {:>6.2}", coefficient.term, coefficient.estimate.unwrap_or(f64::NAN));
    }
    println!("{:?}", fit.model.predict(&table)?.rows[0]);
    Ok(())
}
