"""The time that `plan` estimates for examples, beside that of a real run on one thread.

Arguments such as `pclfs:1` name the examples and their replicates. Without any, it runs those that
take seconds. `isolet` and `genotypes` read their files from the folder $SKEWLAB_DATA.
"""

import os
import re
import shutil
import sys
import tempfile

import common

USUAL = (
    "quickstart:20 ranking:20 spectf:5 outliers:100 real-data:20 deep:2 "
    "own-method-python:30 own-method-r:30"
)


def measure(name: str, replicates: str) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        common.skewlab("init", name)
        if name in ("isolet", "genotypes"):
            shutil.copytree(os.environ["SKEWLAB_DATA"], "data", dirs_exist_ok=True)
        study = (f"{name}.toml", "--replicates", replicates)
        planning, plan = common.clock(lambda: common.skewlab("plan", *study))
        running, _ = common.clock(lambda: common.skewlab("run", *study, "--threads", "1"))
        os.chdir(common.ROOT)
    estimate = 3600 * float(re.findall(r"([\d.]+) core-hours", plan)[0])
    return [f"`{name}`", replicates, planning, estimate, running, estimate / running]


if __name__ == "__main__":
    header = ["Example", "Replicates", "`plan`, s", "Estimate, s", "Run, s", "Estimate / run"]
    common.print_table(header, [measure(*it.split(":")) for it in sys.argv[1:] or USUAL.split()])
