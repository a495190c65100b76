"""Finds where a method cross-validates or holds out rows for itself, without running it."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

from .errors import ContractError
from .sources import STUDY_FOLDER

# `early_stopping="auto"` is on for more rows than this.
AUTO_STOPPING_ROWS = 10_000
# Beside the classes whose names end in CV or KFold.
SPLITTING_NAMES = {
    "cross_val_predict",
    "cross_val_score",
    "cross_validate",
    "train_test_split",
    "LeaveOneOut",
    "ShuffleSplit",
    "StratifiedShuffleSplit",
    "SequentialFeatureSelector",
    "StackingClassifier",
}


class Validator(NamedTuple):
    """What validates, and the number of training rows above which it does."""

    name: str
    above_rows: int = 0


def find_validator(method: Any) -> Validator | None:
    """The part of an estimator, a function or a list of them that validates soonest."""
    found = filter(None, map(as_validator, parts(method, {})))
    return min(found, key=lambda it: it.above_rows, default=None)


def refuse_search_after_sampler(method: Any) -> None:
    """A pipeline can make the mistake by itself, whatever the study's resampler is."""
    for pipeline in (it for it in parts(method, {}) if is_instance(it, "named_steps")):
        steps = [step for _, step in pipeline.steps]
        for position, step in enumerate(steps):
            kind = getattr(step, "_sampling_type", "")
            found = kind == "over-sampling" and find_validator(steps[position + 1 :])
            if found and not found.above_rows:
                raise ContractError(
                    f"in its pipeline, {found.name} would validate on rows that "
                    f"`{type(step).__name__}` made. Make that step the study's `resampler` and "
                    "use `tune`, `threshold` or `calibration`, or search over the whole pipeline"
                )


def is_instance(value: Any, attribute: str) -> bool:
    return not inspect.isclass(value) and hasattr(type(value), attribute)


def is_users(value: Any) -> bool:
    """Whether a function or a class is defined in one of the method's files."""
    file = getattr(inspect.getmodule(value), "__file__", None) or ""
    return file.startswith(str(STUDY_FOLDER))


def parts(value: Any, seen: dict[int, Any]) -> Iterator[Any]:
    """`value`, and all that it holds or that the user's code in it names."""
    if id(value) in seen:
        return
    # Holding it keeps its id from going to another object.
    seen[id(value)] = value
    yield value
    for child in children(value):
        yield from parts(child, seen)


def children(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple, dict)):
        return list(value.values() if isinstance(value, dict) else value)
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, CodeType):
        return [it for it in value.co_consts if isinstance(it, CodeType)]
    if inspect.isfunction(value) and is_users(value):
        codes = [it for it in parts(value.__code__, {})]
        names = [name for code in codes for name in code.co_names]
        return [*codes, *map(value.__globals__.get, names), getattr(value, "__wrapped__", None)]
    if inspect.isclass(value):
        return [*vars(value).values(), *value.__bases__] if is_users(value) else []
    if is_instance(value, "fit"):
        return [*getattr(value, "__dict__", {}).values(), type(value)]
    return []


def as_validator(value: Any) -> Validator | None:
    if isinstance(value, CodeType):
        names = (it for it in value.co_names if splits_rows(it))
        return next((Validator(f"`{name}`") for name in names), None)
    if not is_instance(value, "fit") or hasattr(value, "fit_resample"):
        return None
    name, settings = type(value).__name__, getattr(value, "__dict__", {})
    if "cv" in settings and not (isinstance(settings["cv"], str) and settings["cv"] == "prefit"):
        return Validator(f"`{name}`")
    if settings.get("probability") is True:
        return Validator(f"`{name}(probability=True)`")
    if settings.get("validation_fraction") is None:
        return None
    stops = settings.get("early_stopping", settings.get("n_iter_no_change"))
    if stops == "auto":
        cause = f"the early stopping that `{name}` does above {AUTO_STOPPING_ROWS} rows"
        return Validator(f"{cause}, unless `early_stopping = false`,", AUTO_STOPPING_ROWS)
    return Validator(f"the early stopping of `{name}`") if stops else None


def splits_rows(name: str) -> bool:
    is_class = name[0].isupper() and not name.isupper()
    return name in SPLITTING_NAMES or (is_class and name.endswith(("CV", "KFold")))
