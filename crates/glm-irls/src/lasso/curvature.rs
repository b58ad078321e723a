//! The Hessian of the loss over the working set, applied to a step one coordinate at a time.

use super::loss::RowCurvature;
use super::terms::{Term, add_multiple, products};

/// The most coordinates whose Hessian is stored.
const MOST_STORED: usize = 2000;
/// About how many sweeps one Hessian serves, over the stretch of a path on which it is kept.
const SWEEPS_SERVED: usize = 1000;

/// One coefficient: a term's slope in one slot.
#[derive(Clone, Copy)]
pub(super) struct Coordinate<'a> {
    pub term: &'a Term,
    pub slot: usize,
}

/// The Hessian at one fit, and its product with a step that is built up by `add`.
///
/// Products go through the rows (glmnet's naive updates) or, where that pays, through the stored
/// matrix (its covariance updates).
pub(super) struct Hessian<'a> {
    coordinates: Vec<Coordinate<'a>>,
    pub diagonal: Vec<f64>,
    /// The diagonal without its shared part.
    own: Vec<f64>,
    rows: RowProduct,
    stored: Option<Stored>,
}

#[derive(Default)]
struct Stored {
    columns: Vec<Vec<f64>>,
    product: Vec<f64>,
}

impl<'a> Hessian<'a> {
    /// A Hessian over no coordinates yet.
    pub(super) fn new(curvature: RowCurvature) -> Self {
        let (rows, stored) = (RowProduct::new(curvature), Some(Stored::default()));
        Self { coordinates: Vec::new(), diagonal: Vec::new(), own: Vec::new(), rows, stored }
    }

    pub(super) fn len(&self) -> usize {
        self.coordinates.len()
    }

    pub(super) fn slots(&self) -> usize {
        self.rows.own.len()
    }

    pub(super) fn coordinate(&self, index: usize) -> Coordinate<'a> {
        self.coordinates[index]
    }

    /// A bound on the curvature when some classes' slopes for one term move together: the term's
    /// mean square, weighted by the probability of the other classes.
    pub(super) fn joint_curvature(&self, classes: impl Iterator<Item = usize>) -> f64 {
        let (mut whole, mut taken) = (0.0, 0.0);
        for index in classes {
            whole = self.coordinates[index].term.size.powi(2);
            taken += self.own[index];
        }
        (whole - taken).max(1e-10 * whole)
    }

    /// Takes in more coordinates.
    pub(super) fn extend(&mut self, coordinates: impl Iterator<Item = Coordinate<'a>>) {
        let known = self.len();
        self.coordinates.extend(coordinates);
        let saving = (2 * self.cost_through_rows()).saturating_sub(self.len().pow(2));
        if self.len() > MOST_STORED || self.cost_to_store() > SWEEPS_SERVED * saving {
            self.stored = None;
        }
        for (index, &new) in self.coordinates.iter().enumerate().skip(known) {
            let (own, shared) = self.rows.diagonal(new);
            self.own.push(own);
            self.diagonal.push(own - shared);
            let Some(Stored { columns, product }) = &mut self.stored else { continue };
            self.rows.clear();
            self.rows.add(new, 1.0);
            let earlier = &self.coordinates[..index];
            let cost = earlier.iter().map(|other| other.term.cost()).sum();
            let mut column = products(earlier, cost, |&other| self.rows.product(other));
            column.push(self.diagonal[index]);
            columns.iter_mut().zip(&column).for_each(|(other, &entry)| other.push(entry));
            columns.push(column);
            product.push(0.0);
        }
    }

    /// The cost, in dense entries, of one product of every coordinate with a value for each row.
    pub(super) fn cost_through_rows(&self) -> usize {
        self.coordinates.iter().map(|coordinate| coordinate.term.cost()).sum()
    }

    fn cost_to_store(&self) -> usize {
        self.len() * (self.cost_through_rows() / 2 + 2 * self.rows.own[0].len())
    }

    /// The cost of building it afresh; none to speak of unless it is stored.
    pub(super) fn cost_to_renew(&self) -> usize {
        if self.stored.is_some() { self.cost_to_store() } else { 0 }
    }

    /// Sets the step to zero.
    pub(super) fn clear(&mut self) {
        match &mut self.stored {
            Some(stored) => stored.product.fill(0.0),
            None => self.rows.clear(),
        }
    }

    /// Adds to one coordinate of the step.
    #[inline]
    pub(super) fn add(&mut self, index: usize, change: f64) {
        match &mut self.stored {
            _ if change == 0.0 => {}
            Some(Stored { columns, product }) => add_multiple(product, change, &columns[index], []),
            None => self.rows.add(self.coordinates[index], change),
        }
    }

    /// One coordinate of the Hessian times the step.
    #[inline]
    pub(super) fn product(&self, index: usize) -> f64 {
        match &self.stored {
            Some(stored) => stored.product[index],
            None => self.rows.product(self.coordinates[index]),
        }
    }
}

/// Each row's curvature times the step's change in that row's sums, in the curvature's factors.
struct RowProduct {
    curvature: RowCurvature,
    own: Vec<Vec<f64>>,
    /// Whether the step has any part in each slot.
    moved: Vec<bool>,
    shared: Vec<f64>,
}

impl RowProduct {
    fn new(curvature: RowCurvature) -> Self {
        let (slots, rows) = (curvature.own.len(), curvature.own[0].len());
        let shared = vec![0.0; if slots > 1 { rows } else { 0 }];
        Self { curvature, own: vec![vec![0.0; rows]; slots], moved: vec![false; slots], shared }
    }

    /// A diagonal entry, as its own part and the shared part that is taken from it.
    fn diagonal(&self, Coordinate { term, slot }: Coordinate) -> (f64, f64) {
        let shared = self.curvature.shared.get(slot);
        (term.squares([&self.curvature.own[slot]]), shared.map_or(0.0, |p| term.squares([p, p])))
    }

    fn clear(&mut self) {
        for (own, moved) in self.own.iter_mut().zip(&mut self.moved) {
            if std::mem::take(moved) {
                own.fill(0.0);
            }
        }
        self.shared.fill(0.0);
    }

    fn add(&mut self, Coordinate { term, slot }: Coordinate, change: f64) {
        self.moved[slot] = true;
        term.add_to(&mut self.own[slot], change, [&self.curvature.own[slot]]);
        if let Some(shared) = self.curvature.shared.get(slot) {
            term.add_to(&mut self.shared, change, [shared]);
        }
    }

    fn product(&self, Coordinate { term, slot }: Coordinate) -> f64 {
        let own = if self.moved[slot] { term.dot([&self.own[slot]]) } else { 0.0 };
        own - self.curvature.shared.get(slot).map_or(0.0, |p| term.dot([p, &self.shared]))
    }
}
