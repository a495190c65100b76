"""What a method's rows depend on, and when they are recomputed."""

import shutil

import pandas as pd
from lab import ROOT, Case, block, python

RELEASED = ROOT / "cli/tests/fixtures/own-methods-0.1"


class Identity(Case):
    def test_editing_a_file_recomputes_its_method_alone(self):
        self.write("a.py", "from lib.helper import f")
        self.write("lib/helper.py", "def f(x, y, seed): return x, y")
        self.write("b.py", "def f(x, y, seed): return x, y")
        methods = ["'smote'", python("a.py:f", "files = ['lib/*']"), python("b.py:f")]
        self.study(block(", ".join(methods)))
        self.good_results()
        for edited in ("lib/helper.py", "b.py"):
            self.write(edited, "def f(x, y, seed): return x[1:], y[1:]")
            self.good_results()
            self.assertIn("4 done, 2 to compute", self.output)

    def test_a_shard_with_another_version_is_refused(self):
        self.study(block(python("mine:f")))
        old, new = self.install("1"), self.install("2")
        self.skewlab("run", "s.toml", "--out", "out", "--shard", "0/2", **old)
        refusal = self.skewlab("run", "out", "--shard", "1/2", status=1, **new)
        self.assertIn("started with mine 1, and this machine has mine 2", refusal)
        self.assertIn("0 done, 2 to compute", self.skewlab("run", "s.toml", "--out", "out", **new))

    def test_verify_names_a_method_that_is_not_deterministic(self):
        self.write("m.py", UNSEEDED)
        self.study(block(f"'none', {python('m.py:seeded')}, {python('m.py:unseeded')}"), 10)
        self.good_results()
        report = self.skewlab("verify", "out", "--sample", "1", "--run-code", status=1)
        self.assertIn("`m.py:unseeded` is not deterministic", report)
        self.assertNotIn("m.py:seeded", report)

    def test_reading_results_runs_no_code(self):
        self.write(
            "m.py", "import os\nopen(os.environ['MARK'], 'w')\nf = lambda x, y, seed: (x, y)"
        )
        self.study(block(f"'none', {python('m.py:f')}"))
        self.skewlab("run", "s.toml", "--out", "out", MARK=str(self.folder / "ran"))
        for command in (
            ["status"],
            ["export", "-o", "e.csv"],
            ["summary"],
            ["compare"],
            ["report"],
        ):
            self.skewlab(command[0], "out", *command[1:], MARK=str(self.folder / "read"))
        self.assertEqual([(self.folder / it).exists() for it in ("ran", "read")], [True, False])

    def test_a_generator_keeps_its_data_under_another_file_name(self):
        found, code = [], (RELEASED / "m.py").read_text()
        for place, files in [("a.py", []), ("lib/b.py", []), ("c", ["c.py"])]:
            self.write(files[0] if files else place, f"# {place}\n{code}")
            self.study(block(), data=f"data = {python(f'{place}:draw', f'files = {files}')}\n")
            found.append(list(self.good_results().brier))
        self.assertEqual(found, [found[0]] * 3)
        self.assertNotEqual(*found[0])

    def test_no_row_of_release_0_1_is_recomputed_under_its_key(self):
        """That release seeded a generator by its file's name, and could mix up replies."""
        shutil.copytree(RELEASED, self.folder, dirs_exist_ok=True)
        old = pd.read_parquet(self.folder / "out/results.parquet")
        self.assertIn("m.py:draw", self.skewlab("summary", "out"))
        self.assertIn("generator python", self.skewlab("verify", "out", "--run-code"))
        self.assertIn(
            "cannot recompute", self.skewlab("replay", "out", "--row", "4", "--run-code", status=1)
        )
        new = self.good_results()
        self.assertIn("2 done, 6 to compute", self.output)
        is_own = (old.data != "hypercube") | (old.resampler != "none")
        has_new_key = (old.scenario_id != new.scenario_id) | (old.pipeline_id != new.pipeline_id)
        self.assertEqual(list(has_new_key), list(is_own))


UNSEEDED = """
import numpy as np
def seeded(x, y, seed): return x + np.random.rand(*x.shape), y
def unseeded(x, y, seed): return x + np.random.default_rng().random(x.shape), y
"""
