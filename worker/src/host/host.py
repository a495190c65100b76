"""Runs users' Python methods for skewlab: one action for each request."""

from __future__ import annotations

import os
import random
import sys
import warnings
from types import SimpleNamespace
from typing import Any

import numpy as np
from skewlab_host.arguments import Args, invoke, is_estimator, make
from skewlab_host.errors import ContractError, explain, is_exhaustion
from skewlab_host.importances import importances, is_pipeline, ranking_scores
from skewlab_host.protocol import Channel, matrix
from skewlab_host.sources import STUDY_FOLDER, find, places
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


class Host:
    """One method for each action of the protocol."""

    model: Any = None
    seed = 0

    def load(self, stage: str, call: str, args: Args) -> list[Any]:
        seed_everything(0)
        target = find(call)
        needed = {"resampler": "fit_resample", "generator": "__call__"}.get(stage, "fit")
        if not is_estimator(target) and not callable(target):
            raise ContractError("it is neither a function nor an estimator")
        if is_estimator(target):
            estimator = make(target, args, 0)
            if not hasattr(estimator, needed):
                raise ContractError(f"it has no `{needed}`, so it is no {stage}")
            if stage == "ranking" and is_pipeline(estimator):
                try_ranking(estimator)
        return [packages(tuple(places({"call": call, "args": args})))]

    def run(self, stage: str, call: str, args: Args, seed: int, *data: Any) -> list[Any]:
        seed_everything(seed)
        rows = [data[0], data[1].ravel().astype(np.int64)] if data else []
        target = find(call)
        if not is_estimator(target):
            result = invoke(target, rows, args, seed)
        elif stage == "resampler":
            result = make(target, args, seed).fit_resample(*rows)
        else:
            result = make(target, args, seed)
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
