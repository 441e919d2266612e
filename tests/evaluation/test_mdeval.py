import random
import re

import pytest

from speechseg.evaluation.mdeval import units, words
from speechseg.evaluation.mdeval.events import Event
from speechseg.evaluation.mdeval.units import score_units

WORDS = [(word, "lex") for word in ("so", "we", "the", "mix", "well-known", "one-to-one", "uh-huh")]
WORDS += [("uh", "fp"), ("um", "fp"), ("mi-", "frag"), ("ja", "for-lex"), ("oslo", "propernoun")]
TYPES = ["statement"] * 4 + ["question", "backchannel", "incomplete"]


def units_over(words, ends, chance, types):
    events, first = [], 0
    for last in sorted(ends | {len(words) - 1}):
        start = words[first].start
        events.append(Event("SU", start, round(max(words[last].end - start, 0), 2), chance.choice(types)))
        first = last + 1
    return [event for event in events if chance.random() < 0.97] or events


def generated_case(chance):
    """A reference, and a system with word errors, a shifted clock and misplaced ends; perhaps regions too."""
    spoken, time = [], 1.0
    for _ in range(chance.randint(20, 70)):
        word, subtype = chance.choice(WORDS)
        spoken.append(Event("LEXEME", round(time, 2), round(chance.uniform(0.1, 0.6), 2), subtype, word))
        time = spoken[-1].end + chance.choice([0, 0, 0, 0.2, 1.5])
    ends = {at for at in range(len(spoken)) if chance.random() < 0.2}
    heard, found, shift, errors = [], set(), chance.choice([0, 0, 0.13, 0.7]), chance.choice([0.05, 0.15, 0.3])
    for at, event in enumerate(spoken):
        parts = chance.choices([0, 2, 1], [errors, errors, 1])[0] if at else 1
        for part in range(parts):
            word, subtype = chance.choice(WORDS) if chance.random() < errors else (event.word, event.subtype)
            start = round(event.start + shift + part * event.duration / parts, 2)
            heard.append(Event("LEXEME", start, round(event.duration / parts, 2), subtype, word))
        if chance.random() < (0.7 if at in ends else 0.08):
            found.add(len(heard) - 1)
    reference = spoken + units_over(spoken, ends, chance, [*TYPES * 3, "unannotated"])
    for kind, subtype in (("NOSCORE", "<na>"), ("NO_RT_METADATA", "<na>"), ("FILLER", "filled_pause")):
        if chance.random() < 0.25:
            word = chance.choice(spoken)
            reference.append(Event(kind, word.start, word.duration, subtype))
    regions = chance.choice([None, [(0.0, 999.0)], [(0.0, round(time * 0.4, 2)), (round(time * 0.5, 2), 999.0)]])
    return reference, heard + units_over(heard, found, chance, TYPES), regions


def write_rttm(path, recordings):
    rows = [
        f"{event.kind} r{number} 1 {event.start} {event.duration} {event.word or '<NA>'} {event.subtype} s <NA>\n"
        for number, events in enumerate(recordings)
        for event in events
    ]
    path.write_text("".join(rows))
    return path


def test_counts_are_md_evals_on_generated_recordings(sctk, tmp_path):
    chance = random.Random(8)
    cases = [generated_case(chance) for _ in range(80)]
    references, systems, regions = zip(*cases, strict=True)
    uem = tmp_path / "regions.uem"
    uem.write_text("".join(f"r{n} 1 {start} {end}\n" for n, spans in enumerate(regions) for start, end in spans or ()))
    files = ("-r", write_rttm(tmp_path / "ref", references), "-s", write_rttm(tmp_path / "sys", systems), "-u", uem)
    report = sctk("md-eval", "-A", "f", "-w", "-W", "-t", "1.0", "-l", "2", *files)
    table = report.split("SU (exact) end detection")[1].split("SU detection")[0]
    theirs = {int(n): tuple(map(int, row.split())) for n, row in re.findall(r"f=r(\d+)((?: +\d+){4})", table)}
    assert len(theirs) > 70
    for number, case in enumerate(cases):
        score = score_units(*case)
        ours = score.ends.reference, score.ends.misses, score.ends.false_alarms, score.wrong_types
        assert ours == theirs.get(number, (0, 0, 0, 0)), f"recording {number}"


def sentences(*sizes, subtype="statement", shift=0.0):
    words = [Event("LEXEME", at + shift, 1.0, "lex", f"w{at}") for at in range(sum(sizes))]
    return words + [Event("SU", sum(sizes[:at]) + shift, size, subtype) for at, size in enumerate(sizes)]


@pytest.mark.parametrize(
    ("system", "regions", "expected"),
    [
        (sentences(3, 3, 3), None, (3, 0, 0, 0)),
        (sentences(3, 3, 3, shift=0.9), None, (3, 0, 0, 0)),
        (sentences(2, 4, 3), None, (2, 1, 1, 0)),
        (sentences(2, 4, 3), [(3.0, 9.0)], (2, 0, 0, 0)),
        (sentences(3, 3, 3, subtype="question"), None, (3, 0, 0, 3)),
        ([], None, (0, 3, 0, 0)),
    ],
)
def test_worked_examples(system, regions, expected):
    score = score_units(sentences(3, 3, 3), system, regions)
    assert (score.ends.hits, score.ends.misses, score.ends.false_alarms, score.wrong_types) == expected


def test_words_that_share_one_time_cost_no_more_than_their_number(monkeypatch):
    chance = random.Random(3)
    spoken = [Event("LEXEME", 5.0, 0.0, "lex", f"w{chance.randrange(300)}") for _ in range(1000)]
    sentences = [Event("SU", 5.0, 0.0, "statement")] * 200
    heard = [word for at, word in enumerate(spoken) if at % 25]
    weighed, real = [], units.match_in_order

    def counting(deletions, insertions, candidates):
        weighed.extend(len(list(candidates(item))) for item in range(len(deletions)))
        return real(deletions, insertions, candidates)

    for module in (units, words):
        monkeypatch.setattr(module, "match_in_order", counting)
    score = score_units(spoken + sentences, heard + sentences[:150])
    assert (score.ends.hits, score.ends.misses, score.ends.false_alarms, score.word_errors) == (150, 50, 0, 40)
    assert max(weighed) <= 25
