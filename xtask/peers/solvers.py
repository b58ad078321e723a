"""Point fits of a logistic or multinomial glm. For `map` the prior is a ridge penalty."""

import numpy as np
import scipy.sparse
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LogisticRegression
from statsmodels.discrete.discrete_model import Logit
from threadpoolctl import threadpool_limits

from design import Design, load
from protocol import Answer, Job, clock, serve

PRIOR_VARIANCE = 2.5**2


def estimator(job: Job, rows: int) -> GeneralizedLinearRegressor | LogisticRegression:
    penalty = 1 / PRIOR_VARIANCE if job.method == "map" else 0
    if job.solver == "glum":
        return GeneralizedLinearRegressor(
            family="binomial",
            alpha=penalty / rows,
            l1_ratio=0,
            gradient_tol=1e-8,
            fit_intercept=job.sparse,
        )
    return LogisticRegression(
        alpha=penalty, solver=job.solver, tol=1e-7, max_iter=5000, fit_intercept=job.sparse
    )


def fit_dense(job: Job, data: Design) -> np.ndarray:
    """A column of ones beside centred columns gives the intercept bifocal's prior too."""
    x = np.column_stack([np.ones(len(data.y)), data.x - data.x.mean(0)])
    with clock():
        if job.solver == "statsmodels":
            fitted = Logit(data.y, x).fit(disp=False).params
        else:
            fitted = estimator(job, len(data.y)).fit(x, data.y).coef_
    fitted = np.atleast_2d(fitted).T
    return data.terms(fitted[0], fitted[1:], centred=True)


def fit_sparse(job: Job, data: Design) -> np.ndarray:
    """Centring would fill the matrix, so the intercept is the peer's own and has no prior."""
    x = scipy.sparse.csc_matrix(data.x) if job.solver == "glum" else scipy.sparse.csr_matrix(data.x)
    with clock():
        fitted = estimator(job, len(data.y)).fit(x, data.y)
    intercepts, slopes = np.atleast_1d(fitted.intercept_), np.atleast_2d(fitted.coef_).T
    return data.terms(intercepts, slopes, centred=False)


def answer(job: Job) -> Answer:
    data = load(job.train, job.test, job.family)
    with threadpool_limits(job.threads):
        terms = (fit_sparse if job.sparse else fit_dense)(job, data)
    named = zip(data.term_names(), terms, strict=True)
    return {"quantities": [{"name": name, "mean": value} for name, value in named]}


if __name__ == "__main__":
    serve(answer, "scikit-learn", "glum", "statsmodels", "numpy", "scipy")
