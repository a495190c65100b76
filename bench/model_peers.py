"""Each model in Python: scikit-learn's or LightGBM's usual one, and others that can be faster."""

from collections.abc import Callable
from functools import partial
from typing import Any

import lightgbm
import sklearnex.ensemble
import sklearnex.linear_model
import sklearnex.neighbors
import sklearnex.svm
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


class NativeBoost:
    """LightGBM without its scikit-learn wrapper."""

    def __init__(self, n_estimators: int = 100) -> None:
        self.trees = n_estimators

    def fit(self, x: Any, y: Any) -> "NativeBoost":
        settings = {"objective": "binary", "num_threads": 1, "verbose": -1, "force_col_wise": True}
        rows = lightgbm.Dataset(x, y)
        self.booster = lightgbm.train(settings, rows, self.trees, keep_training_booster=True)
        self.feature_importances_ = self.booster.feature_importance()
        return self

    def predict(self, x: Any) -> Any:
        return self.decision_function(x) > 0

    def decision_function(self, x: Any) -> Any:
        return self.booster.predict(x, num_threads=1, raw_score=True)


Make = Callable[..., Any]
STOCK: dict[str, Make] = {
    "logit": LogisticRegression,
    "svm-linear": partial(SVC, kernel="linear"),
    "tree": partial(DecisionTreeClassifier, random_state=0),
    "forest": partial(RandomForestClassifier, random_state=0),
    "boost": partial(lightgbm.LGBMClassifier, n_jobs=1, verbose=-1),
    "knn": KNeighborsClassifier,
}
FASTER: dict[str, Make] = {
    "logit": partial(sklearnex.linear_model.LogisticRegression, n_jobs=1),
    "svm-linear": partial(sklearnex.svm.SVC, kernel="linear", n_jobs=1),
    "forest": partial(sklearnex.ensemble.RandomForestClassifier, random_state=0, n_jobs=1),
    "boost": NativeBoost,
    "knn": partial(sklearnex.neighbors.KNeighborsClassifier, n_jobs=1),
}
