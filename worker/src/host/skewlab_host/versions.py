"""The packages that a method uses, whose versions are part of its identity."""

from __future__ import annotations

import ast
import functools
import hashlib
import importlib
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from .sources import STUDY_FOLDER, is_file


def imports(node: ast.AST, optional: bool = False) -> Iterator[tuple[str, bool]]:
    """The modules that code imports, and whether it may do without each."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, optional) for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module, optional
    for child in ast.iter_child_nodes(node):
        yield from imports(child, optional or isinstance(node, (ast.Try, ast.If)))


def version(name: str) -> str | None:
    """A package's version; or a hash of its source, if that can change under one version."""
    module = importlib.import_module(name)
    locations = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
    paths = [Path(location).resolve() for location in locations if location]
    is_installed = all({"site-packages", "dist-packages"} & set(path.parts) for path in paths)
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    is_standard = not is_installed and all(path.is_relative_to(standard) for path in paths)
    if is_standard or all(path.is_relative_to(STUDY_FOLDER) for path in paths):
        return None
    if is_installed and hasattr(module, "__version__"):
        return f"{name} {module.__version__}"
    sources = [it for path in paths for it in (path.rglob("*.py") if path.is_dir() else [path])]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sorted(sources)))
    return f"{name} {digest.hexdigest()[:16]}"


@functools.cache
def packages(modules: tuple[str, ...]) -> str:
    wanted = [(name, False) for name in modules if not is_file(name)]
    for path in STUDY_FOLDER.rglob("*.py"):
        wanted.extend(imports(ast.parse(path.read_bytes(), str(path))))
    found = set()
    for name, optional in sorted({(name.partition(".")[0], it) for name, it in wanted}):
        try:
            found.add(version(name))
        except ImportError:
            if not optional:
                raise
    return ", ".join(sorted(filter(None, found)))
