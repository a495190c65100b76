"""Every snippet of the manual's page on own methods runs, on a table with categories too."""

import re
import subprocess
import sys

from lab import DATA, ROOT, Case, block, python, r

PAGE = (ROOT / "docs/own-methods.md").read_text()
SNIPPETS = re.findall(r"^```(\w*)\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)


def snippets(language):
    return [text for found, text in SNIPPETS if found == language]


class Manual(Case):
    def setUp(self):
        super().setUp()
        self.sources = DATA + self.table()
        self.write("my_method.py", "\n".join(snippets("python")))

    def check(self, methods):
        self.study(methods, 1, self.sources)
        rows = self.good_results()
        self.assertGreaterEqual(rows.data.nunique(), 2)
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
                    "top_precision": f"{block()}[evaluation]\nmetrics = [{method}]\n",
                }
                if name == "draw":
                    self.study(f"{block()}[evaluation]\ntest_n = 2000\n", 2, f"data = {method}\n")
                    self.assertGreater(self.good_results().roc_auc.min(), 0.6)
                else:
                    self.check(uses[name])

    def test_the_parts_of_study_files_run(self):
        (self.folder / "venv").symlink_to(sys.prefix)
        for text in snippets("toml"):
            if text.startswith("[external]"):
                text = block(python("my_method.py:resample")) + text
            elif "[[methods]]" not in text:
                text = "[[methods]]\nmodel = 'logit'\n" + text
            self.check(text)
