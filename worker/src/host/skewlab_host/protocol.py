"""Requests and replies, as protocol.rs describes them."""

from __future__ import annotations

import os
import struct
from typing import Any

import numpy as np

from .errors import ContractError

NULL, BOOLEAN, INTEGER, NUMBER, TEXT, LIST, TABLE, MATRIX = range(8)
HEAD = struct.Struct("<III")
REQUESTS, REPLIES = 3, 4


class Channel:
    """The host's end of the two pipes, which no child process gets."""

    def __init__(self) -> None:
        self.requests, self.replies = os.fdopen(REQUESTS, "rb"), os.fdopen(REPLIES, "wb")
        os.set_inheritable(REQUESTS, False)
        os.set_inheritable(REPLIES, False)
        self.is_connected = True
        os.register_at_fork(after_in_child=self.disconnect)

    def disconnect(self) -> None:
        if not self.is_connected:
            return
        self.is_connected = False
        # Redirected, since the number of a closed descriptor would go to the child's next file.
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, REQUESTS, inheritable=False)
        os.dup2(nothing, REPLIES, inheritable=False)
        os.close(nothing)

    def has_request(self) -> bool:
        """Waits for a request. There is none once skewlab has closed its end."""
        return bool(self.requests.peek(1))

    def read_request(self) -> tuple[int, list[Any]]:
        """Its number, and its items."""
        _, count, number = HEAD.unpack(self.requests.read(HEAD.size))
        return number, [self.read() for _ in range(count)]

    def read(self) -> Any:
        tag, rows, columns = HEAD.unpack(self.requests.read(HEAD.size))
        if tag == MATRIX:
            matrix = np.empty((rows, columns))
            self.requests.readinto(matrix.data)
            return matrix
        if tag in (TEXT, INTEGER):
            text = self.requests.read(rows).decode()
            return text if tag == TEXT else int(text)
        if tag == NUMBER:
            return struct.unpack("<d", self.requests.read(8))[0]
        if tag == LIST:
            return [self.read() for _ in range(rows)]
        if tag == TABLE:
            return {self.read(): self.read() for _ in range(rows)}
        return bool(rows) if tag == BOOLEAN else None

    def write_reply(self, number: int, items: list[Any]) -> None:
        self.replies.write(HEAD.pack(LIST, len(items), number))
        for item in items:
            if isinstance(item, str):
                text = item.encode(errors="replace")
                self.replies.write(HEAD.pack(TEXT, len(text), 0) + text)
            else:
                self.replies.write(HEAD.pack(MATRIX, *item.shape))
                self.replies.write(item.ravel().data)
        self.replies.write(HEAD.pack(NULL, 0, number))
        self.replies.flush()


def matrix(value: Any) -> Any:
    """Numbers by row, from an array, a data frame or a list. A vector becomes one column."""
    array = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufO":
        raise ContractError(
            f"it returned {value!r:.80} where a vector or a matrix of numbers belongs"
        )
    return np.ascontiguousarray(array[:, None] if array.ndim == 1 else array, dtype=np.float64)
