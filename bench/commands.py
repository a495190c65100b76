"""`resample`, `select` and `export`, from file to file, beside Python on one core.

Neither side's start is timed: skewlab's is subtracted, and Python has its imports behind it.
"""

import common  # isort: skip

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
import polars
import pyarrow
from imblearn.over_sampling import SMOTE
from methods import RANK_ONLY, table
from model_peers import STOCK
from resampler_peers import split_and_scale
from selector_peers import Selection
from sklearn.preprocessing import StandardScaler

# A name, skewlab's arguments, and the peer's work.
Case = tuple[str, list[str | Path], Callable[[], object]]


def on_table(rows: int, features: int, folder: Path) -> Iterator[Case]:
    file, out = folder / "table.csv", folder / "out.csv"
    x, y = table(rows, features, minority=0.1, noise=0.01, ties=False)
    pd.DataFrame(x.round(4)).add_prefix("x").assign(y=y).to_csv(file, index=False)
    step = max(1, features // 10)

    def resample() -> None:
        frame, scaler = polars.read_csv(file), StandardScaler()
        x, y = SMOTE().fit_resample(scaler.fit_transform(frame[:, :-1]), frame["y"].to_numpy())
        new = polars.from_numpy(scaler.inverse_transform(x[rows:]), frame.columns[:-1])
        polars.concat([frame, new.with_columns(y=y[rows:])]).write_csv(out)

    def select() -> None:
        values = polars.read_csv(file).to_numpy()
        split = split_and_scale(values[:, :-1], values[:, -1])
        Selection(split, lambda x, y: (x, y), step).rfe(STOCK["logit"])

    size, given = f"{rows:,} x {features:,}", [str(file), "--target", "y", "--method"]
    yield f"`resample`, {size}", ["resample", *given, "smote", "-o", out], resample
    yield f"`select`, {size}", ["select", *given, f"rfe(step={step})"], select


def on_results(rows: int, folder: Path) -> Iterator[Case]:
    data = '{ kind = "hypercube", n = 20, features = 3, informative = 2 }'
    study = f'replicates = {rows}\ndata = {data}\n[[methods]]\n{RANK_ONLY}\nmodel = "logit"'
    out = folder / "out.csv"
    with common.run_study(study) as (_, results):
        export: list[str | Path] = ["export", results.parent, "-o", out]
        yield f"`export`, {rows:,} rows", export, lambda: pd.read_parquet(results).to_csv(out)


def measure(case: Case, out: Path) -> list[object]:
    name, arguments, peer = case

    def ours() -> None:
        out.unlink(missing_ok=True)
        common.measured(*arguments)

    seconds, peer_seconds = common.quickest(ours, 3) - common.start_up(), common.quickest(peer, 2)
    return [name, 1000 * seconds, 1000 * peer_seconds, common.ratio(peer_seconds / seconds)]


if __name__ == "__main__":
    common.use_one_core()
    pyarrow.set_cpu_count(1)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        groups = [on_table(*it, folder) for it in [(1000, 30), (10_000, 100), (200, 5000)]]
        groups += [on_results(rows, folder) for rows in (1000, 50_000)]
        lines = [measure(case, folder / "out.csv") for group in groups for case in group]
    common.print_table(["Command", "skewlab, ms", "Python, ms", "Speed-up"], lines)
