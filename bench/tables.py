"""Loading a data file, beside the fastest of pandas, Polars and SciPy, on one core.

Usage: python bench/tables.py [FOLDER] [CASE...]. Files already in FOLDER are used again.

skewlab's time is that of a `select` command that asks for more features than there are, less the
program's start: it finds the layout, reads and checks the file, hashes the table and stops. The
peer's is that of reading the file and making one matrix of it, in a Python that is already running.
"""

from common import measured, print_table, quickest, ratio, start_up, use_one_core  # isort: skip

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import polars
import pyarrow
from scipy.io import arff

# File name: rows, columns and decimals; no decimals stands for genotypes of 0, 1 and 2.
CASES = {
    "small.csv": (1_000, 30, 4),
    "long.csv": (100_000, 50, 4),
    "digits.csv": (100_000, 50, 17),
    "text.csv": (100_000, 50, 4),
    "german.csv": (100_000, 50, 4),
    "spaces.txt": (100_000, 50, 4),
    "long.csv.gz": (100_000, 50, 4),
    "genotypes.csv": (204, 7_500, 0),
    "wide.csv": (100, 50_000, 4),
    "long.arff": (10_000, 50, 4),
    "long.xlsx": (5_000, 50, 4),
    "long.parquet": (100_000, 50, 4),
    "wide.parquet": (204, 7_500, 4),
    "million.csv": (1_000_000, 50, 4),
}
DIALECTS: dict[str, dict[str, str]] = {
    "german.csv": {"sep": ";", "decimal": ","},
    "spaces.txt": {"sep": " "},
}


def make(path: Path) -> None:
    rows, columns, decimals = CASES[path.name]
    random = np.random.default_rng(1)
    size = (rows, columns)
    x = random.normal(size=size).round(decimals) if decimals else random.integers(0, 3, size)
    frame = pd.DataFrame(x, columns=[f"x{column}" for column in range(columns)])
    if path.name == "text.csv":
        for name in frame.columns[::2]:
            frame[name] = random.choice(["single", "married", "divorced", "unknown"], rows)
    frame = frame.assign(y=(random.random(rows) < 0.1).astype(int))
    if path.suffix == ".parquet":
        frame.to_parquet(path)
    elif path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    elif path.suffix == ".arff":
        header = "".join(f"@attribute {name} real\n" for name in frame.columns)
        path.write_text(f"@relation r\n{header}@data\n{frame.to_csv(index=False, header=False)}")
    else:
        frame.to_csv(path, index=False, **DIALECTS.get(path.name, {}))


def from_pandas(read: Callable[..., pd.DataFrame], path: Path, **options: str) -> None:
    frame = read(path, **options)
    for name in frame.select_dtypes("str").columns:
        frame[name] = frame[name].factorize(sort=True)[0]
    frame.to_numpy(dtype=float)


def from_polars(read: Callable[..., polars.DataFrame], path: Path, **options: object) -> None:
    codes = polars.col(polars.String).cast(polars.Categorical).to_physical()
    read(path, **options).with_columns(codes).to_numpy()


def peers(path: Path) -> dict[str, Callable[[], object]]:
    if path.suffix == ".parquet":
        return {
            "pandas": lambda: from_pandas(pd.read_parquet, path),
            "Polars": lambda: from_polars(polars.read_parquet, path),
        }
    if path.suffix == ".xlsx":
        return {"pandas": lambda: from_pandas(pd.read_excel, path, engine="calamine")}
    if path.suffix == ".arff":
        return {"SciPy": lambda: from_pandas(lambda it: pd.DataFrame(arff.loadarff(it)[0]), path)}
    dialect = DIALECTS.get(path.name, {})
    marks = {"separator": dialect.get("sep", ","), "decimal_comma": "decimal" in dialect}
    return {
        "pandas": lambda: from_pandas(pd.read_csv, path, **dialect),
        "PyArrow": lambda: from_pandas(pd.read_csv, path, engine="pyarrow", **dialect),
        "Polars": lambda: from_polars(polars.read_csv, path, **marks),
    }


def ours(path: Path) -> tuple[float, float]:
    """Seconds, and the peak memory in MB."""
    select = ["select", str(path), "--target", "y", "--method", "top(size=999999)"]
    return measured(*select, refusal="`size` is 999999")


def main(folder: Path, names: list[str]) -> None:
    use_one_core()
    pyarrow.set_cpu_count(1)
    lines: list[list[object]] = []
    for name in names:
        path, (rows, columns, _) = folder / name, CASES[name]
        if not path.exists():
            make(path)
        repeats = 1 if rows * columns > 1e7 else 3
        seconds, peak = min(ours(path) for _ in range(repeats))
        seconds -= start_up()
        times = {peer: quickest(load, repeats) for peer, load in peers(path).items()}
        fastest = min(times, key=times.__getitem__)
        over = [ratio(times[it] / seconds) if it in times else "" for it in ("pandas", fastest)]
        lines.append([name, f"{rows:,} x {columns:,}", 1000 * seconds, peak, *over, fastest])
    header = [
        "File",
        "Size",
        "skewlab, ms",
        "Peak MB",
        "Over pandas",
        "Over the fastest",
        "Which is",
    ]
    print_table(header, lines)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else temporary), sys.argv[2:] or list(CASES))
