"""bifocal's default posteriors, written once for every sampler, and the summary of their draws."""

from collections.abc import Callable
from dataclasses import dataclass

import arviz as az
import numpy as np
from scipy.special import expit

from design import Design
from protocol import Answer

HIDDEN_UNITS = 12
MONITORED_ROWS = 100
GLM_PRIOR_SD = 2.5

type Draws = dict[str, np.ndarray]


@dataclass(frozen=True)
class Language:
    """How one library spells a normal parameter and the sigmoid."""

    normal: Callable[[str, float, tuple[int, ...]], np.ndarray]
    sigmoid: Callable[[np.ndarray], np.ndarray]


def linear_outputs(model: str, data: Design, language: Language) -> np.ndarray:
    normal, columns = language.normal, data.x.shape[1]
    if model == "mlp":
        inputs = data.x @ normal("w", 1, (columns, HIDDEN_UNITS)) + normal("b", 1, (HIDDEN_UNITS,))
        return language.sigmoid(inputs) @ normal("v", 1, (HIDDEN_UNITS,)) + normal("a", 1, ())
    classes = (len(data.classes),) if len(data.classes) > 2 else ()
    slopes = normal("beta", GLM_PRIOR_SD, (columns, *classes))
    return (data.x - data.x.mean(0)) @ slopes + normal("a", GLM_PRIOR_SD, classes)


def outcome(data: Design) -> np.ndarray:
    """Class codes, or a numeric target standardised."""
    return data.y if data.classes else (data.y - data.y.mean()) / data.y.std(ddof=1)


def glm_quantities(data: Design, draws: Draws) -> tuple[list[str], np.ndarray]:
    intercepts, slopes = draws["a"], draws["beta"]
    if len(data.classes) <= 2:
        intercepts, slopes = intercepts[..., None], slopes[..., None]
    terms = data.terms(intercepts, slopes, centred=True)
    if data.classes:
        return data.term_names(), terms
    terms = np.dstack([terms, draws["sigma"]]) * data.y.std(ddof=1)
    terms[..., 0] += data.y.mean()
    return [*data.term_names(), "sigma"], terms


def network_quantities(data: Design, draws: Draws) -> tuple[list[str], np.ndarray]:
    """The outputs of evenly spaced rows, and the log posterior, of a binomial network."""
    hidden = expit(data.x @ draws["w"] + draws["b"][:, :, None])
    eta = (hidden @ draws["v"][..., None])[..., 0] + draws["a"][..., None]
    squares = sum((value**2).reshape(*value.shape[:2], -1).sum(2) for value in draws.values())
    log_posterior = (data.y * eta - np.logaddexp(0, eta)).sum(2) - squares / 2
    rows = np.arange(MONITORED_ROWS) * len(data.y) // MONITORED_ROWS
    names = [*(f"output[{row + 1}]" for row in rows), "log_posterior"]
    return names, np.dstack([eta[..., rows], log_posterior])


def summarise(model: str, data: Design, draws: Draws) -> Answer:
    """Diagnostics and moments of draws shaped (chain, draw, ...)."""
    names, values = (network_quantities if model == "mlp" else glm_quantities)(data, draws)
    bulk, tail = az.ess(values), az.ess(values, method="tail", prob=(0.05, 0.95))
    moments = zip(names, values.mean((0, 1)), values.std((0, 1)), az.mcse(values), strict=True)
    return {
        "min_ess": float(min(bulk.min(), tail.min())),
        "max_rhat": float(az.rhat(values).max()),
        "quantities": [
            {"name": name, "mean": mean, "sd": sd, "mcse": mcse} for name, mean, sd, mcse in moments
        ],
    }
