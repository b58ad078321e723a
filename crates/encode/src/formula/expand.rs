//! The algebra of terms: sums, removals, interactions and powers.

use std::collections::{HashMap, HashSet};

use super::calls::{self, Meaning, fault};
use super::syntax::{Fault, Node, Shape};
use super::{Atom, Formula};
use crate::basis::Request;
use crate::expression::Expression;
use crate::{Table, limits};

/// Terms in order of appearance, each an ascending list of atoms.
type Products = Vec<Vec<usize>>;

pub(super) struct Expander<'a> {
    formula: &'a mut Formula,
    table: &'a Table,
    dot: &'a [&'a str],
    /// Atoms by label and by whether they are plain columns, since a column may be named `log(x)`.
    known: HashMap<(String, bool), usize>,
}

/// Fills in the right side of `formula`, with `.` standing for the columns in `dot`.
pub(super) fn expand(
    formula: &mut Formula,
    right: &Node,
    table: &Table,
    dot: &[&str],
) -> Result<(), Fault> {
    let mut terms =
        Expander { formula, table, dot, known: HashMap::new() }.sum([('+', right)], true)?;
    terms.sort_by_key(Vec::len);
    formula.terms = terms;
    Ok(())
}

impl Expander<'_> {
    /// Only in the `outermost` sum may the intercept and offsets appear.
    fn sum<'n>(
        &mut self,
        parts: impl IntoIterator<Item = (char, &'n Node)>,
        outermost: bool,
    ) -> Result<Products, Fault> {
        let (mut terms, mut present) = (Products::new(), HashSet::new());
        for (sign, node) in parts {
            let (adds, node) = match &node.shape {
                Shape::Negated(inside) => (sign != '+', &**inside),
                _ => (sign == '+', node),
            };
            match node.shape {
                Shape::Number(number @ (0.0 | 1.0)) if outermost => {
                    self.formula.intercept = adds == (number == 1.0)
                }
                _ if adds => terms.extend(
                    self.terms(node, outermost)?
                        .into_iter()
                        .filter(|term| present.insert(term.clone())),
                ),
                _ => {
                    let named = self.formula.named.clone();
                    self.terms(node, false)?.iter().for_each(|term| _ = present.remove(term));
                    terms.retain(|term| present.contains(term));
                    // Removing a column is no request to keep it.
                    self.formula.named = named;
                }
            }
            check_count(node, terms.len())?;
        }
        Ok(terms)
    }

    fn terms(&mut self, node: &Node, outermost: bool) -> Result<Products, Fault> {
        match &node.shape {
            Shape::Dot => Ok(self.dot.iter().map(|name| vec![self.column(name, node)]).collect()),
            Shape::Bracketed(inside) => self.sum([('+', &**inside)], outermost),
            Shape::Number(_) | Shape::Negated(_) => Err(fault(
                node,
                "this is no term; arithmetic goes inside I(), and a name that is a number in `backticks`",
            )),
            Shape::Chain(first, rest) if "+-".contains(rest[0].0) => self.sum(
                std::iter::once(('+', &**first))
                    .chain(rest.iter().map(|(sign, node)| (*sign, node))),
                outermost,
            ),
            Shape::Chain(first, rest) => {
                let first = self.terms(first, false)?;
                rest.iter().try_fold(first, |left, (operator, right)| {
                    self.combine(node, left, *operator, right)
                })
            }
            Shape::Name(_) | Shape::Quoted(_) | Shape::Call(..) => self.single(node, outermost),
        }
    }

    fn combine(
        &mut self,
        whole: &Node,
        left: Products,
        operator: char,
        right: &Node,
    ) -> Result<Products, Fault> {
        if operator == '^' {
            if left.len() < 2 {
                return Err(fault(
                    whole,
                    "^ crosses terms, so it does nothing here; for a power write I(x^2) or poly(x, 2)",
                ));
            }
            return (1..calls::size(right)?)
                .try_fold(left.clone(), |power, _| cross(whole, &power, &left));
        }
        let right = self.terms(right, false)?;
        let terms = match operator {
            ':' => cross(whole, &left, &right)?,
            '*' => [&left[..], &right, &cross(whole, &left, &right)?].concat(),
            _ => [&left[..], &cross(whole, &[left.concat()], &right)?].concat(),
        };
        Ok(distinct(terms))
    }

    fn single(&mut self, node: &Node, outermost: bool) -> Result<Products, Fault> {
        let atom = match calls::meaning(node, self.table)? {
            Meaning::Offset(expression) if outermost => {
                let offset = self.atom(node.to_string(), expression, Request::Identity, node);
                self.name(offset);
                if !self.formula.offsets.contains(&offset) {
                    self.formula.offsets.push(offset);
                }
                return Ok(Products::new());
            }
            Meaning::Offset(_) => {
                return Err(fault(node, "an offset can only be added, as a term of its own"));
            }
            Meaning::Numeric(expression, request) => {
                self.atom(node.to_string(), expression, request, node)
            }
            Meaning::Category(name, reference) => {
                let chosen = self.formula.categories.entry(name.clone()).or_default();
                if chosen
                    .as_ref()
                    .zip(reference.as_ref())
                    .is_some_and(|(first, second)| first.0 != second.0)
                {
                    return Err(fault(
                        node,
                        format!("'{name}' already has another reference level"),
                    ));
                }
                *chosen = chosen.take().or(reference);
                self.column(&name, node)
            }
        };
        self.name(atom);
        Ok(vec![vec![atom]])
    }

    fn name(&mut self, atom: usize) {
        self.formula
            .named
            .extend(self.formula.atoms[atom].expression.variables().map(str::to_owned));
    }

    fn column(&mut self, name: &str, node: &Node) -> usize {
        self.intern(Atom {
            label: name.to_owned(),
            expression: Expression::variable(name),
            request: None,
            span: node.span.clone(),
        })
    }

    fn atom(
        &mut self,
        label: String,
        expression: Expression,
        request: Request,
        node: &Node,
    ) -> usize {
        match &node.shape {
            Shape::Name(name) | Shape::Quoted(name) => self.column(name, node),
            _ => self.intern(Atom {
                label,
                expression,
                request: Some(request),
                span: node.span.clone(),
            }),
        }
    }

    fn intern(&mut self, atom: Atom) -> usize {
        *self.known.entry((atom.label.clone(), atom.request.is_none())).or_insert_with(|| {
            self.formula.atoms.push(atom);
            self.formula.atoms.len() - 1
        })
    }
}

fn cross(node: &Node, left: &[Vec<usize>], right: &[Vec<usize>]) -> Result<Products, Fault> {
    // Crossing terms with themselves makes each product at least twice.
    check_count(node, left.len() * right.len() / if left == right { 2 } else { 1 })?;
    let product = |a: &Vec<usize>, b: &Vec<usize>| {
        let mut atoms = [a.as_slice(), b].concat();
        atoms.sort_unstable();
        atoms.dedup();
        atoms
    };
    Ok(distinct(left.iter().flat_map(|a| right.iter().map(move |b| product(a, b))).collect()))
}

fn distinct(mut terms: Products) -> Products {
    let mut seen = HashSet::new();
    terms.retain(|term| seen.insert(term.clone()));
    terms
}

fn check_count(node: &Node, terms: usize) -> Result<(), Fault> {
    if terms > limits::TERMS {
        Err(fault(node, format!("this makes more than {} terms", limits::TERMS)))
    } else {
        Ok(())
    }
}
