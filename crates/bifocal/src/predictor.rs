//! Every kind of fitted model, behind one way to predict.

use design::{Column, Columns, Dataset};
use likelihood::Family;
use serde::{Deserialize, Serialize};
use trees::Ensemble;

use crate::parametric::Parametric;

/// What turns encoded predictors into responses.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Predictor {
    /// A glm or a network.
    Parametric(Box<Parametric>),
    /// One binomial glm for each class.
    OneVsRest(Vec<Parametric>),
    Trees(Ensemble),
    /// The responses of every row.
    Constant(Vec<f64>),
}

impl From<Parametric> for Predictor {
    fn from(parametric: Parametric) -> Self {
        Self::Parametric(Box::new(parametric))
    }
}

impl Predictor {
    pub(crate) fn parametric(&self) -> Option<&Parametric> {
        match self {
            Self::Parametric(parametric) => Some(parametric),
            _ => None,
        }
    }

    /// Each row's responses, row after row.
    pub(crate) fn responses(&self, data: &Dataset) -> Vec<f64> {
        let (x, offset) = (&data.x, data.offset.as_deref());
        match self {
            _ if x.rows == 0 => Vec::new(),
            Self::Parametric(parametric) => parametric.responses(x, offset),
            Self::Trees(ensemble) => ensemble.responses(x, offset),
            Self::Constant(responses) => responses.repeat(x.rows),
            Self::OneVsRest(members) => {
                let by_class: Vec<Vec<f64>> =
                    members.iter().map(|member| member.responses(x, offset)).collect();
                let shares = |row: usize| {
                    let claims = by_class.iter().map(move |responses| responses[2 * row + 1]);
                    let total: f64 = claims.clone().sum();
                    claims.map(move |claim| claim / total)
                };
                (0..x.rows).flat_map(shares).collect()
            }
        }
    }

    /// An interval beside each response, where the model has them.
    pub(crate) fn intervals(&self, data: &Dataset, level: f64) -> Option<Vec<[f64; 2]>> {
        let parametric = self.parametric()?;
        if data.x.rows == 0 {
            Some(Vec::new())
        } else {
            parametric.intervals(&data.x, data.offset.as_deref(), level)
        }
    }

    /// Whether a loaded predictor suits this family and number of columns, so that predicting cannot panic.
    pub(crate) fn is_consistent(&self, family: Family, columns: usize) -> bool {
        let blank_row = Columns { rows: 1, columns: vec![Column::indicator(Vec::new()); columns] };
        let gives = |parametric: &Parametric, responses: usize| {
            parametric.is_consistent(columns)
                && parametric.responses(&blank_row, None).len() == responses
        };
        match self {
            Self::Parametric(parametric) => gives(parametric, family.response_width()),
            Self::OneVsRest(members) => {
                members.len() == family.response_width()
                    && members.iter().all(|member| gives(member, 2))
            }
            Self::Trees(ensemble) => ensemble.family() == family && ensemble.is_consistent(columns),
            Self::Constant(responses) => responses.len() == family.response_width(),
        }
    }
}
