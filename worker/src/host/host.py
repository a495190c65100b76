"""Runs users' Python methods for skewlab. protocol.rs describes what it reads and writes."""

from __future__ import annotations

import ast
import functools
import hashlib
import importlib
import importlib.util
import inspect
import os
import random
import struct
import sys
import sysconfig
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

NULL, BOOLEAN, INTEGER, NUMBER, TEXT, LIST, TABLE, MATRIX = range(8)
HEAD = struct.Struct("<III")
MOST_WARNINGS = 3
FOLDER = Path(sys.argv[1]).resolve()
REQUESTS, REPLIES = os.fdopen(3, "rb"), os.fdopen(4, "wb")

Args = dict[str, Any]


class Misuse(Exception):
    """A fault that needs no traceback."""


def read() -> Any:
    tag, rows, columns = HEAD.unpack(REQUESTS.read(HEAD.size))
    if tag == MATRIX:
        matrix = np.empty((rows, columns))
        REQUESTS.readinto(matrix.data)
        return matrix
    if tag in (TEXT, INTEGER):
        text = REQUESTS.read(rows).decode()
        return text if tag == TEXT else int(text)
    if tag == NUMBER:
        return struct.unpack("<d", REQUESTS.read(8))[0]
    if tag == LIST:
        return [read() for _ in range(rows)]
    if tag == TABLE:
        return {read(): read() for _ in range(rows)}
    return bool(rows) if tag == BOOLEAN else None


def write(items: list[Any]) -> None:
    REPLIES.write(HEAD.pack(LIST, len(items), 0))
    for item in items:
        if isinstance(item, str):
            text = item.encode(errors="replace")
            REPLIES.write(HEAD.pack(TEXT, len(text), 0) + text)
        else:
            REPLIES.write(HEAD.pack(MATRIX, *item.shape))
            REPLIES.write(item.ravel().data)
    REPLIES.flush()


def matrix(value: Any) -> Any:
    """Numbers by row, from an array, a data frame or a list. A vector becomes one column."""
    array = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufO":
        raise Misuse(f"it returned {value!r:.80} where a vector or a matrix of numbers belongs")
    return np.ascontiguousarray(array[:, None] if array.ndim == 1 else array, dtype=np.float64)


@functools.cache
def import_place(place: str) -> ModuleType:
    if not place.lower().endswith(".py"):
        return importlib.import_module(place)
    path = FOLDER / place
    sys.path.insert(0, str(path.parent))
    # A name of its own, so that a file called smote.py or random.py hides no module.
    spec = importlib.util.spec_from_file_location(f"skewlab_{path.stem}", path)
    if spec is None or spec.loader is None:
        raise Misuse(f"{place} is not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def find(call: str) -> Any:
    place, _, name = call.rpartition(":")
    target = import_place(place)
    for part in name.split("."):
        if not hasattr(target, part):
            raise Misuse(f"{place} has no `{name}`")
        target = getattr(target, part)
    return target


def imports(node: ast.AST, optional: bool = False) -> Iterator[tuple[str, bool]]:
    """The modules that code imports, and whether it may do without each."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, optional) for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module, optional
    for child in ast.iter_child_nodes(node):
        yield from imports(child, optional or isinstance(node, (ast.Try, ast.If)))


def places(value: Any) -> Iterator[str]:
    """The modules that a call and the estimators among its arguments come from."""
    if isinstance(value, dict) and is_call(value):
        yield value["call"].rpartition(":")[0]
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from places(item)


def version(name: str) -> str | None:
    """A package's version; or a hash of its source, if that can change under one version."""
    module = importlib.import_module(name)
    locations = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
    paths = [Path(location).resolve() for location in locations if location]
    is_installed = all({"site-packages", "dist-packages"} & set(path.parts) for path in paths)
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    is_standard = not is_installed and all(path.is_relative_to(standard) for path in paths)
    if is_standard or all(path.is_relative_to(FOLDER) for path in paths):
        return None
    if is_installed and hasattr(module, "__version__"):
        return f"{name} {module.__version__}"
    sources = [it for path in paths for it in (path.rglob("*.py") if path.is_dir() else [path])]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sorted(sources)))
    return f"{name} {digest.hexdigest()[:16]}"


@functools.cache
def packages(modules: tuple[str, ...]) -> str:
    wanted = [(name, False) for name in modules if not name.lower().endswith(".py")]
    for path in FOLDER.rglob("*.py"):
        wanted.extend(imports(ast.parse(path.read_bytes(), str(path))))
    found = set()
    for name, optional in sorted({(name.partition(".")[0], it) for name, it in wanted}):
        try:
            found.add(version(name))
        except ImportError:
            if not optional:
                raise
    return ", ".join(sorted(filter(None, found)))


def is_call(table: Args) -> bool:
    return isinstance(table.get("call"), str) and set(table) <= {"call", "args"}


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
def seed_parameter(function: Any, given: int) -> str | None:
    """The parameter that takes the seed, after `given` positional arguments."""
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:
        return None
    named = next((name for name in ("seed", "random_state") if name in parameters), None)
    after = next(iter(list(parameters.values())[given:]), None)
    if named or after is None or inspect.isclass(function):
        return named
    if after.kind == after.VAR_KEYWORD:
        return "seed"
    return after.name if after.default is after.empty and given else None


def invoke(function: Any, rows: list[Any], args: Args, seed: int) -> Any:
    name = seed_parameter(function, len(rows))
    seeds = {name: seed} if name else {}
    return function(*rows, **{**seeds, **{key: build(it, seed) for key, it in args.items()}})


def is_estimator(target: Any) -> bool:
    return hasattr(target, "fit") or hasattr(target, "fit_resample")


def make(target: Any, args: Args, seed: int) -> Any:
    """A new estimator, from its class or from an instance. Unset seeds get the call's."""
    if inspect.isclass(target) or not is_estimator(target):
        estimator = invoke(target, [], args, seed)
        if getattr(estimator, "random_state", 0) is None:
            estimator.random_state = seed
        return estimator
    from sklearn.base import clone

    estimator = clone(target).set_params(**build(args, seed))
    unset = (key for key, it in estimator.get_params().items() if it is None)
    return estimator.set_params(**{key: seed for key in unset if key.endswith("random_state")})


def importances(model: Any) -> Any:
    model = model[-1] if hasattr(model, "steps") else getattr(model, "best_estimator_", model)
    for name in ("importance", "feature_importances_"):
        if (found := getattr(model, name, None)) is not None:
            return found
    return np.abs(model.coef_).ravel() if hasattr(model, "coef_") else None


def ranking_scores(selector: Any) -> Any:
    if hasattr(selector, "ranking_"):
        return -selector.ranking_
    for found in (selector, getattr(selector, "estimator_", None)):
        if (scores := importances(found)) is not None:
            return scores
    if not hasattr(selector, "scores_"):
        raise Misuse("it has no `scores_`, `ranking_`, `feature_importances_` or `coef_`")
    return selector.scores_


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


class Host:
    """One method for each action of the protocol."""

    model: Any = None
    seed = 0

    def load(self, stage: str, call: str, args: Args) -> list[Any]:
        seed_everything(0)
        target = find(call)
        needed = {"resampler": "fit_resample", "generator": "__call__"}.get(stage, "fit")
        if not is_estimator(target) and not callable(target):
            raise Misuse("it is neither a function nor an estimator")
        if is_estimator(target) and not hasattr(make(target, args, 0), needed):
            raise Misuse(f"it has no `{needed}`, so it is no {stage}")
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
            raise Misuse(f"it must return `x, y`, not {type(result).__name__}")
        return [matrix(part) for part in result]

    def predict(self, x: Any) -> list[Any]:
        seed_everything(self.seed)
        names = ("predict_proba", "decision_function", "margin", "predict", "__call__")
        name = next((name for name in names if hasattr(self.model, name)), None)
        if name is None:
            raise Misuse(f"it must return a function or a model, not {type(self.model).__name__}")
        scores = matrix(getattr(self.model, name)(x))
        if name == "predict_proba" and scores.shape[1] == 2:
            scores = scores[:, 1:].copy()
        if hasattr(self.model, "response_method"):
            # It has its own threshold, so scores become margins that keep its predictions.
            below = scores[self.model.predict(x) == 0]
            return ["margin", scores - (below.max() if below.size else scores.min() - 1)]
        return ["margin" if name in ("decision_function", "margin") else "probability", scores]

    def importance(self) -> list[Any]:
        found = importances(self.model)
        return [] if found is None else [matrix(found)]


def explain(error: BaseException) -> str:
    """The cause on the first line, then the traceback without the host's own frames."""
    if isinstance(error, Misuse):
        return str(error)
    text = "".join(traceback.format_exception_only(type(error), error)).strip()
    if isinstance(error, ModuleNotFoundError):
        text += f"; install it for {sys.executable}, or list it in `files` if it is your own"
    frames = traceback.extract_tb(error.__traceback__)
    own = [it for it in frames if it.filename != __file__ and not it.filename.startswith("<frozen")]
    if own:
        text += "\nTraceback (most recent call last):\n" + "".join(traceback.format_list(own[-20:]))
    return text.replace(f"{FOLDER}{os.sep}", "").rstrip()


def serve() -> None:
    host = Host()
    raised: dict[str, None] = {}

    def record(message: Any, category: type, *_: Any, **__: Any) -> None:
        raised[f"{category.__name__}: {message}".splitlines()[0][:200]] = None

    warnings.showwarning = record
    warnings.simplefilter("always", append=True)
    os.set_inheritable(3, False)
    os.set_inheritable(4, False)
    os.chdir(FOLDER)
    sys.path[0] = str(FOLDER)
    while REQUESTS.peek(1):
        action, *arguments = read()
        raised.clear()
        try:
            failure, result = "", getattr(host, action)(*arguments)
        except BaseException as error:
            failure, result = explain(error), []
        write([failure, "\n".join(list(raised)[:MOST_WARNINGS]), *result])


if __name__ == "__main__":
    serve()
