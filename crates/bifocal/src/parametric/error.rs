//! Why a glm or a network cannot be fitted.

/// Why a glm or a network cannot be fitted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FitError {
    /// Maximum likelihood would fit any outcome exactly.
    #[error(
        "{predictors} predictors are too many for {rows} rows without a penalty; use --method lasso or --method bayes"
    )]
    TooFewRows {
        /// The number of observations.
        rows: usize,
        /// The number of encoded predictors.
        predictors: usize,
    },
    /// There is neither an intercept nor a column that varies.
    #[error("the model has no term to estimate; add a predictor, or keep the intercept")]
    NoTerms,
    /// The model is past the limit on parameters.
    #[error("the model has {count} parameters and the limit is {limit}; {remedy}")]
    TooManyParameters {
        /// The number of parameters.
        count: usize,
        /// The limit.
        limit: usize,
        /// What to try.
        remedy: &'static str,
    },
    /// The draws would be past the limit on stored values.
    #[error(
        "{chains} chains of {draws} kept draws of {quantities} quantities are past the limit of {limit} stored values; lower --draws or --chains, or raise --thin"
    )]
    TooManyDraws {
        /// The number of chains.
        chains: usize,
        /// The draws kept in each.
        draws: usize,
        /// The quantities stored for each draw.
        quantities: usize,
        /// The limit.
        limit: usize,
    },
    /// Thinning left nothing of the run.
    #[error("thinning would keep no draw within the work budget; lower --thin, or set --draws")]
    NoDraws,
    /// There are more chains than the limit.
    #[error("{count} chains are past the limit of {limit}; lower --chains")]
    TooManyChains {
        /// The number asked for.
        count: usize,
        /// The limit.
        limit: usize,
    },
    /// Clustered errors need something to compare.
    #[error("clustered standard errors need at least two clusters")]
    OneCluster,
    /// The leverage correction is for independent rows.
    #[error("--se hc3 is for independent rows; with --cluster use hc0 or hc1")]
    ClusteredHc3,
    /// The earlier model cannot serve as a prior.
    #[error(
        "--prior-from needs a glm fitted by map, by mle without aliased terms, or by bayes with at least twice as many draws as terms"
    )]
    UnusablePrior,
}

impl FitError {
    pub(super) fn check_parameters(
        count: usize,
        limit: usize,
        remedy: &'static str,
    ) -> Result<(), Self> {
        if count > limit { Err(Self::TooManyParameters { count, limit, remedy }) } else { Ok(()) }
    }
}
