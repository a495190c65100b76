"""Writes visits.csv: 80 simulated patients, of whom 24 relapse, with 3 to 7 visits each."""

from pathlib import Path

import numpy as np
import pandas as pd

random = np.random.default_rng(1)
visits = []
for patient, relapses in enumerate(random.permutation(80) < 24, start=1):
    # Patients differ far more than one patient's visits do. Only two markers carry signal.
    markers = random.normal(size=6) + relapses * np.array([1.2, 0.9, 0, 0, 0, 0])
    smoker = "yes" if random.random() < (0.5 if relapses else 0.25) else "no"
    clinic = random.choice(["north", "south", "east", "west"])
    for _ in range(random.integers(3, 8)):
        measured = markers + 0.25 * random.normal(size=6)
        if random.random() < 0.1:
            measured[1] = np.nan
        visit = {"patient": f"P{patient:02}", "clinic": clinic, "smoker": smoker}
        visit |= {f"marker{index}": value for index, value in enumerate(measured, start=1)}
        visits.append(visit | {"relapse": "yes" if relapses else "no"})
pd.DataFrame(visits).to_csv(
    Path(__file__).with_name("visits.csv"), index=False, float_format="%.2f"
)
