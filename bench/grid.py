"""One replicate of the feature-selection grid in skewlab and in Python, one core each.

The workload has 30 features, 15 of them informative, 70:30 classes and SMOTE, at n = 200 and
n = 1000. For each model it runs RFE, PCLFS and PCLFS-ext with 5 inner folds: about 340 fits.
Python makes the same fits, and shares the same work. skewlab is timed as a whole command.

    python bench/grid.py [MODEL ...]
"""

import common  # isort: skip

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import sklearn
from imblearn.over_sampling import SMOTE
from scipy.signal import find_peaks
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearnex.ensemble import RandomForestClassifier as OneDalForest

SIZES, FEATURES, INFORMATIVE = (200, 1000), 30, 15
STUDY = f"""
seed = 2021
replicates = 1
[[data]]
kind = "hypercube"
n = {list(SIZES)}
features = {FEATURES}
informative = {INFORMATIVE}
ir = "70:30"
[[methods]]
resampler = "smote"
selector = ["rfe", "pclfs", "pclfs-ext"]
model = MODELS
"""


class NativeBoost:
    """LightGBM without its scikit-learn wrapper."""

    def __init__(self, trees: int = 100) -> None:
        self.trees = trees

    def fit(self, x: Any, y: Any) -> "NativeBoost":
        settings = {"objective": "binary", "num_threads": 1, "verbose": -1, "force_col_wise": True}
        rows = lightgbm.Dataset(x, y)
        self.booster = lightgbm.train(settings, rows, self.trees, keep_training_booster=True)
        self.feature_importances_ = self.booster.feature_importance()
        return self

    def predict(self, x: Any) -> Any:
        return self.booster.predict(x, num_threads=1) > 0.5

    def decision_function(self, x: Any) -> Any:
        return self.booster.predict(x, num_threads=1, raw_score=True)


Make = Callable[[], Any]
STOCK: dict[str, Make] = {
    "logit": LogisticRegression,
    "svm-linear": lambda: SVC(kernel="linear"),
    "tree": lambda: DecisionTreeClassifier(random_state=0),
    "forest": lambda: RandomForestClassifier(random_state=0),
    "boost": lambda: lightgbm.LGBMClassifier(n_jobs=1, verbose=-1),
}
FASTER: dict[str, Make] = {
    "forest": lambda: OneDalForest(random_state=0, n_jobs=1),
    "boost": NativeBoost,
}


@dataclass
class Fold:
    """Resampled rows to learn from, and real rows to score."""

    x: Any
    y: Any
    held_x: Any
    held_y: Any

    def __post_init__(self) -> None:
        self.x, self.y = SMOTE(random_state=0).fit_resample(self.x, self.y)

    def f1(self, fitted: Any, columns: Any) -> float:
        predicted = fitted.predict(self.held_x[:, columns])
        return float(2 * (predicted * self.held_y).sum() / (predicted.sum() + self.held_y.sum()))

    def score(self, make: Make, columns: Any) -> float:
        return self.f1(make().fit(self.x[:, columns], self.y), columns)

    def pcl(self) -> Any:
        _, vectors = np.linalg.eigh(np.cov(self.x, rowvar=False))
        return np.argsort(-np.abs(vectors[:, -2:]).sum(axis=1), kind="stable")

    def eliminate(self, make: Make, last: int, scored: bool) -> tuple[Any, list[float]]:
        """The features from best to worst, and the F1 of each size from `last` up."""
        order, curve = np.arange(FEATURES), []
        for size in range(FEATURES, last - 1, -1):
            columns = np.sort(order[:size])
            fitted = make().fit(self.x[:, columns], self.y)
            if scored:
                curve.append(self.f1(fitted, columns))
            linear = hasattr(fitted, "coef_")
            importance = np.abs(fitted.coef_[0]) if linear else fitted.feature_importances_
            order[:size] = columns[np.argsort(-importance, kind="stable")]
        return order, curve[::-1]


def extended_size(curve: Any) -> int:
    best = int(curve.argmax())
    peaks = find_peaks(np.r_[-1.0, curve])[0] - 1
    close = (
        p for p in peaks if p < best and curve[best] - curve[p] <= 0.05 * (best - p) / FEATURES
    )
    return int(next(close, best)) + 1


def replicate(make: Make, rows: int) -> list[float]:
    """The test F1 of the three selectors."""
    x, y = make_classification(
        rows,
        FEATURES,
        n_informative=INFORMATIVE,
        n_redundant=0,
        n_clusters_per_class=1,
        weights=[0.7],
        random_state=0,
    )
    x, test_x, y, test_y = train_test_split(x, y, test_size=0.25, stratify=y, random_state=0)
    scaler = StandardScaler().fit(x)
    x = scaler.transform(x)
    outer = Fold(x, y, scaler.transform(test_x), test_y)
    splits = StratifiedKFold(5, shuffle=True, random_state=0).split(x, y)
    inner = [Fold(x[train], y[train], x[held], y[held]) for train, held in splits]

    size = int(np.mean([f.eliminate(make, 1, True)[1] for f in inner], axis=0).argmax()) + 1
    order, _ = outer.eliminate(make, min(size, INFORMATIVE), False)
    rfe = outer.score(make, order[:size])

    paths = [(fold, fold.pcl()) for fold in inner]
    sizes = range(1, FEATURES + 1)
    curve = np.mean([[f.score(make, ranked[:k]) for k in sizes] for f, ranked in paths], axis=0)
    chosen, order = (int(curve.argmax()) + 1, extended_size(curve)), outer.pcl()
    scores = {size: outer.score(make, order[:size]) for size in set(chosen)}
    return [rfe, *(scores[size] for size in chosen)]


def python(make: Make) -> tuple[float, float]:
    """Seconds, and mean F1."""
    seconds, f1 = common.clock(lambda: [replicate(make, rows) for rows in SIZES])
    return seconds, float(np.mean(f1))


def skewlab(models: list[str], threads: int = 1, simd: str = "") -> tuple[float, float]:
    """The median seconds of three runs, and mean F1."""
    runs = []
    for _ in range(3):
        text = STUDY.replace("MODELS", str(models))
        with common.run_study(text, threads, {"SKEWLAB_SIMD": simd}) as (seconds, results):
            runs.append((seconds, float(pd.read_parquet(results)["f1"].mean())))
    return sorted(runs)[1]


def main(models: list[str]) -> None:
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    stock = {model: python(STOCK[model]) for model in models}
    fastest = {m: min(stock[m], python(FASTER[m])) if m in FASTER else stock[m] for m in models}
    rows: list[list[object]] = []
    for name, group in [*((model, [model]) for model in models), ("all", models)]:
        (ours, f1), (avx2, _) = skewlab(group), skewlab(group, simd="avx2")
        usual, best = (sum(peer[model][0] for model in group) for peer in (stock, fastest))
        peer_f1 = float(np.mean([stock[model][1] for model in group]))
        rows.append([name, ours, usual, usual / ours, best, best / ours, usual / avx2, f1, peer_f1])
    header = ["Model", "skewlab, s", "Stock, s", "Ratio", "Fastest, s", "Ratio"]
    common.print_table([*header, "Stock ratio, AVX2", "F1", "Stock F1"], rows)
    print(f"\nTwo threads over one: {ours / skewlab(models, threads=2)[0]:.2f}")


if __name__ == "__main__":
    main(sys.argv[1:] or list(STOCK))
