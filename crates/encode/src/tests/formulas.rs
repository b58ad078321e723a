//! Formulas against R, and their errors.

use super::*;
use crate::Error;

/// From R's `model.matrix` and `splines::ns`, by `model_matrix.R`.
const FROM_R: &str = include_str!("model_matrix.txt");

fn columns(lines: std::str::Lines) -> Vec<Column> {
    let column = |line: &str| {
        let (name, cells) = line.split_once('\t').unwrap();
        let numbers: Result<Vec<f64>, _> = cells.split(' ').map(str::parse).collect();
        numbers.map_or_else(
            |_| Column::text(name, cells.split(' ')),
            |numbers| Column::numbers(name, numbers),
        )
    };
    lines.map(column).collect()
}

#[test]
fn columns_match_r_in_training_and_new_rows() {
    let mut sections = FROM_R.split("\n\n").map(str::lines);
    let all = Table::new(columns(sections.next().unwrap())).unwrap();
    let training = all.take(&Vec::from_iter(0..18));
    assert_eq!(sections.clone().count(), 20);
    for mut lines in sections {
        let (text, expected) = (lines.next().unwrap(), columns(lines));
        let (encoding, _) = Encoding::learn(&training, &formula(text)).unwrap();
        assert_eq!(
            encoding.terms(),
            Vec::from_iter(expected.iter().map(|column| column.name.clone())),
            "{text}"
        );
        for (ours, theirs) in matrix(&encoding.predictors(&all).unwrap()).iter().zip(&expected) {
            let pairs = ours.iter().zip(theirs.as_numbers().unwrap());
            assert!(
                pairs.clone().all(|(a, b)| (a - b).abs() < 1e-10 * (1.0 + b.abs())),
                "{text}: {pairs:?}"
            );
        }
    }
}

#[test]
fn errors_point_at_the_characters_at_fault() {
    let table = table([cycle("colour", &["red", "blue"]), measured("net pay")]);
    for (text, at_fault, problem) in [
        ("y ~ x + color", "color", "did you mean 'colour'"),
        ("y ~ x + net pay", "pay", "backticks"),
        ("y ~ x + + colour", "+", "a term is expected"),
        ("y ~ log(x", "(", "never closed"),
        ("y ~ `net pay", "`net pay", "never closed"),
        ("y ~ spline(x)", "spline", "the functions are"),
        ("y ~ poly(x, 2.5)", "2.5", "whole number"),
        ("y ~ poly(x, size = 2)", "2", "poly(x, degree, raw)"),
        ("y ~ log(colour)", "log(colour)", "holds labels"),
        ("y ~ relevel(colour, 'pink')", "'pink'", "'blue', 'red'"),
        ("y ~ x + x^2", "x^2", "I(x^2)"),
        ("y ~ x + (1 | colour)", "|", "random effects"),
        ("y ~ x:offset(x)", "offset(x)", "term of its own"),
        ("y ~ ns(x, knots = 99)", "ns(x, knots = 99)", "must rise"),
    ] {
        let error = Encoding::learn(&table, &formula(text)).unwrap_err();
        let Error::Formula { span, .. } = &error else { panic!("{text}: {error}") };
        assert_eq!(&text[span.clone()], at_fault, "{error}");
        assert_mentions(&error.to_string(), &[problem]);
    }
    let message = Encoding::learn(&table, &formula("y ~ é + x")).unwrap_err().to_string();
    assert!(message.ends_with("\n  y ~ é + x\n      ^"), "{message}");
    assert_mentions(&refusal(&table, |o| o.data.formula = Some("(".repeat(100_000))), &["nested"]);
}

#[test]
fn quoted_names_offsets_and_groups() {
    let table =
        table([cycle("g", &["a", "b", "c"]), numbers("days at risk", |row| row as f64 + 1.0)]);
    let (encoding, encoded) =
        Encoding::learn(&table, &formula("y ~ g*x + offset(log(`days at risk`))")).unwrap();
    let groups = [("g", vec![0, 1]), ("x", vec![2]), ("g:x", vec![3, 4])];
    assert_eq!(encoding.term_groups(), groups.map(|(label, columns)| (label.to_owned(), columns)));
    assert_eq!(encoded.data.offset.unwrap()[9], 10.0_f64.ln());
    assert!(Encoding::learn(&table, &formula("y ~ 1")).unwrap().0.terms().is_empty());
}

#[test]
fn a_dot_obeys_the_rules_and_a_name_overrides_them() {
    let table = table([
        numbers("id", |row| row as f64),
        numbers("z", |row| if row == 0 { f64::NAN } else { 1.5 * row as f64 }),
    ]);
    let (encoding, encoded) = Encoding::learn(&table, &formula("y ~ . - z")).unwrap();
    assert_eq!((encoding.terms(), encoded.rows.len()), (names(&["x"]), ROWS));
    assert_eq!(Encoding::learn(&table, &formula("y ~ id")).unwrap().0.terms(), ["id"]);
}

#[test]
fn an_undefined_transform_stops_a_fit_but_only_skips_a_new_row() {
    let with_zero =
        table([numbers("z", |row| row as f64 - 4.0).take(&Vec::from_iter((0..ROWS).rev()))]);
    assert_mentions(
        &refusal(&with_zero, |o| o.data.formula = Some("~ log(z)".into())),
        &["'z'", "row 56", "log(z)"],
    );
    assert_mentions(
        &Encoding::learn(&with_zero, &formula("log(z) ~ x")).unwrap_err().to_string(),
        &["row 56"],
    );
    let (encoding, _) = Encoding::learn(&table([measured("z")]), &formula("y ~ log(z)")).unwrap();
    let skipped = encoding.predictors(&with_zero).unwrap().skipped;
    assert_eq!(Vec::from_iter(skipped.iter().map(|skipped| skipped.row)), [55, 56, 57, 58, 59]);
}
