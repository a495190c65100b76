"""The cost of scheduling and storing, on loopback.

cargo build --release --bins --examples
python bench/cluster.py [overhead] [throughput] [crowd] [large] [shards]
"""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from common import BINARY, clock, measured, print_table, skewlab

Figures = list[tuple[str, object]]

USUAL = """
seed = 1
replicates = {replicates}
[[data]]
kind = "hypercube"
n = 200
features = 20
informative = [5, 10]
ir = "70:30"
[[methods]]
resampler = "smote"
selector = ["rfe", "pclfs"]
model = ["logit", "tree", "forest"]
"""

TRIVIAL = """
seed = 1
replicates = {replicates}
[[data]]
kind = "hypercube"
n = {n}
features = 2
informative = 1
[[methods]]
selector = {{ kind = "top", ranking = "random", size = {sizes} }}
"""


def trivial(replicates: int) -> str:
    """A study of one-row jobs that take microseconds."""
    return TRIVIAL.format(replicates=replicates, n=8, sizes=1)


@contextmanager
def started(*command: str | Path) -> Iterator[subprocess.Popen[bytes]]:
    """A process in the background, which is stopped if it outlives the block."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def write_study(folder: Path, text: str) -> Path:
    (folder / "study.toml").write_text(text)
    return folder / "study.toml"


def served(study: Path, out: Path) -> float:
    """Wall seconds of a coordinator with one worker of one thread, up to results.parquet."""
    with started(BINARY, "work", out / "join.toml", "--threads", "1"):
        return measured("serve", study, "--out", out, "--threads", "0")[0]


def digest(out: Path) -> str:
    return skewlab("verify", out, "--sample", "0")


def overhead(folder: Path) -> Figures:
    study = write_study(folder, USUAL.format(replicates=20))
    local, remote = [], []
    for turn in range(2):
        local.append(measured("run", study, "--out", folder / f"local{turn}", "--threads", "1")[0])
        remote.append(served(study, folder / f"remote{turn}"))
    assert digest(folder / "local0") == digest(folder / "remote0")
    return [
        ("local run, s", min(local)),
        ("one gRPC worker, s", min(remote)),
        ("overhead, %", 100 * (min(remote) / min(local) - 1)),
    ]


def nothing(number: int) -> int:
    return number


def throughput(folder: Path) -> Figures:
    from distributed import Client, LocalCluster

    jobs, tasks = 300_000, 10_000
    seconds = served(write_study(folder, trivial(jobs)), folder / "out")
    settings = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        dask_seconds, _ = clock(lambda: client.gather(client.map(nothing, range(tasks))))
    return [
        ("trivial jobs/s, with start-up, durable writes and publishing", round(jobs / seconds)),
        ("Dask tasks/s, on a running cluster, in memory", round(tasks / dask_seconds)),
    ]


def crowd(folder: Path) -> Figures:
    workers, out = 2000, folder / "out"
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    study = write_study(folder, trivial(1_000_000))
    with started(BINARY, "serve", study, "--out", out, "--threads", "0") as serve:
        while not (out / "join.toml").exists():
            time.sleep(0.05)
        with started(BINARY.parent / "examples" / "crowd", out / "join.toml", str(workers)):
            time.sleep(20)
            status = json.loads(skewlab("status", out, "--json"))
            memory = Path(f"/proc/{serve.pid}/status").read_text().split("VmHWM:")[1].split()[0]
    working = sum(worker["rows"] > 0 for worker in status["workers"])
    return [("connected workers at work", working), ("coordinator, MB", int(memory) // 1000)]


def count_files(out: Path) -> int:
    return sum(len(files) for _, _, files in os.walk(out))


def large(folder: Path) -> Figures:
    """10,000,000 rows. The directory is kept in $SKEWLAB_LARGE, if that is set."""
    out = Path(os.environ.get("SKEWLAB_LARGE", folder / "out"))
    up_to_ten = "{ from = 1, to = 10 }"
    text = TRIVIAL.format(replicates=100_000, n="{ from = 8, to = 17 }", sizes=up_to_ten)
    study = write_study(folder, text.replace("features = 2", "features = 10"))
    figures: Figures = []
    for name, arguments in [
        ("first run", ("run", study, "--out", out)),
        ("status", ("status", out)),
        ("resume", ("run", study, "--out", out)),
    ]:
        seconds, megabytes = measured(*arguments)
        figures += [(f"10,000,000 rows: {name}, s", seconds), (f"{name}, MB", round(megabytes))]
    return [*figures, ("files", count_files(out))]


def shards(folder: Path) -> Figures:
    """100 shards write to one directory, and a third of them are killed and started again."""
    count, out, luck = 100, folder / "out", random.Random(1)
    study = write_study(folder, USUAL.format(replicates=1500).replace(', "forest"', ""))

    def start(index: int) -> subprocess.Popen[bytes]:
        command: list[str | Path] = [BINARY, "run", study, "--out", out, "--threads", "1"]
        quiet = subprocess.DEVNULL
        return subprocess.Popen([*command, f"--shard={index}/{count}"], stdout=quiet, stderr=quiet)

    running = [start(index) for index in range(count)]
    victims, killed, most_files = luck.sample(range(count), count // 3), 0, 0
    while any(process.poll() is None for process in running):
        time.sleep(0.05)
        most_files = max(most_files, count_files(out))
        if victims and running[index := victims.pop()].poll() is None:
            running[index].kill()
            running[index].wait()
            running[index], killed = start(index), killed + 1
    assert all(process.returncode == 0 for process in running)
    skewlab("run", study, "--out", folder / "alone")
    assert (out / "results.parquet").exists() and digest(out) == digest(folder / "alone")
    return [("shards killed, with an equal digest", killed), ("most files at once", most_files)]


PARTS: list[Callable[[Path], Figures]] = [overhead, throughput, crowd, large, shards]


def main() -> None:
    figures: Figures = []
    for part in PARTS:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as folder:
                figures += part(Path(folder))
    print_table(["Measure", "Figure"], figures)


if __name__ == "__main__":
    main()
