"""Times tuned models beside GridSearchCV, caret and cv.glmnet, by CPU seconds on one core.

    python bench/tuning.py [WORD...]

Words such as `ridge` or `caret` pick the lines that have them. R needs caret, ranger and glmnet.
"""

from common import print_table, ratio, run_study, use_one_core

# isort: split
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV

TEST_ROWS = 1000
REPLICATES = 20
NODE_SIZES = range(1, 11)
FOREST_GRID = {
    "max_features": list(range(1, 9)),
    "min_samples_split": [size + 1 for size in NODE_SIZES],
}
LAMBDAS = [*np.geomspace(64, 0.001, 251).tolist(), 0.0]

Grid = dict[str, list[Any]]
# Takes the files of training and test rows; gives CPU seconds and the test rows' probabilities.
Peer = Callable[[Path, Path], tuple[float, NDArray[np.float64]]]


@dataclass
class Case:
    name: str
    rows: int
    features: int
    # The fixed parameters, as TOML.
    model: str
    grid: Grid
    peer_name: str
    peer: Peer
    folds: int = 5


def grid_search(model: Any, grid: Grid, train: Path, test: Path) -> tuple[float, Any]:
    rows, new_rows = pd.read_csv(train).to_numpy(), pd.read_csv(test).to_numpy()
    start = time.process_time()
    search = GridSearchCV(model, grid, scoring="neg_log_loss", cv=5).fit(rows[:, :-1], rows[:, -1])
    probabilities = search.predict_proba(new_rows[:, :-1])[:, 1]
    return time.process_time() - start, probabilities


def in_r(package: str, values: Sequence[float], train: Path, test: Path) -> tuple[float, Any]:
    command = ["Rscript", Path(__file__).with_suffix(".R"), package, train, test, *values]
    printed = subprocess.check_output([str(word) for word in command], text=True)
    seconds, *probabilities = map(float, printed.split())
    return seconds, np.array(probabilities)


def forest(trees: int, peer_name: str, peer: Peer) -> Case:
    model = f'kind = "forest", n_estimators = {trees}'
    return Case(f"forest of {trees} trees", 494, 8, model, FOREST_GRID, peer_name, peer)


def boost(rounds: range) -> Case:
    grid: Grid = {"n_estimators": list(rounds), "learning_rate": [0.02, 0.1], "num_leaves": [4, 31]}
    peer = partial(grid_search, LGBMClassifier(n_jobs=1, verbose=-1), grid)
    name = f"boost of {rounds[0]} to {rounds[-1]} rounds"
    return Case(name, 494, 8, 'kind = "boost"', grid, "GridSearchCV over LightGBM", peer)


def ridge(rows: int) -> Case:
    grid = {"c": [1 / (rows * penalty) if penalty else 1e12 for penalty in LAMBDAS]}
    peer = partial(in_r, "glmnet", LAMBDAS)
    return Case("ridge", rows, 12, 'kind = "logit"', grid, "cv.glmnet", peer, folds=10)


CASES = [
    forest(
        100,
        "GridSearchCV",
        partial(grid_search, RandomForestClassifier(random_state=0), FOREST_GRID),
    ),
    forest(500, "caret with ranger", partial(in_r, "ranger", NODE_SIZES)),
    boost(range(50, 501, 50)),
    boost(range(50, 151, 50)),
    ridge(500),
    ridge(10_000),
]


def write_rows(path: Path, rows: int, features: int, seed: int) -> Path:
    """Normal features and logistic labels, with about a fifth positive and an AUC of 0.8."""
    draw = np.random.default_rng(seed)
    x = draw.normal(size=(rows, features))
    log_odds = 1.4 * x.sum(axis=1) / np.sqrt(features) - 1.85
    table = pd.DataFrame(x.round(6)).add_prefix("x")
    table.assign(y=(draw.logistic(size=rows) < log_odds).astype(int)).to_csv(path, index=False)
    return path


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def ours(case: Case, train: Path, test: Path) -> tuple[float, float]:
    """The CPU seconds of a whole command for each replicate, and the test rows' log loss."""
    tune = ", ".join(f"{name} = {json.dumps(values)}" for name, values in case.grid.items())
    study = f"""
        replicates = {REPLICATES}
        [[data]]
        kind = "file"
        target = "y"
        path = {json.dumps(str(train))}
        test_path = {json.dumps(str(test))}
        [evaluation]
        inner_folds = {case.folds}
        metrics = ["log_loss"]
        [[methods]]
        model = {{ {case.model}, tune = {{ {tune} }} }}
        criterion = "log_loss"
    """
    start = children_seconds()
    with run_study(study) as (_, results):
        seconds = (children_seconds() - start) / REPLICATES
        return seconds, float(pd.read_parquet(results)["log_loss"].mean())


def measure(case: Case) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        train = write_rows(Path(folder, "train.csv"), case.rows, case.features, seed=1)
        test = write_rows(Path(folder, "test.csv"), TEST_ROWS, case.features, seed=2)
        seconds, loss = ours(case, train, test)
        peer_seconds, probabilities = case.peer(train, test)
        peer_loss = float(log_loss(pd.read_csv(test)["y"], probabilities))
    candidates = int(np.prod([len(values) for values in case.grid.values()]))
    return [
        *(case.name, f"{case.rows:,} x {case.features}", f"{candidates} x {case.folds}"),
        *(case.peer_name, seconds, peer_seconds, ratio(peer_seconds / seconds), loss, peer_loss),
    ]


def main() -> None:
    use_one_core()
    words = sys.argv[1:] or [""]
    cases = [it for it in CASES if any(word in f"{it.name} {it.peer_name}" for word in words)]
    header = ["Model", "Rows", "Candidates x folds", "Peer", "skewlab, s", "Peer, s", "Ratio"]
    print_table([*header, "Log loss", "Peer's"], [measure(case) for case in cases])


if __name__ == "__main__":
    main()
