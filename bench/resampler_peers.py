"""Each resampler in Python: imbalanced-learn's, or vectorised NumPy where it has none."""

from collections.abc import Callable
from typing import Any

import numpy as np
from imblearn.over_sampling import ADASYN, SMOTE, SVMSMOTE, BorderlineSMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from numpy.typing import NDArray
from sklearn.mixture import BayesianGaussianMixture
from sklearn.model_selection import train_test_split
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors
from sklearn.preprocessing import StandardScaler

Array = NDArray[Any]
Resampler = Callable[[Array, Array], tuple[Array, Array]]
# From the minority, its median, and each new row's neighbours and their inverse distances.
Weigh = Callable[[Array, Array, Array, Array], Array]

rng = np.random.default_rng(0)


def split_and_scale(x: Array, y: Array, seed: int = 0) -> list[Array]:
    """Training and test values as z-scores, then their labels."""
    train, test, *labels = train_test_split(x, y, stratify=y, random_state=seed)
    scaler = StandardScaler(copy=False).fit(train)
    return [scaler.transform(train), scaler.transform(test), *labels]


def smote_lof(x: Array, y: Array) -> tuple[Array, Array]:
    rows, labels = SMOTE(random_state=0).fit_resample(x, y)
    lof = LocalOutlierFactor(min(20, y.sum() - 1), novelty=True).fit(x[y == 1])
    keep = np.concatenate([np.ones(len(x), bool), lof.predict(rows[len(x) :]) == 1])
    return rows[keep], labels[keep]


def extsmote(weigh: Weigh) -> Resampler:
    def resample(x: Array, y: Array) -> tuple[Array, Array]:
        minority = x[y == 1]
        wanted = len(x) - 2 * len(minority)
        median = np.median(minority, axis=0)
        inverses = 1 / np.maximum(np.linalg.norm(minority - median, axis=1), 1e-12)
        neighbours = NearestNeighbors().fit(minority).kneighbors(return_distance=False)
        near = neighbours[rng.integers(len(minority), size=wanted)]
        weights = weigh(minority, median, near, inverses[near])
        new = np.einsum("nk,nkp->np", weights / weights.sum(1, keepdims=True), minority[near])
        return np.vstack([x, new]), np.concatenate([y, np.ones(wanted, y.dtype)])

    return resample


def restaurant(_minority: Array, _median: Array, _near: Array, inverses: Array) -> Array:
    """Seats all the customers at once: the counts are Dirichlet-multinomial."""
    start = inverses / inverses.sum(1, keepdims=True)
    shares = rng.standard_gamma(start / 0.1)
    weights: Array = start + 0.1 * rng.multinomial(100, shares / shares.sum(1, keepdims=True))
    return weights


def mixture(minority: Array, median: Array, near: Array, inverses: Array) -> Array:
    fitted = BayesianGaussianMixture(n_components=2, random_state=0).fit(minority)
    weights = fitted.predict_proba(minority)[:, fitted.predict([median])[0]][near]
    return np.where(weights.any(1, keepdims=True), weights, inverses)


def or_smote(sampler: Any) -> Resampler:
    """Where it finds no rows to start from, skewlab falls back on SMOTE too."""

    def resample(x: Array, y: Array) -> tuple[Array, Array]:
        try:
            rows, labels = sampler.fit_resample(x, y)
        except (RuntimeError, ValueError):
            rows, labels = SMOTE(random_state=0).fit_resample(x, y)
        return rows, labels

    return resample


IMBALANCED_LEARN: dict[str, Resampler] = {
    "random-over": RandomOverSampler(random_state=0).fit_resample,
    "random-under": RandomUnderSampler(random_state=0).fit_resample,
    "smote": SMOTE(random_state=0).fit_resample,
    "borderline-smote": or_smote(BorderlineSMOTE(random_state=0)),
    "svm-smote": or_smote(SVMSMOTE(random_state=0)),
    "adasyn": or_smote(ADASYN(random_state=0)),
}
NUMPY: dict[str, Resampler] = {
    "smote-lof": smote_lof,
    "distance-extsmote": extsmote(lambda _x, _median, _near, inverses: inverses),
    "dirichlet-extsmote": extsmote(lambda _x, _m, _n, inverses: rng.standard_gamma(100 * inverses)),
    "fcrp-smote": extsmote(restaurant),
    "bgmm-smote": extsmote(mixture),
}
