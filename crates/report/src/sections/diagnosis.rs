//! The checks of a table of draws.

use bifocal::Diagnosis;

use super::{bound_headers, estimates, verdict};
use crate::document::Document;
use crate::figures;
use crate::grid::Rows;
use crate::text::{count, counted};

pub(crate) fn diagnosis(document: &mut Document, diagnosis: &Diagnosis) {
    let Diagnosis { variables, diagnostics, .. } = diagnosis;
    document.title = format!("Convergence of {}", counted(variables.len(), "variable"));
    document.verdict = Some(verdict::of_draws(diagnostics));
    document.fact("chains", diagnostics.chains.map(count));
    document.fact("draws in all", diagnostics.draws.map(count));
    document.add_notes(&diagnosis.notes);
    document.heading("Variables");
    let [low, high] = bound_headers(diagnosis.level);
    let rows = Rows::of(variables)
        .text("name", |variable| variable.name.clone())
        .numbers("mean", |variable| variable.mean)
        .numbers("sd", |variable| variable.sd)
        .numbers(low, |variable| variable.lower)
        .numbers("median", |variable| variable.median)
        .numbers(high, |variable| variable.upper)
        .numbers("MCSE", |variable| variable.mixing.mcse);
    document.table(estimates::with_mixing(rows, |variable| Some(variable.mixing)));
    estimates::explain_mixing(document, variables.iter().map(|variable| variable.mixing));
    figures::chains(document, "Chains, worst first", &diagnosis.draws);
}
