//! Whether some direction raises the likelihood for ever, so that no maximum exists.
//!
//! Such a direction lowers no row's margin and raises at least one. Near the supremum, a Newton
//! step would still gain at least the error probability of the row that the direction helps most.
//! So rows that stay in doubt are tied by it, and it lies in their null space. Whether it exists
//! there is the same question on the remaining rows in fewer dimensions, and recursion settles it.

use design::{Column, Columns, Dataset, Scaling, SparseRow};
use likelihood::{Family, Margin, Optimum, Problem, Units};

use crate::factor::Factor;
use crate::linear::{outputs, weighted_gram};
use crate::mle::{climb_likelihood, first_round};

/// The check looks at a point from which a Newton step promises less than this.
pub(crate) const ROUGH_GAIN: f64 = 1e-8;
/// A margin above this is past doubt: its error probability is 5e-5, far above `ROUGH_GAIN`.
const CERTAIN_MARGIN: f64 = 10.0;
/// Smaller margins along a direction, for each unit of its size, are rounding error.
const NEGLIGIBLE: f64 = 1e-8;

/// Evidence that no maximum-likelihood estimate exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Separation {
    /// Whether every row can be predicted perfectly, or only some.
    pub complete: bool,
    /// The columns that do it: those that suffice alone if there are any, and otherwise all
    /// whose estimates run off.
    pub columns: Vec<usize>,
}

/// A separation, in terms of the problem's parameters.
pub(crate) enum Found {
    Complete,
    /// A basis of the directions that the tied rows leave free.
    Partial(Vec<SparseRow>),
}

/// A log-likelihood above this puts every row's own class above one half, which without an offset
/// only a separating direction can do.
pub(crate) fn proof_of_complete(problem: &Problem) -> f64 {
    let lightest = problem.weights()[..problem.matrix.rows()].iter().copied().fold(1.0, f64::min);
    if problem.family.classes().is_some() && !problem.has_offset() {
        -0.69 * lightest
    } else {
        f64::INFINITY
    }
}

fn size(margin: Margin, eta: &[f64]) -> f64 {
    margin.plus.map_or(0.0, |output| eta[output]) - margin.minus.map_or(0.0, |output| eta[output])
}

fn sign(margin: Margin, output: usize) -> f64 {
    f64::from(margin.plus == Some(output)) - f64::from(margin.minus == Some(output))
}

/// Looks for separation from a point near the supremum of the likelihood.
pub(crate) fn find(problem: &Problem, near_top: &Optimum) -> Option<Found> {
    if near_top.value >= proof_of_complete(problem) {
        return Some(Found::Complete);
    }
    let (family, width) = (problem.family, problem.family.outputs());
    let eta = outputs(problem, &near_top.theta);
    let mut certain: Vec<(usize, Margin)> = Vec::new();
    for (row, eta) in eta.chunks(width).enumerate().take(problem.matrix.rows()) {
        if eta.iter().any(|eta| eta.abs() > CERTAIN_MARGIN / 2.0) {
            let margins = family.margins(problem.y()[row]).into_iter();
            certain.extend(
                margins
                    .filter(|&margin| margin.unbounded && size(margin, eta) > CERTAIN_MARGIN)
                    .map(|margin| (row, margin)),
            );
        }
    }
    if certain.is_empty() {
        return None;
    }
    let free = free_directions(problem, &certain);
    let reduced = margins_along(problem, &certain, &free)?;
    let rough = climb_likelihood(
        &reduced,
        first_round(&reduced, &reduced.matrix.gram(reduced.weights())),
        ROUGH_GAIN,
    );
    match find(&reduced, &rough.0)? {
        Found::Complete => Some(Found::Partial(free)),
        Found::Partial(mixes) => Some(Found::Partial(
            mixes.iter().map(|mix| combine(mix, &free, near_top.theta.len())).collect(),
        )),
    }
}

/// A basis of the directions that change no margin but the certain ones.
fn free_directions(problem: &Problem, certain: &[(usize, Margin)]) -> Vec<SparseRow> {
    let classes = problem.family.classes().unwrap_or(0);
    let of_class: Vec<_> = (0..classes).map(|class| problem.family.margins(class as f64)).collect();
    let tied = Factor::new(weighted_gram(problem, |a, b| {
        let product = |&margin: &Margin| sign(margin, a) * sign(margin, b);
        let by_class: Vec<f64> =
            of_class.iter().map(|margins| margins.iter().map(product).sum()).collect();
        let all = |y: f64| {
            by_class
                .get(y as usize)
                .copied()
                .unwrap_or_else(|| problem.family.margins(y).iter().map(product).sum())
        };
        let mut weights: Vec<f64> = problem.y().iter().map(|&y| all(y)).collect();
        certain.iter().for_each(|(row, margin)| weights[*row] -= product(margin));
        weights
    }));
    let direction = |&parameter: &usize| {
        tied.combination(parameter).into_iter().chain([(parameter, -1.0)]).collect()
    };
    tied.dependent.iter().map(direction).collect()
}

/// The certain margins as a two-class problem in the free directions, in which every outcome is
/// a success. `None` if no direction moves any of them.
fn margins_along(
    problem: &Problem,
    certain: &[(usize, Margin)],
    free: &[SparseRow],
) -> Option<Problem> {
    let width = problem.family.outputs();
    let mut moved_by = vec![SparseRow::new(); problem.matrix.terms() * width];
    for (number, direction) in free.iter().enumerate() {
        direction.iter().for_each(|&(parameter, x)| moved_by[parameter].push((number, x)));
    }
    let lengths: Vec<f64> =
        free.iter().map(|direction| direction.iter().map(|(_, x)| x.abs()).sum()).collect();
    let mut columns = vec![(Vec::new(), Vec::new()); free.len()];
    let (mut rows, mut changes) = (0, vec![0.0; free.len()]);
    for &(row, margin) in certain {
        changes.fill(0.0);
        problem.matrix.for_each_in_row(row, |term, x| {
            for output in [margin.plus, margin.minus].into_iter().flatten() {
                moved_by[term * width + output]
                    .iter()
                    .for_each(|&(number, y)| changes[number] += sign(margin, output) * x * y);
            }
        });
        changes
            .iter_mut()
            .zip(&lengths)
            .filter(|(change, length)| change.abs() <= NEGLIGIBLE * **length)
            .for_each(|(change, _)| *change = 0.0);
        let largest = changes.iter().fold(0.0, |largest, change| change.abs().max(largest));
        for ((listed, values), change) in
            columns.iter_mut().zip(&changes).filter(|(_, change)| **change != 0.0)
        {
            listed.push(rows as u32);
            values.push(change / largest);
        }
        rows += usize::from(largest > 0.0);
    }
    let columns = columns
        .into_iter()
        .map(|(rows, values)| Column::Sparse { rows, values: Some(values) })
        .collect();
    let units = Units::of_predictors(Scaling::identity(free.len(), false));
    (rows > 0).then(|| {
        Problem::in_units(
            &Dataset::new(Columns { rows, columns }, vec![1.0; rows]),
            Family::Binomial,
            units,
        )
    })
}

fn combine(mix: &SparseRow, directions: &[SparseRow], parameters: usize) -> SparseRow {
    let mut sum = vec![0.0; parameters];
    for &(number, share) in mix {
        directions[number].iter().for_each(|&(parameter, x)| sum[parameter] += share * x);
    }
    sum.into_iter().enumerate().filter(|(_, x)| x.abs() > NEGLIGIBLE).collect()
}

impl Found {
    /// Names the source columns at fault.
    pub(crate) fn named(self, data: &Dataset, problem: &Problem, kept: &[usize]) -> Separation {
        let Self::Partial(directions) = self else {
            let alone: Vec<_> = kept
                .iter()
                .copied()
                .filter(|&column| splits_off_a_class(data, column, problem.family))
                .collect();
            return Separation {
                complete: true,
                columns: if alone.is_empty() { kept.to_vec() } else { alone },
            };
        };
        let column = |&(parameter, _): &(usize, f64)| {
            Some(
                kept[(parameter / problem.family.outputs())
                    .checked_sub(problem.units.x.first_slope())?],
            )
        };
        let mut columns: Vec<usize> = directions.iter().flatten().filter_map(column).collect();
        columns.sort_unstable();
        columns.dedup();
        Separation { complete: false, columns }
    }
}

/// Whether a threshold on one column puts one class on one side and all others on the other.
fn splits_off_a_class(data: &Dataset, column: usize, family: Family) -> bool {
    let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); family.classes().unwrap_or(0)];
    for (x, &y) in data.x.columns[column].to_vec(data.x.rows).into_iter().zip(&data.y) {
        let (low, high) = &mut ranges[y as usize];
        (*low, *high) = (low.min(x), high.max(x));
    }
    ranges.iter().enumerate().any(|(class, &(low, high))| {
        let mut others =
            ranges.iter().enumerate().filter(|&(other, _)| other != class).map(|(_, range)| range);
        others.clone().all(|other| other.1 < low) || others.all(|other| other.0 > high)
    })
}
