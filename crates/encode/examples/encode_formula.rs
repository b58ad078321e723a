//! Learns an encoding from a small table, and applies it to new rows.

use encode::{Column, DataSpec, Encoding, Table};

fn main() -> Result<(), encode::Error> {
    let training = Table::new(vec![
        Column::numbers("income", vec![21.0, 35.0, 48.0, 52.0, 67.0, 90.0]),
        Column::text("plan", ["basic", "pro", "basic", "plus", "pro", "plus"]),
        Column::text("stayed", ["no", "yes", "no", "no", "yes", "yes"]),
    ])?;
    let options =
        DataSpec { formula: Some("stayed ~ log(income) + plan".into()), ..DataSpec::default() };
    let (encoding, _) = Encoding::learn(&training, &options.into())?;
    println!("{} model of {:?}", encoding.family().name(), encoding.terms());

    let new = Table::new(vec![
        Column::text("plan", ["pro", "gold"]),
        Column::numbers("income", vec![40.0, 55.0]),
    ])?;
    let encoded = encoding.predictors(&new)?;
    println!("encoded rows: {:?}", encoded.rows);
    for skipped in encoded.skipped {
        println!("row {}: {}", skipped.row, skipped.reason);
    }
    Ok(())
}
