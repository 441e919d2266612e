"""Text that has headings of its own, our readable output among it, shows each of them once."""

import docx
import pytest

import speechseg
from speechseg.cli import run

NOTES = """# House notes

## Rent

**Ann:** It is due on Monday.

**Bo:** I pay by card.

## Pets: the rules

### Cats

**Ann:** Two at most.

#### Kittens

**Ann:** They count as one.

### Dogs

**Bo:** None at all.

## To be decided
"""


def through(tmp_path, command, text, *flags, ending="md"):
    (tmp_path / "in.md").write_text(text)
    assert run([command, str(tmp_path / "in.md"), *flags, "-o", str(tmp_path / f"out.{ending}")]) == 0
    return tmp_path / f"out.{ending}"


@pytest.mark.parametrize(
    "command", ["topics", "topics --subtopics", "topics --topic-method bayes", "segment --no-topics", "convert"]
)
def test_markdown_keeps_its_headings(tmp_path, command):
    name, *flags = command.split()
    found = through(tmp_path, name, NOTES, *flags).read_text()
    assert [line.lstrip("#") for line in found.split("\n")] == [line.lstrip("#") for line in NOTES.split("\n")]
    # A method that does not know of headings may make one topic of all, with the others under it.
    assert found == NOTES or "bayes" in flags


@pytest.mark.parametrize("command", ["topics", "segment"])
def test_underlined_headings_count_too(tmp_path, command):
    text = "Guide\n=====\n\nRent\n----\n\nIt is due. Pay now.\n\nPets\n----\n\nTwo at most. Feed them.\n"
    found = through(tmp_path, command, text).read_text()
    assert found == "# Guide\n\n## Rent\n\nIt is due. Pay now.\n\n## Pets\n\nTwo at most. Feed them.\n"


def test_a_language_model_renames_none_of_them(tmp_path):
    (tmp_path / "in.md").write_text(NOTES)
    options = speechseg.TopicOptions(subtopics=True, llm=speechseg.LLM(lambda prompt: "A new name"))
    assert speechseg.to_string(speechseg.segment(tmp_path / "in.md", topics=options), "markdown") == NOTES


def test_text_and_word_show_them_once_too(tmp_path):
    titles = ["House notes", "Rent", "Pets: the rules", "Cats", "Kittens", "Dogs", "To be decided"]
    text = through(tmp_path, "topics", NOTES, ending="txt").read_text()
    assert text.startswith("# in\n") and [text.count(title) for title in titles] == [1] * 7
    paragraphs = docx.Document(through(tmp_path, "topics", NOTES, ending="docx")).paragraphs
    assert [one.text for one in paragraphs if one.style.name != "Body Text"] == titles


def test_timed_markdown_is_read_without_its_headings_and_summaries(tmp_path):
    timed = (
        "# call\n\n## Rent (0:00)\n\n> They settle it.\n\n### Dates (0:00)\n\n[0:00] **Ann:** It is due.\n\n"
        "[0:04] **Bo:** I know.\n\n## Pets (0:09)\n\n[0:09] **Ann:** Two cats.\n\n[0:12] **Bo:** Fine.\n"
    )
    assert through(tmp_path, "segment", timed, "--no-topics", ending="txt").read_text().split("\n")[2:-1] == [
        *("[0:00] Ann: It is due.", "[0:04] Bo: I know.", "[0:09] Ann: Two cats.", "[0:12] Bo: Fine.")
    ]
