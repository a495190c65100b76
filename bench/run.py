"""Prints every table of docs/performance.md.

    python bench/run.py [SCRIPT ...]

Build with `cargo build --release --bins --examples` first.
`SKEWLAB_SIMD=avx2` holds skewlab to AVX2. `TORCH_PYTHON` names another interpreter for PyTorch.
"""

import os
import subprocess
import sys
from pathlib import Path

SCRIPTS = [
    *("grid", "methods", "resamplers", "real_data", "tuning", "generators", "autoencoder"),
    *("wide", "tables", "commands", "analysis", "external", "cluster", "plan"),
]

if __name__ == "__main__":
    interpreters = {"autoencoder": os.environ.get("TORCH_PYTHON", sys.executable)}
    for name in sys.argv[1:] or SCRIPTS:
        print(f"\n## {name}\n", flush=True)
        script = Path(__file__).with_name(f"{name}.py")
        subprocess.run([interpreters.get(name, sys.executable), script], check=True)
