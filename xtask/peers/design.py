"""A workload's CSV pair as design matrices, encoded by bifocal's rules but without its code."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Design:
    """Indicators stay 0/1 and other columns are divided by their standard deviation."""

    x: np.ndarray
    y: np.ndarray
    x_test: np.ndarray
    y_test: np.ndarray
    scales: np.ndarray
    columns: list[str]
    classes: list[str]

    def term_names(self) -> list[str]:
        """The names of `terms`, as bifocal gives them."""
        names = ["intercept", *self.columns]
        if len(self.classes) <= 2:
            return names
        return [f"{name}[{label}]" for name in names for label in self.classes[1:]]

    def terms(self, intercepts: np.ndarray, slopes: np.ndarray, *, centred: bool) -> np.ndarray:
        """Coefficients in the table's units, against the first class, on one last axis.

        The arguments have the shapes (..., output) and (..., column, output).
        """
        if centred:
            intercepts = intercepts - self.x.mean(0) @ slopes
        terms = np.concatenate([intercepts[..., None, :], slopes / self.scales[:, None]], axis=-2)
        if terms.shape[-1] > 1:
            terms = terms[..., 1:] - terms[..., :1]
        return terms.reshape(*terms.shape[:-2], -1)


@lru_cache(maxsize=1)
def load(train: str, test: str, family: str) -> Design:
    parts = [pd.read_csv(path) for path in (train, test)]
    table, rows = pd.concat(parts, ignore_index=True), len(parts[0])
    target = table.pop("y")
    y, classes = (
        (target.to_numpy(float), []) if family == "gaussian" else pd.factorize(target, sort=True)
    )
    x = pd.get_dummies(table, prefix_sep="=", drop_first=True).astype(float)
    x = x.loc[:, x[:rows].std() > 0]
    scales = x[:rows].std().where(~x[:rows].isin([0, 1]).all(), 1)
    scaled = np.ascontiguousarray(x / scales)
    return Design(
        x=scaled[:rows],
        y=y[:rows],
        x_test=scaled[rows:],
        y_test=y[rows:],
        scales=scales.to_numpy(),
        columns=list(x.columns),
        classes=[str(label) for label in classes],
    )
