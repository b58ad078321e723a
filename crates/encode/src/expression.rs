//! Arithmetic on columns, such as `log(income + 1)`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::variable::Frame;

/// Steps in postfix order, so that a saved expression is flat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Expression(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Step {
    Variable(String),
    Constant(f64),
    /// One of [`FUNCTIONS`], by name.
    Function(String),
    /// One of `+ - * / ^`.
    Operator(char),
}

type Function = fn(f64) -> f64;

pub(crate) const FUNCTIONS: [(&str, Function); 7] = [
    ("log", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("log1p", f64::ln_1p),
    ("exp", f64::exp),
    ("sqrt", f64::sqrt),
    ("abs", f64::abs),
];

pub(crate) fn function(name: &str) -> Option<Function> {
    FUNCTIONS.iter().find(|(known, _)| *known == name).map(|&(_, function)| function)
}

fn operator(symbol: char) -> Option<fn(f64, f64) -> f64> {
    Some(match symbol {
        '+' => |a, b| a + b,
        '-' => |a, b| a - b,
        '*' => |a, b| a * b,
        '/' => |a, b| a / b,
        '^' => f64::powf,
        _ => return None,
    })
}

impl Expression {
    pub(crate) fn variable(name: &str) -> Self {
        Self(vec![Step::Variable(name.to_owned())])
    }

    /// The column's name, if the expression is nothing more.
    pub(crate) fn as_variable(&self) -> Option<&str> {
        self.variables().next().filter(|_| self.0.len() == 1)
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|step| {
            if let Step::Variable(name) = step { Some(name.as_str()) } else { None }
        })
    }

    /// Whether the steps leave exactly one value.
    pub(crate) fn is_consistent(&self) -> bool {
        let depth_after = |depth: usize, step: &Step| match step {
            Step::Variable(_) | Step::Constant(_) => Some(depth + 1),
            Step::Function(name) => (depth >= 1 && function(name).is_some()).then_some(depth),
            Step::Operator(symbol) => {
                (depth >= 2 && operator(*symbol).is_some()).then(|| depth - 1)
            }
        };
        self.0.iter().try_fold(0, depth_after) == Some(1)
    }

    /// The value in each row. A plain variable shares its column.
    pub(crate) fn evaluate(&self, frame: &Frame, rows: usize) -> Arc<Vec<f64>> {
        self.run(frame, rows).expect("expressions are checked when they are parsed or loaded")
    }

    fn run(&self, frame: &Frame, rows: usize) -> Option<Arc<Vec<f64>>> {
        let mut stack: Vec<Arc<Vec<f64>>> = Vec::new();
        for step in &self.0 {
            let values = match step {
                Step::Variable(name) => frame.get(name.as_str())?.clone().into_numbers(),
                Step::Constant(value) => Arc::new(vec![*value; rows]),
                Step::Function(name) => {
                    Arc::new(stack.pop()?.iter().copied().map(function(name)?).collect())
                }
                Step::Operator(symbol) => {
                    let (right, left, operator) = (stack.pop()?, stack.pop()?, operator(*symbol)?);
                    Arc::new(left.iter().zip(right.iter()).map(|(&a, &b)| operator(a, b)).collect())
                }
            };
            stack.push(values);
        }
        stack.pop()
    }
}
