//! A formula's terms as columns: bases learnt from the rows, and categories coded as R codes them.

use std::collections::HashMap;

use super::rows::Rows;
use crate::basis::Basis;
use crate::formula::{Atom, Formula};
use crate::terms::{Factor, Term, Terms};
use crate::variable::Frame;
use crate::{Error, Variable, limits, target};

pub(super) fn terms(
    formula: &Formula,
    variables: &[Variable],
    rows: &Rows,
) -> Result<Terms, Error> {
    let variables: HashMap<&str, &Variable> =
        variables.iter().map(|variable| (variable.name.as_str(), variable)).collect();
    let mut factors = HashMap::new();
    for (index, atom) in formula.atoms_in_use() {
        factors.insert(index, factor(atom, formula, &variables, rows)?);
    }
    let mut margins = Margins::default();
    let mut lacks_constant = !formula.intercept;
    let (mut terms, mut width) = (Vec::new(), 0);
    for atoms in &formula.terms {
        let mut coded: Vec<Factor> = atoms.iter().map(|atom| factors[atom].clone()).collect();
        for (factor, atom) in coded.iter_mut().zip(atoms) {
            // With no intercept, the first category stands in for it.
            if let Factor::Category { first, .. } = factor
                && (std::mem::take(&mut lacks_constant) || !margins.cover(atoms, *atom))
            {
                *first = 0;
            }
        }
        margins.add(atoms);
        let term = Term::new(coded)?;
        width += term.kept.len();
        Error::check_limit("columns in the design matrix", width, limits::TERMS)?;
        terms.push(term);
    }
    let offset =
        |&atom: &usize| (formula.atoms[atom].label.clone(), formula.atoms[atom].expression.clone());
    Ok(Terms {
        intercept: formula.intercept,
        terms,
        offsets: formula.offsets.iter().map(offset).collect(),
    })
}

/// The terms so far, listed under each of their atoms.
#[derive(Default)]
struct Margins<'a>(HashMap<usize, Vec<&'a [usize]>>);

impl<'a> Margins<'a> {
    fn add(&mut self, term: &'a [usize]) {
        term.iter().for_each(|&atom| self.0.entry(atom).or_default().push(term));
    }

    /// Whether `term` without `atom` lies within an earlier term, so that contrasts are enough for `atom`.
    fn cover(&self, term: &[usize], atom: usize) -> bool {
        let rest = || term.iter().filter(|&&other| other != atom);
        let holds_rest = |earlier: &&[usize]| rest().all(|other| earlier.contains(other));
        rest().next().is_none_or(|other| {
            self.0.get(other).is_some_and(|earlier| earlier.iter().any(holds_rest))
        })
    }
}

fn factor(
    atom: &Atom,
    formula: &Formula,
    variables: &HashMap<&str, &Variable>,
    rows: &Rows,
) -> Result<Factor, Error> {
    let numeric = |basis| Factor::Numeric {
        label: atom.label.clone(),
        expression: atom.expression.clone(),
        basis,
    };
    let Some(request) = &atom.request else {
        return Ok(match variables[atom.label.as_str()].levels() {
            Some(levels) => {
                Factor::Category { variable: atom.label.clone(), first: 1, levels: levels.len() }
            }
            None => numeric(Basis::Identity),
        });
    };
    let mut frame = Frame::new();
    for name in atom.expression.variables() {
        let variable = variables.get(name).filter(|variable| variable.levels().is_none());
        let variable = variable.ok_or_else(|| {
            formula.error(&atom.span, format!("this needs numbers, but '{name}' holds labels"))
        })?;
        frame.insert(name, variable.read(rows.table)?.cells.take(&rows.used));
    }
    let x = atom.expression.evaluate(&frame, rows.used.len());
    if let Some((position, name)) =
        x.iter().position(|x| !x.is_finite()).zip(atom.expression.variables().next())
    {
        return Err(target::undefined(
            rows.table,
            rows.table.column(name)?,
            rows.used[position],
            &atom.label,
        ));
    }
    Basis::learn(request, &x, rows.weights.as_deref())
        .map(numeric)
        .map_err(|problem| formula.error(&atom.span, problem))
}
