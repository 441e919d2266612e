import json
import os
import select
import shutil
import subprocess
from itertools import count

import numpy as np
import pytest
import soundfile

from speechseg.transcript import AudioLink, Contour, Evidence, Segmentation, Sentence, Topic, Word


def build_talk(lines, topics=((0, "Ferries"),), timed=True, **fields):
    """Line i starts at 3i seconds and a word lasts 0.3 s. Ann and Bo take turns of two lines."""
    sentences = []
    for index, line in enumerate(lines):
        forms, speaker = tuple(line.split(" ")), ("Ann", "Bo")[index // 2 % 2]
        times = [3 * index + 0.3 * word if timed else None for word in range(len(forms) + 1)]
        words = tuple(Word(form.rstrip(".?"), *times[at : at + 2], speaker) for at, form in enumerate(forms))
        posteriors = (*[(0.05, 0.0)] * (len(forms) - 1), (0.8, 0.1))
        sentences.append(Sentence(line, words, times[0], times[-1], speaker, display=forms, posteriors=posteriors))
    found = tuple(Topic(first, title, sentences[first].start) for first, title in topics)
    return Segmentation(fields.pop("recording", "talk"), tuple(sentences), found, **fields)


@pytest.fixture
def talk():
    return build_talk


@pytest.fixture
def heard(tmp_path):
    """Four sentences with audio. Pitch rises by an octave, and level by 10 dB, between the first and the second."""
    soundfile.write(tmp_path / "my talk.wav", 0.1 * np.sin(np.arange(12 * 8000) * 0.2), 8000)
    later = np.arange(1200) > 200
    return build_talk(
        ["The ferry leaves at noon.", "Bring a coat.", "Taxes are due.", "Are they?"],
        topics=((0, "Ferries"), (2, "Taxes")),
        audio=(AudioLink(str(tmp_path / "my talk.wav")),),
        evidence=Evidence([0.6, 0.1, 0.5], (Contour(None, 0.01, 100.0 * (1 + later), -30.0 + 10 * later),)),
    )


class Browser:
    """Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

    def __init__(self, program, profile):
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--disable-background-networking"]
        flags += ["--host-resolver-rules=MAP * ~NOTFOUND", "--mute-audio", f"--user-data-dir={profile}"]
        self._process = subprocess.Popen(
            [
                "sh",
                "-c",
                'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1',
                "sh",
                program,
                "--remote-debugging-pipe",
                *flags,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self._ids, self._unread, self._session, self.events = count(1), b"", {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], 120)[0], "Chromium does not answer"
            data = os.read(self._process.stdout.fileno(), 1 << 20)
            assert data, "Chromium has stopped"
            self._unread += data
        message, self._unread = self._unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        request = {"id": next(self._ids), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != request["id"]:
            pass
        return message["result"]

    def open(self, path, width=1200, height=800):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        self.until(f"location.href === {json.dumps(path.as_uri())} && document.readyState === 'complete'")

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def until(self, condition):
        self.evaluate(f"new Promise((done) => setInterval(() => ({condition}) && done(), 20))")

    def click(self, selector, across=0.5):
        """With the mouse, `across` the element's first line."""
        x, y = self.evaluate(
            f"{{ const target = document.querySelector({json.dumps(selector)});"
            "target.scrollIntoView({block: 'center'});"
            f"const box = target.getClientRects()[0]; [box.x + {across} * box.width, box.y + box.height / 2] }}"
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def problems(self):
        """Script errors, refusals by the page's security policy, dialogs and requests for anything outside it."""
        self.evaluate("0")
        bad = ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening")
        requests = [
            e["params"]["request"]["url"] for e in self.events if e.get("method") == "Network.requestWillBeSent"
        ]
        outside = [url for url in requests[1:] if not url.startswith(("blob:", "data:"))]
        return [event for event in self.events if event.get("method") in bad] + outside

    def close(self):
        # Chromium exits when its pipe closes.
        self._process.stdin.close()
        try:
            self._process.wait(20)
        finally:
            self._process.kill()
            self._process.stdout.close()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("needs Chromium")
    running = Browser(program, tmp_path_factory.mktemp("profile"))
    yield running
    running.close()
