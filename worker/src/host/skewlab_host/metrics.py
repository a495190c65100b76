"""Finds which of a metric's parameters take the labels, the scores and the predicted classes."""

from __future__ import annotations

import functools
from typing import Any

from .arguments import parameters_of
from .errors import ContractError

ROLES = ("y", "score", "probability", "predicted")
# scikit-learn's names for the first two parameters of a metric.
LABELS = ("y", "y_true", "y1", "labels_true")
SECOND = {
    "y_pred": "predicted",
    "y2": "predicted",
    "labels_pred": "predicted",
    "y_score": "score",
    "y_prob": "probability",
    "y_proba": "probability",
}
HIGHEST = ("_score", "matthews_corrcoef")
LOWEST = ("_loss", "_error", "_deviance")


@functools.cache
def roles(function: Any) -> dict[str, str]:
    """What each parameter that we fill takes, of `ROLES`."""
    names = list(parameters_of(function))
    found = {name: name for name in names if name in ROLES}
    if names and names[0] in LABELS:
        found[names[0]] = "y"
    if names[1:] and names[1] in SECOND:
        # Before scikit-learn 1.9, the log losses took their probabilities as `y_pred`.
        is_log_loss = "log_loss" in library_name(function)
        found[names[1]] = "probability" if is_log_loss else SECOND[names[1]]
    if not set(found.values()) - {"y"}:
        raise ContractError(
            "a metric takes `y` and any of `score`, `probability` and `predicted`, and its "
            f"parameters are ({', '.join(names)}); call it from a function that has those names"
        )
    return found


def library_name(function: Any) -> str:
    """Its name if it is one of scikit-learn's or imbalanced-learn's metrics, and else nothing."""
    is_theirs = str(getattr(function, "__module__", "")).startswith(("sklearn.", "imblearn."))
    return str(getattr(function, "__name__", "")) if is_theirs else ""


def best(function: Any) -> str:
    """Which values are good, where scikit-learn's rule for names says so."""
    name = library_name(function)
    return "highest" if name.endswith(HIGHEST) else "lowest" if name.endswith(LOWEST) else ""
