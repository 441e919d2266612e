"""Checked access to parsed JSON, or to any Python object shaped like it. An error gives the path to the value."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from speechseg.errors import InputError
from speechseg.formats.read.parsing import fields


class Node:
    """A value and its place. A missing key gives a node whose value is None."""

    __slots__ = ("_key", "_parent", "value")

    def __init__(self, value: Any, key: str | int | None = None, parent: Node | None = None) -> None:
        """The key of a root node is its place in the file, if it is one of several."""
        self.value, self._key, self._parent = value, key, parent

    @property
    def place(self) -> str | int | None:
        """The line of the root, if it has one, and the path from it: `3:sentences[0].start`."""
        path, node = "", self
        while node._parent is not None:
            path = (f"[{node._key}]" if isinstance(node._key, int) else f".{node._key}") + path
            node = node._parent
        path = "".join(filter(str.isprintable, path.removeprefix(".")[:200]))
        return f"{node._key}:{path}" if node._key and path else node._key or path or None

    def error(self, cause: str) -> InputError:
        return InputError(cause, place=self.place)

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list | tuple) and not hasattr(self.value, "_fields")

    @property
    def is_object(self) -> bool:
        value = self.value
        return type(value) is dict or not (value is None or self.is_list or isinstance(value, str | bytes | Real))

    def get(self, *keys: str) -> Node:
        """The first of the keys, or attributes, that has a value."""
        value = self.value
        if type(value) is dict or isinstance(value, Mapping):
            for key in keys:
                if (found := value.get(key)) is not None:
                    return Node(found, key, self)
        elif self.is_object:
            for key in keys:
                if (found := getattr(value, key, None)) is not None and not callable(found):
                    return Node(found, key, self)
        return Node(None, keys[0], self)

    def has(self, *keys: str) -> bool:
        return self.get(*keys).value is not None

    def at(self, index: int) -> Node:
        return Node(self.value[index] if self.is_list and index < len(self.value) else None, index, self)

    def items(self) -> list[Node]:
        if self.value is None:
            return []
        if not self.is_list:
            raise self.error(f"expected a list, found {fields.quoted(self.value)}")
        return [Node(value, index, self) for index, value in enumerate(self.value)]

    def objects(self) -> list[Node]:
        items = self.items()
        for item in items:
            if not item.is_object:
                raise item.error(f"expected an object, found {fields.quoted(item.value)}")
        return items

    def text(self) -> str:
        """A string; "" for none. A spreadsheet may have made a number of a word."""
        value = self.value
        if isinstance(value, str):
            # JSON can spell half of a surrogate pair, which no output could hold.
            return value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if value is None:
            return ""
        if isinstance(value, Real) and not isinstance(value, bool):
            return str(value)
        raise self.error(f"expected text, found {fields.quoted(value)}")

    def word(self) -> str:
        """The text of an entry that must have some, though it may be empty."""
        if self.value is None:
            raise self.error("the word is missing")
        try:
            return fields.checked_word(self.text())
        except InputError as error:
            raise (error if error.place else self.error(error.cause)) from None

    def label(self) -> str | None:
        """A speaker's or channel's name; 0 is a name too."""
        if isinstance(self.value, float) and (math.isnan(self.value) or self.value.is_integer()):
            return None if math.isnan(self.value) else str(int(self.value))
        return self.text().strip() or None

    def number(self, unit: str = "") -> float | None:
        """A number, or a string that holds one and may end in `unit`. NaN is how Python writes "unknown"."""
        value = self.value
        if value is None:
            return None
        try:
            if isinstance(value, str):
                return fields.optional_number(value.strip().removesuffix(unit), "the value")
            if (type(value) is float or isinstance(value, Real)) and not isinstance(value, bool):
                return None if math.isnan(value) else fields.finite(float(value))
        except InputError as error:
            raise self.error(error.cause) from None
        except OverflowError:
            raise self.error("the number is too large") from None
        raise self.error(f"expected a number, found {fields.quoted(value)}")

    def integer(self) -> int:
        if (value := self.number()) is None or not (isinstance(self.value, Integral) or value.is_integer()):
            raise self.error(f"expected a whole number, found {fields.quoted(self.value)}")
        return int(value)

    def time(self, per_second: int = 1) -> float | None:
        """Seconds, from a number, "12.5s" or "0:12.5"."""
        is_clock = isinstance(self.value, str) and ":" in self.value
        if not is_clock and (value := self.number("s")) is None:
            return None
        try:
            if is_clock:
                return fields.seconds(self.value.strip(), "the time")
            return fields.checked_time(value / per_second, "the time")  # type: ignore[operator]
        except InputError as error:
            raise self.error(error.cause) from None

    def end_after(self, start: float | None) -> float | None:
        """The end, where this node is a duration."""
        if (duration := self.number()) is None or start is None:
            return None
        try:
            return fields.end_time(start, duration)
        except InputError as error:
            raise self.error(error.cause) from None
