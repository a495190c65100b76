"""A resampler to start from: the smoothed bootstrap."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]
Labels = NDArray[np.int64]


def resample(x: Rows, y: Labels, seed: int, spread: float = 0.5) -> tuple[Rows, Labels]:
    """Balances the classes with copies of minority rows, each moved by Gaussian noise."""
    rng = np.random.default_rng(seed)
    label = np.bincount(y).argmin()
    minority = x[y == label]
    wanted = len(y) - 2 * len(minority)
    copies = minority[rng.integers(len(minority), size=wanted)]
    new = rng.normal(copies, spread * minority.std(axis=0))
    return np.vstack([x, new]), np.append(y, np.full(wanted, label))
