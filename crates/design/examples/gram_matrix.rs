//! Builds a matrix from a measurement and an indicator, and prints XᵀX.

use design::{Column, Columns, Matrix, Scaling};

fn main() {
    let columns = vec![Column::dense(vec![1.0, 2.0, 4.0, 9.0]), Column::indicator(vec![2])];
    let x = Columns { rows: 4, columns };
    let matrix = Matrix::new(&x, &Scaling::learn(&x, None, true));
    println!("{:.2?}", matrix.gram(matrix.arrange(|_| 1.0).wide()));
}
