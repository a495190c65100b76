"""Times the real-data study beside scikit-learn with imbalanced-learn, on one core.

    python bench/real_data.py [FILE...] [--replicates R]

Each CSV file has numeric columns and a last one, `class`, that is 1 for the minority. Both sides
run R times 5-fold cross-validation of `logit` and `knn` after each resampler that both have.
Without files, it takes the 25 sets of docs/data-sets.md from the folder $SKEWLAB_SETS.
Python resamples once for both models, and computes only F1 where skewlab computes nine metrics.
"""

import argparse
import json
import os
import warnings
from collections import defaultdict
from pathlib import Path

from common import clock, print_table, run_study

# isort: split
import numpy as np
import pandas as pd
from resampler_peers import IMBALANCED_LEARN, Array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

RESAMPLERS = ["none", *IMBALANCED_LEARN]
MODELS = {"logit": LogisticRegression, "knn": KNeighborsClassifier}


def study(files: list[Path], replicates: int) -> str:
    data = (
        f'[[data]]\nkind = "file"\npath = {json.dumps(str(file.resolve()))}\ntarget = "class"\n'
        'numeric = "*"\nduplicates = "apart"\n'
        for file in files
    )
    return (
        f"seed = 1\nreplicates = {replicates}\n{''.join(data)}[evaluation]\nfolds = 5\n"
        'average = "folds"\n'
        f"[[methods]]\nresampler = {json.dumps(RESAMPLERS)}\nmodel = {json.dumps(list(MODELS))}\n"
    )


def resample(name: str, x: Array, y: Array) -> tuple[Array, Array]:
    return (x, y) if name == "none" else IMBALANCED_LEARN[name](x, y)


def peer_scores(files: list[Path], replicates: int) -> dict[tuple[str, str], list[float]]:
    scores = defaultdict(list)
    for file in files:
        table = pd.read_csv(file).to_numpy()
        x, y = table[:, :-1], table[:, -1].astype(int)
        for train, test in RepeatedStratifiedKFold(n_repeats=replicates, random_state=1).split(
            x, y
        ):
            scaler = StandardScaler()
            x_train, x_test = scaler.fit_transform(x[train]), scaler.transform(x[test])
            for resampler in RESAMPLERS:
                rows = resample(resampler, x_train, y[train])
                for name, model in MODELS.items():
                    predicted = model().fit(*rows).predict(x_test)
                    scores[resampler, name].append(f1_score(y[test], predicted))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--replicates", type=int, default=5)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    sets = Path(os.environ.get("SKEWLAB_SETS", "sets"))
    files = arguments.files or sorted(sets.glob("*.csv"))
    if not files:
        return print(f"Not measured: {sets} holds no CSV file. Set SKEWLAB_SETS.")
    with run_study(study(files, arguments.replicates)) as (seconds, results):
        ours = pd.read_parquet(results).groupby(["resampler", "model"])["f1"].mean()
    peer_seconds, scores = clock(lambda: peer_scores(files, arguments.replicates))
    print_table(
        ["Resampler", "Model", "Mean F1", "Python's"],
        [[*cell, float(ours[cell]), float(np.mean(peer))] for cell, peer in scores.items()],
    )
    print(f"\nskewlab {seconds:.2f} s, Python {peer_seconds:.1f} s: {peer_seconds / seconds:.1f}x")


if __name__ == "__main__":
    main()
