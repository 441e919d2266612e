"""Side files serve many inputs, so each is parsed once for as long as it does not change."""

import os
from collections.abc import Callable
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, TypeVar

from speechseg.formats.read.options import StrPath

Value = TypeVar("Value")


def cached_by_file(read: Callable[..., Value]) -> Callable[..., Value]:
    """Cache a function whose first argument is a path and whose others can be hashed."""

    @lru_cache(maxsize=4)
    def cached(stamp: object, path: StrPath, *arguments: Any) -> Value:
        return read(path, *arguments)

    @wraps(read)
    def wrapper(path: StrPath, *arguments: Any) -> Value:
        try:
            status = Path(path).stat()
        except OSError:
            return read(path, *arguments)
        version = (status.st_size, status.st_mtime_ns, status.st_ctime_ns) if Path(path).is_file() else None
        # A forked process must not share the position in an open temporary file.
        return cached((os.getpid(), status.st_dev, status.st_ino, version), path, *arguments)

    return wrapper
