"""Users' own methods travel to workers."""

from lab import Case, block, python, r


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
        tuned = r("my_method.R:resample", "tune.spread = [0.1, 1]")
        kappa = python("sklearn.metrics:cohen_kappa_score")
        self.study(
            block(", ".join([python("imblearn.combine:SMOTEENN"), *own]))
            + block(selector="'rfe'", model=tree)
            + block(f"{{ kind = 'chain', steps = [{tuned}, 'smote'] }}")
            + f"criterion = {kappa}\n[evaluation]\nmetrics = [{kappa}]\n"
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
