"""Compares what skewlab reads from data files with what pandas and SciPy read.

Usage: data_files.py FOLDER, where FOLDER has the published files in raw/ and clean ones in csv/.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import arff

# Each raw file's target, from 1; its positive label; and the columns that are not features.
RAW = {
    "SPECTF.test": (1, "0", 0),
    "SPECTF.train": (1, "0", 0),
    "abalone.data": (9, "18", 0),
    "abalone9-18.dat": (9, "positive", 0),
    "arrhythmia.arff": (280, "6", 0),
    "bank.csv": (17, "yes", 0),
    "banknote_authentication.csv": (5, "1", 0),
    "communities.data": (128, "1", 1),
    "credit_data.csv": (2, "bad", 1),
    "glass.data": (11, "6", 1),
    "haberman.csv": (4, "2", 0),
    "haberman.dat": (4, "positive", 0),
    "hepatitis.arff": (20, "DIE", 0),
    "mammography.csv": (7, "1", 0),
    "mfeat-morphological.arff": (7, "1", 0),
    "oil-spill.csv": (50, "1", 0),
    "parkinsons.data": (18, "0", 1),
    "sat.trn": (37, "4", 0),
    "sick.arff": (30, "sick", 1),
    "spectrometer.arff": (2, "44", 1),
    "wdbc.data": (2, "M", 1),
    "yeast.data": (10, "ME3", 1),
    "yeast4.dat": (9, "positive", 0),
}
HEADERS = {"bank.csv", "credit_data.csv", "parkinsons.data"}
SEPARATORS = {"bank.csv": ";", "sat.trn": r"\s+", "yeast.data": r"\s+"}


def skewlab(*arguments):
    command = [os.environ["SKEWLAB"], *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


def facts(path, *options):
    ranking = ("--method", "top(size=1, ranking=random)", "--model", "none", "--json")
    return json.loads(skewlab("select", path, *ranking, *options))["data"]


def read_raw(path):
    if path.suffix == ".arff":
        # SciPy reads a nominal `?` as a level.
        frame = pd.DataFrame(arff.loadarff(path)[0])
        return frame.map(lambda it: it.decode() if isinstance(it, bytes) else it).replace("?", None)
    return pd.read_csv(
        path,
        sep=SEPARATORS.get(path.name, ","),
        header=0 if path.name in HEADERS else None,
        comment="@" if path.suffix == ".dat" else None,
        quotechar="'" if path.name == "mammography.csv" else '"',
        skipinitialspace=True,
        na_values="?",
    )


def plain(column):
    try:
        return column.to_numpy(dtype=float, na_value=np.nan)
    except ValueError:
        return column.fillna("").astype(str).to_numpy(dtype=str)


def compare(path, expected, target, positive, left_out, scratch):
    # Each column is a feature only if one-hot columns are not joined.
    options = ("--target", target, "--positive", positive, "--numeric", "*")
    labels = plain(expected.iloc[:, target - 1])
    positives = (labels == labels.dtype.type(positive)).sum()
    found = facts(path, *options)
    counts = (found["rows"], found["positive_rows"], found["features"])
    assert counts == (len(expected), positives, expected.shape[1] - 1 - left_out), (path, counts)
    skewlab("resample", path, *options, "--method", "none", "-o", scratch / "cells.parquet")
    cells = pd.read_parquet(scratch / "cells.parquet")
    for (name, ours), (_, theirs) in zip(cells.items(), expected.items(), strict=True):
        np.testing.assert_array_equal(plain(ours), plain(theirs), f"{path}: {name}")


def one_digest(frame, scratch):
    """The table as pandas saves it in every format."""
    savers = {
        "plain.csv": lambda path: frame.to_csv(path, index=False),
        "indexed.csv.gz": frame.to_csv,
        "german.csv": lambda path: frame.to_csv(path, sep=";", decimal=",", encoding="cp1252"),
        "unicode.txt": lambda path: frame.to_csv(path, sep="\t", encoding="utf-16", index=False),
        "spaces.txt": lambda path: frame.to_csv(path, sep=" ", na_rep="NA", index_label=False),
        "sheet.xlsx": lambda path: frame.to_excel(path, startrow=2, startcol=1),
        "category.parquet": frame.astype({"Home": "category"}).to_parquet,
        "nullable.parquet": frame.convert_dtypes().to_parquet,
    }
    for codec in ("snappy", "zstd", "gzip", "lz4"):
        savers[f"{codec}.parquet"] = lambda path, it=codec: frame.to_parquet(path, compression=it)
    digests = {}
    for name, save in savers.items():
        save(scratch / name)
        digests[name] = facts(scratch / name, "--target", "Status")["digest"]
    assert len(set(digests.values())) == 1, digests


def main(folder, scratch):
    raw = {path.name for path in (folder / "raw").iterdir() if path.suffix != ".names"}
    assert raw == set(RAW), raw ^ set(RAW)
    for name, settings in RAW.items():
        compare(folder / "raw" / name, read_raw(folder / "raw" / name), *settings, scratch)
    clean = sorted((folder / "csv").iterdir())
    assert clean
    for path in clean:
        expected = pd.read_csv(path)
        compare(path, expected, expected.shape[1], "1", 0, scratch)
    frame = pd.read_csv(folder / "raw" / "credit_data.csv", index_col=0).iloc[::9]
    frame = frame.assign(
        Größe=(frame.Price / 1000).round(3),
        Owner=frame.Home == "owner",
        Since=pd.Timestamp("2020-01-01") + pd.to_timedelta(frame.Seniority % 4, unit="D"),
    )
    one_digest(frame.rename_axis(None), scratch)
    print(f"{len(RAW)} raw and {len(clean)} clean files agree with pandas and SciPy, cell by cell")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
