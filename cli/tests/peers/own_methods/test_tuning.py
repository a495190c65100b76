"""`tune` on users' own methods, and the refusal of those that validate for themselves."""

import json

from lab import Case, block, python, r

PYTHON = """
import numpy as np
def resample(x, y, noise):
    return x + np.random.normal(0, noise, x.shape) if noise else x, 1 - y if noise else y
def rank(x, y, sign): return sign * abs(x[y == 1].mean(0) - x[y == 0].mean(0))
def fit(x, y, sign):
    a, b = x[y == 1].mean(0), x[y == 0].mean(0)
    return {"margin": lambda new: sign * (new - (a + b) / 2) @ (a - b)}
"""
R = """
resample <- function(x, y, noise) list(x + rnorm(length(x), 0, noise), if (noise) 1 - y else y)
centre <- function(x, rows) colMeans(x[rows, , drop = FALSE])
rank <- function(x, y, sign) sign * abs(centre(x, y == 1) - centre(x, y == 0))
fit <- function(x, y, sign) {
  a <- centre(x, y == 1)
  b <- centre(x, y == 0)
  list(margin = function(new) sign * sweep(new, 2, (a + b) / 2) %*% (a - b))
}
"""
CLEAR = "[[data]]\nkind = 'hypercube'\nn = 200\nfeatures = 4\ninformative = 1\nseparation = 2\n"
SVC = "{ call = 'sklearn.svm:SVC' }"


class Tuning(Case):
    def setUp(self):
        super().setUp()
        self.write("m.py", PYTHON)
        self.write("m.R", R)

    def test_each_stage_chooses_the_value_that_works_and_verifies(self):
        for kind, file in ((python, "m.py"), (r, "m.R")):
            resampler = kind(f"{file}:resample", "tune.noise = { from = 0, to = 2 }")
            ranking = kind(f"{file}:rank", "tune.sign = [-1, 1]")
            untuned = kind(f"{file}:resample", "args.noise = 0")
            self.study(
                block(resampler)
                + block(f"{{ kind = 'chain', steps = ['smote', {resampler}] }}")
                + block(selector=f"{{ kind = 'top', size = 1, ranking = {ranking} }}")
                + block(model=kind(f"{file}:fit", "tune.sign = [1, -1]"))
                + block(untuned),
                1,
                CLEAR,
            )
            rows = self.good_results(out=f"{file}-out")
            chosen = [json.loads(splits[0]) for splits in rows.chosen[:4]]
            keys = ["resampler.noise", "resampler.steps.2.noise", "selector.ranking.sign"]
            wanted = [{key: it} for key, it in zip([*keys, "model.sign"], [0, 0, 1, 1])]
            self.assertEqual(chosen, wanted)
            self.assertEqual(rows.brier[0], rows.brier[4])
            self.assertIn(", 0 not", self.skewlab("verify", f"{file}-out", "--run-code"))

    def test_a_nested_estimator_is_tuned_by_scikit_learns_names(self):
        bagging = "sklearn.ensemble:BaggingClassifier"
        more = f"args.estimator = {SVC}, args.n_estimators = 2, tune.estimator__gamma = [0.1, 1e4]"
        self.study(block(model=python(bagging, more)), 1, CLEAR)
        self.assertEqual(
            json.loads(self.good_results().chosen[0][0]), {"model.estimator__gamma": 0.1}
        )

    def test_a_wrong_candidate_is_refused_at_its_line(self):
        outer = f"kind = 'chain', steps = [{python('m.py:resample')}], tune.'steps.1.nois' = [1]"
        for methods, cause in [
            (block(model=python("sklearn.svm:SVC", "tune.kernel = ['rbf', 'round']")), "'round'"),
            (block(model=python("m.py:fit", "tune.sing = [1]")), "no parameter `sing`"),
            (block(model=r("m.R:fit", "tune.sing = [1]")), "no parameter `sing`"),
            (block(f"{{ {outer} }}"), "no parameter `nois`"),
            (block(model=python("m.py:fit", "args.sign = 1, tune.sign = [1]")), "both given"),
        ]:
            self.study(methods)
            self.assertRegex(self.refusal(), f"line \\d+: .*{cause}")


VALIDATORS = """
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn import ensemble, linear_model, model_selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import RFECV
from sklearn.neural_network import MLPClassifier

logit = linear_model.LogisticRegression()
search = model_selection.GridSearchCV(logit, {"C": [0.1, 1]}, cv=2)
threshold = model_selection.TunedThresholdClassifierCV(logit)
deep = ensemble.VotingClassifier([("a", make_pipeline(CalibratedClassifierCV(logit)))])
stack = ensemble.StackingClassifier([("a", logit)])
stopping = MLPClassifier(early_stopping=True)
boosting = ensemble.GradientBoostingClassifier(n_iter_no_change=3)
auto = ensemble.HistGradientBoostingClassifier(max_iter=2)
rfecv = RFECV(logit, cv=2)
inside = make_pipeline(SMOTE(), search)
around = model_selection.GridSearchCV(make_pipeline(SMOTE(), logit), {}, cv=2)
def helper(): return linear_model.LogisticRegressionCV()
def function(x, y): return helper().fit(x, y)
def plain(x, y): return linear_model.LogisticRegression().fit(x, y)
def grouped(x, y, groups):
    cv = model_selection.GroupKFold(2)
    assert len(set(groups)) == len(y) / 5
    return model_selection.GridSearchCV(logit, {}, cv=cv).fit(x, y, groups=groups)
"""


def own(name):
    return python(f"v.py:{name}")


class SelfValidation(Case):
    def setUp(self):
        super().setUp()
        self.write("v.py", VALIDATORS)
        self.write(
            "v.R", "path <- function(x, y) cv.glmnet(x[, ], y)\nfit <- function(x, y) path(x, y)"
        )

    def test_validating_on_made_or_repeated_rows_is_refused(self):
        grid = f"args = {{ estimator = {SVC}, param_grid.gamma = [0.1, 1] }}"
        names = ["threshold", "deep", "stack", "stopping", "boosting", "function"]
        studies = [block("'smote'", model=own(name)) for name in names] + [
            block("'smote'", model=python("sklearn.model_selection:GridSearchCV", grid)),
            block("'random-over'", model=r("v.R:fit")),
            block(python("imblearn.over_sampling:RandomOverSampler"), model=own("search")),
            block("'smote'", f"{{ kind = 'top', ranking = {own('rfecv')} }}"),
        ]
        for methods in studies:
            self.study(methods)
            advice = (
                'line 1[01]: .*`tune`, `threshold` and `calibration`.*validate_on = "resampled"'
            )
            self.assertRegex(self.refusal(), advice)
        self.study(block(model=own("inside")))
        self.assertIn("rows that `SMOTE` made", self.refusal())

    def test_what_is_sound_or_asked_for_runs(self):
        under = python("imblearn.under_sampling:RandomUnderSampler")
        self.study(
            block(f"'none', 'random-under', {under}", model=own("search"))
            + block(model=own("around"))
            + block("'smote'", model=f"{own('auto')}, {own('plain')}")
            + block("'smote'", model=own("search"))
            + "validate_on = 'resampled'\n"
            + block("'smote'", f"{{ kind = 'top', ranking = {own('rfecv')} }}")
            + "validate_on = 'resampled'\n",
            1,
        )
        self.assertEqual(list(self.good_results().validate_on), ["real"] * 6 + ["resampled"] * 2)

    def test_early_stopping_by_default_is_refused_where_the_rows_turn_it_on(self):
        data = "[[data]]\nkind = 'outliers'\nn = 8000\n"
        self.study(block("'smote'", model=own("auto")), data=data)
        self.assertIn("`early_stopping = false`", self.refusal())

    def test_groups_are_not_split_and_a_function_may_take_them(self):
        subjects = [f"s{row % 40}" for row in range(200)]
        data = self.table(subject=subjects) + "group = 'subject'\n"
        self.study(block(model=own("search")), 1, data)
        self.assertIn("would split the groups", self.refusal())
        self.study(block(model=own("grouped")), 1, data)
        self.assertGreater(self.good_results().roc_auc[0], 0.7)
