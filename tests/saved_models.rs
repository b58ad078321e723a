//! A saved file of each model, which every later release must open and predict from as it always has.
//!
//! Each folder of `tests/models` is one version of the format. Its files are never rewritten.
//! To add those that the newest lacks: `cargo test -p cli write_missing_models -- --ignored`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::expect::{differences, list, remove};
use crate::support::{Folder, Run, files_in, in_repository};

const NEWEST: &str = "tests/models/v1";
/// Vector paths round differently, by far less than this.
const TOLERANCE: f64 = 1e-9;

/// Each model's name and how it is fitted. They all predict `tests/models/rows.csv`.
const MODELS: [(&str, &str); 12] = [
    ("glm_mle", "diabetes.csv --formula progression~poly(bmi,2)+ns(age,3)+log(bp)*factor(sex)"),
    ("glm_firth", "iris.csv --target species"),
    ("glm_lasso", "diabetes.csv --formula progression~age+bmi+bp --method lasso --lambda 2"),
    ("glm_map", "missing_values.csv --target y --missing impute --method map"),
    (
        "glm_bayes",
        "warpbreaks.csv --formula breaks~wool+tension --family poisson --method bayes --chains 2 --draws 25",
    ),
    ("glm_offset", "diabetes.csv --formula progression~bmi+offset(log(bp)) --family poisson"),
    ("mlp_map", "iris.csv --target species --model mlp --hidden 3,3 --activation tanh"),
    (
        "mlp_bayes",
        "iris.csv --formula sepal_length~petal_length --model mlp --hidden 2 --method bayes --chains 2 --draws 25",
    ),
    ("ovr", "iris.csv --target species --model ovr"),
    ("forest", "warpbreaks.csv --target breaks --model forest"),
    ("boost", "iris.csv --formula species~sepal_length+sepal_width --model boost"),
    ("constant", "iris.csv --target species --model constant"),
];

fn predictions(model: &Path) -> Value {
    let mut command = Folder::new().command("predict --format json");
    command.current_dir(in_repository("tests/models")).arg(model).arg("rows.csv");
    Run::of(&mut command).exits(0).json()["predictions"].take()
}

#[test]
fn every_saved_model_gives_its_recorded_predictions() {
    for (name, _) in MODELS {
        assert!(in_repository(NEWEST).join(format!("{name}.model")).exists(), "{name}");
    }
    let entries = fs::read_dir(in_repository("tests/models")).unwrap();
    let versions = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    for model in versions.flat_map(|version| files_in(&version, "model")) {
        let recorded = fs::read_to_string(model.with_extension("json")).unwrap();
        let recorded: Value = serde_json::from_str(&recorded).unwrap();
        assert!(list(&recorded).iter().any(|row| !row["prediction"].is_null()));
        let found = differences("", &predictions(&model), &recorded, TOLERANCE);
        assert!(found.is_empty(), "{}: {found:#?}", model.display());
    }
}

#[test]
#[ignore = "writes to the repository"]
fn write_missing_models() {
    let folder = Folder::with_tables();
    for (name, fit) in MODELS {
        let path = in_repository(NEWEST).join(format!("{name}.model"));
        if path.exists() {
            continue;
        }
        // A run too short to converge exits with 3, and still saves its model.
        let run = folder.run(&format!("fit {fit} --save {name}"));
        assert!(matches!(run.code, Some(0 | 3)), "{run:?}");
        fs::copy(folder.path(name), &path).unwrap();
        let mut rows = predictions(&path);
        // A release may reword a reason, or simulate an interval in another way.
        remove(&mut rows, &["reason"]);
        if fit.contains("bayes") || fit.contains("poisson") {
            remove(&mut rows, &["lower", "upper"]);
        }
        let lines: Vec<String> = list(&rows).iter().map(Value::to_string).collect();
        fs::write(path.with_extension("json"), format!("[\n{}\n]\n", lines.join(",\n"))).unwrap();
    }
}
