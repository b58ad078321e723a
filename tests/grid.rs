//! Every family runs under every model, method and sampler, and learns something.

use serde_json::{Value, json};

use crate::expect::{SAMPLERS, assert_matches, list, number};
use crate::support::Folder;

/// Long enough to learn, though not to converge.
const SHORT_RUN: &str = "--chains 4 --warmup 200 --draws 100";

/// The flags of each cell, with the names that its result must give.
fn cells(has_classes: bool) -> Vec<(String, Value)> {
    let mut cells = Vec::new();
    for (model, layout) in [("glm", ""), ("mlp", "--hidden 3")] {
        for method in ["mle", "map"].into_iter().chain((model == "glm").then_some("lasso")) {
            let names =
                json!({"model": model, "method": method, "diagnostics": {"converged": true}});
            cells.push((format!("--model {model} {layout} --method {method}"), names));
        }
        for sampler in SAMPLERS {
            cells.push((
                format!("--model {model} {layout} --method bayes --sampler {sampler} {SHORT_RUN}"),
                json!({"model": model, "method": "bayes", "sampler": sampler}),
            ));
        }
    }
    for sampler in SAMPLERS {
        let flags = format!("--method bayes --prior hierarchical --sampler {sampler} {SHORT_RUN}");
        cells.push((flags, json!({"sampler": sampler})));
    }
    for model in ["forest", "boost"].into_iter().chain(has_classes.then_some("ovr")) {
        cells.push((format!("--model {model}"), json!({"model": model})));
    }
    cells
}

/// Each cell must beat the constant on its own rows, and its saved model must predict every one of them.
fn check_family(family: &str, table: &str, formula: &str, loss: &str) {
    let folder = Folder::with_tables();
    let fit = format!("fit {table} --formula {formula} --family {family}");
    let constant = number(&folder.json(&format!("{fit} --model constant"))["train"][loss]);
    for (flags, names) in cells(loss == "log_loss") {
        let run = folder.run(&format!("{fit} {flags} --save model --format json"));
        let result = run.json();
        run.exits(if result["diagnostics"]["converged"] == true { 0 } else { 3 });
        assert_matches(&result, &names);
        assert_eq!(result["family"], family);
        let learnt = number(&result["train"][loss]);
        assert!(learnt < 0.95 * constant, "{flags}: {learnt} against {constant}");

        let predicted = folder.json(&format!("predict model {table}"));
        let rows = list(&predicted["predictions"]).iter();
        assert_eq!(result["rows_used"], rows.filter(|row| !row["prediction"].is_null()).count());
    }
}

#[test]
fn binomial() {
    check_family("binomial", "diabetes.csv", "sex~hdl+bp", "log_loss");
}

#[test]
fn multinomial() {
    check_family("multinomial", "iris.csv", "species~sepal_length", "log_loss");
}

#[test]
fn gaussian() {
    check_family("gaussian", "iris.csv", "sepal_length~petal_length+species", "mse");
}

#[test]
fn poisson() {
    check_family("poisson", "warpbreaks.csv", "breaks~wool+tension", "mse");
}

#[test]
fn a_network_fits_a_curved_target_in_the_millions_from_inputs_on_unlike_scales() {
    use rand::{RngExt, SeedableRng};

    let (folder, mut rng) = (Folder::new(), rand_pcg::Pcg64::seed_from_u64(1));
    for name in ["train.csv", "test.csv"] {
        let mut table = String::from("stamp,trace,price\n");
        for _ in 0..300 {
            let [a, b, noise]: [f64; 3] = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
            let price = 8e6 + 2e6 * ((3.0 * a).cos() + a * b + 0.1 * noise);
            table += &format!("{},{},{price}\n", 1.7e9 + 3e7 * a, 5e-7 + 4e-7 * b);
        }
        folder.write(name, table);
    }
    let r_squared = |flags: &str| {
        let line = format!("fit train.csv --target price --test test.csv --format json {flags}");
        number(&folder.run(&line).json()["test"]["r_squared"])
    };
    // No line follows this target, and the noise is about 0.6% of its variance.
    assert!(r_squared("--model glm") < 0.1);
    for flags in [
        "",
        "--method mle",
        "--activation tanh",
        "--activation relu",
        "--method bayes --chains 8 --draws 100",
    ] {
        let found = r_squared(&format!("--model mlp {flags}"));
        assert!(found > 0.97, "{flags}: {found}");
    }
}
