"""What a fitted estimator says of the columns that it was given, however it is wrapped."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .errors import ContractError


def importances(model: Any) -> Any:
    """A model's importances, or None."""
    return unwrap(model, own_importances)


def ranking_scores(selector: Any) -> Any:
    """One score a column, from a selector or a model."""
    scores = unwrap(selector, own_scores)
    if scores is None:
        raise ContractError("it has no `scores_`, `ranking_`, `feature_importances_` or `coef_`")
    return scores


def own_importances(model: Any) -> Any:
    for name in ("importance", "feature_importances_"):
        if (found := getattr(model, name, None)) is not None:
            return found
    return np.abs(model.coef_).ravel() if hasattr(model, "coef_") else None


def own_scores(selector: Any) -> Any:
    if hasattr(selector, "ranking_"):
        return -selector.ranking_
    found = own_importances(selector)
    return getattr(selector, "scores_", None) if found is None else found


def unwrap(estimator: Any, read: Callable[[Any], Any]) -> Any:
    """What `read` finds in it or in the estimator that it wraps, by input column; or None."""
    if estimator is None:
        return None
    if is_pipeline(estimator):
        *transformers, last = (step for _, step in estimator.steps)
        values = unwrap(last, read)
        if values is not None:
            for transformer in reversed(transformers):
                values = by_input_column(transformer, values)
        return values
    if (values := read(estimator)) is not None:
        return values
    wrapped = getattr(estimator, "best_estimator_", getattr(estimator, "estimator_", None))
    return unwrap(wrapped, read)


def is_pipeline(estimator: Any) -> bool:
    return hasattr(estimator, "named_steps")


def by_input_column(step: Any, values: Any) -> Any:
    """`values` of a step's output columns, in the order of the inputs that they stand for."""
    if not hasattr(step, "transform"):
        # A sampler, or "passthrough".
        return values
    count = getattr(step, "n_features_in_", len(values))
    inputs = getattr(step, "feature_names_in_", [f"x{column}" for column in range(count)])
    try:
        outputs = step.get_feature_names_out(inputs)
    except AttributeError:
        raise ContractError(
            f"its importances may not be the input columns': `{type(step).__name__}` does not name "
            "the columns that it makes. If it keeps each in its place, give it "
            '`feature_names_out="one-to-one"` or the base class `OneToOneFeatureMixin`'
        ) from None
    # A ColumnTransformer reorders columns, and puts a prefix before each name.
    inputs, outputs = ([name.rpartition("__")[2] for name in it] for it in (inputs, outputs))
    if sorted(inputs) != sorted(outputs):
        raise ContractError(
            f"its importances are not the input columns', but those of what "
            f"`{type(step).__name__}` makes of them"
        )
    positions = {name: position for position, name in enumerate(outputs)}
    return np.asarray(values)[[positions[name] for name in inputs]]
