//! R-style formulas, from their text to a list of terms.

mod calls;
mod expand;
mod syntax;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::basis::Request;
use crate::expression::Expression;
use crate::{Error, Table};
use calls::Meaning;

/// A formula whose names are all columns of the table.
pub(crate) struct Formula {
    text: String,
    pub response: Response,
    pub intercept: bool,
    pub atoms: Vec<Atom>,
    /// Each term as an ascending list of atoms; main effects first, as R orders them.
    pub terms: Vec<Vec<usize>>,
    /// The atoms that are offsets.
    pub offsets: Vec<usize>,
    /// The columns that the right side asks for by name, and not only through `.`.
    pub named: HashSet<String>,
    /// The columns that are made categories, each with any reference level and where that was written.
    pub categories: HashMap<String, Option<(String, Range<usize>)>>,
}

/// The left side.
pub(crate) struct Response {
    pub label: String,
    pub expression: Expression,
    pub is_category: bool,
}

/// A column, or a transform of columns.
pub(crate) struct Atom {
    pub label: String,
    pub expression: Expression,
    /// `None` for a plain column, which may be a category.
    pub request: Option<Request>,
    pub span: Range<usize>,
}

impl Formula {
    /// Parses `text`. A `.` stands for the columns that are neither in the response nor `reserved`.
    pub(crate) fn new(
        text: &str,
        target: Option<&str>,
        table: &Table,
        reserved: impl Fn(&str) -> bool,
    ) -> Result<Self, Error> {
        let located = |(span, problem)| Error::Formula { formula: text.to_owned(), span, problem };
        let (left, right) = syntax::parse(text).map_err(located)?;
        let response = match (&left, target) {
            (Some(left), _) => Response::new(left, target, table).map_err(located)?,
            (None, Some(name)) => Response::column(&table.column(name)?.name, false),
            (None, None) => return Err(Error::NoTarget),
        };
        let is_free = |name: &&str| {
            !reserved(name) && response.expression.variables().all(|used| used != *name)
        };
        let dot: Vec<&str> =
            table.columns().iter().map(|column| column.name.as_str()).filter(is_free).collect();
        let mut formula = Self {
            text: text.to_owned(),
            response,
            intercept: true,
            atoms: Vec::new(),
            terms: Vec::new(),
            offsets: Vec::new(),
            named: HashSet::new(),
            categories: HashMap::new(),
        };
        expand::expand(&mut formula, &right, table, &dot).map_err(located)?;
        Ok(formula)
    }

    /// The atoms in the terms and offsets, in order of appearance.
    pub(crate) fn atoms_in_use(&self) -> impl Iterator<Item = (usize, &Atom)> {
        let used: HashSet<usize> =
            self.terms.iter().flatten().chain(&self.offsets).copied().collect();
        self.atoms.iter().enumerate().filter(move |(index, _)| used.contains(index))
    }

    /// Removes every term that uses one of these columns.
    pub(crate) fn remove(&mut self, columns: &HashSet<&str>) {
        let is_gone = |&atom: &usize| {
            self.atoms[atom].expression.variables().any(|name| columns.contains(name))
        };
        self.terms.retain(|term| !term.iter().any(is_gone));
    }

    /// An error that points at part of the formula.
    pub(crate) fn error(&self, span: &Range<usize>, problem: String) -> Error {
        Error::Formula { formula: self.text.clone(), span: span.clone(), problem }
    }
}

impl Response {
    fn new(
        left: &syntax::Node,
        target: Option<&str>,
        table: &Table,
    ) -> Result<Self, syntax::Fault> {
        let response = match calls::meaning(left, table)? {
            Meaning::Category(name, None) => Self::column(&name, true),
            Meaning::Numeric(expression, Request::Identity) => match expression.as_variable() {
                Some(name) => Self::column(name, false),
                None => Self { label: left.to_string(), expression, is_category: false },
            },
            _ => {
                return Err(calls::fault(
                    left,
                    "the left side is a column, or arithmetic on columns",
                ));
            }
        };
        match target.filter(|&target| response.expression.variables().all(|name| name != target)) {
            Some(target) => {
                Err(calls::fault(left, format!("the left side differs from --target '{target}'")))
            }
            None => Ok(response),
        }
    }

    fn column(name: &str, is_category: bool) -> Self {
        Self { label: name.to_owned(), expression: Expression::variable(name), is_category }
    }
}
