"""Holds `plan`'s estimate of memory to between one and three times the peak of a real run.

$SKEWLAB is the binary. Arguments name the studies to run; without any, it runs them all.
"""

import math
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Case:
    data: str
    methods: str
    evaluation: str = ""
    replicates: int = 1
    threads: int = 1
    # A run that would take minutes is stopped once it has long been at its usual size.
    seconds: int = 300
    # A peak that the manual promises to stay under.
    most_megabytes: float = math.inf


def cube(rows: int, features: int, more: str = "informative = 3, ir = 3") -> str:
    return f'kind = "hypercube", n = {rows}, features = {features}, {more}'


STUMP = 'model = { kind = "tree", max_depth = 1 }'
STUMP_PATHS = (
    f'resampler = ["none", "random-over"], selector = {{ kind = "rfe", step = 10 }}, {STUMP}'
)
FILE = 'kind = "file", target = "y", path = '
CASES = {
    "small": Case(cube(200, 10), 'model = "logit"'),
    "many folds": Case(
        cube(300_000, 2, "informative = 2, ir = 3"), STUMP, "folds = 1000", seconds=8
    ),
    "many stumps": Case(
        cube(100_000, 4), 'model = { kind = "forest", n_estimators = 8000, max_depth = 1 }'
    ),
    "many scenarios": Case(
        'kind = "hypercube", n = { from = 40, to = 139 }, features = 10, ir = 3, '
        "informative = { from = 1, to = 10 }, separation = { from = 1, to = 100 }",
        'model = "logit"',
    ),
    "many rows of results": Case(
        cube(40, 3), 'model = { kind = "knn", k = { from = 1, to = 20 } }', replicates=5000
    ),
    "deep forest": Case(
        cube(60_000, 4, "informative = 1, separation = 0.1"),
        'model = { kind = "forest", n_estimators = 300 }',
    ),
    "wide path": Case(
        cube(200, 20_000), 'resampler = "smote", selector = "pclfs", model = "logit"'
    ),
    "wide boost": Case(cube(1000, 4000), 'model = { kind = "boost", n_estimators = 5 }'),
    "tall path": Case(
        cube(60_000, 20, "informative = 3, ir = 9"),
        'resampler = "smote", selector = { kind = "rfe", step = 7 }, model = '
        '[{ kind = "tree", max_depth = 4 }, { kind = "boost", n_estimators = 5 }, "logit"]',
    ),
    "large test sample": Case(cube(500, 10), 'model = "logit"', "test_n = 4_000_000"),
    "100,000 test rows": Case(
        cube(2500, 24),
        'resampler = ["none", "smote"], model = ["logit", "forest", "boost", "knn", '
        '{ kind = "knn", k = 200 }]',
        "test_n = 100_000",
        most_megabytes=200,
    ),
    "100,000 wide test rows": Case(
        cube(500, 300), 'model = ["logit", "forest"]', "test_n = 100_000", most_megabytes=200
    ),
    "10,000 candidates": Case(
        cube(20_000, 4),
        'model = { kind = "tree", tune = { max_depth = { from = 1, to = 20 }, '
        "min_samples_split = { from = 2, to = 501 } } }",
    ),
    "tuned forest": Case(
        cube(30_000, 4, "informative = 1, separation = 0.1"),
        'model = { kind = "forest", tune = { n_estimators = [5, 150], max_depth = [2, 99] } }',
        "inner_folds = 2",
    ),
    "tuned reducer and resampler": Case(
        cube(20_000, 20, "informative = 3, ir = 9"),
        'reducer = { kind = "pca", tune = { components = [2, 10, 20] } }, '
        'resampler = { kind = "smote", tune = { k = [1, 3, 5, 9] } }, model = "logit"',
    ),
    "tuned on resampled rows": Case(
        cube(50_000, 20, "informative = 3, ir = 99"),
        'resampler = "random-over", validate_on = "resampled", '
        'model = { kind = "logit", tune = { c = [0.1, 1, 10] } }',
        "inner_folds = 10",
    ),
    "large file": Case(FILE + '"numbers.csv"', 'model = "logit"'),
    "part of a large file": Case(FILE + '"numbers.csv", n = 500', 'model = "logit"'),
    "many levels": Case(FILE + '"levels.csv"', STUMP),
    "oversamplers": Case(
        cube(200_000, 40, "informative = 3, ir = 99"),
        'resampler = ["random-over", "smote", "adasyn", "dirichlet-extsmote", "bgmm-smote"], '
        'model = "logit"',
    ),
    "undersampler": Case(
        cube(500_000, 30, "informative = 3, ir = 99"), 'resampler = "random-under", model = "boost"'
    ),
    "svm-smote": Case(cube(20_000, 10), 'resampler = "svm-smote", model = "svm-linear"'),
    "knn": Case(cube(100_000, 3), 'model = { kind = "knn", k = 200 }'),
    "pca": Case(cube(2000, 6000), 'reducer = { kind = "pca", components = 5 }, model = "logit"'),
    "autoencoder": Case(
        cube(400, 20_000), 'reducer = { kind = "autoencoder", epochs = 1 }, model = "logit"'
    ),
    "16 threads, large jobs": Case(
        cube(30_000, 30), f'resampler = "random-over", {STUMP}', replicates=32, threads=16
    ),
    "16 threads, folds": Case(
        cube(10_000, 20),
        STUMP_PATHS,
        "folds = 4",
        replicates=16,
        threads=16,
    ),
    "4 threads, folds": Case(
        cube(20_000, 20),
        STUMP_PATHS,
        "folds = 4",
        replicates=4,
        threads=4,
    ),
    "16 threads, tuned": Case(
        cube(10_000, 20),
        'resampler = { kind = "smote", tune = { k = [3, 5] } }, model = '
        '{ kind = "boost", tune = { n_estimators = [2, 4], num_leaves = [4, 31] } }',
        replicates=16,
        threads=16,
    ),
    "16 threads, one job": Case(cube(300_000, 30), STUMP, threads=16),
    "64 threads, small jobs": Case(
        cube(200, 10), 'selector = "rfe", model = ["logit", "tree"]', replicates=256, threads=64
    ),
}


def write_tables(folder: Path) -> None:
    draw = random.Random(0)
    rows = [",".join(f"{draw.gauss():.4f}" for _ in range(50)) for _ in range(5000)]
    with (folder / "numbers.csv").open("w") as file:
        print(*(f"x{column}" for column in range(51)), "y", sep=",", file=file)
        for _ in range(200_000):
            print(f"{draw.random():.9f},{draw.choice(rows)},{int(draw.random() < 0.2)}", file=file)
    with (folder / "levels.csv").open("w") as file:
        print("x,town,y", file=file)
        for _ in range(20_000):
            print(f"{draw.random()},t{draw.randrange(600)},{int(draw.random() < 0.2)}", file=file)


def estimate(study: Path, threads: int) -> int:
    """The megabytes that `plan` gives."""
    command = [os.environ["SKEWLAB"], "plan", str(study), f"--threads={threads}"]
    plan = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    return int(re.findall(r"which is (\d+) MB", plan)[0])


def peak(study: Path, case: Case) -> float:
    """The most resident megabytes of a run."""
    out = study.with_suffix("")
    command = [
        os.environ["SKEWLAB"],
        "run",
        str(study),
        f"--out={out}",
        f"--threads={case.threads}",
    ]
    with tempfile.TemporaryFile("w+") as said:
        run = subprocess.Popen(command, stdout=said, stderr=said)
        timer = threading.Timer(case.seconds, run.terminate)
        timer.start()
        _, status, usage = os.wait4(run.pid, 0)
        timer.cancel()
        said.seek(0)
        text = said.read()
    # Status 3 is that of a run that was stopped.
    if os.waitstatus_to_exitcode(status) not in (0, 3) or " failed:" in text:
        sys.exit(text)
    return usage.ru_maxrss * 1024 / 1e6


def measure(name: str, folder: Path) -> tuple[int, float]:
    """The estimate and the peak."""
    case, study = CASES[name], folder / f"{name}.toml"
    study.write_text(
        f"replicates = {case.replicates}\ndata = [{{ {case.data} }}]\n"
        f"methods = [{{ {case.methods} }}]\n[evaluation]\n{case.evaluation}"
    )
    planned, used = estimate(study, case.threads), peak(study, case)
    # The estimate is for the worst order of many threads, which one run may be far from.
    for _ in range(3):
        if case.threads > 1 and planned > 3 * used:
            shutil.rmtree(study.with_suffix(""))
            used = max(used, peak(study, case))
    return planned, used


def main() -> None:
    names, missed = sys.argv[1:] or list(CASES), []
    print("| Study | Threads | Peak, MB | Estimate, MB | Estimate / peak |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        write_tables(Path(folder))
        measured = pool.map(lambda name: measure(name, Path(folder)), names)
        for name, (planned, used) in zip(names, measured, strict=True):
            figures = f"{CASES[name].threads} | {used:.0f} | {planned} | {planned / used:.1f}"
            print(f"| {name} | {figures} |", flush=True)
            if not used <= planned <= 3 * used or used > CASES[name].most_megabytes:
                missed.append(name)
    if missed:
        sys.exit(f"The peak is over its limit, or the estimate is not 1 to 3 times it: {missed}")


if __name__ == "__main__":
    main()
