"""What a call to a user's Python or R method costs beyond the method's own time.

Each method gets 1,000 x 30 training rows and does next to nothing, so that the difference between
a study with it and the same study with a built-in method is the cost of the call.
"""

import tempfile
from pathlib import Path

import common
import pyarrow.parquet as pq

REPLICATES = 400
SOURCES = {
    "python": ("m.py", "def same(x, y, seed): return x, y\ndef rank(x, y, seed): return x[0]"),
    "r": ("m.R", "same <- function(x, y, seed) list(x, y)\nrank <- function(x, y, seed) x[1, ]"),
}


def milliseconds_a_row(resampler: str, ranking: str) -> float:
    """The mean of the rows' own times, which leave out the interpreter's start."""
    study = f"""
        replicates = {REPLICATES}
        data = {{ kind = "hypercube", n = 1334, features = 30, informative = 5, ir = 3 }}
        [[methods]]
        resampler = {resampler}
        selector = {{ kind = "top", ranking = {ranking} }}
    """
    with common.run_study(study) as (_, results):
        return 1000 * float(pq.read_table(results)["seconds"].to_numpy().mean())


def main() -> None:
    native = milliseconds_a_row('"none"', '"random"')
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for kind, (name, source) in SOURCES.items():
            path = Path(folder) / name
            path.write_text(source)
            same, rank = (f'{{ kind = "{kind}", call = "{path}:{it}" }}' for it in ("same", "rank"))
            costs = milliseconds_a_row(same, '"random"'), milliseconds_a_row('"none"', rank)
            rows.append([kind, *(cost - native for cost in costs)])
    common.print_table(["language", "ms a resampler's call", "ms a ranking's call"], rows)


if __name__ == "__main__":
    main()
