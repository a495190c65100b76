"""Wide data through the command line, on one core.

    python bench/wide.py [peers] [scaling]

`peers` times drawing the 1,000 x 5,000 simulation, and PCL on it, beside scikit-learn. skewlab's
times are the `seconds` of its rows, so they also hold splitting and scaling.
`scaling` runs each method alone on 204 x 7,500, 100 x 5,000 and 100 x 50,000.
"""

from common import BINARY, clock, print_table, run_study

# isort: split
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale

SHAPES = [(204, 7500), (100, 5000), (100, 50_000)]
METHODS = {
    "model": ["logit", "svm-linear", "tree", "forest", "boost", "knn"],
    "reducer": ["pca", "autoencoder"],
    "resampler": [
        *("random-over", "random-under", "smote", "borderline-smote", "svm-smote", "adasyn"),
        *("smote-lof", "distance-extsmote", "dirichlet-extsmote", "fcrp-smote", "bgmm-smote"),
    ],
    "selector": ["pclfs", "pclfs-ext", "rfe"],
}


def study(rows: int, features: int, informative: int, methods: str, replicates: int = 1) -> str:
    data = f"n = {rows}\nfeatures = {features}\ninformative = {informative}\nir = 3"
    head = f'seed = 1\nreplicates = {replicates}\n[[data]]\nkind = "hypercube"\n{data}'
    return f"{head}\n[[methods]]\n{methods}"


def ranking_seconds(ranking: str) -> float:
    methods = f'selector = {{ kind = "top", size = 1, ranking = "{ranking}" }}'
    with run_study(study(1000, 5000, 2000, methods, replicates=5)) as (_, results):
        return float(pd.read_parquet(results).seconds.min())


def peers() -> None:
    shape = {"n_informative": 2000, "n_redundant": 0, "n_clusters_per_class": 1, "weights": [0.75]}
    draw = partial(make_classification, 1000, 5000, **shape)
    x, y = draw()
    train = np.ascontiguousarray(scale(x[:750]))

    def draw_and_prepare() -> None:
        scale(train_test_split(draw()[0], stratify=y)[0])

    drawing = min(clock(draw_and_prepare)[0] for _ in range(3))
    solvers = [PCA(2, svd_solver=solver) for solver in ("randomized", "arpack")]
    ranking = min(clock(partial(pca.fit, train))[0] for pca in solvers * 2)
    floor = ranking_seconds("random")
    steps = [
        ("Draw, split and scale", floor, drawing),
        ("PCL", ranking_seconds("pcl") - floor, ranking),
    ]
    rows = [(step, ours, peer, peer / ours) for step, ours, peer in steps]
    print_table(["Step", "skewlab, s", "scikit-learn, s", "Speed-up"], rows)


def cost(text: str) -> str:
    """The seconds of the study's one row, and the peak memory of its process."""
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "study.toml"), Path(folder, "out")
        file.write_text(text)
        # GNU time, since a child's peak starts from the memory of this process.
        command: list[str | Path] = [
            "/usr/bin/time",
            "-f%M",
            BINARY,
            "run",
            file,
            "--out",
            out,
            "--threads",
            "1",
        ]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        seconds = pd.read_parquet(out / "results.parquet").seconds.sum()
    return f"{seconds:.2g} s, {int(done.stderr.split()[-1]) // 1024} MB"


def scaling() -> None:
    rows = []
    for stage, names in METHODS.items():
        for name in names:
            lines = f'{stage} = "{name}"' + ("" if stage == "model" else '\nmodel = "logit"')
            rows.append([name, *(cost(study(*shape, 50, lines)) for shape in SHAPES)])
    print_table(["Method", *(f"{n} x {p:,}" for n, p in SHAPES)], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["peers", "scaling"]:
        {"peers": peers, "scaling": scaling}[part]()
