//! Leave-one-out cross-validation of a posterior, without refitting.

use evaluate::LooRow;

use crate::Note;
use crate::parametric::Parametric;
use crate::results::Loo;
use crate::sample::Sample;

const ROWS_NAMED: usize = 10;

pub(super) fn estimate(model: &Parametric, sample: &Sample, notes: &mut Vec<Note>) -> Option<Loo> {
    let (data, family, sigmas) = (sample.data(), sample.family(), model.sigmas());
    let log_sigmas: Vec<f64> = sigmas.iter().map(|sigma| sigma.ln()).collect();
    let log_likelihoods = |y: f64, eta: &[f64]| {
        if !family.has_scale() {
            return family.log_densities(eta, &vec![y; sigmas.len()], 1.0);
        }
        // Each draw has its own scale, so its residual is standardised first.
        let residuals: Vec<f64> =
            eta.iter().zip(&sigmas).map(|(eta, sigma)| (y - eta) / sigma).collect();
        let standard = family.log_densities(&vec![0.0; sigmas.len()], &residuals, 1.0);
        standard.iter().zip(&log_sigmas).map(|(density, log_sigma)| density - log_sigma).collect()
    };
    let rows = model.map_rows(&data.x, data.offset.as_deref(), |row, eta| {
        LooRow::of(&log_likelihoods(data.y[row], eta))
    });
    let Some(mut loo) = Loo::of(&rows, data.weights.as_deref(), sigmas.len()) else {
        notes.push(Note::new(
            "loo_unreliable",
            "Leave-one-out is undefined: some draw gives a row no likelihood.",
        ));
        return None;
    };
    loo.unreliable_rows.iter_mut().for_each(|row| *row = sample.rows.encoded.rows[*row]);
    notes.extend((!loo.unreliable_rows.is_empty()).then(|| warning(&loo, sample)));
    Some(loo)
}

fn warning(loo: &Loo, sample: &Sample) -> Note {
    let rows = &loo.unreliable_rows;
    let named: Vec<String> = rows
        .iter()
        .take(ROWS_NAMED)
        .map(|&row| sample.rows.table.row_number(row).to_string())
        .collect();
    let message = format!(
        "Leave-one-out is unreliable for {} of {} rows, whose Pareto k is above {:.2} (row {}{}). They sway the fit \
         too much to be reweighted; compare validates by refitting.",
        rows.len(),
        sample.data().x.rows,
        loo.threshold,
        named.join(", "),
        if rows.len() > ROWS_NAMED { " and others" } else { "" },
    );
    Note::new("loo_unreliable", message)
}
