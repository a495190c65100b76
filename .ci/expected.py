"""Holds the means of whole studies to reference means, within 4 combined standard errors.

The references in expected/ come from scikit-learn, imbalanced-learn and LightGBM, each with its
Monte Carlo standard error and its number of replicates. $SKEWLAB is the binary.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

HERE = Path(__file__).resolve().parent
SPECTF = HERE.parent / "examples" / "data" / "spectf.csv"
CUBE = 'kind = "hypercube"\nfeatures = 30\n'
SCENARIOS = {
    "logit-n1000-ir1": CUBE + "informative = 10\nn = 1000\nir = 1",
    "logit-n200-ir9": CUBE + "informative = 10\nn = 200\nir = 9",
    "models-n1000-ir9": CUBE + "informative = 10\nn = 1000\nir = 9",
    "ranking-n200": CUBE + "informative = [1, 2, 10, 20]\nn = 200\nir = [1, 9]",
    "spectf": f'kind = "file"\npath = "{SPECTF}"\ntarget = "class"',
    "outliers": 'kind = "outliers"\n[evaluation]\nfolds = 5\naverage = "folds"',
}
STAGES = ["resampler", "selector", "model"]


def method(label: str) -> str:
    """The TOML of the method that a reference calls `label`."""
    if label == "pclfs@test":
        return f'{{ kind = "pclfs", choose_on = "test", name = "{label}" }}'
    if label.startswith("top-"):
        return f'{{ kind = "top", ranking = "{label[4:]}", name = "{label}" }}'
    return f'"{label}"'


def run(scenario: str, reference: pd.DataFrame) -> pd.DataFrame:
    text = f"seed = 1\nreplicates = {reference.replicates.max()}\n[[data]]\n{scenario}\n"
    for pipeline in reference[STAGES].drop_duplicates().to_dict("records"):
        text += "[[methods]]\n" + "".join(f"{k} = {method(v)}\n" for k, v in pipeline.items())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.toml").write_text(text)
        command = [os.environ["SKEWLAB"], "run", "study.toml", "--out", "out"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return pd.read_parquet(Path(folder, "out", "results.parquet"))


def main() -> int:
    passed = failed = 0
    for name, scenario in SCENARIOS.items():
        reference = pd.read_csv(HERE / "expected" / f"{name}.csv")
        if "ranking" in reference:
            selector = "top-" + reference.ranking
            reference = reference.assign(
                resampler="none", selector=selector, model="none", metric="rank_rate"
            )
        keys = [key for key in [*STAGES, "ir", "informative"] if key in reference]
        cells, worst = run(scenario, reference).groupby(keys), 0.0
        for row in reference.to_dict("records"):
            values = cells.get_group(tuple(row[key] for key in keys))[row["metric"]]
            gap, error = values.mean() - row["mean"], (values.sem() ** 2 + row["mcse"] ** 2) ** 0.5
            worst = max(worst, abs(gap) / error if error else 0.0)
            if abs(gap) <= 4 * error and values.notna().all():
                passed += 1
            else:
                failed += 1
                print(f"{name}: {row} but ours is {values.mean():.4f} ({values.sem():.4f})")
        print(f"{name}: {len(reference)} means, the farthest by {worst:.1f} standard errors")
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
