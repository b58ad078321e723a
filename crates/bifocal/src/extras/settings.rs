//! The values that a source column is set to, in every row at once, to see its effect.

use design::Dataset;
use encode::{Column, Encoding, Text, Values, Variable};

use crate::{Error, Table};

/// A slope's first half-step, in standard deviations of its column.
const STEP: f64 = 1e-4;
const SHRINKAGE: f64 = 16.0;
const MOST_SHRINKINGS: usize = 6;
/// A step is short enough when no term bends by more than this share of its move.
const STRAIGHT: f64 = 1e-3;

/// What a column is set to.
#[derive(Clone, Copy)]
pub(super) enum Setting<'a> {
    Level(&'a str),
    Number(f64),
    /// Each row's own value, plus this.
    Moved(f64),
}

/// One variable of the training rows, with the terms that it reaches.
pub(super) struct Dial<'a> {
    pub variable: &'a Variable,
    /// The columns of the design matrix that it reaches, ascending.
    pub columns: Vec<usize>,
    encoding: Encoding,
    table: Table,
}

impl<'a> Dial<'a> {
    pub(super) fn new(
        encoding: &Encoding,
        table: &Table,
        variable: &'a Variable,
    ) -> Result<Self, Error> {
        let (encoding, columns) = encoding.involving(&variable.name);
        let table = table.only(encoding.variables().iter().map(|used| used.name.as_str()))?;
        Ok(Self { variable, columns, encoding, table })
    }

    /// Every level, or 0 and 1, or else a short step down and up.
    pub(super) fn settings(&self) -> Result<Vec<Setting<'a>>, Error> {
        if let Some(levels) = self.variable.levels() {
            return Ok(levels.iter().map(|level| Setting::Level(level)).collect());
        }
        let values = self.variable.values(&self.table)?;
        if values.iter().all(|&x| x == 0.0 || x == 1.0) {
            return Ok([0.0, 1.0].map(Setting::Number).into());
        }
        let step = self.step(&values)?;
        Ok([-step, step].map(Setting::Moved).into())
    }

    /// Its columns and the offset under a setting; `None` if that makes any row undefined.
    pub(super) fn encode(&self, setting: Setting) -> Result<Option<Dataset>, Error> {
        let (name, rows) = (&self.variable.name, self.table.rows());
        let column = match setting {
            Setting::Level(level) => {
                Column::new(name, Values::Text(Text::new(vec![0; rows], vec![level.into()])))
            }
            Setting::Number(x) => Column::numbers(name, vec![x; rows]),
            Setting::Moved(step) => {
                let values = self.variable.values(&self.table)?;
                Column::numbers(name, values.iter().map(|x| x + step).collect())
            }
        };
        let encoded = self.encoding.predictors(&self.table.with_column(column)?)?;
        Ok(encoded.skipped.is_empty().then_some(encoded.data))
    }

    /// Shrinks until the terms are straight across it, or only rounding is left. It is a power of
    /// two that no value is too large for, so it is added exactly.
    fn step(&self, values: &[f64]) -> Result<f64, Error> {
        let (_, sd) =
            design::mean_and_sd(&design::Column::dense(values.to_vec()), values.len(), None);
        let least = 2.0 * f64::EPSILON * values.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
        let mut step = (STEP * if sd > 0.0 { sd } else { 1.0 }).max(least).log2().floor().exp2();
        let mut bend = self.bend(step)?;
        for _ in 0..MOST_SHRINKINGS {
            let shorter = step / SHRINKAGE;
            if bend < STRAIGHT || shorter < least {
                break;
            }
            let lesser = self.bend(shorter)?;
            if bend.is_finite() && lesser >= bend {
                break;
            }
            (step, bend) = (shorter, lesser);
        }
        Ok(step)
    }

    /// The largest second difference of a term over its first; infinite if a term is undefined.
    fn bend(&self, step: f64) -> Result<f64, Error> {
        let [below, here, above] = [-step, 0.0, step].map(|step| self.encode(Setting::Moved(step)));
        let (Some(below), Some(here), Some(above)) = (below?, here?, above?) else {
            return Ok(f64::INFINITY);
        };
        let bend_of = |column: usize| {
            let [below, here, above] = [&below, &here, &above].map(|data| {
                let term = data.x.columns.get(column).map(|term| term.to_vec(data.x.rows));
                term.or_else(|| data.offset.clone()).unwrap_or_default()
            });
            let (mut second, mut first) = (0.0, 0.0);
            for ((below, here), above) in below.iter().zip(here).zip(above) {
                second += ((above - here) - (here - below)).abs();
                first += (above - below).abs();
            }
            if first > 0.0 { second / first } else { 0.0 }
        };
        Ok((0..=self.columns.len()).map(bend_of).fold(0.0, f64::max))
    }
}
