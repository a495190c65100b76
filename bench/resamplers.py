"""Times each resampler and `knn` beside its Python peer, on one core, at several shapes.

    cargo build --release --example time_neighbours
    python bench/resamplers.py [--shapes 1000x8 ...] [--methods smote ...]

Each cell gives our milliseconds, and how many times faster than the peer that is.
"""

import argparse
import os
import subprocess
import time
from collections.abc import Callable
from functools import partial

from common import BINARY, clock, print_table

# isort: split
import numpy as np
from resampler_peers import IMBALANCED_LEARN, NUMPY, Array
from sklearn.datasets import make_classification
from sklearn.neighbors import KNeighborsClassifier

PEERS = IMBALANCED_LEARN | NUMPY
# The allocator settings that the skewlab command gives itself.
HEAP = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
# Rows, features, the minority's share, and whether values are rounded to a few levels.
SHAPES = {
    "60x5": (60, 5, 0.25, False),
    "200x30": (200, 30, 0.1, False),
    "1000x8": (1000, 8, 0.1, False),
    "1000x30": (1000, 30, 0.1, False),
    "10000x50": (10_000, 50, 0.1, False),
    "10000x100": (10_000, 100, 0.1, False),
    "100000x50": (100_000, 50, 0.1, False),
    "200000x20": (200_000, 20, 0.01, False),
    "200000x2": (200_000, 2, 0.01, False),
    "20000x4-ties": (20_000, 4, 0.05, True),
    "200x5000": (200, 5000, 0.2, False),
}


def table(rows: int, features: int, minority: float, ties: bool) -> tuple[Array, Array]:
    x, y = make_classification(
        rows,
        features,
        n_informative=min(max(2, features // 2), 50),
        n_redundant=0,
        weights=[1 - minority],
        flip_y=minority / 5,
        random_state=0,
    )
    x = (x - x.mean(0)) / x.std(0)
    return np.ascontiguousarray(x.round() if ties else x), y


def peer_takes_minutes(method: str, x: Array) -> bool:
    return (method == "svm-smote" and len(x) > 20_000) or (
        method == "bgmm-smote" and x.shape[1] > 1000
    )


def run_peer(method: str, x: Array, y: Array) -> int:
    """The rows after resampling or, for `knn`, the predicted positives in the last quarter."""
    if method != "knn":
        return len(PEERS[method](x, y)[1])
    train = len(x) * 3 // 4
    return int(KNeighborsClassifier().fit(x[:train], y[:train]).predict(x[train:]).sum())


def best_time(work: Callable[[], int]) -> tuple[float, int]:
    """The quickest of the runs that start within a twentieth of a second, as on our side."""
    start, runs = time.perf_counter(), []
    while time.perf_counter() - start < 0.05:
        runs.append(clock(work))
    return min(runs)


def compare(method: str, x: Array, y: Array) -> str:
    if peer_takes_minutes(method, x):
        return "not run"
    printed = subprocess.run(
        [BINARY.parent / "examples" / "time_neighbours", str(x.shape[1]), method],
        input=np.column_stack([x, y]).astype("<f8").tobytes(),
        env=os.environ | HEAP,
        capture_output=True,
        check=True,
    ).stdout.split()
    seconds, count = float(printed[0]), int(printed[1])
    peer_seconds, peer_count = best_time(partial(run_peer, method, x, y))
    check = "" if abs(count - peer_count) <= 0.05 * count else f"; count {count}, not {peer_count}"
    return f"{float(f'{1000 * seconds:.2g}'):g} ({peer_seconds / seconds:.1f}x{check})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    methods = [*PEERS, "knn"]
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--methods", nargs="+", choices=methods, default=methods)
    arguments = parser.parse_args()
    rows = []
    for shape in arguments.shapes:
        x, y = table(*SHAPES[shape])
        rows.append([shape, *(compare(method, x, y) for method in arguments.methods)])
    print_table(["Shape", *arguments.methods], rows)


if __name__ == "__main__":
    main()
