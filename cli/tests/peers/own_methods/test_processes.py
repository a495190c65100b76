"""Interpreters, and the processes that methods start in them."""

import os
import re
import signal
from pathlib import Path

from lab import Case, block, python, r


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


PYTHON_CHILDREN = """
import ctypes, glob, multiprocessing, os, signal, sys, time, warnings
def child_exits(x, y):
    if (child := os.fork()) == 0: sys.exit(0)
    assert os.waitpid(child, 0)[1] == 0
    return x, y
def child_returns(x, y, fork=os.fork):
    if (child := fork()) == 0: return -x[::-1], y
    os.waitpid(child, 0)
    return x, y
def child_of_c_returns(x, y): return child_returns(x, y, ctypes.PyDLL(None).fork)
def same(x): return x
def pool(x, y, how):
    if how == "joblib":
        from joblib import Parallel, delayed
        return Parallel(n_jobs=2)(delayed(same)(it) for it in (x, y))
    with multiprocessing.get_context(how).Pool(1) as workers:
        return workers.map(same, [x, y])
def names_semaphores(x, y):
    pool(x, y, "joblib")
    warnings.warn(str(glob.glob(f"/dev/shm/sem.loky-{os.getpid()}-*")[:3]))
    return x, y
def crashes(x, y):
    if ctypes.PyDLL(None).fork() == 0: time.sleep(600)
    print("last words"); os.kill(os.getpid(), signal.SIGSEGV)
"""
R_CHILDREN = """
child_returns <- function(x, y) {
  parent <- Sys.getpid()
  parallel:::mcfork(estranged = TRUE)
  if (Sys.getpid() != parent) return(list(-x^2, y))
  Sys.sleep(0.1)
  list(x, y)
}
pool <- function(x, y) parallel::mclapply(list(x, y), identity, mc.cores = 2)
crashes <- function(x, y) {
  system("sleep 600", wait = FALSE)
  cat("last words"); tools::pskill(Sys.getpid(), tools::SIGKILL)
}
"""

# Each can be called about five times in one interpreter.
PYTHON_LEAKS = """
import mmap, os, resource
kept = []
def memory(x, y):
    if not kept:
        used = int(open("/proc/self/statm").read().split()[0]) * mmap.PAGESIZE
        resource.setrlimit(resource.RLIMIT_AS, [used + 110_000_000] * 2)
    kept.append(bytes(20_000_000))
    return x, y
def files(x, y):
    resource.setrlimit(resource.RLIMIT_NOFILE, [60, 60])
    [os.open(os.devnull, os.O_RDONLY) for _ in range(10)]
    return x, y
"""
R_LEAKS = """
kept <- list()
memory <- function(x, y) {
  mem.maxVSize(110)
  kept[[length(kept) + 1]] <<- numeric(2.5e6)
  list(x, y)
}
"""


class Children(Case):
    def check_rows_are_unchanged(self, resamplers, replicates):
        self.study(block(", ".join(["'none'", *resamplers])), replicates)
        rows = self.good_results()
        self.assertEqual(list(rows.groupby("replicate").brier.nunique()), [1] * replicates)

    def test_a_forked_child_never_answers_a_call(self):
        self.write("m.py", PYTHON_CHILDREN)
        self.write("m.R", R_CHILDREN)
        names = ["child_exits", "child_returns", "child_of_c_returns"]
        methods = [*(python(f"m.py:{name}") for name in names), r("m.R:child_returns")]
        self.check_rows_are_unchanged(methods, 6)

    def test_process_pools_run_the_functions_of_a_file(self):
        self.write("lib/my method.v2.py", PYTHON_CHILDREN)
        self.write("m.R", R_CHILDREN)
        ways = "vary.how = ['fork', 'spawn', 'forkserver', 'joblib']"
        self.check_rows_are_unchanged([python("lib/my method.v2.py:pool", ways), r("m.R:pool")], 1)

    def test_a_process_pool_leaves_no_semaphores(self):
        self.write("m.py", PYTHON_CHILDREN)
        self.study(block(python("m.py:names_semaphores")), 1)
        semaphores = re.findall(r"/dev/shm/[^']+", self.good_results().message[0])
        self.assertTrue(semaphores)
        self.wait_for(lambda: not any(map(os.path.exists, semaphores)))

    def test_a_crash_is_seen_though_a_child_lives_on(self):
        self.write("m.py", PYTHON_CHILDREN)
        self.write("m.R", R_CHILDREN)
        methods = block(f"{python('m.py:crashes')}, {r('m.R:crashes')}")
        self.study(methods + block() + "[external]\ntimeout = 60", 1)
        first, second, _ = self.results().message
        self.assertRegex(first, "(?s)SIGSEGV.*last words")
        self.assertRegex(second, "(?s)SIGKILL.*last words")

    def test_a_leak_fails_no_row(self):
        self.write("a.py", PYTHON_LEAKS)
        self.write("b.py", PYTHON_LEAKS)
        self.write("m.R", R_LEAKS)
        methods = [python("a.py:memory"), python("b.py:files"), r("m.R:memory")]
        self.check_rows_are_unchanged(methods, 20)


class Signals(Case):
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
