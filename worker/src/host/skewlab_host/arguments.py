"""Calls functions and makes estimators, with the study's arguments and the call's seed."""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Mapping
from typing import Any

from .errors import ContractError
from .sources import find, is_call

Args = dict[str, Any]


def build(value: Any, seed: int) -> Any:
    """An argument, with its nested estimators made. TOML's keys are text, but classes are not."""
    if isinstance(value, list):
        return [build(item, seed) for item in value]
    if not isinstance(value, dict):
        return value
    if is_call(value):
        target = find(value["call"])
        is_function = inspect.isroutine(target) and "args" not in value
        return target if is_function else make(target, value.get("args", {}), seed)
    return {int(key) if key.isdecimal() else key: build(it, seed) for key, it in value.items()}


@functools.cache
def parameters_of(function: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:
        return {}


def seed_parameter(function: Any, given: int) -> str | None:
    """The parameter that takes the seed, after `given` positional arguments."""
    parameters = parameters_of(function)
    named = next((name for name in ("seed", "random_state") if name in parameters), None)
    after = next(iter(list(parameters.values())[given:]), None)
    if named or after is None or inspect.isclass(function):
        return named
    if after.kind == after.VAR_KEYWORD:
        return "seed"
    return after.name if after.default is after.empty and given else None


def takes_tuple(parameter: inspect.Parameter) -> bool:
    """Whether its default is a tuple, or its annotation allows a tuple and no list."""
    outermost = re.sub(r"(?<!Optional)(?<!Union)\[.*?\]+", "", str(parameter.annotation))
    types = re.findall(r"\w+", outermost.lower())
    return isinstance(parameter.default, tuple) or ("tuple" in types and "list" not in types)


def build_all(args: Args, tuples: set[str], seed: int) -> Args:
    """Arguments by name. TOML has no tuples, so a list stands for one under a name in `tuples`."""
    return {
        key: tuple(build(it, seed)) if key in tuples and isinstance(it, list) else build(it, seed)
        for key, it in args.items()
    }


def check_names(function: Any, args: Args) -> None:
    """Refuses an argument that `function` does not take."""
    try:
        parameters = inspect.signature(function, follow_wrapped=False).parameters
    except ValueError:
        return
    unknown = [key for key in args if key not in parameters]
    if unknown and all(it.kind != it.VAR_KEYWORD for it in parameters.values()):
        raise ContractError(f"it has no parameter `{unknown[0]}`, only ({', '.join(parameters)})")


def check_values(estimator: Any) -> None:
    """Refuses what scikit-learn's or imbalanced-learn's own `fit` would refuse first."""
    is_theirs = type(estimator).__module__.startswith(("sklearn.", "imblearn."))
    if is_theirs and hasattr(estimator, "_parameter_constraints"):
        try:
            estimator._validate_params()
        except ValueError as error:
            raise ContractError(str(error)) from None


def invoke(
    function: Any, rows: list[Any], args: Args, seed: int, offers: Args | None = None
) -> Any:
    """Calls it, with those of `offers` that it has parameters for."""
    name = seed_parameter(function, len(rows))
    seeds = {name: seed} if name else {}
    parameters = parameters_of(function)
    taken = {key: it for key, it in (offers or {}).items() if key in parameters}
    tuples = {key for key in args if key in parameters and takes_tuple(parameters[key])}
    return function(*rows, **{**seeds, **taken, **build_all(args, tuples, seed)})


def is_estimator(target: Any) -> bool:
    return hasattr(target, "fit") or hasattr(target, "fit_resample")


def make(target: Any, args: Args, seed: int, offers: Args | None = None) -> Any:
    """A new estimator, from its class or from an instance. Unset seeds get the call's."""
    if inspect.isclass(target) or not is_estimator(target):
        parameters = parameters_of(target)
        # An estimator's own default stands, as `HistGradientBoostingClassifier` has for categories.
        required = {key for key, it in parameters.items() if it.default is it.empty}
        needed = {key: it for key, it in (offers or {}).items() if key in required}
        is_composite = hasattr(target, "set_params")
        nested = {key: it for key, it in args.items() if is_composite and "__" in key}
        own = {key: it for key, it in args.items() if key not in nested}
        estimator = invoke(target, [], own, seed, needed)
        if nested:
            estimator.set_params(**build_all(nested, set(), seed))
        if getattr(estimator, "random_state", 0) is None:
            estimator.random_state = seed
        return estimator
    from sklearn.base import clone

    tuples = {key for key, it in target.get_params().items() if isinstance(it, tuple)}
    estimator = clone(target).set_params(**build_all(args, tuples, seed))
    unset = (key for key, it in estimator.get_params().items() if it is None)
    return estimator.set_params(**{key: seed for key in unset if key.endswith("random_state")})
