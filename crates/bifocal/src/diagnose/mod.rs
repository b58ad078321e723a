//! The diagnosis of a table of draws from any sampler.

mod layout;

use encode::Column;
pub use layout::DrawsError;
use layout::{PLACES, arrange, numbers};
use mcmc_draws::diagnostics::{Verdict, summarise_all};

use crate::results::{Diagnostics, DrawSummary, Draws, Variable};
use crate::spec::check_fraction;
use crate::{Diagnosis, Error, Note, Table};

/// Checks the convergence of a table of draws, whose rows may come in any order.
///
/// It needs `.chain` with `.iteration` or `.draw`, or the same without dots. Of Stan's sampler columns, `lp__` is
/// diagnosed, `divergent__` is counted and the rest are set aside.
pub fn diagnose(table: &Table, level: f64) -> Result<Diagnosis, Error> {
    check_fraction("--level", Some(level))?;
    let places =
        PLACES.iter().find(|[chain, ..]| table.get(chain).is_some()).ok_or(DrawsError::NoChains)?;
    let mut notes = table.notes.clone();
    let (order, chains) = arrange(table, places, &mut notes)?;

    let candidates =
        table.columns().iter().filter(|column| !places.contains(&column.name.as_str()));
    let (set_aside, columns): (Vec<&Column>, Vec<&Column>) =
        candidates.partition(|column| is_bookkeeping(column));
    if !set_aside.is_empty() {
        let names: Vec<&str> = set_aside.iter().map(|column| column.name.as_str()).collect();
        notes.push(Note::new(
            "column_set_aside",
            format!("Set aside as bookkeeping: {}.", names.join(", ")),
        ));
    }
    if columns.is_empty() {
        return Err(DrawsError::Empty.into());
    }
    let in_order = |column: &&Column| {
        numbers(column).map(|values| order.iter().map(|&row| values[row]).collect())
    };
    let values = columns.iter().map(in_order).collect::<Result<Vec<Vec<f64>>, _>>()?;
    let names = columns.iter().map(|column| column.name.clone()).collect();
    let draws = Draws { names, chains, summaries: summarise_all(&values, chains, level), values };

    let divergent = table.get("divergent__").map(numbers).transpose()?;
    let divergences = divergent.map(|flags| flags.iter().filter(|&&flag| flag > 0.0).count());
    let verdict = Verdict::of(&draws.summaries, chains, divergences.unwrap_or(0));
    let diagnostics = Diagnostics { divergences, ..Diagnostics::of_draws(&verdict, &draws) };
    notes.extend(diagnostics.problems.iter().map(|problem| Note::new("not_converged", problem)));
    let variables = draws.names.iter().zip(&draws.summaries).map(variable).collect();
    Ok(Diagnosis { variables, diagnostics, level, notes, draws })
}

/// Whether a column is a sampler's own record, or a row index that was saved without a name.
fn is_bookkeeping(column: &Column) -> bool {
    (column.name.ends_with("__") && column.name != "lp__") || column.is_unnamed()
}

fn variable((name, summary): (&String, &DrawSummary)) -> Variable {
    let &DrawSummary { mean, sd, median, lower, upper, .. } = summary;
    Variable { name: name.clone(), mean, sd, median, lower, upper, mixing: summary.into() }
}
