"""Every method beside its fastest peer, on one core, at many shapes.

    python bench/methods.py [--shapes 60x5 ...] [--methods forest ...]

Both sides split one table, scale it and apply the method. skewlab's time is the median `seconds` of
its rows. A cell gives the speed-up, then skewlab's and the peer's accuracy, each on its own splits.
"""

import common  # isort: skip

import argparse
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sklearn
import sklearnex.decomposition
from model_peers import FASTER, STOCK, Make
from resampler_peers import IMBALANCED_LEARN, NUMPY, Array, Resampler, split_and_scale
from selector_peers import Selection, best_size, extended_size, pcl
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif, r_regression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.svm import LinearSVC

# Rows, features, the minority's share, label noise, and whether values are rounded to a few levels.
SHAPES = {
    "60x5": (60, 5, 0.3, 0.01, False),
    "200x30": (200, 30, 0.1, 0.01, False),
    "1000x30 noisy": (1000, 30, 0.3, 0.4, False),
    "10000x100": (10_000, 100, 0.1, 0.01, False),
    "20000x10 ties": (20_000, 10, 0.2, 0.1, True),
    "200000x20 99:1": (200_000, 20, 0.01, 0.002, False),
    "200x5000": (200, 5000, 0.25, 0.01, False),
}
RANK_ONLY = 'selector = { kind = "top", size = 1, ranking = "random" }'

# Training values, test values, training labels and test labels.
Split = Sequence[Array]
# Does the timed work, and gives what then measures its accuracy.
Peer = Callable[[Split], Callable[[], float]]


@dataclass
class Method:
    """Its lines in a study file, its peers, and the column of results that holds its accuracy."""

    lines: str
    peers: list[Peer]
    metric: str
    fits_model: bool = True


def informative(features: int) -> int:
    return min(features // 2, 50)


def model(make: Make, split: Split) -> Callable[[], float]:
    x, test_x, y, test_y = split
    fitted = make().fit(x, y)
    has_margin = hasattr(fitted, "decision_function")
    scores = fitted.decision_function(test_x) if has_margin else fitted.predict_proba(test_x)[:, 1]
    area = float(roc_auc_score(test_y, scores))
    return lambda: area


def logit_accuracy(x: Array, y: Array, test_x: Array, test_y: Array) -> float:
    return float(balanced_accuracy_score(test_y, STOCK["logit"]().fit(x, y).predict(test_x)))


def resampler(resample: Resampler, split: Split) -> Callable[[], float]:
    x, test_x, y, test_y = split
    return partial(logit_accuracy, *resample(x, y), test_x, test_y)


def reducer(make: Make, split: Split) -> Callable[[], float]:
    (x, test_x, y, test_y), fitted = split, make()
    return partial(logit_accuracy, fitted.fit_transform(x), y, fitted.transform(test_x), test_y)


def ranking(order: Callable[[Array, Array], Array], split: Split) -> Callable[[], float]:
    ranked, count = order(split[0], split[2]), informative(split[0].shape[1])
    return lambda: float((ranked[:count] < count).mean())


def selector(select: Callable[[Selection], float], step: int, split: Split) -> Callable[[], float]:
    f1 = select(Selection(split, lambda x, y: (x, y), step))
    return lambda: f1


def models(rows: int) -> dict[str, Method]:
    """From 10,000 rows on, both sides grow 10 trees, and libsvm gives way to liblinear."""
    found = {}
    for name, stock in STOCK.items():
        makes, lines = [stock, *([FASTER[name]] if name in FASTER else [])], f'model = "{name}"'
        if rows >= 10_000 and name in ("forest", "boost"):
            makes = [partial(FASTER[name], n_estimators=10)]
            lines = f'model = {{ kind = "{name}", n_estimators = 10 }}'
        if rows >= 10_000 and name == "svm-linear":
            makes = [partial(LinearSVC, loss="hinge")]
        found[name] = Method(lines, [partial(model, make) for make in makes], "roc_auc")
    return found


def resamplers(rows: int, features: int) -> dict[str, Method]:
    """Peers that take minutes are left out."""
    too_slow = {"svm-smote": rows > 20_000, "bgmm-smote": features > 1000}
    return {
        name: Method(
            f'resampler = "{name}"',
            [] if too_slow.get(name) else [partial(resampler, peer)],
            "balanced_accuracy",
            fits_model=False,
        )
        for name, peer in (IMBALANCED_LEARN | NUMPY).items()
    }


def reducers(features: int) -> dict[str, Method]:
    count = informative(features)
    makes = [partial(it, count, whiten=True) for it in (PCA, sklearnex.decomposition.PCA)]
    lines = f'reducer = {{ kind = "pca", components = {count} }}'
    peers: list[Peer] = [partial(reducer, make) for make in makes]
    return {"pca": Method(lines, peers, "balanced_accuracy", fits_model=False)}


def rankings(features: int) -> dict[str, Method]:
    def by(score: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
        return lambda x, y: np.argsort(-np.abs(score(x, y)))

    orders = {
        "pcl": [lambda x, _: pcl(x), by(lambda x, _: np.abs(PCA(2).fit(x).components_).sum(0))],
        "anova": [by(lambda x, y: f_classif(x, y)[0])],
        "correlation": [by(r_regression)],
    }
    return {
        name: Method(
            f'selector = {{ kind = "top", size = {informative(features)}, ranking = "{name}" }}',
            [partial(ranking, order) for order in peers],
            "selected",
        )
        for name, peers in orders.items()
    }


def selectors(rows: int, features: int) -> dict[str, Method]:
    """With `logit`, over about 30 sizes, or 5 from 10,000 rows on."""
    step, logit = max(1, features // (30 if rows < 10_000 else 5)), STOCK["logit"]
    peers: dict[str, Callable[[Selection], float]] = {
        "rfe": lambda it: it.rfe(logit),
        "pclfs": lambda it: it.pclfs(logit, best_size)[0],
        "pclfs-ext": lambda it: it.pclfs(logit, extended_size)[0],
    }
    return {
        name: Method(
            f'selector = {{ kind = "{name}", step = {step} }}\nmodel = "logit"',
            [partial(selector, select, step)],
            "f1",
        )
        for name, select in peers.items()
    }


def methods(rows: int, features: int) -> dict[str, Method]:
    before_selection = models(rows) | resamplers(rows, features) | reducers(features)
    return before_selection | rankings(features) | selectors(rows, features)


def table(rows: int, features: int, minority: float, noise: float, ties: bool) -> tuple[Any, Any]:
    """The informative columns come first."""
    shape = {"n_informative": informative(features), "n_redundant": 0, "weights": [1 - minority]}
    x, y = make_classification(rows, features, **shape, flip_y=noise, shuffle=False, random_state=0)
    order = np.random.default_rng(0).permutation(rows)
    return np.ascontiguousarray((x.round() if ties else x)[order]), y[order]


def rows_of(file: Path, lines: str, replicates: int) -> pd.DataFrame:
    study = f'seed = 1\nreplicates = {replicates}\n[[data]]\nkind = "file"\npath = "{file}"\n'
    # The peers know nothing of flags or copies.
    study += 'target = "y"\nnumeric = "*"\nduplicates = "apart"\n'
    with common.run_study(f"{study}[[methods]]\n{lines}") as (_, results):
        return pd.read_parquet(results)


def ours(file: Path, method: Method, replicates: int) -> tuple[float, float]:
    """Median seconds, and mean accuracy."""
    timed = method.lines if method.fits_model else f"{method.lines}\n{RANK_ONLY}"
    rows = scored = rows_of(file, timed, replicates)
    if not method.fits_model:
        scored = rows_of(file, f'{method.lines}\nmodel = "logit"', replicates)
    values = scored[method.metric]
    if method.metric == "selected":
        values = [np.mean([int(name[1:]) < len(it) for name in it]) for [it] in values]
    return float(rows.seconds.median()), float(np.mean(values))


def theirs(peer: Peer, x: Array, y: Array) -> tuple[float, float, int]:
    """Median seconds, mean accuracy, and the number of splits: up to 15, within half a second."""
    runs: list[tuple[float, float]] = []
    while len(runs) < 15 and sum(seconds for seconds, _ in runs) < 0.5:
        seconds, accuracy = common.clock(lambda: peer(split_and_scale(x, y, seed=len(runs))))
        runs.append((seconds, accuracy()))
    times, accuracies = np.transpose(runs)
    return float(np.median(times)), float(accuracies.mean()), len(runs)


def compare(file: Path, x: Array, y: Array, method: Method) -> str:
    if not method.peers:
        return "no peer"
    peer_seconds, peer_accuracy, splits = min(theirs(peer, x, y) for peer in method.peers)
    seconds, accuracy = ours(file, method, splits)
    return f"{common.ratio(peer_seconds / seconds)} ({accuracy:.2f}, {peer_accuracy:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--methods", nargs="+", default=list(methods(1, 1)))
    chosen = parser.parse_args()
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    warnings.simplefilter("ignore")
    lines: list[list[object]] = [[f"`{name}`"] for name in chosen.methods]
    for shape in chosen.shapes:
        x, y = table(*SHAPES[shape])
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "table.parquet")
            pd.DataFrame(x).add_prefix("x").assign(y=y).to_parquet(file)
            for line, name in zip(lines, chosen.methods, strict=True):
                line.append(compare(file, x, y, methods(*x.shape)[name]))
    common.print_table(["Method", *chosen.shapes], lines)


if __name__ == "__main__":
    main()
