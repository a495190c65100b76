"""Finds what a `call` names, in a module or in one of the method's files."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import re
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from .errors import HOST_FOLDER, ContractError

# The scratch copy of the method's files, which process.rs puts beside the host.
STUDY_FOLDER = (HOST_FOLDER.parent / "study").resolve()


def is_file(place: str) -> bool:
    return place.lower().endswith(".py")


def import_file(name: str, path: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ContractError(f"{path} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@functools.cache
def import_place(place: str) -> ModuleType:
    if not is_file(place):
        return importlib.import_module(place)
    path = STUDY_FOLDER / place
    sys.path.insert(0, str(path.parent))
    # A name of its own, so that a file called smote.py or random.py hides no module.
    name = "skewlab_file_" + re.sub("[^a-zA-Z0-9]", lambda it: f"_{ord(it[0]):x}_", place[:-3])
    # A process pool's workers import that name in order to unpickle the file's functions.
    (HOST_FOLDER / f"{name}.py").write_text(
        f"from {__name__} import import_file\nimport_file(__name__, {str(path)!a})\n"
    )
    return import_file(name, str(path))


def find(call: str) -> Any:
    place, _, name = call.rpartition(":")
    target = import_place(place)
    for part in name.split("."):
        if not hasattr(target, part):
            raise ContractError(f"{place} has no `{name}`")
        target = getattr(target, part)
    return target


def is_call(table: dict[str, Any]) -> bool:
    return isinstance(table.get("call"), str) and set(table) <= {"call", "args"}


def places(value: Any) -> Iterator[str]:
    """The modules that a call and the estimators among its arguments come from."""
    if isinstance(value, dict) and is_call(value):
        yield value["call"].rpartition(":")[0]
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from places(item)
