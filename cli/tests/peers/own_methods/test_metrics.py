"""Users' own metrics give what built-in ones do, and choose as they do."""

from lab import DATA, Case, block, python, r

PYTHON = """
import numpy as np
def miss(y, predicted): return 1 - 2 * (y * predicted).sum() / (y.sum() + predicted.sum())
def squares(probability, y): return np.mean((probability - y) ** 2)
def score(score, predicted, cut): return np.mean((score > cut) == predicted)
def undefined(score): return None
def many(y, score): return score
def unclear(truth, guess): return 1
"""
R = """
miss <- function(y, predicted) 1 - 2 * sum(y * predicted) / (sum(y) + sum(predicted))
squares <- function(probability, y) mean((probability - y)^2)
score <- function(score, predicted, cut) mean((score > cut) == predicted)
undefined <- function(score) NA
"""
LANGUAGES = ((python, "m.py"), (r, "m.R"))


def asked(*metrics):
    return f"[evaluation]\nmetrics = [{', '.join(metrics)}]\n"


class Metrics(Case):
    def setUp(self):
        super().setUp()
        self.write("m.py", PYTHON)
        self.write("m.R", R)

    def assert_close(self, left, right):
        self.assertEqual(list(left.isna()), list(right.isna()))
        self.assertLess(abs(left - right).max(), 1e-12)

    def test_functions_get_what_they_name_and_pool_over_folds_as_built_in_ones_do(self):
        for kind, file in LANGUAGES:
            plain = [kind(f"{file}:{name}") for name in ("miss", "squares", "undefined")]
            agrees = kind(f"{file}:score", "args.cut = 0.5, name = 'agrees'")
            margins = python("sklearn.svm:SVC")
            models = block(model=f"'logit', {margins}")
            self.study(models + asked(*plain, agrees) + "folds = 3\n")
            rows = self.good_results(out=f"{file}-out")
            self.assert_close(rows.miss, 1 - rows.f1)
            self.assert_close(rows.squares, rows.brier)
            self.assertTrue(rows.undefined.isna().all())
            self.assertEqual(list(rows.agrees[rows.model == "logit"]), [1, 1])
        self.assertIn("m.R:miss", self.skewlab("verify", "m.R-out"))
        self.assertIn(", 0 not", self.skewlab("verify", "m.R-out", "--run-code"))

    def test_scikit_learns_functions_work_by_their_names(self):
        same = {"matthews_corrcoef": "mcc", "roc_auc_score": "roc_auc", "brier_score_loss": "brier"}
        names = [*same, "cohen_kappa_score", "d2_log_loss_score"]
        top = python("sklearn.metrics:top_k_accuracy_score", "args.k = 1, name = 'top'")
        self.study(block() + asked(*(python(f"sklearn.metrics:{it}") for it in names), top))
        rows = self.good_results()
        for theirs, ours in same.items():
            self.assert_close(rows[theirs], rows[ours])
        self.assertTrue((rows.cohen_kappa_score <= rows.mcc + 1e-12).all())
        self.assertTrue(rows.d2_log_loss_score.between(0, 1).all() and (rows.top > 0.7).all())

    def test_the_lowest_miss_chooses_what_the_highest_f1_does(self):
        for kind, file in LANGUAGES:
            model = "{ kind = 'knn', tune.k = [1, 5, 15, 60] }"
            self.study(
                f"{block(model=model)}criterion = ['f1', 'miss']\n"
                + block()
                + "threshold = ['tuned', { kind = 'tuned', metric = 'miss' }]\n"
                + asked(kind(f"{file}:miss", "best = 'lowest'")),
                "{ min = 3, max = 50, mcse = 0.5, metric = 'miss' }",
                # So few rows that a user's metric is tried at every threshold too.
                DATA.replace("150", "120"),
            )
            chosen = [splits[0] for splits in self.good_results(out=f"{file}-out").chosen]
            self.assertEqual(len(chosen), 12)
            self.assertEqual((chosen[0:3], chosen[6:9]), (chosen[3:6], chosen[9:12]))

    def test_nothing_is_guessed(self):
        miss = python("m.py:miss")
        for methods, cause in [
            (block(selector="'rfe'") + f"criterion = {miss}\n", "give it `best`"),
            (block() + f"threshold = {{ kind = 'tuned', metric = {miss} }}\n", "give it `best`"),
            (block() + asked(python("m.py:unclear")), "parameters are \\(truth, guess\\)"),
            (block() + asked(python("m.py:miss", "best = 'most'")), "`best` is"),
        ]:
            self.study(methods)
            self.assertRegex(self.refusal(), f"line \\d+: .*{cause}")

    def test_a_value_that_it_cannot_have_fails_the_row(self):
        for metric, cause in [
            (python("m.py:many"), "one number"),
            (python("m.py:squares", "least = 2"), "which it cannot be"),
        ]:
            self.study(block() + asked(metric), 1)
            self.assertIn(cause, self.skewlab("run", "s.toml", "--out", "out", status=1))
