"""The examples in the README and the docs.

A page's Python blocks run in order. A `speechseg` line runs if every file that it reads is in data/ or was written
by an earlier line; any other is parsed, so that its command and flags are known to exist.
"""

import re
import shlex
import shutil
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import pytest
import typer.main

from speechseg import cli as frame

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHELLS = ("sh", "bash", "shell", "console")


def blocks(page, languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [text for language, text in found if language in languages]


def command_lines(page):
    for block in blocks(page, SHELLS):
        for line in block.replace("\\\n", " ").splitlines():
            if call := re.match(r"\s*(?:\$ )?(?:\S*/)?speechseg (.*)", line):
                yield shlex.split(re.split(r" (?:\||2?>|&&) ", call[1])[0], comments=True)


def flags_of(arguments):
    command = typer.main.get_command(frame._app(arguments[0]))
    for word in arguments:
        command = getattr(command, "commands", {}).get(word, command)
    assert arguments[0] in frame.COMMANDS or arguments[0].startswith("-")
    names = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
    return {"--help"} | {name for name in names if name.startswith("-")}


def can_run(arguments):
    read = [word for before, word in pairwise(arguments) if before not in ("-o", "--output")]
    files = [word for word in read if re.search(r"/|\.[A-Za-z]|[$*]", word)]
    return bool(files) and all(Path(word).exists() for word in files)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, (*SHELLS, "python"))], ids=lambda p: p.name)
def test_the_examples_work(cli, page):
    shutil.copytree(ROOT / "data", "data")
    names = {}
    for block in blocks(page, ["python"]):
        exec(compile(block, page.name, "exec"), names)
    for arguments in command_lines(page):
        assert {word.partition("=")[0] for word in arguments if re.match("--?[a-z]", word)} <= flags_of(arguments)
        assert all(Path(word).exists() for word in arguments if word.startswith("data/demo."))
        if can_run(arguments):
            call = cli(*arguments)
            if "pip install" in call.err and call.status:
                pytest.skip(call.err)
            assert call.status == 0, (arguments, call.err)


@pytest.mark.parametrize("command", ["segment", "topics", "benchmark"])
def test_every_flag_is_in_the_manual(command):
    manual = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("commands.md", "scaling.md"))
    assert [flag for flag in flags_of([command]) if not re.search(f"[` ]{flag}[` ]", manual)] == []


def test_every_public_name_is_in_the_api_page():
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in import_module("speechseg").__all__ if f"`{name}" not in page] == []
