"""Estimators keep their predictions, importances and arguments, however they are wrapped."""

from lab import Case, block, python

ESTIMATORS = """
import numpy as np
from imblearn import pipeline
from imblearn.over_sampling import SMOTE
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

plain = LogisticRegression(tol=1e-10)
bare = FixedThresholdClassifier(plain, threshold=0.1)
piped = make_pipeline(StandardScaler(), bare)
searched = GridSearchCV(piped, {})
def returned(x, y): return make_pipeline(StandardScaler(), piped).fit(x, y)
in_place = make_pipeline(MinMaxScaler(copy=False), plain)
copying = make_pipeline(MinMaxScaler(), plain)

backwards = ColumnTransformer([("reversed", "passthrough", [4, 0, 3, 1, 2])])
reordered = make_pipeline(backwards, plain)
sampled = pipeline.make_pipeline(SMOTE(sampling_strategy={}), StandardScaler(), plain)
pca = make_pipeline(PCA(), plain)
searched_pca = GridSearchCV(pca, {})
unnamed = make_pipeline(FunctionTransformer(np.fliplr), plain)

def annotated(x, y, pair: "tuple[int, int] | None" = None, plain: list[tuple[int]] = None):
    assert (pair, plain) == ((1, 2), [3]), (pair, plain)
    return x, y
"""


def named(*names):
    return ", ".join(python(f"m.py:{name}", f"name = '{name}'") for name in names)


def top(*names):
    return f"{{ kind = 'top', ranking = [{named(*names)}] }}"


class Estimators(Case):
    def setUp(self):
        super().setUp()
        self.write("m.py", ESTIMATORS)

    def test_a_wrapped_threshold_is_kept_with_its_probabilities(self):
        wrapped = ["bare", "piped", "searched", "returned"]
        inner = "estimator = { call = 'sklearn.linear_model:LogisticRegression' }"
        call = "sklearn.model_selection:FixedThresholdClassifier"
        nested = python(call, f"name = 'nested', args = {{ {inner}, threshold = 1e-9 }}")
        self.study(block(model=named("plain", *wrapped, "in_place", "copying") + ", " + nested), 4)
        rows = self.good_results()
        recall, brier = (rows.groupby("model")[it].mean() for it in ("recall", "brier"))
        self.assertGreater(recall["bare"], recall["plain"] + 0.05)
        self.assertEqual(recall["nested"], 1)
        for name in wrapped:
            self.assertEqual(recall[name], recall["bare"], name)
            self.assertAlmostEqual(brier[name], brier["plain"], 6, name)
        self.assertEqual(brier["in_place"], brier["copying"])

    def test_importances_are_credited_to_the_input_columns(self):
        names = ["plain", "piped", "searched", "reordered", "sampled"]
        self.study(block(selector=top(*names), model="'none'"), 4)
        rows = self.good_results()
        chosen = rows.selected.map(lambda splits: tuple(splits[0]))
        self.assertEqual(list(chosen.groupby(rows.replicate).nunique()), [1] * 4)

    def test_importances_of_other_columns_are_refused(self):
        for methods, cause in [
            (block(selector=top("pca")), "not the input columns'.*`PCA`"),
            (block(selector=top("unnamed")), "`FunctionTransformer` does not name"),
            (block(selector="'rfe'", model=named("searched_pca")), "not the input columns'.*`PCA`"),
        ]:
            self.study(methods)
            self.assertRegex(self.refusal(), f"line \\d+: .*{cause}")
        self.study(block(selector=top("searched_pca")) + block(model=named("pca")), 1)
        rows = self.results()
        self.assertEqual(list(rows.status), ["failed", "ok"])
        self.assertIn("not the input columns'", rows.message[0])

    def test_a_list_reaches_an_argument_that_must_be_a_tuple(self):
        scaler = "{ call = 'sklearn.preprocessing:MinMaxScaler', args.feature_range = [0, 2] }"
        logit = "{ call = 'sklearn.linear_model:LogisticRegression' }"
        steps = f"name = 'class', args.steps = [['a', {scaler}], ['b', {logit}]]"
        models = [
            python("sklearn.pipeline:Pipeline", steps),
            python("m.py:copying", "args.minmaxscaler__feature_range = [0, 2]"),
        ]
        resampler = python("m.py:annotated", "args = { pair = [1, 2], plain = [3] }")
        self.study(block(resampler, model=", ".join(models)), 1)
        first, second = self.good_results().brier
        self.assertAlmostEqual(first, second, 3)
