"""Users' own methods give what built-in ones do, in both languages."""

import json

import jsonschema
import pandas as pd
import tomllib
from lab import DATA, EXAMPLES, Case, block, python, r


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
