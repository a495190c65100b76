"""The time and memory of each method alone on wide data, on one core."""

from common import measured, print_table

# isort: split
import tempfile
from pathlib import Path

import pandas as pd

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


def study(rows: int, features: int, methods: str) -> str:
    data = f'kind = "hypercube", n = {rows}, features = {features}, informative = 50, ir = 3'
    return f"seed = 1\nreplicates = 1\ndata = {{ {data} }}\n[[methods]]\n{methods}"


def cost(text: str) -> str:
    """The seconds of the study's one row, and the peak memory of its process."""
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "study.toml"), Path(folder, "out")
        file.write_text(text)
        _, megabytes = measured("run", file, "--out", out, "--threads", "1")
        seconds = pd.read_parquet(out / "results.parquet").seconds.sum()
    return f"{seconds:.2g} s, {megabytes:.0f} MB"


def main() -> None:
    rows = []
    for stage, names in METHODS.items():
        for name in names:
            lines = f'{stage} = "{name}"' + ("" if stage == "model" else '\nmodel = "logit"')
            rows.append([name, *(cost(study(*shape, lines)) for shape in SHAPES)])
    print_table(["Method", *(f"{n} x {p:,}" for n, p in SHAPES)], rows)


if __name__ == "__main__":
    main()
