//! Reads the binary's JSON, and holds it against expected values.

use serde_json::Value;

/// The relative tolerance on every deterministic figure.
pub(crate) const EXACT: f64 = 1e-6;
pub(crate) const SAMPLERS: &[&str] = bifocal::spec::SamplerKind::NAMES;

#[track_caller]
pub(crate) fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

/// The value at a JSON pointer in each of some rows, or `null` where a row has none.
pub(crate) fn each(rows: &Value, pointer: &str) -> Value {
    list(rows).iter().map(|row| row.pointer(pointer).cloned().unwrap_or_default()).collect()
}

/// The first row that has `value` under `key`.
#[track_caller]
pub(crate) fn row<'a>(rows: &'a Value, key: &str, value: &str) -> &'a Value {
    let found = list(rows).iter().find(|row| row[key] == value);
    found.unwrap_or_else(|| panic!("no {key} is {value} in {rows}"))
}

/// A fit's row of coefficients for one term.
#[track_caller]
pub(crate) fn term<'a>(fit: &'a Value, name: &str) -> &'a Value {
    row(&fit["coefficients"], "term", name)
}

/// The messages of a result's notes of one kind.
pub(crate) fn notes(result: &Value, kind: &str) -> String {
    let notes = list(&result["notes"]).iter().filter(|note| note["kind"] == kind);
    notes.map(|note| note["message"].as_str().unwrap()).collect::<Vec<_>>().join("\n")
}

/// Removes these keys at every depth.
pub(crate) fn remove(value: &mut Value, keys: &[&str]) {
    match value {
        Value::Object(object) => {
            object.retain(|key, _| !keys.contains(&key.as_str()));
            object.values_mut().for_each(|value| remove(value, keys));
        }
        Value::Array(values) => values.iter_mut().for_each(|value| remove(value, keys)),
        _ => {}
    }
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in: {text}");
    }
}

/// Checks a sampled figure against the exact one, allowing four Monte Carlo standard errors.
#[track_caller]
pub(crate) fn assert_within_error(what: &str, sampled: f64, exact: f64, mcse: f64) {
    let errors = (sampled - exact) / mcse;
    assert!(errors.abs() <= 4.0, "{what} is {sampled}, {errors:.1} errors of {mcse} from {exact}");
}

/// Checks a posterior's mean and standard deviation of one term against the exact ones.
#[track_caller]
pub(crate) fn assert_moments(fit: &Value, name: &str, mean: f64, sd: f64) {
    let (found, what) = (term(fit, name), format!("{name} by {}", fit["sampler"]));
    assert_within_error(&what, number(&found["estimate"]), mean, number(&found["mcse"]));
    // The error of a standard deviation is sd √((kurtosis − 1) / 4n). This allows a kurtosis of 5.
    let effective = number(&found["ess_bulk"]).min(number(&found["ess_tail"]));
    let spread = number(&found["std_error"]);
    assert_within_error(&format!("the sd of {what}"), spread, sd, sd / effective.sqrt());
}

/// Checks that `actual` holds all that `expected` does, with numbers to a relative [`EXACT`].
#[track_caller]
pub(crate) fn assert_matches(actual: &Value, expected: &Value) {
    let found = differences("", actual, expected, EXACT);
    assert!(found.is_empty(), "{}", found.join("\n"));
}

/// Where `actual` departs from `expected`. It may have further keys, but its lists must be as long.
/// The tolerance is relative, so an expected zero must be exact.
pub(crate) fn differences(
    path: &str,
    actual: &Value,
    expected: &Value,
    tolerance: f64,
) -> Vec<String> {
    let inner = |step: &dyn std::fmt::Display, actual, expected| {
        differences(&format!("{path}/{step}"), actual, expected, tolerance)
    };
    match (actual, expected) {
        (Value::Object(_), Value::Object(expected)) => {
            expected.iter().flat_map(|(key, value)| inner(key, &actual[key], value)).collect()
        }
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            (0..actual.len()).flat_map(|at| inner(&at, &actual[at], &expected[at])).collect()
        }
        (Value::Number(_), Value::Number(_))
            if (number(actual) - number(expected)).abs() <= tolerance * number(expected).abs() =>
        {
            Vec::new()
        }
        _ if actual == expected => Vec::new(),
        _ => vec![format!("{path} is {actual}, not {expected}")],
    }
}

#[test]
fn a_wrong_number_a_missing_key_and_a_short_list_are_all_differences() {
    use serde_json::json;
    let actual = json!({"a": [1.000_000_1, 1e-12], "b": [1], "extra": 0});
    assert_matches(&actual, &json!({"a": [1, 1e-12]}));
    let wrong = json!({"a": [1.000_01, 0], "b": [1, 1], "c": 1});
    assert_eq!(differences("", &actual, &wrong, EXACT).len(), 4);
}
