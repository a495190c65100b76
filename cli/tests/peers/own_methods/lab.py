"""Runs studies of users' own methods. Needs $SKEWLAB, imbalanced-learn and Rscript."""

import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np
import pandas as pd

SKEWLAB = os.environ["SKEWLAB"]
ROOT = Path(__file__).resolve().parents[4]
EXAMPLES = ROOT / "examples"
DATA = "[[data]]\nkind = 'hypercube'\nn = 150\nfeatures = 5\ninformative = 3\nir = 4\n"


def python(call, more=""):
    return f"{{ kind = 'python', call = '{call}'{more and ', '}{more} }}"


def r(call, more=""):
    return python(call, more).replace("'python'", "'r'", 1)


def block(resampler="'none'", selector="'none'", model="'logit'"):
    return f"[[methods]]\nresampler = [{resampler}]\nselector = [{selector}]\nmodel = [{model}]\n"


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="own 'methods ")))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def study(self, methods, replicates=2, data=DATA):
        self.write("s.toml", f"replicates = {replicates}\n{data}{methods}")

    def start(self, *arguments, **environment):
        process = subprocess.Popen(
            [SKEWLAB, *arguments],
            cwd=self.folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        output = process.communicate(timeout=300)[0]
        self.assertEqual(process.returncode, status, output)
        return output

    def skewlab(self, *arguments, status=0, **environment):
        return self.finish(self.start(*arguments, **environment), status)

    def results(self, *arguments, out="out"):
        self.output = self.skewlab("run", "s.toml", "--out", out, "--threads", "2", *arguments)
        return pd.read_parquet(self.folder / out / "results.parquet")

    def good_results(self, *arguments, out="out"):
        rows = self.results(*arguments, out=out)
        self.assertEqual(list(rows.message[rows.status != "ok"]), [])
        return rows

    def refusal(self):
        """Why the study is refused, on one line."""
        return " ".join(self.skewlab("plan", "s.toml", status=2).replace("│", "").split())

    def table(self, **more):
        """Writes a table with a number, a category and a flag, and gives its `[[data]]` block."""
        rng = np.random.default_rng(1)
        y = np.arange(200) % 4 == 0
        columns = {
            "size": rng.normal(2.0 * y),
            "colour": rng.choice(["red", "green", "blue"], 200),
            "smoker": rng.choice(["no", "yes"], 200),
            "y": y.astype(int),
        }
        pd.DataFrame(columns | more).to_csv(self.folder / "table.csv", index=False)
        return "[[data]]\nkind = 'file'\npath = 'table.csv'\ntarget = 'y'\n"

    def install(self, version):
        code = f"__version__ = '{version}'\ndef f(x, y, seed): return x, y"
        self.write(f"{version}/site-packages/mine.py", code)
        return {"PYTHONPATH": str(self.folder / version / "site-packages")}

    def statuses(self, out):
        return set(pd.read_parquet(self.folder / out / "results.parquet").status)

    def digest(self, out):
        return self.skewlab("verify", out, "--sample", "0").split()[0]

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
