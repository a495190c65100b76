"""Holds the means of studies on real tables to scikit-learn's, within 4 combined standard errors.

Usage: real_tables.py FOLDER, where FOLDER has these files as they were published:
parkinsons.data and bank.csv (UCI), and credit_data.csv (R's modeldata, from write.csv).
$SKEWLAB is the binary. It is told the target alone, and must find the subjects itself.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, matthews_corrcoef, roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

REPLICATES = 40
FOLDS = 5
METRICS = ["f1", "mcc", "roc_auc"]
MODELS: dict[str, Callable[[int], ClassifierMixin]] = {
    "logit": lambda _: LogisticRegression(max_iter=1000, tol=1e-6),
    "knn": lambda _: KNeighborsClassifier(),
    "tree": lambda seed: DecisionTreeClassifier(random_state=seed),
}
Rows = NDArray[np.intp]


@dataclass
class Table:
    path: Path
    target: str
    frame: pd.DataFrame
    # With subjects it is cross-validated, and without them a quarter is held out.
    subjects: pd.Series | None = None

    def splits(self, y: pd.Series, seed: int) -> Iterator[tuple[Rows, Rows]]:
        if self.subjects is None:
            yield from StratifiedShuffleSplit(1, test_size=0.25, random_state=seed).split(y, y)
        else:
            folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
            yield from folds.split(y, y, self.subjects)


def tables(folder: Path) -> Iterator[Table]:
    path = folder / "parkinsons.data"
    frame = pd.read_csv(path)
    subjects = frame.pop("name").str.rsplit("_", n=1).str[0]
    yield Table(path, "status", frame, subjects)
    path = folder / "credit_data.csv"
    yield Table(path, "Status", pd.read_csv(path, index_col=0))
    path = folder / "bank.csv"
    yield Table(path, "y", pd.read_csv(path, sep=";"))


def preparation(x: pd.DataFrame) -> ColumnTransformer:
    numbers = list(x.select_dtypes("number"))
    flags = [name for name in x if name not in numbers and x[name].nunique(dropna=False) == 2]
    categories = [name for name in x if name not in numbers + flags]
    return ColumnTransformer(
        [
            ("numbers", make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
            ("gaps", MissingIndicator(error_on_new=False), numbers),
            ("flags", OneHotEncoder(drop="first"), flags),
            ("categories", OneHotEncoder(handle_unknown="ignore"), categories),
        ],
        sparse_threshold=0,
    )


def theirs(table: Table) -> pd.DataFrame:
    x, labels = table.frame.drop(columns=table.target), table.frame[table.target]
    y, rows = labels == labels.value_counts().idxmin(), []
    for seed in range(REPLICATES):
        scored: dict[str, list[pd.DataFrame]] = {name: [] for name in MODELS}
        for train, test in table.splits(y, seed):
            prepare = preparation(x)
            x_train, x_test = prepare.fit_transform(x.iloc[train]), prepare.transform(x.iloc[test])
            for name, model in MODELS.items():
                scores = model(seed).fit(x_train, y.iloc[train]).predict_proba(x_test)[:, 1]
                scored[name].append(pd.DataFrame({"y": y.iloc[test], "score": scores}))
        for name, folds in scored.items():
            pooled = pd.concat(folds)
            rows.append(
                {
                    "model": name,
                    "f1": f1_score(pooled.y, pooled.score > 0.5),
                    "mcc": matthews_corrcoef(pooled.y, pooled.score > 0.5),
                    "roc_auc": np.mean([roc_auc_score(fold.y, fold.score) for fold in folds]),
                }
            )
    return pd.DataFrame(rows)


def ours(table: Table) -> pd.DataFrame:
    design = "test = 0.25" if table.subjects is None else f"folds = {FOLDS}"
    study = (
        f'seed = 1\nreplicates = {REPLICATES}\n[[data]]\nkind = "file"\n'
        f'path = {json.dumps(str(table.path.resolve()))}\ntarget = "{table.target}"\n'
        f"[evaluation]\n{design}\n[[methods]]\nmodel = {json.dumps(list(MODELS))}\n"
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.toml").write_text(study)
        command = [os.environ["SKEWLAB"], "run", "study.toml", "--out", "out"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return pd.read_parquet(Path(folder, "out", "results.parquet"))


def main(folder: Path) -> int:
    verdicts = []
    for table in tables(folder):
        found, expected = ours(table), theirs(table)
        for model in MODELS:
            for metric in METRICS:
                own, peer = (rows[rows.model == model][metric] for rows in (found, expected))
                errors = (own.mean() - peer.mean()) / np.hypot(own.sem(), peer.sem())
                verdicts.append(abs(errors) <= 4 and own.count() == REPLICATES)
                print(
                    f"{table.path.name}, {model}, {metric}: {own.mean():.3f} ({own.sem():.3f}) "
                    f"against {peer.mean():.3f} ({peer.sem():.3f}), {errors:+.1f} standard errors"
                )
    print(f"{sum(verdicts)} passed, {len(verdicts) - sum(verdicts)} failed")
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
