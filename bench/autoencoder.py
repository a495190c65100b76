"""Trains one autoencoder on 750 x 5,000 in skewlab, PyTorch and scikit-learn, one core each.

    python bench/autoencoder.py [EPOCHS]

All have layers of 256, 64 and 256 units, single precision, batches of 32 and no early stopping.
The peers are timed on training alone. skewlab's time is that of a command which also encodes the
data and fits `logit`, less that of one which only draws and scales the data.
"""

from common import clock, print_table, run_study

# isort: split
import sys
import warnings

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import scale
from torch import nn

DATA = """
seed = 1
replicates = 1
data = [{ kind = "hypercube", n = 1000, features = 5000, informative = 2000, ir = 3 }]

[[methods]]
"""
DRAWING = 'selector = { kind = "top", size = 1, ranking = "random" }'
TRAINING = """
model = "logit"
reducer = {{ kind = "autoencoder", hidden = [256], latent = 64, epochs = {epochs}, patience = 0 }}
"""


def command(methods: str, threads: int = 1) -> float:
    with run_study(DATA + methods, threads) as (seconds, _):
        return seconds


def pytorch(x: NDArray[np.float32], epochs: int, fused: bool) -> float:
    """Seconds of training, without PyTorch's imports and set-up."""
    rows = torch.from_numpy(x)
    network = nn.Sequential(
        *(nn.Linear(5000, 256), nn.ReLU(), nn.Linear(256, 64)),
        *(nn.Linear(64, 256), nn.ReLU(), nn.Linear(256, 5000)),
    )
    optimiser = torch.optim.Adam(network.parameters(), fused=fused)

    def train() -> None:
        for _ in range(epochs):
            for batch in rows[torch.randperm(len(rows))].split(32):
                optimiser.zero_grad()
                torch.autograd.backward(nn.functional.mse_loss(network(batch), batch))
                optimiser.step()

    return clock(train)[0]


def scikit_learn(x: NDArray[np.float32], epochs: int) -> float:
    network = MLPRegressor(
        hidden_layer_sizes=(256, 64, 256),
        alpha=0,
        batch_size=32,
        max_iter=epochs,
        n_iter_no_change=epochs,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return clock(lambda: network.fit(x, x))[0]


def main() -> None:
    epochs = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    x, _ = make_classification(750, 5000, n_informative=2000, weights=[0.75], random_state=0)
    x = np.ascontiguousarray(scale(x), dtype=np.float32)
    training, drawing = TRAINING.format(epochs=epochs), min(command(DRAWING) for _ in range(3))
    whole = command(training)
    times = {
        "skewlab": whole - drawing,
        "skewlab, with drawing the data": whole,
        "The same on 2 threads": command(training, threads=2),
        "PyTorch": pytorch(x, epochs, fused=False),
        "PyTorch, fused Adam": pytorch(x, epochs, fused=True),
        "MLPRegressor": scikit_learn(x, epochs),
    }
    rows = [(name, seconds, seconds / times["skewlab"]) for name, seconds in times.items()]
    print_table(["Trainer", "Seconds", "Over skewlab's"], rows)


if __name__ == "__main__":
    main()
