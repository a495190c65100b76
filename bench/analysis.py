"""Times `summary` beside pandas, and `compare` and `report`, on the PCLFS grid's shape.

The rows are made up, since the real ones take hours: one cheap replicate of a grid with the same
180 scenarios and 30 pipelines gives the columns and the study, and seeded noise fills the rest.

Usage: analysis.py [--files DIR] [REPLICATES...]    (default: 100 and 1000)
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from common import print_table, quickest, run_study, skewlab

# isort: split
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

FEATURES = 30
STUDY = f"""
seed = 1
replicates = 1
[[data]]
kind = "hypercube"
n = [100, 120]
features = {FEATURES}
informative = {{ from = 1, to = {FEATURES} }}
ir = [1, 2, 3]
[evaluation]
inner_folds = 2
[[methods]]
resampler = ["none", "smote"]
selector = {{ kind = "pclfs", components = [1, 2, 3], step = 15 }}
model = {{ kind = "logit", c = [0.01, 0.02, 0.03, 0.04, 0.05] }}
"""

# The same table as `summary` gives, from the columns that it needs.
PANDAS = """
import sys
import pandas as pd
from scipy.special import stdtrit

by = ["n", "informative", "ir", "resampler", "selector", "model"]
rows = pd.read_parquet(sys.argv[1], columns=[*by, "f1", "mcc", "status", "message"])
rows["failed"] = rows["status"] == "failed"
rows["fallbacks"] = rows["message"].notna() & ~rows["failed"]
groups = rows.groupby(by)
tables = {}
for metric in ("f1", "mcc"):
    table = groups[metric].agg(["mean", "std", "count"])
    table["mcse"] = table["std"] / table["count"] ** 0.5
    reach = table["mcse"] * stdtrit(table["count"] - 1, 0.975)
    table["lower"], table["upper"] = table["mean"] - reach, table["mean"] + reach
    table[["q25", "q50", "q75"]] = groups[metric].quantile([0.25, 0.5, 0.75]).unstack()
    table[["failed", "fallbacks"]] = groups[["failed", "fallbacks"]].sum()
    tables[metric] = table
pd.concat(tables, names=["metric"]).to_csv(sys.argv[2])
"""


def one_split_each(values: pa.Array, lengths: np.ndarray, kind: pa.DataType) -> pa.Array:
    """Cuts `values` into a list for each row, inside a list of one split."""
    lists = pa.ListArray.from_arrays(np.r_[0, lengths.cumsum()].astype("int32"), values)
    return pa.ListArray.from_arrays(np.arange(len(lengths) + 1, dtype="int32"), lists).cast(kind)


def made_up(cells: pa.Table, replicates: int, rng: np.random.Generator) -> pa.Table:
    """The rows of some cells, with lists as long as the real grid's."""
    rows = cells.take(np.repeat(np.arange(len(cells)), replicates))
    count, kinds = len(rows), rows.schema
    sizes = rng.integers(1, FEATURES + 1, count)
    names = pa.array([f"x{number + 1}" for number in range(FEATURES)])
    points = pa.StructArray.from_arrays(
        [np.tile(np.arange(1, FEATURES + 1), count), rng.random(count * FEATURES).round(4)],
        ["size", "f1"],
    )
    columns = {
        "replicate": np.tile(np.arange(replicates), len(cells)),
        "selected": one_split_each(
            names.take(rng.integers(0, FEATURES, sizes.sum())), sizes, kinds.field("selected").type
        ),
        "curve": one_split_each(points, np.full(count, FEATURES), kinds.field("curve").type),
    }
    for metric in ("f1", "mcc", "pr_auc", "tpr_fs", "correct_fs", "rank_rate"):
        columns[metric] = rng.beta(5, 2, count)
    for name, values in columns.items():
        rows = rows.set_column(kinds.get_field_index(name), kinds.field(name), [values])
    return rows


def write_results(path: Path, replicates: int) -> None:
    """A results file of 5,400 cells."""
    with run_study(STUDY) as (_, results):
        cells, metadata = pq.read_table(results), pq.read_metadata(results).metadata
    study = {**json.loads(metadata[b"skewlab.study"]), "replicates": replicates}
    rng, step = np.random.default_rng(0), max(1, 60_000 // replicates)
    with pq.ParquetWriter(
        path, cells.schema.with_metadata({"skewlab.study": json.dumps(study)})
    ) as out:
        for start in range(0, len(cells), step):
            out.write_table(made_up(cells.slice(start, step), replicates, rng))


def measure(results: Path, replicates: int) -> list[object]:
    """One row of the table. The two summaries must agree."""
    ours, theirs, page = (results.with_name(name) for name in ("a.csv", "b.csv", "report.html"))
    repeats = 3 if replicates <= 100 else 1
    summary = quickest(lambda: skewlab("summary", results, "-o", ours), repeats)
    peer = [sys.executable, "-c", PANDAS, str(results), str(theirs)]
    pandas = quickest(lambda: subprocess.run(peer, check=True), repeats)
    for column in ("mean", "mcse", "lower", "q25"):
        actual, desired = (np.sort(pd.read_csv(it)[column]) for it in (ours, theirs))
        np.testing.assert_allclose(actual, desired)
    compare = quickest(lambda: skewlab("compare", results), repeats)
    report = quickest(lambda: skewlab("report", results, "-o", page), 1)
    megabytes = page.stat().st_size / 1e6
    return [f"{5400 * replicates:,}", summary, pandas, pandas / summary, compare, report, megabytes]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("replicates", type=int, nargs="*", default=[100, 1000])
parser.add_argument("--files", type=Path, help="keeps the made-up results here for the next time")
arguments = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    table = []
    for replicates in arguments.replicates:
        path = (arguments.files or Path(scratch)) / f"{replicates}.parquet"
        if not path.exists():
            write_results(path, replicates)
        table.append(measure(path, replicates))
header = ["rows", "summary, s", "pandas, s", "ratio", "compare, s", "report, s", "page, MB"]
print_table(header, table)
