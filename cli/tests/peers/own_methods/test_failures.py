"""A method that goes wrong fails its own rows, or its study is refused, and says why."""

from lab import Case, block, python, r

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
def rambles(x, y, seed): raise ValueError("v" * 20_000_000)
def scribbles(x, y, seed): os.write(4, bytes(12)); return x, y
def greedy(x, y, seed): return bytearray(2**60)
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
        own = {
            "raises": traceback,
            "exits": "SystemExit: 3",
            "rambles": "(?s)ValueError: v{1,2000}\n.*left out.*in rambles",
            "scribbles": "file descriptor 4",
            "greedy": "MemoryError",
        }
        self.check_faults(python, "m.py", own)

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

    def test_a_crash_while_giving_importances_is_reported_as_one(self):
        self.write("m.py", CRASHING_IMPORTANCES)
        # The trial that checks a study has 60 rows.
        self.study(
            block(selector="'rfe'", model=python("m.py:Model", "args.most = 60")) + block(), 1
        )
        self.assertRegex(self.results().message[0], "(?s)SIGABRT.*last words")
        self.study(block(selector="'rfe'", model=python("m.py:Model", "args.most = 0")), 1)
        self.assertIn("SIGABRT", self.skewlab("plan", "s.toml", status=2))


CRASHING_IMPORTANCES = """
import os
class Model:
    def __init__(self, most): self.most = most
    def fit(self, x, y): self.x = x
    def predict(self, x): return x[:, 0] > 0
    @property
    def feature_importances_(self):
        if len(self.x) > self.most:
            print("last words"); os.abort()
        return self.x[0]
"""
