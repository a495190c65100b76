"""What the benchmarks share: the binary, one-core timing and the printed table.

Import this before numpy, so that the peers' thread pools start with one thread.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

for variable in (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "POLARS_MAX_THREADS",
):
    os.environ[variable] = "1"

T = TypeVar("T")

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("SKEWLAB", ROOT / "target" / "release" / "skewlab"))


def clock(work: Callable[[], T]) -> tuple[float, T]:
    """Wall seconds of one call, and its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def quickest(work: Callable[[], object], repeats: int) -> float:
    """The least wall seconds of some calls."""
    return min(clock(work)[0] for _ in range(repeats))


def use_one_core() -> None:
    """Holds this process and its children to one core, for commands without `--threads`."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def start_up() -> float:
    """The seconds that the binary takes to do nothing, as `measured` times it."""
    return min(measured("--version")[0] for _ in range(10))


def skewlab(*arguments: str | Path) -> str:
    """Runs the binary and gives its stdout."""
    done = subprocess.run([BINARY, *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"skewlab exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def measured(*arguments: str | Path, refusal: str = "") -> tuple[float, float]:
    """Wall seconds and peak megabytes of a command that succeeds, or ends with `refusal`."""
    # GNU time, since a child's peak would start from the memory of this process.
    command: list[str | Path] = ["/usr/bin/time", "-f%M", BINARY, *arguments]
    seconds, done = clock(lambda: subprocess.run(command, capture_output=True, text=True))
    assert refusal in done.stderr if refusal else done.returncode == 0, done.stderr
    return seconds, int(done.stderr.split()[-1]) * 1024 / 1e6


@contextmanager
def run_study(text: str, threads: int = 1) -> Iterator[tuple[float, Path]]:
    """Runs a study from start to finish; gives its wall seconds and its results.parquet."""
    with tempfile.TemporaryDirectory() as folder:
        study, out = Path(folder) / "study.toml", Path(folder) / "out"
        study.write_text(text)
        arguments: tuple[str | Path, ...] = ("run", study, "--out", out, "--threads", str(threads))
        seconds, _ = clock(lambda: skewlab(*arguments))
        yield seconds, out / "results.parquet"


def rounded(value: float, digits: int) -> str:
    """To significant digits, without an exponent."""
    return f"{float(f'{value:.{digits}g}'):,.12g}"


def ratio(value: float) -> str:
    """A speed-up, rounded down, and in bold if it is under the goal of 2."""
    text = f"{int(10 * value) / 10}x" if value < 10 else f"{int(value)}x"
    return f"**{text}**" if value < 2 else text


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints a Markdown table, with floats to three significant digits."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (rounded(cell, 3) if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
