"""The feature table as tab-separated text, a row per word."""

from speechseg.prosody.table import GapTable, column_names

HEADER = "\t".join(["recording", "channel", "speaker", "start", "end", "word", *column_names()]) + "\n"


def rows(recording: str, table: GapTable) -> str:
    names = column_names()
    numbers = "\t".join(["%.5g"] * len(names))
    lines = []
    # Adding zero turns -0.0 into 0.0.
    for word, values in zip(table.words, table.matrix(names) + 0, strict=True):
        labels = "\t".join(map(_cell, (recording, word.channel or "", word.speaker or "")))
        times = "NaN\tNaN" if word.start is None else f"{word.start:.3f}\t{word.end:.3f}"
        features = (numbers % tuple(values.tolist())).replace("nan", "NaN")
        lines.append(f"{labels}\t{times}\t{_cell(word.text)}\t{features}\n")
    return "".join(lines)


def _cell(text: str) -> str:
    """Text that stays one cell, and that a spreadsheet will not take for a formula.

    >>> print(_cell("=1+1"), _cell('"no"'), _cell("well"))
    '=1+1 ""\"no""\" well
    """
    text = " ".join(text.split())
    if text.startswith(("=", "+", "-", "@")):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if '"' in text else text
