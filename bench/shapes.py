"""Each model and ranking, and RFE, beside its fastest peer, one core, at many shapes.

    python bench/shapes.py [--shapes 60x5 ...] [--methods forest ...]

Both sides split the same table, scale it, fit and score. skewlab's time is the `seconds` of its
result rows. A cell gives the speed-up, then skewlab's and the peer's ROC AUC, each on its own
splits. From 10,000 rows on, both sides grow 10 trees in place of 100.
"""

import common  # isort: skip

import argparse
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from grid import STOCK, NativeBoost
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFECV, f_classif, r_regression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearnex.ensemble import RandomForestClassifier as OneDalForest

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
# From training rows, their labels and test rows to scores; a ranking gives none.
Peer = Callable[[Any, Any, Any], Any]


def model(make: Callable[[], Any]) -> Peer:
    def scores(x: Any, y: Any, test: Any) -> Any:
        fitted = make().fit(x, y)
        if hasattr(fitted, "decision_function"):
            return fitted.decision_function(test)
        return fitted.predict_proba(test)[:, 1]

    return scores


def ranking(score: Callable[[Any, Any], Any]) -> Peer:
    return lambda x, y, _: np.argsort(-score(x, y))[:0]


def methods(rows: int, features: int) -> dict[str, tuple[str, list[Peer]]]:
    """Each method's lines in a study file, and its peers. Peers that take minutes are left out."""
    trees = 100 if rows < 10_000 else 10
    forests = [RandomForestClassifier, partial(OneDalForest, n_jobs=1)]
    step = max(1, features // 30)
    rfe = partial(RFECV, STOCK["logit"](), step=step, scoring="f1")

    def top(name: str) -> str:
        return f'selector = {{ kind = "top", size = 1, ranking = "{name}" }}'

    def pcl(x: Any, _: Any) -> Any:
        return np.abs(PCA(2).fit(x).components_).sum(axis=0)

    return {
        "logit": ('model = "logit"', [model(STOCK["logit"])]),
        "svm-linear": ('model = "svm-linear"', [model(STOCK["svm-linear"])] * (rows <= 1000)),
        "tree": ('model = "tree"', [model(STOCK["tree"])]),
        "forest": (
            f'model = {{ kind = "forest", n_estimators = {trees} }}',
            [model(partial(forest, n_estimators=trees)) for forest in forests[rows >= 10_000 :]],
        ),
        "boost": (
            f'model = {{ kind = "boost", n_estimators = {trees} }}',
            [model(partial(NativeBoost, trees))],
        ),
        "pcl": (top("pcl"), [ranking(pcl)]),
        "anova": (top("anova"), [ranking(lambda x, y: f_classif(x, y)[0])]),
        "correlation": (top("correlation"), [ranking(lambda x, y: np.abs(r_regression(x, y)))]),
        "rfe": (
            f'selector = {{ kind = "rfe", step = {step} }}\nmodel = "logit"',
            [model(rfe)] * (rows < 200_000),
        ),
    }


def time_peer(peer: Peer, x: Any, y: Any, seed: int) -> tuple[float, float]:
    def work() -> float:
        train, test, labels, truth = train_test_split(x, y, stratify=y, random_state=seed)
        scaler = StandardScaler().fit(train)
        scores = peer(scaler.transform(train), labels, scaler.transform(test))
        return float(roc_auc_score(truth, scores)) if len(scores) else np.nan

    return common.clock(work)


def compare(file: Path, x: Any, y: Any, lines: str, peers: list[Peer]) -> str:
    replicates = 5 if x.size < 100_000 else 1
    study = f'seed = 1\nreplicates = {replicates}\n[[data]]\nkind = "file"\npath = "{file}"\n'
    with common.run_study(f'{study}target = "y"\n[[methods]]\n{lines}') as (_, results):
        ours = pd.read_parquet(results)
    seconds = ours.seconds.median()
    if not peers:
        return f"{seconds:.2g} s; no peer"
    runs = [np.array([time_peer(p, x, y, seed) for seed in range(replicates)]) for p in peers]
    fastest = min(runs, key=lambda run: float(np.median(run[:, 0])))
    accuracy = f" ({ours.roc_auc.mean():.2f}, {fastest[:, 1].mean():.2f})"
    return f"{np.median(fastest[:, 0]) / seconds:.1f}x" + ("" if "nan" in accuracy else accuracy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", default=list(SHAPES))
    parser.add_argument("--methods", nargs="+", default=list(methods(1, 1)))
    chosen = parser.parse_args()
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    warnings.simplefilter("ignore")
    table: list[list[object]] = [[name] for name in chosen.methods]
    for rows, features, minority, noise, ties in (SHAPES[name] for name in chosen.shapes):
        x, y = make_classification(
            rows,
            features,
            n_informative=min(features // 2, 50),
            n_redundant=0,
            weights=[1 - minority],
            flip_y=noise,
            random_state=0,
        )
        x = np.ascontiguousarray(x.round() if ties else x)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "table.parquet")
            pd.DataFrame(x).add_prefix("x").assign(y=y).to_parquet(file)
            for row, name in zip(table, chosen.methods, strict=True):
                row.append(compare(file, x, y, *methods(rows, features)[name]))
    common.print_table(["Method", *chosen.shapes], table)


if __name__ == "__main__":
    main()
