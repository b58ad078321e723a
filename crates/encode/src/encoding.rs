//! The decisions learnt from training rows, in the form that is saved with a model.

use likelihood::Family;
use serde::{Deserialize, Serialize};

use crate::apply::Exclusions;
use crate::target::Target;
use crate::terms::Terms;
use crate::{Encoded, Error, Layout, Options, Table, Variable, apply, learn};

/// How a table becomes a design matrix. Check a loaded one with [`Encoding::is_consistent`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    pub(crate) target: Target,
    pub(crate) weights: Option<String>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) terms: Terms,
    pub(crate) constants: Vec<String>,
    pub(crate) layout: Layout,
}

impl Encoding {
    /// Learns from every row of `table`, and encodes those that are usable.
    /// The notes are those of the encoding; the reading's are in [`Table::notes`].
    pub fn learn(table: &Table, options: &Options) -> Result<(Self, Encoded), Error> {
        learn::learn(table, options, None)
    }

    /// Learns again from a fold's training rows. Only the family and the classes carry over,
    /// so that every fold predicts the same things.
    pub fn relearn(&self, fold: &Table, options: &Options) -> Result<(Self, Encoded), Error> {
        learn::learn(fold, options, Some(&self.target))
    }

    /// Encodes the predictors of another table, for prediction. The outcome is left empty.
    pub fn predictors(&self, table: &Table) -> Result<Encoded, Error> {
        apply::apply(self, table, false, Exclusions::new())
    }

    /// Encodes another table with its target, and its weights if it has them, for scoring or a further fit.
    pub fn dataset(&self, table: &Table) -> Result<Encoded, Error> {
        apply::apply(self, table, true, Exclusions::new())
    }

    /// The target column, or its transform in the formula, such as `log(price)`.
    pub fn target(&self) -> &str {
        &self.target.label
    }

    /// The family of the target.
    pub fn family(&self) -> Family {
        self.target.family
    }

    /// The label of each class, or none for a numeric target. A binomial's positive label is the second.
    pub fn classes(&self) -> &[String] {
        &self.target.classes
    }

    /// Whether the model has an intercept, by the options and the formula.
    pub fn intercept(&self) -> bool {
        self.terms.intercept
    }

    /// Whether the formula has an offset.
    pub fn has_offset(&self) -> bool {
        !self.terms.offsets.is_empty()
    }

    /// The name of each column of the design matrix: `column`, `column=level` or `a:b`.
    pub fn terms(&self) -> Vec<String> {
        self.terms.names(&self.variables)
    }

    /// Each term of the formula, with its columns in the design matrix.
    pub fn term_groups(&self) -> Vec<(String, Vec<usize>)> {
        self.terms.groups()
    }

    /// The terms that are also part of an interaction.
    pub fn terms_in_interactions(&self) -> Vec<String> {
        self.terms.in_interactions()
    }

    /// Each category whose other levels are contrasted with its first, and that level.
    pub fn reference_levels(&self) -> Vec<(&str, &str)> {
        let contrasted = self.terms.contrasted();
        let variables =
            self.variables.iter().filter(|variable| contrasted.contains(&*variable.name));
        variables
            .filter_map(|variable| Some((&*variable.name, &**variable.levels()?.first()?)))
            .collect()
    }

    /// The column that names each row, if the training table had one that the model does not use.
    pub fn key(&self) -> Option<&str> {
        // It is the only column that is read as text without being used, and it comes last.
        let name = self.layout.text.last()?;
        let is_used = self.variables.iter().any(|variable| variable.name == *name);
        (!is_used && self.layout.target.as_ref() != Some(name)).then_some(name)
    }

    /// The columns that prediction needs.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The columns that were set aside as constant, and so have no estimate.
    pub fn constants(&self) -> &[String] {
        &self.constants
    }

    /// How to read a test or prediction file like the training file.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Whether the parts agree with one another. If so, no other method panics.
    pub fn is_consistent(&self) -> bool {
        self.target.is_consistent()
            && self.variables.iter().all(Variable::is_consistent)
            && self.terms.is_consistent(&self.variables)
    }
}
