"""Every snippet of the manual's page on own methods runs, on a table with categories too."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
from lab import DATA, ROOT, Case, block, python, r

PAGE = (ROOT / "docs/own-methods.md").read_text()
SNIPPETS = re.findall(r"^```(\w*)\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)
TWO_SOURCES = DATA + "[[data]]\nkind = 'file'\npath = 'table.csv'\ntarget = 'y'\n"


def snippets(language):
    return [text for found, text in SNIPPETS if found == language]


class Manual(Case):
    def setUp(self):
        super().setUp()
        rng = np.random.default_rng(1)
        y = np.arange(200) % 4 == 0
        columns = {
            "size": rng.normal(2.0 * y),
            "colour": rng.choice(["red", "green", "blue"], 200),
            "smoker": rng.choice(["no", "yes"], 200),
            "y": y.astype(int),
        }
        pd.DataFrame(columns).to_csv(self.folder / "table.csv", index=False)
        self.write("my_method.py", snippets("python")[0])

    def check(self, methods):
        self.study(methods, 1, TWO_SOURCES)
        rows = self.good_results()
        self.assertEqual(rows.data.nunique(), 2)
        self.assertGreater(rows.roc_auc.min(), 0.6, methods)

    def test_each_snippet_is_in_a_language_that_is_run_here(self):
        self.assertEqual({language for language, _ in SNIPPETS}, {"sh", "python", "r", "toml"})
        self.assertEqual(2 * len(SNIPPETS), PAGE.count("```"))

    def test_the_commands_run(self):
        (self.folder / "my_method.py").unlink()
        for script in snippets("sh"):
            script = f'skewlab() {{ "$SKEWLAB" "$@"; }}\n{script}'
            done = subprocess.run(
                ["sh", "-ec", script], cwd=self.folder, capture_output=True, text=True
            )
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertNotIn("failed", done.stderr)

    def test_the_functions_run_as_the_stages_that_they_are_named_for(self):
        for language, kind, file in [("python", python, "m.py"), ("r", r, "m.R")]:
            for code in snippets(language):
                self.write(file, code)
                name = re.search(r"^(?:def )?(\w+)(?:\(| <- function)", code, re.MULTILINE)[1]
                method = kind(f"{file}:{name}")
                uses = {
                    "resample": block(method),
                    "fit": block(selector="'none', 'rfe'", model=method),
                }
                self.check(uses[name])

    def test_the_parts_of_study_files_run(self):
        (self.folder / "venv").symlink_to(sys.prefix)
        for text in snippets("toml"):
            if text.startswith("[external]"):
                text = block(python("my_method.py:resample")) + text
            elif not text.startswith("[[methods]]"):
                text = "[[methods]]\nmodel = 'logit'\n" + text
            self.check(text)
