"""RFE, PCLFS and PCLFS-ext in Python, with the fits that skewlab makes and the work it shares."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from model_peers import Make
from resampler_peers import Array, Resampler
from scipy.signal import find_peaks
from sklearn.model_selection import StratifiedKFold


def pcl(x: Array) -> Array:
    """The features from best to worst, by the dot products of the columns or of the rows."""
    centred = x - x.mean(axis=0)
    if x.shape[1] <= len(x):
        axes = np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    else:
        axes = centred.T @ np.linalg.eigh(centred @ centred.T)[1][:, -2:]
    return np.argsort(-np.abs(axes / np.linalg.norm(axes, axis=0)).sum(axis=1), kind="stable")


class Fold:
    """Resampled rows to learn from, and real rows to score."""

    def __init__(self, rows: tuple[Array, Array], held_x: Array, held_y: Array) -> None:
        (self.x, self.y), self.held_x, self.held_y = rows, held_x, held_y

    def f1(self, fitted: Any, columns: Array) -> float:
        predicted = fitted.predict(self.held_x[:, columns])
        return float(2 * (predicted * self.held_y).sum() / (predicted.sum() + self.held_y.sum()))

    def score(self, make: Make, columns: Array) -> float:
        return self.f1(make().fit(self.x[:, columns], self.y), columns)

    def eliminate(self, make: Make, sizes: list[int], scored: bool) -> tuple[Array, list[float]]:
        """The features from best to worst, and the F1 of each size."""
        order, curve = np.arange(self.x.shape[1]), []
        for size in reversed(sizes):
            columns = np.sort(order[:size])
            fitted = make().fit(self.x[:, columns], self.y)
            if scored:
                curve.append(self.f1(fitted, columns))
            linear = hasattr(fitted, "coef_")
            importance = np.abs(fitted.coef_[0]) if linear else fitted.feature_importances_
            order[:size] = columns[np.argsort(-importance, kind="stable")]
        return order, curve[::-1]


Choose = Callable[[Array, list[int]], int]


def best_size(curve: Array, sizes: list[int]) -> int:
    return sizes[int(curve.argmax())]


def extended_size(curve: Array, sizes: list[int]) -> int:
    best = int(curve.argmax())
    peaks = find_peaks(np.r_[-1.0, curve])[0] - 1
    losses = 0.05 * (sizes[best] - np.array(sizes)) / sizes[-1]
    return sizes[next((p for p in peaks if p < best and curve[best] - curve[p] <= losses[p]), best)]


class Selection:
    """One split with its five inner folds. Each selector gives its F1 on the test rows."""

    def __init__(self, split: Sequence[Array], resample: Resampler, step: int = 1) -> None:
        x, test_x, y, test_y = split
        self.outer = Fold(resample(x, y), test_x, test_y)
        splits = StratifiedKFold(5, shuffle=True, random_state=0).split(x, y)
        self.inner = [Fold(resample(x[fit], y[fit]), x[held], y[held]) for fit, held in splits]
        self.sizes = sorted({1, *range(x.shape[1], 0, -step)})

    def rfe(self, make: Make, informative: int | None = None) -> float:
        """As in skewlab, elimination goes on to the true count, where that is known."""
        curves = [fold.eliminate(make, self.sizes, True)[1] for fold in self.inner]
        size = best_size(np.mean(curves, axis=0), self.sizes)
        sizes = [it for it in self.sizes if it >= min(size, informative or size)]
        return self.outer.score(make, self.outer.eliminate(make, sizes, False)[0][:size])

    def pclfs(self, make: Make, *rules: Choose) -> list[float]:
        paths = [(fold, pcl(fold.x)) for fold in self.inner]
        curves = [[fold.score(make, order[:size]) for size in self.sizes] for fold, order in paths]
        chosen = [choose(np.mean(curves, axis=0), self.sizes) for choose in rules]
        order = pcl(self.outer.x)
        scores = {size: self.outer.score(make, order[:size]) for size in set(chosen)}
        return [scores[size] for size in chosen]
