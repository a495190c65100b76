"""The time that `plan` estimates for examples, beside that of a real run on one thread.

Arguments such as `pclfs:1` name the examples and their replicates; without any, it runs them all.
"""

import os
import re
import sys
import tempfile

import common

USUAL = (
    "quickstart:20 pclfs:1 pclfs-published:1 ranking:10 spectf:10 outliers:100 real-data:10 "
    "own-method-python:200 own-method-r:200"
)


def measure(name: str, replicates: str) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        common.skewlab("init", name)
        study = (f"{name}.toml", "--replicates", replicates)
        planning, plan = common.clock(lambda: common.skewlab("plan", *study))
        running, _ = common.clock(lambda: common.skewlab("run", *study, "--threads", "1"))
        os.chdir(common.ROOT)
    estimate = 3600 * float(re.findall(r"([\d.]+) core-hours", plan)[0])
    return [name, replicates, planning, estimate, running, estimate / running]


if __name__ == "__main__":
    header = ["example", "replicates", "plan, s", "estimate, s", "run, s", "estimate / run"]
    common.print_table(header, [measure(*it.split(":")) for it in sys.argv[1:] or USUAL.split()])
