"""The network, the forest and the booster, each scored on the held-out rows."""

import warnings

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier, XGBRegressor

from design import Design, load
from protocol import Answer, Job, clock, serve

BIFOCAL_BOOSTER = {"n_estimators": 120, "learning_rate": 0.2, "colsample_bynode": 0.5}


def estimator(job: Job) -> BaseEstimator:
    numeric = job.family == "gaussian"
    shared = {"n_jobs": job.threads, "random_state": job.seed}
    match job.model:
        case "mlp":
            # An alpha of 1 is a Normal(0, 1) prior on the weights.
            return MLPClassifier(
                (12,),
                activation="logistic",
                solver="lbfgs",
                alpha=1,
                max_iter=job.iterations,
                random_state=job.seed,
            )
        case "forest" if numeric:
            return RandomForestRegressor(max_features=0.5, **shared)
        case "forest":
            return RandomForestClassifier(**shared)
        case _:
            settings = BIFOCAL_BOOSTER if job.solver == "matched" else {}
            return (XGBRegressor if numeric else XGBClassifier)(**shared, **settings)


def held_out_loss(fitted: BaseEstimator, data: Design, x_test: np.ndarray) -> float:
    if not data.classes:
        return float(np.mean((fitted.predict(x_test) - data.y_test) ** 2))
    probabilities = fitted.predict_proba(x_test)
    if isinstance(fitted, RandomForestClassifier):
        # As in bifocal, the classes' shares get one vote, so that no probability is zero.
        shares, trees = np.bincount(data.y) / len(data.y), fitted.n_estimators
        probabilities = (trees * probabilities + shares) / (trees + 1)
    return float(-np.log(probabilities[np.arange(len(data.y_test)), data.y_test]).mean())


def answer(job: Job) -> Answer:
    data = load(job.train, job.test, job.family)
    centre = np.where(np.isin(data.x, (0, 1)).all(0), 0, data.x.mean(0))
    x, learner = data.x - centre, estimator(job)
    with threadpool_limits(job.threads), clock():
        learner.fit(x, data.y)
    return {"loss": held_out_loss(learner, data, data.x_test - centre)}


if __name__ == "__main__":
    # The network is stopped early on purpose.
    warnings.simplefilter("ignore", ConvergenceWarning)
    serve(answer, "scikit-learn", "xgboost")
