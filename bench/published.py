"""Sets our medians beside those of two published studies of class imbalance corrections.

    python bench/published.py FOLDER OUT [PART=REPLICATES ...]

FOLDER holds the authors' scenarios and medians as CSV. OUT keeps our results, so that a later call
with more replicates goes on from them. PART=0 only reads what is there.
"""

import resource
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from typing import Any

from common import print_table, skewlab

# isort: split
import numpy as np
import pandas as pd

THEIR_REPLICATES = 2000
THEIR_TEST_ROWS = 100_000
# Each of our replicates has its own test rows, so fewer of them add noise but no shift.
OUR_TEST_ROWS = 10_000

METRICS = {
    "goorbergh": {
        "roc_auc": "c_statistic",
        "calibration_intercept": "cal_intercept",
        "calibration_slope": "cal_slope",
        "recall": "sensitivity",
        "specificity": "specificity",
    },
    "carriero": {
        "roc_auc": "auc",
        "brier": "brier",
        "calibration_intercept": "cal_intercept",
        "calibration_slope": "cal_slope",
    },
}
PENALTIES = [float(f"{10 ** (step / 4):.2g}") for step in range(-20, 7)] + [1e12]
TUNED = 'criterion = "log_loss"\nvalidate_on = "resampled"'


@dataclass
class Part:
    """One model of one study."""

    study: str
    their_model: str
    model: str
    replicates: int
    scenarios: tuple[int, ...] = ()
    inner_folds: int = 5
    recalibrated: bool = False


PARTS = {
    "carriero-logit": Part(
        "carriero", "logistic_regression", '{ kind = "logit", penalty = "none" }', 2000
    ),
    "goorbergh-logit": Part(
        "goorbergh", "logit_ml", '{ kind = "logit", penalty = "none" }', 2000, recalibrated=True
    ),
    "goorbergh-ridge": Part(
        "goorbergh",
        "logit_ridge_cv",
        f'{{ kind = "logit", tune = {{ c = {PENALTIES} }} }}',
        2000,
        inner_folds=10,
    ),
    "goorbergh-forest": Part(
        "goorbergh", "random_forest", '{ kind = "forest", n_estimators = 500 }', 100, (1, 11, 21)
    ),
    "carriero-forest": Part(
        "carriero",
        "random_forest",
        '{ kind = "forest", n_estimators = 500, tune = { max_features = { from = 1, to = 8 }, '
        "min_samples_split = { from = 2, to = 11 } } }",
        100,
        (1, 2, 5),
    ),
}


def data_block(part: Part, scenario: Any) -> str:
    size = (
        f'name = "s{scenario.scenario}"\nn = {scenario.n_train}\nfeatures = {scenario.predictors}'
    )
    if part.study == "goorbergh":
        law = f'kind = "logistic"\nintercept = {scenario.intercept}\nbeta = {scenario.beta}'
    else:
        law = (
            f'kind = "gaussians"\nprevalence = {scenario.event_fraction}\n'
            f"shift = {scenario.delta_mu}\nvariance_ratio = 0.7\ncorrelation = 0.2\n"
            f"correlated = {scenario.correlated_block}"
        )
    return f"[[data]]\n{size}\n{law}\n"


def whole_multiple_ratio(scenario: Any) -> float:
    """The median ratio of Goorbergh's SMOTE, which adds whole multiples of the minority."""
    draws = np.random.default_rng(0)
    events = draws.binomial(scenario.n_train, scenario.train_prevalence_mean, 10_000)
    odds = (scenario.n_train - events) / events
    return round(float(np.median(np.floor(odds) / odds)), 3)


def methods(part: Part, scenario: Any) -> str:
    """The corrections, under the authors' names."""
    fraction = scenario.event_fraction
    ratio = whole_multiple_ratio(scenario) if part.study == "goorbergh" else 1
    corrections = (
        '[{ kind = "random-under", name = "RUS" }, { kind = "random-over", name = "ROS" }, '
        f'{{ kind = "smote", name = "SMOTE", ratio = {ratio} }}]'
    )
    block = f"[[methods]]\nmodel = {part.model}\n"
    blocks = [f"{block}{TUNED}\n"]
    # At a fraction of 0.5, many of Carriero's corrections failed and fell back.
    if fraction < 0.5:
        blocks.append(f"{block}{TUNED}\nresampler = {corrections}\n")
    if part.study == "goorbergh":
        # Their moved threshold is the nominal fraction, and not the share in the training rows.
        blocks.append(f"{block}{TUNED}\nthreshold = {fraction}\n")
    if part.recalibrated:
        refitted = 'calibration = { kind = "intercept", in_sample = true }'
        blocks.append(f"{block}{refitted}\nresampler = {corrections}\n")
    return "".join(blocks)


def study_text(part: Part, scenario: Any) -> str:
    size = f"test_n = {OUR_TEST_ROWS}" if part.study == "goorbergh" else "test_times = 10"
    evaluation = (
        f"[evaluation]\n{size}\ninner_folds = {part.inner_folds}\n"
        'metrics = ["calibration_intercept", "calibration_slope", "specificity"]\n'
    )
    return f"seed = 1\n{data_block(part, scenario)}{evaluation}{methods(part, scenario)}"


def their_correction(part: Part, resampler: str, calibration: str, threshold: str) -> str:
    if resampler != "none":
        return resampler + ("_recal" if calibration != "none" else "")
    if part.study == "carriero":
        return "none"
    return "unadjusted" if threshold == "default" else "threshold_move"


def test_set_error(metric: str, value: float, fraction: float) -> float:
    """The standard error of Goorbergh's one test set, which shifts all of a scenario's medians."""
    events, others = THEIR_TEST_ROWS * fraction, THEIR_TEST_ROWS * (1 - fraction)
    log_odds = 1.1 * sqrt(1 / events + 1 / others)
    share = sqrt(max(value * (1 - value), 0))
    return {
        "roc_auc": max(0.002, 0.25 / sqrt(events)),
        "calibration_intercept": log_odds,
        "calibration_slope": log_odds * abs(value),
        "recall": share / sqrt(events),
        "specificity": share / sqrt(others),
    }[metric]


def compare(part: Part, rows: pd.DataFrame, published: pd.DataFrame) -> Iterator[list[Any]]:
    """For each cell and metric: its names, both medians, and their gap in standard errors."""
    indexed = published[published.model == part.their_model].set_index(["scenario", "correction"])
    for (data, *stages), cell in rows.groupby(["data", "resampler", "calibration", "threshold"]):
        scenario, correction = int(str(data)[1:]), their_correction(part, *map(str, stages))
        theirs: Any = indexed.loc[(scenario, correction)]
        for metric, name in METRICS[part.study].items():
            values, median = cell[metric].dropna(), theirs[f"{name}_median"]
            spreads = [
                (values.quantile(0.75) - values.quantile(0.25)) / sqrt(len(values)),
                (theirs[f"{name}_q75"] - theirs[f"{name}_q25"]) / sqrt(THEIR_REPLICATES),
            ]
            errors = [0.93 * spread for spread in spreads]
            if part.study == "goorbergh":
                errors.append(test_set_error(metric, median, theirs.event_fraction))
            gap = (values.median() - median) / max(sqrt(sum(it * it for it in errors)), 1e-5)
            yield [scenario, correction, metric, float(values.median()), float(median), float(gap)]


def run(study: Path, out: Path, replicates: int) -> None:
    """Adds the CPU seconds to a file beside the study."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    skewlab("run", study, "--out", out, "--replicates", str(replicates))
    with study.with_suffix(".seconds").open("a") as log:
        print(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, file=log)


def main() -> None:
    folder, out = Path(sys.argv[1]), Path(sys.argv[2])
    asked = {name: int(count) for name, count in (word.split("=") for word in sys.argv[3:])}
    out.mkdir(parents=True, exist_ok=True)
    for name, replicates in (asked or {k: it.replicates for k, it in PARTS.items()}).items():
        part = PARTS[name]
        published = pd.read_csv(folder / f"{part.study}-results.csv")
        scenarios = pd.read_csv(folder / f"{part.study}-scenarios.csv")
        scenarios = scenarios[scenarios.scenario.isin(part.scenarios or published.scenario)]
        frames = []
        for scenario in scenarios.itertuples():
            results = out / f"{name}-{scenario.scenario!s}"
            study = results.with_suffix(".toml")
            study.write_text(study_text(part, scenario))
            if replicates:
                run(study, results, replicates)
            frames.append(pd.read_parquet(results / "results.parquet"))
        rows = pd.concat(frames)
        medians = list(compare(part, rows, published))
        pd.DataFrame(medians).to_csv(out / f"{name}.csv", index=False, header=False)
        differing = [line for line in medians if not abs(line[-1]) <= 4]
        logs = out.glob(f"{name}-*.seconds")
        seconds = sum(float(line) for log in logs for line in log.read_text().split())
        fewest = min(frame.replicate.max() for frame in frames) + 1
        print(
            f"\n{name}: {len(medians) - len(differing)} of {len(medians)} medians within 4 "
            f"standard errors, over at least {fewest} replicates; "
            f"{(rows.status != 'ok').sum()} rows failed; {seconds:.0f} CPU s"
        )
        print_table(["Scenario", "Correction", "Metric", "Ours", "Theirs", "Errors"], differing)


if __name__ == "__main__":
    main()
