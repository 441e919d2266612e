import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from speechseg.audio import Stream
from speechseg.audio.opening import open_file
from speechseg.audio.source import ArraySource
from speechseg.errors import InputError, MissingExtraError

RATE = 16_000


@pytest.fixture
def encode(tmp_path):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg to make the file")

    def run(samples, name, *flags):
        soundfile.write(tmp_path / "in.wav", samples, RATE)
        subprocess.run(["ffmpeg", "-v", "error", "-i", tmp_path / "in.wav", *flags, tmp_path / name], check=True)
        return tmp_path / name

    return run


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.mp3"])
def test_blocks_from_any_point_equal_one_whole_read(tmp_path, decode, sweep, name, capfd):
    soundfile.write(tmp_path / name, sweep, RATE)
    whole, source = soundfile.read(tmp_path / name)[0], open_file(tmp_path / name)
    assert source.seconds == 20
    np.testing.assert_allclose(decode(source), whole, atol=1e-5)
    np.testing.assert_allclose(decode(source, 11)[RATE // 2 :], whole[11 * RATE + RATE // 2 :], atol=1e-5)
    assert len(decode(source, 25)) == 0


def test_a_codec_that_cannot_seek_is_read_up_to_the_point(tmp_path, decode, sweep):
    soundfile.write(tmp_path / "a.wav", sweep, RATE, "GSM610")
    source = open_file(tmp_path / "a.wav")
    np.testing.assert_array_equal(decode(source, 11), decode(source)[11 * RATE :])


def test_a_variable_rate_mp3_without_a_header_is_read_to_its_end(encode, decode, sweep):
    # The costly noise comes first, so that a length guessed from the first frame is too short.
    sweep[:RATE] = np.random.default_rng(0).uniform(-0.5, 0.5, RATE)
    path = encode(sweep, "a.mp3", "-q:a", "4", "-write_xing", "0")
    assert soundfile.info(path).duration < 15
    whole = decode(open_file(path))
    assert len(whole) / RATE == pytest.approx(20, abs=0.15)
    np.testing.assert_allclose(decode(open_file(path), 17)[RATE:], whole[18 * RATE :], atol=1e-5)
    assert len(decode(open_file(path), 30)) == 0


@pytest.mark.parametrize(
    "arguments", [("a.m4a",), ("a.mkv", "-f", "lavfi", "-i", "color=s=16x16:r=1:d=20", "-c:a", "flac")]
)
def test_m4a_and_video_keep_their_times(encode, decode, sweep, arguments):
    pytest.importorskip("av", reason="needs the media extra")
    source = open_file(encode(sweep, *arguments))
    for start in (0, 11):
        assert np.corrcoef(decode(source, start)[: 8 * RATE], sweep[start * RATE :][: 8 * RATE])[0, 1] > 0.98
    assert len(decode(source, 30)) == 0


def test_without_the_media_extra_the_message_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    (tmp_path / "a.m4a").write_bytes(b"\0\0\0\x1cftypM4A " + bytes(100))
    with pytest.raises(MissingExtraError, match=r'a\.m4a: .* pip install ".\[media\]"'):
        open_file(tmp_path / "a.m4a")
    (tmp_path / "a.wav").write_text("not audio at all")
    with pytest.raises(InputError, match="not audio in a known format"):
        open_file(tmp_path / "a.wav")


def test_a_playlist_is_not_followed(tmp_path, sweep):
    soundfile.write(tmp_path / "other.wav", sweep, RATE)
    (tmp_path / "a.m4a").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match="not audio in a known format"):
        open_file(tmp_path / "a.m4a")


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.mp3"])
def test_a_damaged_file_gives_samples_or_our_own_error(tmp_path, decode, sweep, name):
    soundfile.write(tmp_path / name, sweep[:RATE], RATE)
    good, random = (tmp_path / name).read_bytes(), np.random.default_rng(1)
    for _ in range(12):
        damaged = np.frombuffer(good[: random.integers(len(good))], np.uint8).copy()
        damaged[random.integers(min(len(damaged), 200), size=3)] = random.integers(256, size=3)
        (tmp_path / name).write_bytes(damaged.tobytes())
        try:
            assert np.isfinite(decode(open_file(tmp_path / name))).all()
        except (InputError, MissingExtraError) as error:
            assert name in str(error)


def test_an_empty_file_is_named(tmp_path):
    (tmp_path / "a.wav").touch()
    with pytest.raises(InputError, match=r"a\.wav: the audio file is empty"):
        open_file(tmp_path / "a.wav")


@pytest.mark.parametrize(
    "samples",
    [
        np.full(99, 0.5),
        np.full(99, 2**14, np.int16),
        np.full(99, 192, np.uint8),
        [[0.25, 0.75]] * 99,
        [[0.25] * 99, [0.75] * 99],
    ],
)
def test_arrays_of_any_type_and_layout_have_full_scale_one(decode, samples):
    assert decode(ArraySource.of(samples, RATE)).tolist() == [0.5] * 99


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [(["a"], RATE, "expected numbers"), (np.zeros(9), 0, "sample rate 0"), (np.zeros(9), "fast", "not a number")],
)
def test_unusable_arrays_are_refused(samples, rate, cause):
    with pytest.raises(InputError, match=cause):
        ArraySource.of(samples, rate)


def test_resampling_keeps_length_and_phase_and_drops_what_is_not_a_number():
    samples = np.sin(2 * np.pi * 440 * np.arange(441_000) / 44_100)
    samples[[5, 6]] = np.nan, np.inf
    with Stream(ArraySource.of(samples, 44_100), [None], 8000) as stream:
        result = np.concatenate([stream.read(30_000) for _ in range(4)])[:, 0]
    assert stream.damaged and np.isfinite(result).all()
    np.testing.assert_allclose(
        result[200:-200], np.sin(2 * np.pi * 440 * np.arange(80_000) / 8000)[200:-200], atol=0.01
    )
