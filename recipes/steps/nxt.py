"""The NITE XML Toolkit's stand-off files, in which the AMI and ICSI annotations are published."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse

from speechseg import InputError

NITE = "{http://nite.sourceforge.net/}"


@lru_cache(maxsize=64)
def load(path: Path) -> Element:
    try:
        return parse(path).getroot()
    except FileNotFoundError:
        raise InputError("no such file; is this the unpacked corpus?", path) from None
    except ParseError as fault:
        raise InputError(f"broken XML: {fault}", path) from None


def files_of(folder: Path, meeting: str) -> dict[str, Path]:
    """A meeting's file for each speaker, by the letter that stands for them."""
    files = {path.name.split(".")[1]: path for path in sorted(folder.glob(f"{meeting}.*.xml"))}
    if not files:
        raise InputError(f"holds no file for meeting {meeting}; is this the unpacked corpus?", folder)
    return files


def children(element: Element, folder: Path, strict: bool = True) -> Iterator[Element]:
    """What the `nite:child` links at any depth below `element` point to, in the files of `folder`."""
    for link in element.iter(f"{NITE}child"):
        name, _, ids = link.get("href", "").partition("#")
        items, places = _index(folder / name)
        ends = re.findall(r"id\(([^)]*)\)", ids)
        if ends and all(end in places for end in ends):
            yield from items[places[ends[0]] : places[ends[-1]] + 1]
        elif strict:
            raise InputError(f"nothing answers to the link {ids}", folder / name)


def time_of(element: Element, attribute: str) -> float | None:
    value = element.get(attribute)
    return float(value) if value else None


def first_time(topic: Element, folder: Path) -> float | None:
    # A few of the links in ICSI's topic files lead nowhere.
    times = (time_of(child, "starttime") for child in children(topic, folder, strict=False))
    return min((time for time in times if time is not None), default=None)


@lru_cache(maxsize=64)
def _index(path: Path) -> tuple[list[Element], dict[str | None, int]]:
    items = list(load(path))
    return items, {item.get(f"{NITE}id"): place for place, item in enumerate(items)}
