"""Runs users' Python methods for skewlab: one action for each request."""

from __future__ import annotations

import os
import random
import sys
import warnings
from types import SimpleNamespace
from typing import Any

import numpy as np
from skewlab_host import metrics
from skewlab_host.arguments import (
    Args,
    build,
    check_names,
    check_values,
    invoke,
    is_estimator,
    make,
    parameters_of,
)
from skewlab_host.errors import ContractError, explain, is_exhaustion
from skewlab_host.importances import importances, is_pipeline, ranking_scores
from skewlab_host.protocol import Channel, matrix
from skewlab_host.sources import STUDY_FOLDER, find, places
from skewlab_host.validation import Validator, find_validator, refuse_search_after_sampler
from skewlab_host.versions import packages

MOST_WARNINGS = 3


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def try_ranking(pipeline: Any) -> None:
    """Refuses a pipeline that ranks other columns than it is given, before any row is computed."""
    try:
        pipeline.fit(np.random.normal(size=(60, 3)), np.arange(60) % 2)
    except Exception:
        # It may need more columns than these. Its first real call is then checked like any other.
        return
    ranking_scores(pipeline)


def typed(offers: Args, rows: int) -> Args:
    """What a method may ask for. Rows that have no groups are each a group of their own."""
    found: Args = {"categorical_features": [], "groups": np.arange(rows)} if rows else {}
    for name, column in offers.items():
        values = column.ravel().astype(float if name in ("score", "probability") else np.int64)
        found[name] = values.tolist() if name == "categorical_features" else values
    if "population_seed" in found:
        found["population_seed"] = found["population_seed"].item()
    return found


def checked_estimator(stage: str, target: Any, args: Args) -> Any:
    estimator = make(target, args, 0, typed({}, 1))
    needed = {"resampler": "fit_resample", "model": "fit", "ranking": "fit"}.get(stage, "__call__")
    if not hasattr(estimator, needed):
        raise ContractError(f"it has no `{needed}`, so it is no {stage}")
    check_values(estimator)
    refuse_search_after_sampler(estimator)
    if stage == "ranking" and is_pipeline(estimator):
        try_ranking(estimator)
    return estimator


class Host:
    """One method for each action of the protocol."""

    model: Any = None
    seed = 0

    def load(self, stage: str, call: str, args: Args) -> list[Any]:
        """Checks a method, and gives the texts that session.rs reads as an `Inspection`."""
        seed_everything(0)
        target = find(call)
        if is_estimator(target):
            takes, estimators = [], [checked_estimator(stage, target, args)]
        elif callable(target):
            check_names(target, args)
            names = metrics.roles(target).values() if stage == "metric" else parameters_of(target)
            takes, estimators = list(names), []
        else:
            raise ContractError("it is neither a function nor an estimator")
        validator = None
        if stage in ("model", "ranking"):
            validator = find_validator(estimators or [target, build(args, 0)])
        name, above_rows = validator or Validator("")
        used = packages(tuple(places({"call": call, "args": args})))
        return [used, " ".join(takes), metrics.best(target), name, str(above_rows)]

    def run(
        self, stage: str, call: str, args: Args, seed: int, offers: Args, *data: Any
    ) -> list[Any]:
        seed_everything(seed)
        rows = [data[0], data[1].ravel().astype(np.int64)] if data else []
        target, offers = find(call), typed(offers, len(data[0]) if data else 0)
        if stage == "metric":
            given = {name: offers[role] for name, role in metrics.roles(target).items()}
            value = invoke(target, [], args, seed, given)
            return [matrix(np.ravel(np.nan if value is None else value))]
        if not is_estimator(target):
            result = invoke(target, rows, args, seed, offers)
        elif stage == "resampler":
            result = make(target, args, seed, offers).fit_resample(*rows)
        else:
            result = make(target, args, seed, offers)
            result.fit(*rows)
        if stage == "model":
            self.model = SimpleNamespace(**result) if isinstance(result, dict) else result
            self.seed = seed
            return []
        if stage == "ranking":
            # scikit-learn's tests return p-values after their scores.
            scores = result[0] if isinstance(result, tuple) else result
            return [matrix(ranking_scores(scores) if is_estimator(target) else scores)]
        if not isinstance(result, (tuple, list)):
            raise ContractError(f"it must return `x, y`, not {type(result).__name__}")
        return [matrix(part) for part in result]

    def predict(self, x: Any) -> list[Any]:
        """The kind of its scores, the scores, and an estimator's own classes."""
        names = ("predict_proba", "decision_function", "margin", "predict", "__call__")
        name = next((name for name in names if hasattr(self.model, name)), None)
        if name is None:
            found = type(self.model).__name__
            raise ContractError(f"it must return a function or a model, not {found}")
        classes = []
        if name in ("predict_proba", "decision_function") and hasattr(self.model, "predict"):
            seed_everything(self.seed)
            # A copy, since a transformer with `copy=False` overwrites its input.
            predicted = matrix(self.model.predict(x.copy()))
            # Outlier detectors write -1 for 0.
            classes = [np.where(predicted == -1, 0.0, predicted)]
        seed_everything(self.seed)
        scores = matrix(getattr(self.model, name)(x))
        if name == "predict_proba" and scores.shape[1] == 2:
            scores = scores[:, 1:].copy()
        kind = "margin" if name in ("decision_function", "margin") else "probability"
        return [kind, scores, *classes]

    def importance(self) -> list[Any]:
        found = importances(self.model)
        return [] if found is None else [matrix(found)]


def serve() -> None:
    host, channel, host_id = Host(), Channel(), os.getpid()
    raised: dict[str, None] = {}

    def record(message: Any, category: type, *_: Any, **__: Any) -> None:
        raised[f"{category.__name__}: {message}".splitlines()[0][:200]] = None

    warnings.showwarning = record
    warnings.simplefilter("always", append=True)
    os.chdir(STUDY_FOLDER)
    sys.path.insert(0, str(STUDY_FOLDER))
    while channel.has_request():
        number, (action, *arguments) = channel.read_request()
        raised.clear()
        try:
            status, result = "ok", getattr(host, action)(*arguments)
        except BaseException as error:
            if os.getpid() != host_id:
                raise
            status = "exhausted" if is_exhaustion(error) else "failed"
            result = [explain(error, STUDY_FOLDER)]
        if os.getpid() != host_id:
            # A child that the method forked ends as it would at the end of a script.
            return
        channel.write_reply(number, [status, "\n".join(list(raised)[:MOST_WARNINGS]), *result])


if __name__ == "__main__":
    serve()
