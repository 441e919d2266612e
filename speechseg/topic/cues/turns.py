"""The shape of an interview: who asks, how long each turn is, and where the questions stand."""

import numpy as np

from speechseg.topic.arrays import Flags, Floats, Indices, ratio
from speechseg.topic.discourse import Discourse


def questions(discourse: Discourse) -> Flags:
    return np.array([sentence.type == "question" for sentence in discourse.sentences])


def _log_words(words: Floats) -> Floats:
    """From -2 at no words to about 2 at a thousand."""
    return (np.log(np.minimum(words, 1500) + 5) - 4.3) / 1.35


def question_cues(discourse: Discourse) -> dict[str, Floats]:
    """The words to the next question and from the last, the next sentence's length, and the words to either edge."""
    place, asks = discourse.place, questions(discourse)
    coming = np.minimum.accumulate(np.append(np.where(asks, place[:-1], np.inf), np.inf)[::-1])[::-1]
    past = np.maximum.accumulate(np.append(-np.inf, np.where(asks, place[1:], -np.inf)))
    return {
        "to_question": _log_words(coming - place),
        "from_question": _log_words(place - past),
        "words_next": 2 * _log_words(np.append(np.diff(place), 0)) + 2,
        "from_start": _log_words(4 * place) - 2.2,
        "to_end": _log_words(4 * (place[-1] - place)) - 2.2,
    }


def turn_cues(discourse: Discourse, speaker: Indices) -> dict[str, Floats]:
    """The turn that the next sentence is part of, its neighbours, and how much its speaker is one who asks."""
    place, asks, sizes = discourse.place, questions(discourse), np.diff(discourse.place)
    opens = np.append(True, speaker[1:] != speaker[:-1])
    turn, edges = np.cumsum(opens) - 1, place[np.append(np.flatnonzero(opens), len(discourse))]
    lengths = np.pad(np.diff(edges), 2)
    asked, said = np.bincount(speaker, asks), np.bincount(speaker, sizes)
    asking = ratio(asked, asked.sum()) - ratio(said, said.sum())
    cues = {
        "turn_so_far": _log_words(place[:-1] - edges[turn]),
        "turn_to_come": _log_words(edges[turn + 1] - place[:-1]),
        "turn_asks": np.minimum(np.bincount(turn, asks), 1)[turn],
        "opener_asks": 3 * asking[speaker],
        "opener_began": (speaker == speaker[0]).astype(float),
        "opener_is_new": np.isin(turn, turn[np.unique(speaker, return_index=True)[1]]).astype(float),
    }
    for name, step in (("second_last", -2), ("last", -1), ("next", 1), ("second_next", 2)):
        cues[f"turn_{name}"] = _log_words(lengths[turn + 2 + step])
    return {name: np.append(values, 0) for name, values in cues.items()}
