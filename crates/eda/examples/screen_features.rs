//! Ranks three indicators by how often the positive rows have them, then screens them.

use design::{Column, Columns, Dataset};

fn main() {
    let names = ["Rust", "SQL", "Juggling"];
    let columns = [vec![0, 1, 2], vec![0, 2, 3, 4], vec![5]].map(Column::indicator).to_vec();
    let data = Dataset::new(Columns { rows: 6, columns }, vec![1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
    for feature in eda::top_features(&data, 3) {
        println!("{}: {} positive rows", names[feature.column], feature.positives);
    }
    let kept: Vec<_> = eda::screen(&data, 1.0).into_iter().map(|column| names[column]).collect();
    println!("in more than one positive row: {kept:?}");
}
