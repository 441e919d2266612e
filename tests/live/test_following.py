import asyncio
import threading

import pytest

from speechseg import LiveSentence
from speechseg.live import following
from speechseg.live.following import IDLE, Pacer

CLOSING = "thank you very much for coming today"


def paced(stream, arrivals, until):
    """The times at which sentences become final, on a simulated clock."""
    now, found = [0.0], []
    pacer = Pacer(stream, lambda: now[0])
    ticks = [(tick / 10, IDLE) for tick in range(until * 10)]
    for now[0], item in sorted([*arrivals, *ticks], key=lambda pair: pair[0]):
        found += [now[0] for event in pacer.feed(item) if isinstance(event, LiveSentence)]
    return found


def test_a_wait_after_prompt_words_is_a_pause(live, spoken):
    words = spoken(CLOSING)
    [time] = paced(live(), [(word.end + 0.5, word) for word in words], 8)
    assert 0.5 < time - words[-1].end < 2.5


def test_a_wait_between_a_recogniser_s_bursts_is_not(live, spoken):
    words = spoken("we think that the plan for the new harbour " + CLOSING + " and for staying so late with us all")
    bursts = [words[:8], words[8:16], words[16:]]
    assert all(time >= words[-1].end for time in paced(live(), [(burst[-1].end, burst) for burst in bursts], 15))


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(following, "FIRST_LAG", 0.3)


def test_a_plain_loop_closes_in_silence_and_flushes_before_the_source_s_fault(live, spoken, impatient):
    closed, said = threading.Event(), []

    def source():
        yield spoken(CLOSING)
        assert closed.wait(60)
        yield spoken("and one more", start=30)
        raise ConnectionError

    with pytest.raises(ConnectionError):
        for event in live().follow(source()):
            said.append(len(event.sentence.words))
            closed.set()
    assert said == [7, 3]


def test_many_streams_share_an_event_loop(live, spoken, impatient):
    async def one():
        closed, said = asyncio.Event(), []

        async def source():
            yield spoken(CLOSING)
            await asyncio.wait_for(closed.wait(), 60)
            yield spoken("and one more", start=30)

        async for event in live().follow_async(source()):
            said.append(len(event.sentence.words))
            closed.set()
        return said

    async def main():
        return await asyncio.gather(one(), one(), one())

    assert asyncio.run(main()) == [[7, 3]] * 3
