"""The four usual resamplers beside one call to imbalanced-learn, on one core.

skewlab's time is that of a whole row, which also splits and scales the table. The peer is given
training rows that are ready. A cell gives skewlab's milliseconds, and the speed-up.
"""

import common  # isort: skip

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from methods import RANK_ONLY, rows_of, table
from resampler_peers import IMBALANCED_LEARN, split_and_scale

METHODS = ["smote", "borderline-smote", "svm-smote", "adasyn"]
# Training rows, features and repeats.
SHAPES = [(1000, 8, 20), (10_000, 50, 10), (100_000, 50, 2)]


def measure(rows: int, features: int, repeats: int, file: Path) -> list[object]:
    x, y = table(rows * 4 // 3, features, minority=0.1, noise=0.02, ties=False)
    pd.DataFrame(x).add_prefix("x").assign(y=y).to_parquet(file)
    train, _, labels, _ = split_and_scale(x, y)

    def cell(name: str) -> str:
        if name == "svm-smote" and rows > 10_000:
            return "no peer"
        seconds = rows_of(file, f'resampler = "{name}"\n{RANK_ONLY}', repeats).seconds.min()
        peer = common.quickest(partial(IMBALANCED_LEARN[name], train, labels), repeats)
        return f"{common.rounded(1000 * seconds, 2)} ({common.ratio(peer / seconds)})"

    return [f"{rows:,} x {features}", *map(cell, METHODS)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        lines = [measure(*shape, Path(folder, "table.parquet")) for shape in SHAPES]
    common.print_table(["Training rows", *(f"`{name}`" for name in METHODS)], lines)
