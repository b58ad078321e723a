//! The functions of a formula: arithmetic, bases and categories.

use std::ops::Range;

use super::syntax::{Fault, Node, Shape};
use crate::basis::Request;
use crate::expression::{self, Expression, FUNCTIONS, Step};
use crate::note::list;
use crate::{Table, cell, limits};

/// What a name or a call stands for.
pub(super) enum Meaning {
    Numeric(Expression, Request),
    /// A column as a category, with the reference level and where it was written.
    Category(String, Option<(String, Range<usize>)>),
    Offset(Expression),
}

pub(super) fn meaning(node: &Node, table: &Table) -> Result<Meaning, Fault> {
    let Shape::Call(name, _) = &node.shape else {
        return Ok(Meaning::Numeric(arithmetic(node, table)?, Request::Identity));
    };
    match name.as_str() {
        "offset" => Ok(Meaning::Offset(arithmetic(arguments(node, [])?.0, table)?)),
        "poly" => {
            let (x, [degree, raw]) = arguments(node, ["degree", "raw"])?;
            let request = Request::Polynomial {
                degree: degree.map_or(Ok(1), size)?,
                raw: raw.map_or(Ok(false), logical)?,
            };
            Ok(Meaning::Numeric(arithmetic(x, table)?, request))
        }
        "ns" => {
            let (x, request) = match arguments(node, ["df", "knots"])? {
                (x, [Some(df), None]) => (x, Request::SplineOfSize(size(df)?)),
                (x, [None, Some(knots)]) => (x, Request::SplineWithKnots(numbers(knots)?)),
                _ => {
                    return Err(fault(
                        node,
                        "ns takes either df or knots, as in ns(x, 4) or ns(x, knots = c(10, 20))",
                    ));
                }
            };
            Ok(Meaning::Numeric(arithmetic(x, table)?, request))
        }
        "factor" | "as.factor" => Ok(Meaning::Category(category(node, table)?, None)),
        "relevel" => {
            let (x, [reference]) = arguments(node, ["ref"])?;
            let reference = reference.ok_or_else(|| {
                fault(node, "relevel needs a level, as in relevel(colour, \"red\")")
            })?;
            let level = match &reference.shape {
                Shape::Quoted(level) | Shape::Name(level) => level.clone(),
                _ => cell::format(number(reference)?),
            };
            Ok(Meaning::Category(category(x, table)?, Some((level, reference.span.clone()))))
        }
        _ => Ok(Meaning::Numeric(arithmetic(node, table)?, Request::Identity)),
    }
}

pub(super) fn fault(node: &Node, problem: impl Into<String>) -> Fault {
    (node.span.clone(), problem.into())
}

/// A call's first argument, and the optional ones by name or position.
fn arguments<'a, const N: usize>(
    call: &'a Node,
    names: [&str; N],
) -> Result<(&'a Node, [Option<&'a Node>; N]), Fault> {
    let Shape::Call(function, given) = &call.shape else {
        return Err(fault(call, "a function is expected here"));
    };
    let [(None, first), rest @ ..] = given.as_slice() else {
        return Err(fault(call, "the column comes first, unnamed"));
    };
    let mut found = [None; N];
    for (name, node) in rest {
        let is_slot = |&slot: &usize| {
            found[slot].is_none() && name.as_ref().is_none_or(|name| name == names[slot])
        };
        let usage = || {
            format!(
                "this argument does not fit {function}({})",
                list(std::iter::once("x").chain(names))
            )
        };
        let slot = (0..N).find(is_slot).ok_or_else(|| fault(node, usage()))?;
        found[slot] = Some(node);
    }
    Ok((first, found))
}

fn column(node: &Node, table: &Table) -> Result<String, Fault> {
    let (Shape::Name(name) | Shape::Quoted(name)) = &node.shape else {
        return Err(fault(node, "a column is expected here"));
    };
    table.column(name).map(|_| name.clone()).map_err(|error| fault(node, error.to_string()))
}

fn category(node: &Node, table: &Table) -> Result<String, Fault> {
    match &node.shape {
        Shape::Call(name, _) if name == "factor" || name == "as.factor" => {
            column(arguments(node, [])?.0, table)
        }
        _ => column(node, table),
    }
}

fn arithmetic(node: &Node, table: &Table) -> Result<Expression, Fault> {
    let mut expression = Expression(Vec::new());
    push_steps(node, table, &mut expression.0)?;
    if expression.variables().next().is_none() {
        return Err(fault(node, "this uses no column; put a name that is a number in `backticks`"));
    }
    Ok(expression)
}

fn push_steps(node: &Node, table: &Table, steps: &mut Vec<Step>) -> Result<(), Fault> {
    match &node.shape {
        Shape::Name(_) | Shape::Quoted(_) | Shape::Dot => {
            steps.push(Step::Variable(column(node, table)?))
        }
        Shape::Number(number) => steps.push(Step::Constant(*number)),
        Shape::Bracketed(inside) => push_steps(inside, table, steps)?,
        Shape::Negated(inside) => {
            push_steps(inside, table, steps)?;
            steps.extend([Step::Constant(-1.0), Step::Operator('*')]);
        }
        Shape::Chain(_, rest) if rest[0].0 == ':' => {
            return Err(fault(node, "inside a function, multiply with *"));
        }
        Shape::Chain(first, rest) => {
            push_steps(first, table, steps)?;
            for (operator, operand) in rest {
                push_steps(operand, table, steps)?;
                steps.push(Step::Operator(*operator));
            }
        }
        Shape::Call(name, _) if name == "I" => push_steps(arguments(node, [])?.0, table, steps)?,
        Shape::Call(name, _) if expression::function(name).is_some() => {
            push_steps(arguments(node, [])?.0, table, steps)?;
            steps.push(Step::Function(name.clone()));
        }
        Shape::Call(name, _) => {
            let known = list(FUNCTIONS.map(|(name, _)| name));
            let problem = format!(
                "{name}() cannot be used here; the functions are I, {known}, and around a whole term poly, ns, factor, relevel and offset"
            );
            return Err((node.span.start..node.span.start + name.len(), problem));
        }
    }
    Ok(())
}

fn number(node: &Node) -> Result<f64, Fault> {
    match &node.shape {
        Shape::Number(number) => Ok(*number),
        Shape::Negated(inside) => number(inside).map(|number| -number),
        _ => Err(fault(node, "a number is expected here")),
    }
}

fn numbers(node: &Node) -> Result<Vec<f64>, Fault> {
    let mut numbers = match &node.shape {
        Shape::Call(name, items) if name == "c" => {
            items.iter().map(|(_, item)| number(item)).collect::<Result<_, _>>()?
        }
        _ => vec![number(node)?],
    };
    numbers.sort_by(f64::total_cmp);
    if numbers.len() < limits::DEGREE {
        Ok(numbers)
    } else {
        Err(fault(node, format!("the limit is {} knots", limits::DEGREE - 1)))
    }
}

/// A degree, a power or a number of columns.
pub(super) fn size(node: &Node) -> Result<usize, Fault> {
    let size = number(node)
        .ok()
        .filter(|size| size.fract() == 0.0 && (1.0..=limits::DEGREE as f64).contains(size));
    size.map(|size| size as usize).ok_or_else(|| {
        fault(node, format!("a whole number from 1 to {} is expected here", limits::DEGREE))
    })
}

fn logical(node: &Node) -> Result<bool, Fault> {
    crate::labels::truth(&node.to_string())
        .ok_or_else(|| fault(node, "TRUE or FALSE is expected here"))
}
