"""A generator's test rows, and the flags and categories of the rows that users' methods make."""

import pandas as pd
from lab import Case, block, python, r

PYTHON = """
import numpy as np
from sklearn.datasets import make_classification
def draw(seed, population_seed, n=200):
    beta = np.append(np.random.default_rng(population_seed).choice([-2, 2], 3), [0, 0, 0])
    x = np.random.normal(size=(n, 6))
    x[:, 5] = 3 + 4 * (x[:, 5] > 0)
    return x, x @ beta + np.random.logistic(size=n) > 1, beta != 0
def moving(seed): return draw(seed, seed)[:2]
def library(seed): return make_classification(100, random_state=seed)
def stuck(): return np.arange(40.0), np.arange(40) % 2
def flags(x, y, categorical_features):
    assert len(categorical_features) == 1 and set(x[:, categorical_features[0]]) == {0, 1}
    return lambda new: np.isin(new[:, categorical_features[0]], [0, 1]) * 1.0
def valid(x, y, categorical_features):
    indicators = x[:, categorical_features]
    assert indicators.shape[1] == 4 and np.isin(indicators, [0, 1]).all()
    assert (indicators[:, :3].sum(1) == 1).all() and y.mean() == 0.5
    return lambda new: 1 / (1 + np.exp(-new[:, 0]))
"""
R = """
draw <- function(seed, population_seed, n = 200) {
  set.seed(population_seed)
  beta <- c(sample(c(-2, 2), 3, TRUE), 0, 0, 0)
  set.seed(seed)
  x <- matrix(rnorm(6 * n), n)
  list(x = x, y = x %*% beta + rlogis(n) > 1, informative = beta != 0)
}
indicators <- function(x, y, categorical_features, groups) {
  stopifnot(identical(categorical_features, 2:5), identical(groups, seq_along(y)))
  new <- x[rep(which(y == 1), length.out = sum(y == 0) - sum(y)), ]
  list(rbind(x, new + runif(length(new))), c(y, rep(1, nrow(new))))
}
"""


class Rows(Case):
    def setUp(self):
        super().setUp()
        self.write("m.py", PYTHON)
        self.write("m.R", R)

    def generated(self, generator, evaluation, model="'logit'"):
        methods = f"{block(model=model)}[evaluation]\n{evaluation}\n"
        self.study(methods, 3, f"data = {generator}\n")

    def test_test_rows_come_from_the_population_of_the_training_rows(self):
        for generator in (python("m.py:draw"), r("m.R:draw")):
            self.generated(generator, "test_n = 50001")
            self.assertGreater(self.good_results().roc_auc.min(), 0.9)

    def test_training_rows_do_not_depend_on_the_test_size(self):
        found = []
        for name, size, rows in (("a", "test_n = 77", 77), ("b", "test_times = 2.5", 500)):
            self.generated(python("m.py:draw"), size)
            self.good_results(out=name)
            self.skewlab("replay", name, "--row", "1", "--run-code", "--write-data", f"{name}-data")
            train, test = (
                pd.read_csv(next((self.folder / f"{name}-data").rglob(f"{it}.csv")))
                for it in ("train", "test")
            )
            self.assertEqual((len(train), len(test), len(test.merge(train))), (200, rows, 0))
            found.append(train)
        pd.testing.assert_frame_equal(*found)

    def test_a_population_that_moves_with_the_seed_is_refused(self):
        for name, cause in [
            ("moving", "`population_seed`"),
            ("library", "`population_seed`"),
            ("stuck", "the same rows"),
        ]:
            self.generated(python(f"m.py:{name}"), "test_n = 100")
            self.assertRegex(self.refusal(), f"line 2: .*{cause}")
        self.generated(python("m.py:moving", "dependent_rows = true"), "test_n = 100")
        self.good_results()

    def test_a_two_valued_column_is_a_flag_in_training_and_test_rows(self):
        self.generated(python("m.py:draw"), "test_n = 300", python("m.py:flags"))
        self.assertEqual(list(self.good_results().recall), [1, 1, 1])
        self.generated(python("m.py:draw", "numeric = 'x6'"), "test_n = 300", python("m.py:flags"))
        self.assertIn("AssertionError", self.skewlab("run", "s.toml", "--out", "out", status=1))

    def test_resamplers_give_valid_levels_and_may_ask_which_columns_are_indicators(self):
        resamplers = [python(f"imblearn.over_sampling:{name}") for name in ("SMOTE", "SMOTENC")]
        resamplers.append(r("m.R:indicators"))
        self.study(block(", ".join(resamplers), model=python("m.py:valid")), data=self.table())
        self.assertGreater(self.good_results().roc_auc.min(), 0.7)
