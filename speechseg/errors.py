"""What users may be told. Any other exception that reaches them is a bug."""

from collections.abc import Iterable
from os import PathLike


class Notice(str):
    """A warning. It is its own message, so it prints and compares as a string; programs go by its `kind`.

    >>> notice = Notice("no audio for channel B", "audio")
    >>> notice.kind, notice.reworded(f"call7: {notice}").kind
    ('audio', 'audio')
    """

    kind: str

    def __new__(cls, message: str, kind: str = "other") -> "Notice":
        notice = super().__new__(cls, message)
        notice.kind = kind
        return notice

    def reworded(self, message: str) -> "Notice":
        return Notice(message, self.kind)


def notices(messages: Iterable[str], kind: str) -> tuple[Notice, ...]:
    """The messages as notices; those with no kind of their own get this one."""
    return tuple(message if isinstance(message, Notice) else Notice(message, kind) for message in messages)


class SpeechsegError(Exception):
    """The base of every error that speechseg raises on purpose. Its message is one line."""


class InputError(SpeechsegError):
    """A file or value could not be used (exit status 1).

    >>> str(InputError('start time "1,2x" is not a number', "call7.ctm", 41))
    'call7.ctm:41: start time "1,2x" is not a number'
    """

    def __init__(self, cause: str, source: str | PathLike[str] | None = None, place: int | str | None = None) -> None:
        # All three go to the base class so that the error survives pickling between processes.
        super().__init__(cause, source, place)
        self.cause, self.source, self.place = cause, source, place

    def __str__(self) -> str:
        where = ":".join(str(part) for part in (self.source, self.place) if part is not None)
        return " ".join((f"{where}: {self.cause}" if where else self.cause).splitlines())


class UsageError(SpeechsegError, ValueError):
    """The call is wrong whatever the input holds (exit status 2)."""


class MissingExtraError(SpeechsegError):
    """The job needs an optional dependency (exit status 1)."""

    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(purpose, extra)
        self.purpose, self.extra = purpose, extra

    def __str__(self) -> str:
        command = f'pip install ".[{self.extra}]"'
        return f'{self.purpose} needs the "{self.extra}" extra: in the speechseg checkout, run {command}'
