//! The right side of a model: its terms and offsets, and the design matrix that they make.

mod term;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use design::Column;
use serde::{Deserialize, Serialize};
pub(crate) use term::{Factor, Term};

use crate::expression::Expression;
use crate::variable::Frame;
use crate::{Error, Variable, limits};

/// The right side of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub intercept: bool,
    pub terms: Vec<Term>,
    /// Each offset with its label.
    pub offsets: Vec<(String, Expression)>,
}

impl Terms {
    pub(crate) fn width(&self) -> usize {
        self.terms.iter().map(|term| term.kept.len()).sum()
    }

    pub(crate) fn names(&self, variables: &[Variable]) -> Vec<String> {
        let variables = by_name(variables);
        let name = |term: &Term, column: usize| {
            let name = term
                .indices(column)
                .map(|(factor, index)| factor.name(index, &variables))
                .collect::<Vec<_>>()
                .join(":");
            // Results use these names for terms of their own.
            if name == "sigma" || (name == "intercept" && self.intercept) {
                format!("`{name}`")
            } else {
                name
            }
        };
        self.terms
            .iter()
            .flat_map(|term| term.kept.iter().map(|&column| name(term, column)))
            .collect()
    }

    pub(crate) fn groups(&self) -> Vec<(String, Vec<usize>)> {
        let mut columns = 0..;
        self.terms
            .iter()
            .map(|term| (term.label(), columns.by_ref().take(term.kept.len()).collect()))
            .collect()
    }

    /// The terms that some interaction extends by one factor, or holds as a factor.
    pub(crate) fn in_interactions(&self) -> Vec<String> {
        fn labels(term: &Term) -> BTreeSet<&str> {
            term.factors.iter().map(Factor::label).collect()
        }
        let mut margins = HashSet::new();
        for all in self.terms.iter().map(labels).filter(|all| all.len() > 1) {
            for one in all.iter().map(|&label| BTreeSet::from([label])) {
                margins.extend([&all - &one, one]);
            }
        }
        self.terms.iter().filter(|term| margins.contains(&labels(term))).map(Term::label).collect()
    }

    /// The categories that have an indicator for every level but the first, in a term that screening left whole.
    pub(crate) fn contrasted(&self) -> HashSet<&str> {
        let whole = self.terms.iter().filter(|term| term.kept.len() == term.size());
        whole
            .flat_map(|term| &term.factors)
            .filter(|factor| matches!(factor, Factor::Category { first: 1, .. }))
            .map(Factor::label)
            .collect()
    }

    fn factors(&self) -> impl Iterator<Item = &Factor> {
        self.terms.iter().flat_map(|term| &term.factors)
    }

    fn expressions(&self) -> impl Iterator<Item = (&str, &Expression)> {
        let numeric = self.factors().filter_map(|factor| match factor {
            Factor::Numeric { label, expression, .. } => Some((label.as_str(), expression)),
            Factor::Category { .. } => None,
        });
        numeric.chain(self.offsets.iter().map(|(label, expression)| (label.as_str(), expression)))
    }

    /// The expressions that can be undefined where their variables are not, each once.
    pub(crate) fn transforms(&self) -> impl Iterator<Item = (&str, &Expression)> {
        let mut seen = HashSet::new();
        self.expressions().filter(move |&(label, expression)| {
            expression.as_variable().is_none() && seen.insert(label)
        })
    }

    /// The names of the variables in use.
    pub(crate) fn variables(&self) -> HashSet<&str> {
        let in_offsets = self.offsets.iter().flat_map(|(_, expression)| expression.variables());
        self.terms.iter().flat_map(Term::variables).chain(in_offsets).collect()
    }

    /// Keeps the columns of the design matrix that are marked.
    pub(crate) fn retain(&mut self, marks: &[bool]) {
        let mut marks = marks.iter();
        self.terms.iter_mut().for_each(|term| term.kept.retain(|_| marks.next() == Some(&true)));
        self.terms.retain(|term| !term.kept.is_empty());
    }

    pub(crate) fn columns(&self, frame: &Frame, rows: usize) -> Result<Vec<Column>, Error> {
        let per_row: usize = self.terms.iter().map(Term::values_per_row).sum();
        Error::check_limit(
            "values in the design matrix",
            per_row.saturating_mul(rows),
            limits::CELLS,
        )?;
        Ok(self.terms.iter().flat_map(|term| term.columns(frame, rows)).collect())
    }

    pub(crate) fn offset(&self, frame: &Frame, rows: usize) -> Option<Vec<f64>> {
        let offsets = self
            .offsets
            .iter()
            .map(|(_, expression)| Arc::unwrap_or_clone(expression.evaluate(frame, rows)));
        offsets.reduce(|sum, offset| sum.iter().zip(offset).map(|(a, b)| a + b).collect())
    }

    pub(crate) fn is_consistent(&self, variables: &[Variable]) -> bool {
        let known = by_name(variables);
        let levels_of =
            |name: &str| known.get(name).map(|variable| variable.levels().map(<[String]>::len));
        let is_sound = |factor: &Factor| match factor {
            Factor::Category { variable, first, levels } => {
                first < levels && levels_of(variable) == Some(Some(*levels))
            }
            Factor::Numeric { basis, .. } => basis.is_consistent(),
        };
        let is_numeric = |expression: &Expression| {
            expression.variables().all(|name| levels_of(name) == Some(None))
        };
        let fits = |term: &Term| {
            term.size() <= limits::TERMS && term.kept.iter().all(|&column| column < term.size())
        };
        known.len() == variables.len()
            && self.factors().all(is_sound)
            && self
                .expressions()
                .all(|(_, expression)| expression.is_consistent() && is_numeric(expression))
            && self.terms.iter().all(fits)
            && self.width() <= limits::TERMS
    }
}

fn by_name(variables: &[Variable]) -> HashMap<&str, &Variable> {
    variables.iter().map(|variable| (variable.name.as_str(), variable)).collect()
}
