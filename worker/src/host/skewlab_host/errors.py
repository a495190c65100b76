"""How a failed call is reported."""

from __future__ import annotations

import errno
import os
import sys
import traceback
from pathlib import Path

HOST_FOLDER = Path(__file__).parents[1]
# What Python and PyTorch say in a RuntimeError.
OUT_OF_RESOURCES = ("can't start new thread", "can't allocate memory")


class ContractError(Exception):
    """A method is not what its stage needs. No traceback would help."""


def explain(error: BaseException, folder: Path) -> str:
    """The cause on the first line, then the traceback without the host's own frames."""
    if isinstance(error, ContractError):
        return str(error)
    text = "".join(traceback.format_exception_only(type(error), error)).strip()
    if isinstance(error, ModuleNotFoundError):
        text += f"; install it for {sys.executable}, or list it in `files` if it is your own"
    frames = traceback.extract_tb(error.__traceback__)
    own = [it for it in frames if not it.filename.startswith((str(HOST_FOLDER), "<frozen"))]
    if own:
        text += "\nTraceback (most recent call last):\n" + "".join(traceback.format_list(own[-20:]))
    return text.replace(f"{folder}{os.sep}", "").rstrip()


def is_exhaustion(error: BaseException) -> bool:
    """Whether it, or an error behind it, says that memory, files or threads have run out."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return any(
        isinstance(it, MemoryError)
        or (isinstance(it, OSError) and it.errno in (errno.ENOMEM, errno.EMFILE, errno.EAGAIN))
        or (isinstance(it, RuntimeError) and any(words in str(it) for words in OUT_OF_RESOURCES))
        for it in chain
    )
