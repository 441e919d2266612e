"""From bytes to text, a chunk at a time: gzip, encodings and line ends."""

import codecs
import io
import re
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from speechseg.errors import InputError, UsageError
from speechseg.formats import limits

CHUNK = 1 << 18
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_NOT_TEXT = (
    (rb"RIFF....WAVE|fLaC\0|OggS\0|ID3[\x02-\x04]|NIST_1A\n|\0...ftyp", "is audio or video, not a transcript"),
    (rb"PK\x03\x04", "is a zip archive or an Office document; save it as plain text"),
    (rb"\xfd7zXZ\0|BZh[1-9]1AY|\x28\xb5\x2f\xfd", "is compressed with something other than gzip; unpack it first"),
    (rb"%PDF-|\{\\rtf", "is a PDF or RTF document; save it as plain text"),
    (rb"ooBinaryFile", 'is a binary Praat file; in Praat, choose "Save as text file"'),
)
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
# Python's codec leaves five bytes undefined that Latin-1 files may hold.
_WINDOWS_1252 = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))


def decoded_chunks(file: BinaryIO, encoding: str | None = None) -> Iterator[str]:
    """The file's text with "\\n" line ends. The file is read once, so it may be a pipe."""
    chunks = _unpacked(file)
    first = next(chunks, b"")
    for magic, cause in _NOT_TEXT:
        if re.match(magic, first, re.DOTALL):
            raise InputError(cause)
    decoder = _decoder(first, encoding)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    for chunk in chain([first], chunks, [b""]):
        try:
            text = newlines.decode(decoder.decode(chunk, not chunk), not chunk)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].count(b"\n")
            name = getattr(error, "encoding", encoding)
            raise InputError(f"is not valid {name}; name its encoding with --encoding", place=line) from None
        if "\0" in text:
            raise InputError("is not text: it holds a NUL byte", place=line + text.count("\n", 0, text.index("\0")))
        # Joined files keep a byte-order mark at each seam, and DOS tools end a file with Ctrl-Z.
        text = text.replace("\ufeff", "").replace("\x1a", "")
        line += text.count("\n")
        if text:
            yield text


def _unpacked(file: BinaryIO) -> Iterator[bytes]:
    first = file.read(CHUNK)
    chunks = chain([first], iter(lambda: file.read(CHUNK), b""))
    return _gunzipped(chunks) if first.startswith(b"\x1f\x8b") else chunks


def _gunzipped(chunks: Iterator[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
    packed = unpacked = 0
    for pending in chunks:
        while pending:
            if inflater.eof:
                if not pending.strip(b"\0"):
                    break
                inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
            try:
                data = inflater.decompress(pending, CHUNK)
            except zlib.error:
                raise InputError("the gzip data is damaged") from None
            rest = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            packed, unpacked, pending = packed + len(pending) - len(rest), unpacked + len(data), rest
            if unpacked > max(limits.FREE_EXPANSION, limits.MAX_EXPANSION * packed):
                raise InputError(f"the gzip data expands past the limit of {limits.MAX_EXPANSION} times its size")
            if data:
                yield data
    if not inflater.eof:
        raise InputError("the gzip data is cut short")


def _decoder(first: bytes, encoding: str | None) -> codecs.IncrementalDecoder:
    for mark, name in _BOMS:
        if first.startswith(mark):
            return codecs.getincrementaldecoder(name)()
    if encoding:
        try:
            "".encode(encoding)
            return codecs.getincrementaldecoder(encoding)()
        except (LookupError, ValueError):
            raise UsageError(f'unknown encoding "{encoding}"') from None
    even, odd = first[:4096:2].count(0), first[1:4096:2].count(0)
    if max(even, odd) > max(len(first[:4096]) / 16, 8 * min(even, odd), 1):
        return codecs.getincrementaldecoder("utf-16-be" if even > odd else "utf-16-le")()
    if re.match(rb'\s*\{\s*"systeminfo"', first):
        # whisper.cpp writes tokens that hold part of a character.
        return codecs.getincrementaldecoder("utf-8")("replace")
    return _Utf8OrWindows()


class _Utf8OrWindows(codecs.BufferedIncrementalDecoder):
    """The two agree on ASCII, so the first chunk with anything else decides."""

    is_utf8: bool | None = None

    def _buffer_decode(self, data: bytes, errors: str, final: bool) -> tuple[str, int]:  # type: ignore[override]
        if self.is_utf8 is not False:
            try:
                text, used = codecs.utf_8_decode(data, errors, final)
            except UnicodeDecodeError:
                if self.is_utf8 or not _looks_western(data):
                    raise
                self.is_utf8 = False
            else:
                self.is_utf8 = self.is_utf8 or not text.isascii() or None
                return text, used
        return codecs.charmap_decode(data, errors, _WINDOWS_1252)  # type: ignore[arg-type]


def _looks_western(data: bytes) -> bool:
    """False for damaged UTF-8, and for Cyrillic or East Asian code pages, whose high bytes come in long runs."""
    runs = re.findall(rb"[\x80-\xff]+", data)
    half = sum(map(len, runs)) / 2
    return sum(map(len, _UTF8_SEQUENCE.findall(data))) < half and sum(len(run) for run in runs if len(run) > 3) < half
