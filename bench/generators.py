"""Drawing, splitting and scaling simulated data beside scikit-learn and NumPy, on one core.

The last lines are PCL alone on the widest table: skewlab's row with it, less the row without.
"""

import common  # isort: skip

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from resampler_peers import Array, split_and_scale
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA

# Rows, features and informative features.
CUBES = [(60, 5, 2), (200, 30, 15), (1000, 30, 15), (10_000, 100, 50), (200_000, 20, 10)]
CUBES += [(200, 5000, 50), (1000, 5000, 2000)]
REPEATS = 7

Draw = Callable[[], tuple[Array, Array]]


def hypercube(rows: int, features: int, informative: int) -> tuple[str, Draw]:
    shape = {"n_informative": informative, "n_redundant": 0, "n_clusters_per_class": 1}
    keys = f'kind = "hypercube", n = {rows}, features = {features}, informative = {informative}'
    return f"{keys}, ir = 3", partial(make_classification, rows, features, **shape, weights=[0.75])


def outliers(rows: int) -> tuple[str, Draw]:
    def draw() -> tuple[Array, Array]:
        random = np.random.default_rng()
        x, y = random.normal(0, 2**0.5, (rows, 2)), np.arange(rows) < rows // 20
        x[y] += [3, 4]
        x[: rows // 200] = random.uniform(-10, 10, (rows // 200, 2))
        return x, y

    return f'kind = "outliers", n = {rows}', draw


def ours(keys: str, ranking: str = "random", summarise: Callable[[Array], float] = min) -> float:
    selector = f'selector = {{ kind = "top", size = 1, ranking = "{ranking}" }}'
    study = f"replicates = {REPEATS}\ndata = {{ {keys} }}\n[[methods]]\n{selector}"
    with common.run_study(study) as (_, results):
        return float(summarise(pd.read_parquet(results).seconds))


def line(name: str, seconds: float, peer: float) -> list[object]:
    return [name, 1000 * seconds, 1000 * peer, common.ratio(peer / seconds)]


def drawing(name: str, keys: str, draw: Draw) -> list[object]:
    return line(name, ours(keys), common.quickest(lambda: split_and_scale(*draw()), REPEATS))


def ranking(keys: str, draw: Draw) -> list[list[object]]:
    """Medians over several tables, with the least cosine of a peer's component and the true one."""
    seconds = ours(keys, "pcl", np.median) - ours(keys, "random", np.median)
    peers = PCA(2, svd_solver="arpack", tol=1e-3), PCA(2, svd_solver="randomized")
    runs = np.empty((len(peers), REPEATS, 2))
    for repeat in range(REPEATS):
        train = split_and_scale(*draw())[0]
        exact = PCA(2, svd_solver="arpack").fit(train).components_
        for run, peer in zip(runs, peers, strict=True):
            time = common.quickest(partial(peer.fit, train), 2)
            run[repeat] = time, np.abs((peer.components_ * exact).sum(axis=1)).min()
    return [
        line(f"`pcl`; {peer.svd_solver}, cosine {min(cosines):.2f}", seconds, np.median(times))
        for peer, (times, cosines) in zip(peers, runs.transpose(0, 2, 1), strict=True)
    ]


if __name__ == "__main__":
    lines = [drawing(f"`outliers`, {rows:,} x 2", *outliers(rows)) for rows in (1000, 200_000)]
    lines += [drawing(f"`hypercube`, {it[0]:,} x {it[1]:,}", *hypercube(*it)) for it in CUBES]
    lines += ranking(*hypercube(*CUBES[-1]))
    common.print_table(["Step", "skewlab, ms", "Python, ms", "Speed-up"], lines)
