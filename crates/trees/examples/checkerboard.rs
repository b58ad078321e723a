//! Fits a forest and a booster to a pattern that no linear model can follow.

use design::{Columns, Dataset};
use likelihood::Family;
use trees::{Booster, Forest};

fn main() -> Result<(), trees::Error> {
    let across: Vec<f64> = (0..500).map(|row| f64::from(row).sin()).collect();
    let up: Vec<f64> = (0..500).map(|row| f64::from(row * row).sin()).collect();
    let same_sign = across.iter().zip(&up).map(|(x, y)| f64::from(x * y > 0.0)).collect();
    let data = Dataset::new(Columns::dense(500, [across, up]), same_sign);

    let corners = Columns::dense(4, [vec![-0.5, -0.5, 0.5, 0.5], vec![-0.5, 0.5, -0.5, 0.5]]);
    let forest = Forest::default().fit(&data, Family::Binomial, &|_, _| ())?;
    let booster = Booster::default().fit(&data, Family::Binomial, &|_, _| ())?;
    for (name, model) in [("forest", forest), ("booster", booster)] {
        let positive: Vec<_> =
            model.responses(&corners, None).chunks(2).map(|row| row[1]).collect();
        println!("{name}: probability of the same sign in each corner {positive:.2?}");
    }
    Ok(())
}
