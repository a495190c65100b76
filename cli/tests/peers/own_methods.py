"""Users' own methods, in real interpreters. Needs $SKEWLAB, imbalanced-learn and Rscript."""

import json
import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import jsonschema
import pandas as pd
import tomllib

SKEWLAB = os.environ["SKEWLAB"]
EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
DATA = "[[data]]\nkind = 'hypercube'\nn = 150\nfeatures = 5\ninformative = 3\nir = 4\n"


def python(call, more=""):
    return f"{{ kind = 'python', call = '{call}'{more and ', '}{more} }}"


def r(call, more=""):
    return python(call, more).replace("'python'", "'r'", 1)


def block(resampler="'none'", selector="'none'", model="'logit'"):
    return f"[[methods]]\nresampler = [{resampler}]\nselector = [{selector}]\nmodel = [{model}]\n"


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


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


class Agreement(Case):
    def test_the_examples_run_and_verify(self):
        for name in ("own-method-python", "own-method-r"):
            self.skewlab("init", name)
            self.assertNotIn("failed", self.skewlab("plan", f"{name}.toml", "--replicates", "1"))
            self.write("s.toml", (self.folder / f"{name}.toml").read_text())
            rows = self.good_results("--replicates", "2", out=name)
            self.assertGreater(rows.f1[rows.resampler == "mine(spread=0.5)"].mean(), 0.4)
            self.assertIn(", 0 not", self.skewlab("verify", name, "--run-code"))

    def test_the_schema_takes_the_examples_and_refuses_a_typo(self):
        validator = jsonschema.Draft7Validator(json.loads(self.skewlab("schema")))
        for path in EXAMPLES.glob("*.toml"):
            validator.validate(tomllib.loads(path.read_text()))
        self.assertFalse(
            validator.is_valid(tomllib.loads(DATA + block("{ kind = 'smote', j = 1 }")))
        )

    def test_libraries_agree_with_native_methods_row_by_row(self):
        logit = python("sklearn.linear_model:LogisticRegression", "args.tol = 1e-10, name = 'a'")
        knn = python("sklearn.neighbors:KNeighborsClassifier", "name = 'b'")
        svm = python("sklearn.svm:SVC", "args.kernel = 'linear', name = 'c'")
        anova = python("sklearn.feature_selection:f_classif", "name = 'd'")
        self.study(
            block(selector="'rfe'", model=f"'logit', {logit}")
            + block(model=f"'knn', {knn}, 'svm-linear', {svm}")
            + block(selector=f"{{ kind = 'top', ranking = ['anova', {anova}] }}", model="'none'"),
            replicates=3,
        )
        rows = self.good_results()
        for column, native, external, metric in [
            ("model", "logit", "a", "f1"),
            ("model", "logit", "a", "n_selected"),
            ("model", "knn", "b", "brier"),
            ("model", "svm-linear", "c", "f1"),
            ("selector", "top(ranking=anova)", "top(ranking=d)", "rank_rate"),
        ]:
            ours, theirs = (rows[rows[column] == it][metric].values for it in (native, external))
            self.assertLess(abs(ours - theirs).max(), 1e-9, external)

    def test_compare_finds_no_difference_from_imbalanced_learn_and_scikit_learn(self):
        smote = python("imblearn.over_sampling:SMOTE", "name = 'theirs'")
        tree = python("sklearn.tree:DecisionTreeClassifier", "name = 'theirs'")
        for methods, stage, ours in [
            (block(f"'smote', {smote}"), "resampler", "smote"),
            (block(model=f"'tree', {tree}"), "model", "tree"),
        ]:
            self.study(methods, replicates=100)
            self.good_results(out=stage)
            self.skewlab("compare", stage, "--baseline", ours, "-o", "compared.csv")
            compared = pd.read_csv(self.folder / "compared.csv")
            self.assertLess((compared.difference.abs() - 3 * compared.mcse).max(), 0, compared)

    def test_every_stage_gives_the_same_rows_in_both_languages(self):
        self.write("m.py", PYTHON_STAGES)
        self.write("m.R", R_STAGES)
        found = []
        for kind, file in ((python, "m.py"), (r, "m.R")):
            data = f"data = {kind(f'{file}:generate', 'vary.n = [40, 60], args.w = [2, 3.5]')}\n"
            selector = f"'rfe', {{ kind = 'pclfs', ranking = {kind(f'{file}:rank')} }}"
            self.study(block(kind(f"{file}:double"), selector, kind(f"{file}:fit")), data=data)
            found.append(self.good_results(out=file + "-out"))
        for rows in found:
            self.assertEqual(list(rows.n.unique()), [40, 60])
            self.assertEqual({tuple(it[0]) for it in rows.selected}, {("x2",)})
            self.assertEqual((rows.f1.min(), rows.informative.max(), rows.tpr_fs.min()), (1, 1, 1))

    def test_a_model_keeps_its_own_threshold(self):
        inner = "estimator = { call = 'sklearn.linear_model:LogisticRegression' }"
        call = "sklearn.model_selection:FixedThresholdClassifier"
        self.study(block(model=python(call, f"args = {{ {inner}, threshold = 1e-9 }}")))
        self.assertEqual(self.good_results().recall.min(), 1)


PYTHON_STAGES = """
import numpy as np
def generate(seed, n, w):
    y = np.arange(n) % 4 == 0
    x = np.random.rand(n, 3)
    x[:, 1] += y * sum(w)
    return x, y, [False, True, False]
def double(x, y, seed):
    return np.vstack([x, x[y == 1]]), np.append(y, y[y == 1])
def rank(x, y, seed):
    return abs(x[y == 1].mean(0) - x[y == 0].mean(0))
def fit(x, y, seed):
    a, b = x[y == 1].mean(0), x[y == 0].mean(0)
    return {"margin": lambda new: (new - (a + b) / 2) @ (a - b), "importance": abs(a - b)}
"""
R_STAGES = """
generate <- function(seed, n, w) {
  y <- seq_len(n) %% 4 == 0
  x <- matrix(runif(3 * n), n)
  x[, 2] <- x[, 2] + y * sum(w)
  list(y = y, x = as.data.frame(x), informative = c(FALSE, TRUE, FALSE))
}
double <- function(x, y, seed) list(rbind(x, x[y == 1, ]), factor(c(y, y[y == 1])))
centre <- function(x, rows) colMeans(x[rows, , drop = FALSE])
rank <- function(x, y, seed) abs(centre(x, y == 1) - centre(x, y == 0))
fit <- function(x, y, seed) {
  a <- centre(x, y == 1)
  b <- centre(x, y == 0)
  chance <- function(new) plogis(sweep(new, 2, (a + b) / 2) %*% (a - b))
  list(predict = chance, importance = abs(a - b))
}
"""

PYTHON_FAULTS = """
import os, sys, time, warnings
def raises(x, y, seed): return 1 / 0
def exits(x, y, seed): sys.exit(3)
def crashes(x, y, seed): print("last words"); os.abort()
def hangs(x, y, seed): time.sleep(600)
def narrow(x, y, seed): return x[:, 1:], y
def short(x, y, seed): return x, y[1:]
def nan(x, y, seed): x[2, 1] = float("nan"); return x, y
def labels(x, y, seed): return x, y + 1
def nothing(x, y, seed): pass
def prints(x, y, seed):
    print("noise" * 50000); os.system("echo more; cat"); warnings.warn("careful")
    return x, y
"""
R_FAULTS = """
raises <- function(x, y, seed) inner(x)
inner <- function(x) stop("no luck")
exits <- function(x, y, seed) quit(status = 3)
crashes <- function(x, y, seed) { cat("last words"); tools::pskill(Sys.getpid(), tools::SIGKILL) }
hangs <- function(x, y, seed) Sys.sleep(600)
narrow <- function(x, y, seed) list(x[, -1], y)
short <- function(x, y, seed) list(x, y[-1])
nan <- function(x, y, seed) { x[3, 2] <- NA; list(x, y) }
labels <- function(x, y, seed) list(x, y + 1)
nothing <- function(x, y, seed) NULL
prints <- function(x, y, seed) {
  print(x); system("echo more; cat"); warning("careful")
  list(x, y)
}
"""
FAULTS = {
    "crashes": "last words",
    "hangs": "time limit of 3 s",
    "narrow": "4 columns, and was given 5",
    "short": "111 x 1 values as `y`, and there are 112 rows",
    "nan": "NaN in row 3, column 2",
    "labels": "2 in `y`",
    "nothing": "it must return",
}


class Failures(Case):
    def check_faults(self, kind, file, own):
        faults = FAULTS | own
        methods = [kind(f"{file}:{name}", f"name = '{name}'") for name in [*faults, "prints"]]
        self.study(block(", ".join(["'none'", *methods])) + "[external]\ntimeout = 3", 1)
        rows = self.results().set_index("resampler")
        for name, cause in faults.items():
            self.assertEqual(rows.status[name], "failed", name)
            self.assertRegex(rows.message[name], cause)
        self.assertEqual(rows.brier["prints"], rows.brier["none"])
        self.assertIn("careful", rows.message["prints"])
        self.assertNotIn("more\n", self.output)
        self.assertIn("more\n", self.skewlab("replay", "out", "resampler=prints", "--run-code"))

    def test_python_faults_fail_their_own_rows(self):
        self.write("m.py", PYTHON_FAULTS)
        traceback = 'ZeroDivisionError.*\nTraceback.*\n  File "m.py", line 3, in raises'
        self.check_faults(python, "m.py", {"raises": traceback, "exits": "SystemExit: 3"})

    def test_r_faults_fail_their_own_rows(self):
        self.write("m.R", R_FAULTS)
        traceback = r"no luck\nTraceback.*\n  raises\(x, y, seed.*\n  inner\(x\) at m.R:2"
        self.check_faults(r, "m.R", {"raises": traceback, "exits": "exit status: 3"})

    def test_a_model_must_give_probabilities(self):
        self.write("m.py", "def fit(x, y, seed): return lambda new: new[:, 0] - 99")
        self.study(block(model=f"'logit', {python('m.py:fit')}"), 1)
        self.assertIn("as a probability", self.results().message[1])

    def test_plan_refuses_what_cannot_run_at_its_line(self):
        self.write("m.py", "import helper")
        self.write("helper.py", "")
        self.write("late.py", "def f(x, y, seed):\n    import no_such_module")
        self.write("m.R", "f <- function(x, y, seed) nosuchpackage::f(x, y)")
        self.write(
            "g.py",
            "from numpy.random import *\nf = lambda: (default_rng().random((4, 1)), [0, 1] * 2)",
        )
        knn = python("sklearn.neighbors:KNeighborsClassifier")
        for methods, cause in [
            (block(python("no_such_module:f")), "No module named 'no_such_module'"),
            (block(python("m.py:f")), "list it in `files`"),
            (block(python("m.py:f", "files = ['helper.py']")), "m.py has no `f`"),
            (block(python("late.py:f")), "No module named 'no_such_module'"),
            (block(r("m.R:f")), "no package called `nosuchpackage`"),
            (block(r("m.R:g")), "m.R has no function `g`"),
            (block(r("m.R:f")) + "[external]\nr = 'no-such-r'", "no-such-r: not found"),
            (block(selector="'rfe'", model=knn), "needs a model's importances"),
            (block() + "[[data]]\nkind = 'python'\ncall = 'g.py:f'", "not deterministic"),
        ]:
            self.study(methods)
            self.assertRegex(self.skewlab("plan", "s.toml", status=2), f"(?s)line \\d+: .*{cause}")

    def test_retry_failed_reruns_failures_only(self):
        flag = self.folder / "fixed"
        self.write("m.py", "def f(x, y, seed, flag):\n    open(flag).close()\n    return x, y")
        self.study(block("'none', " + python("m.py:f", f'args.flag = "{flag}"')))
        for arguments in ([], ["--retry-failed"]):
            self.assertEqual(list(self.results(*arguments).status), 2 * ["ok"] + 2 * ["failed"])
        flag.touch()
        self.assertIn("failed", list(self.results().status))
        self.good_results("--retry-failed")
        self.assertIn("2 done, 2 to compute", self.output)

    def start_sleeper(self):
        self.write("m.py", SLEEPER)
        self.study(block(python("m.py:f", f'args.note = "{self.folder}/note"')), 1)
        run = self.start("run", "s.toml", "--out", "out", "--threads", "1")
        self.wait_for((self.folder / "note").exists)
        pid, scratch = (self.folder / "note").read_text().split(" ", 1)
        return run, int(pid), Path(scratch)

    def test_a_killed_run_leaves_no_interpreter_and_no_files(self):
        run, host, scratch = self.start_sleeper()
        run.kill()
        self.wait_for(lambda: not is_alive(host) and not scratch.exists())

    def test_a_signal_from_outside_fails_no_row(self):
        run, host, _ = self.start_sleeper()
        os.kill(host, signal.SIGTERM)
        self.finish(run)
        self.assertEqual(self.statuses("out"), {"ok"})


SLEEPER = """
import os, pathlib, time
def f(x, y, seed, note):
    if not os.path.exists(note):
        pathlib.Path(note + "~").write_text(f"{os.getpid()} {os.getcwd()}")
        os.rename(note + "~", note)
        time.sleep(600)
    return x, y
"""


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


class Workers(Case):
    def serve(self, **environment):
        server = self.start("serve", "s.toml", "--out", "served", "--threads", "0", **environment)
        self.wait_for((self.folder / "served/join.toml").exists)
        return server

    def test_a_worker_gives_the_digest_of_a_local_run(self):
        self.skewlab("init", "own-method-python")
        self.skewlab("init", "own-method-r")
        own = [python("my_method.py:resample"), r("my_method.R:resample")]
        tree = python("sklearn.tree:DecisionTreeClassifier")
        self.study(
            block(", ".join([python("imblearn.combine:SMOTEENN"), *own]))
            + block(selector="'rfe'", model=tree)
        )
        self.good_results()
        server = self.serve()
        for source in self.folder.glob("my_method.*"):
            source.unlink()
        self.skewlab("work", "served/join.toml", "--threads", "1")
        self.finish(server)
        self.assertEqual(self.digest("served"), self.digest("out"))

    def test_a_worker_without_the_right_package_leaves_and_fails_no_row(self):
        self.study(block(python("mine:f")))
        right, other = self.install("1"), self.install("2")
        server, work = self.serve(**right), ("work", "served/join.toml", "--threads", "1")
        self.assertIn("No module named 'mine'", self.skewlab(*work, status=1))
        self.assertIn("this machine has mine 2", self.skewlab(*work, status=1, **other))
        self.skewlab(*work, **right)
        self.finish(server)
        self.assertEqual(self.statuses("served"), {"ok"})


UNSEEDED = """
import numpy as np
def seeded(x, y, seed): return x + np.random.rand(*x.shape), y
def unseeded(x, y, seed): return x + np.random.default_rng().random(x.shape), y
"""

if __name__ == "__main__":
    unittest.main()
