//! Learning an encoding: the target, the usable columns, the complete rows, and then the terms.

mod coding;
mod identifiers;
mod leak;
mod outcome;
mod predictor;
mod rows;
mod values;

use std::collections::HashSet;

use rayon::prelude::*;

use crate::formula::Formula;
use crate::note::quoted;
use crate::target::{self, Target};
use crate::{
    Column, Encoded, Encoding, Error, Kind, Layout, Note, Options, Table, Variable, apply,
};
use identifiers::{is_key_name, names_rows};
use predictor::{Aside, Predictor};
use rows::Rows;

/// With the `known` target of the whole table, `table` is a fold.
pub(crate) fn learn(
    table: &Table,
    options: &Options,
    known: Option<&Target>,
) -> Result<(Encoding, Encoded), Error> {
    let mut formula = plan(table, options)?;
    let mut notes = reserved_notes(options, &formula);
    let outcome = target::column(&formula.response.label, &formula.response.expression, table)?;
    let mut rows = Rows::with_outcome(table, &outcome, options)?;
    let target = match known {
        Some(target) => target.clone(),
        None => outcome::learn(table, &outcome, &rows, &formula.response, options, &mut notes)?,
    };
    outcome::check_flags(&target, options, &formula)?;

    let mut aside = Vec::new();
    let predictors = usable(table, options, &formula, &rows, &mut aside)?;
    rows.keep_complete(&predictors, options, known.is_none().then_some(&target), &mut notes)?;
    let variables = learn_variables(&predictors, &rows, options, &formula, &mut aside)?;
    notes.extend(predictors.iter().filter_map(|predictor| predictor.note.clone()));
    notes.extend(Aside::notes(&aside));
    formula.remove(&aside.iter().map(|(name, _)| name.as_str()).collect());
    if formula.terms.is_empty() && (options.data.formula.is_none() || !formula.intercept) {
        return Err(Error::NoPredictors {
            set_aside: aside.into_iter().map(|(name, _)| name).collect(),
        });
    }

    let terms = coding::terms(&formula, &variables, &rows)?;
    let key = key(table, &aside, &formula, &rows);
    let constants = aside
        .into_iter()
        .filter(|(_, why)| *why == Aside::Constant)
        .map(|(name, _)| name)
        .collect();
    let layout = Layout::default();
    let mut encoding = Encoding {
        target,
        weights: options.data.weights.clone(),
        variables,
        terms,
        constants,
        layout,
    };
    encoding.forget_unused_variables();
    let mut encoded = apply::apply(&encoding, table, true, rows.excluded)?;
    // The rows left out already have one note for all columns.
    notes.extend(
        encoded
            .notes
            .drain(..)
            .filter(|note| matches!(note.kind.as_str(), "imputed" | "labels_merged")),
    );
    notes.extend(outcome::review(&encoding.target, &encoded.data, options)?);
    if known.is_none() {
        notes.extend(leak::notes(&encoding, table, &encoded)?);
    }
    notes.extend(
        options.data.screen.map(|threshold| screen(&mut encoding, &mut encoded, threshold)),
    );
    encoding.layout = layout_of(table, &encoding, key);
    Ok((encoding, Encoded { notes, ..encoded }))
}

/// The columns that a flag keeps out of the model, each with its role.
fn reserved(options: &Options) -> impl Iterator<Item = (&String, &'static str)> {
    let roles = [
        (options.data.drop.as_slice(), "in --drop"),
        (&options.audit, "in --audit"),
        (options.data.weights.as_slice(), "the --weights"),
        (options.cluster.as_slice(), "the --cluster"),
        (options.time.as_slice(), "the --time"),
    ];
    roles.into_iter().flat_map(|(names, role)| names.iter().map(move |name| (name, role)))
}

/// The formula, checked against the flags.
fn plan(table: &Table, options: &Options) -> Result<Formula, Error> {
    for name in reserved(options)
        .map(|(name, _)| name)
        .chain(&options.data.keep)
        .chain(&options.data.categorical)
    {
        table.column(name)?;
    }
    let outside: HashSet<&str> = reserved(options).map(|(name, _)| name.as_str()).collect();
    let is_reserved =
        |name: &str| outside.contains(name) && !options.data.keep.iter().any(|kept| kept == name);
    let mut formula = Formula::new(
        options.data.formula.as_deref().unwrap_or("."),
        options.data.target.as_deref(),
        table,
        is_reserved,
    )?;
    formula.intercept &= !options.data.no_intercept;

    let conflict =
        |name: &str, first, second| Err(Error::Conflict { column: name.to_owned(), first, second });
    for (name, role) in reserved(options) {
        let is_barred = !matches!(role, "the --cluster" | "the --time");
        if formula.response.expression.as_variable() == Some(name) {
            return conflict(name, "the target", role);
        } else if is_barred && options.data.keep.contains(name) {
            return conflict(name, "in --keep", role);
        } else if is_barred && formula.named.contains(name) {
            return conflict(name, "in --formula", role);
        }
    }
    match formula.response.expression.as_variable().filter(|&name| formula.named.contains(name)) {
        Some(name) => conflict(name, "the target", "a predictor"),
        None => Ok(formula),
    }
}

fn reserved_notes(options: &Options, formula: &Formula) -> Vec<Note> {
    let is_out =
        |name: &&String| !options.data.keep.contains(name) && !formula.named.contains(*name);
    let reasons = [
        (options.data.drop.as_slice(), "--drop"),
        (&options.audit, "--audit, so that the model cannot use them"),
        (options.cluster.as_slice(), "--cluster; --keep makes it a predictor too"),
        (options.time.as_slice(), "--time; --keep makes it a predictor too"),
    ];
    let note = |(names, reason): (&[String], &str)| {
        let names: Vec<&String> = names.iter().filter(is_out).collect();
        (!names.is_empty()).then(|| {
            Note::new("column_set_aside", format!("Set aside {} for {reason}.", quoted(names)))
        })
    };
    reasons.into_iter().filter_map(note).collect()
}

/// The formula's columns, typed, less those that a rule sets aside.
fn usable(
    table: &Table,
    options: &Options,
    formula: &Formula,
    rows: &Rows,
    aside: &mut Vec<(String, Aside)>,
) -> Result<Vec<Predictor>, Error> {
    let mut seen = HashSet::new();
    let names = formula
        .atoms_in_use()
        .flat_map(|(_, atom)| atom.expression.variables())
        .filter(|&name| seen.insert(name));
    let columns: Vec<&Column> = names.map(|name| table.column(name)).collect::<Result<_, _>>()?;
    let verdicts: Vec<_> =
        columns.par_iter().map(|column| Predictor::judge(column, rows, options, formula)).collect();
    let mut predictors = Vec::new();
    for (column, verdict) in columns.iter().zip(verdicts) {
        match verdict? {
            Ok(predictor) => predictors.push(predictor),
            Err(why) => aside.push((column.name.clone(), why)),
        }
    }
    Ok(predictors)
}

/// Each predictor's levels or median in the complete rows, where it may turn out to be constant.
fn learn_variables(
    predictors: &[Predictor],
    rows: &Rows,
    options: &Options,
    formula: &Formula,
    aside: &mut Vec<(String, Aside)>,
) -> Result<Vec<Variable>, Error> {
    let learnt: Vec<_> =
        predictors.par_iter().map(|predictor| predictor.learn(rows, options, formula)).collect();
    let mut variables = Vec::new();
    for (predictor, variable) in predictors.iter().zip(learnt) {
        match variable? {
            Some(variable) => variables.push(variable),
            None => aside.push((predictor.column.name.clone(), Aside::Constant)),
        }
    }
    Ok(variables)
}

/// The column that best names a row, of those that the model does not use.
fn key(table: &Table, aside: &[(String, Aside)], formula: &Formula, rows: &Rows) -> Option<String> {
    let atoms = formula.atoms_in_use().map(|(_, atom)| &atom.expression);
    let used: HashSet<&str> =
        atoms.chain([&formula.response.expression]).flat_map(|part| part.variables()).collect();
    let named = table.columns().iter().filter(|column| is_key_name(&column.name));
    let found = aside.iter().filter(|(_, why)| matches!(why, Aside::Key | Aside::RareLabels));
    named
        .chain(found.filter_map(|(name, _)| table.get(name)))
        .find(|column| !used.contains(column.name.as_str()) && names_rows(column, rows))
        .map(|column| column.name.clone())
}

fn layout_of(table: &Table, encoding: &Encoding, key: Option<String>) -> Layout {
    let Encoding { target, variables, .. } = encoding;
    let target_name = target.expression.variables().next().map(str::to_owned);
    // Dates count as text, so that a spreadsheet's serial numbers cannot pass for days since 1970.
    let is_text = |variable: &&Variable| !matches!(variable.kind, Kind::Number { dates: None, .. });
    let categories = variables.iter().filter(is_text).map(|variable| variable.name.clone());
    let text = categories.chain(target_name.clone().filter(|_| !target.classes.is_empty()));
    // Labels that were read as numbers are matched by value, so they can be read as numbers again.
    let text = text
        .filter(|name| table.get(name).is_some_and(|column| column.as_numbers().is_none()))
        .chain(key)
        .collect();
    Layout { text, target: target_name, ..table.layout() }
}

fn screen(encoding: &mut Encoding, encoded: &mut Encoded, threshold: usize) -> Note {
    let columns = encoded.data.x.columns.len();
    let mut passes = vec![false; columns];
    eda::screen(&encoded.data, threshold as f64)
        .into_iter()
        .for_each(|column| passes[column] = true);
    let mut marks = passes.iter();
    encoded.data.x.columns.retain(|_| marks.next() == Some(&true));
    encoding.terms.retain(&passes);
    encoding.forget_unused_variables();
    let message = format!(
        "--screen {threshold} kept {} of {columns} terms, removing the indicators present in {threshold} or fewer positive \
         rows. It used the outcome, so intervals and p-values are post-selection and too confident.",
        encoded.data.x.columns.len()
    );
    Note::new("screened", message)
}

impl Encoding {
    fn forget_unused_variables(&mut self) {
        let used = self.terms.variables();
        self.variables.retain(|variable| used.contains(variable.name.as_str()));
    }
}
