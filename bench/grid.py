"""One replicate of the feature-selection grid in skewlab and in Python, one core each.

The workload has 30 features, 15 of them informative, 70:30 classes and SMOTE, at n = 200 and
n = 1000. For each model it runs RFE, PCLFS and PCLFS-ext with 5 inner folds: about 340 fits.
Python makes the same fits, and shares the same work. skewlab is timed as a whole command.

    python bench/grid.py [MODEL ...]
"""

import common  # isort: skip

import sys

import numpy as np
import pandas as pd
import sklearn
from model_peers import FASTER, STOCK, Make
from resampler_peers import IMBALANCED_LEARN, split_and_scale
from selector_peers import Selection, best_size, extended_size
from sklearn.datasets import make_classification

MODELS = ["logit", "svm-linear", "tree", "forest", "boost"]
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
    selection = Selection(split_and_scale(x, y), IMBALANCED_LEARN["smote"])
    return [selection.rfe(make, INFORMATIVE), *selection.pclfs(make, best_size, extended_size)]


def python(make: Make) -> tuple[float, float]:
    """Seconds, and mean F1."""
    seconds, f1 = common.clock(lambda: [replicate(make, rows) for rows in SIZES])
    return seconds, float(np.mean(f1))


def skewlab(models: list[str], threads: int = 1) -> tuple[float, float]:
    """The median seconds of three runs, and mean F1."""
    runs = []
    for _ in range(3):
        text = STUDY.replace("MODELS", str(models))
        with common.run_study(text, threads) as (seconds, results):
            runs.append((seconds, float(pd.read_parquet(results)["f1"].mean())))
    return sorted(runs)[1]


def main(models: list[str]) -> None:
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    stock = {model: python(STOCK[model]) for model in models}
    fastest = {m: min(stock[m], python(FASTER[m])) if m in FASTER else stock[m] for m in models}
    rows: list[list[object]] = []
    for name, group in [*((model, [model]) for model in models), ("all", models)]:
        ours, f1 = skewlab(group)
        usual, best = (sum(peer[model][0] for model in group) for peer in (stock, fastest))
        peer_f1 = float(np.mean([stock[model][1] for model in group]))
        rows.append([name, ours, usual, usual / ours, best, best / ours, f1, peer_f1])
    header = ["Model", "skewlab, s", "Stock, s", "Ratio", "Fastest, s", "Ratio"]
    common.print_table([*header, "F1", "Stock F1"], rows)
    print(f"\nTwo threads over one: {ours / skewlab(models, threads=2)[0]:.2f}")


if __name__ == "__main__":
    main(sys.argv[1:] or MODELS)
