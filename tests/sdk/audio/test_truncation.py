import io
from contextlib import suppress

import numpy as np
import pytest

from support.audio import RATE, SAMPLE, SENTENCES, piped, save, spans
from tonemood import AudioFile, TonemoodError
from tonemood.audio.files import read_mono
from tonemood.errors import DamagedFileError

FORMATS = {
    "a.wav": {},
    "mu.wav": {"codec": "pcm_mulaw"},
    "rf64.wav": {"options": {"rf64": "always"}},
    "a.aiff": {"codec": "pcm_s16be"},
    "a.flac": {"codec": "flac"},
    "a.mp3": {"codec": "libmp3lame", "picture": ("png", 0)},
    "a.ogg": {"codec": "libopus"},
    "a.webm": {"codec": "libopus"},
    "a.m4a": {"codec": "aac", "options": {"movflags": "faststart"}},
}


@pytest.fixture(scope="module")
def contents(speech, tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    return {name: save(folder / name, speech[:144_000], **how).read_bytes() for name, how in FORMATS.items()}


@pytest.mark.parametrize("opened", [io.BytesIO, piped])
@pytest.mark.parametrize("name", FORMATS)
def test_a_truncated_file_gives_what_it_holds_and_then_says_so(contents, name, opened):
    content, blocks = contents[name], []
    with AudioFile(opened(content)) as file:
        whole = np.concatenate(list(file))
    with (
        AudioFile(opened(content[: len(content) * 6 // 10])) as file,
        pytest.raises(DamagedFileError, match="cut short"),
    ):
        blocks.extend(file)
    held = np.concatenate(blocks)[:-2000]  # The last frame may be incomplete.
    assert 0.4 < len(held) / len(whole) < 0.7
    np.testing.assert_array_equal(held, whole[: len(held)])


def test_utterances_and_the_one_mood_come_before_the_error(nano, contents):
    cut, found = contents["a.wav"][: -2 * 2 * RATE], []
    with pytest.raises(DamagedFileError, match=r"holds 7\.00 s of 9\.00 s"):
        found.extend(nano.analyze(io.BytesIO(cut)))
    np.testing.assert_allclose(spans(found), [SENTENCES[0], (SENTENCES[1][0], 7)], atol=0.3)
    with pytest.raises(DamagedFileError) as caught:
        nano.classify_file(io.BytesIO(cut))
    assert caught.value.mood == nano.classify(read_mono(io.BytesIO(contents["a.wav"]))[: 7 * RATE], RATE)


def test_an_mp4_that_lost_its_index_is_called_cut_short(sentence, tmp_path):
    with pytest.raises(DamagedFileError, match=r"cut short.*no index"):
        AudioFile(io.BytesIO(save(tmp_path / "a.m4a", sentence, codec="alac").read_bytes()[:50_000]))


@pytest.mark.parametrize("opened", [io.BytesIO, piped])
@pytest.mark.parametrize("size", [0, 0x7FFF0000, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
def test_a_wav_whose_header_has_no_length_is_whole(contents, size, opened):
    content = bytearray(contents["a.wav"])
    for place in (4, content.index(b"data") + 4):
        content[place : place + 4] = size.to_bytes(4, "little")
    np.testing.assert_array_equal(read_mono(opened(content)), read_mono(io.BytesIO(contents["a.wav"])))


def test_a_wav_that_has_outgrown_its_header_is_read_to_the_end(contents):
    assert len(read_mono(io.BytesIO(contents["a.wav"] + bytes(2 * RATE)))) == 144_000 + RATE


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.ogg"])
def test_a_tag_at_the_end_is_no_damage(contents, name):
    assert len(read_mono(io.BytesIO(contents[name] + b"TAG" + bytes(125)))) == pytest.approx(144_000, abs=1000)


def test_after_damage_in_the_middle_the_times_stay_right(nano, speech, tmp_path):
    content, found = bytearray(save(tmp_path / "a.m4a", speech, codec="aac").read_bytes()), []
    content[10_000:20_000] = bytes(10_000)
    with pytest.raises(DamagedFileError, match="is damaged at"):
        found.extend(nano.analyze(io.BytesIO(content)))
    np.testing.assert_allclose(spans(found[-2:]), SENTENCES[1:], atol=0.3)


@pytest.mark.parametrize("name", FORMATS)
def test_a_garbled_header_is_explained_or_harmless(contents, name):
    rng = np.random.default_rng(0)
    for _ in range(20):
        content = np.frombuffer(contents[name], np.uint8)[: rng.integers(1, 6000)].copy()
        content[rng.integers(min(len(content), 120), size=2)] = rng.integers(256, size=2)
        with suppress(TonemoodError):
            assert np.isfinite(read_mono(io.BytesIO(content.tobytes()))).all()


@pytest.mark.parametrize("fault", [KeyboardInterrupt, OSError(5, "Input/output error")])
def test_a_fault_in_a_pipe_is_not_taken_for_its_end(fault):
    file = io.BytesIO(SAMPLE.read_bytes())

    class Failing:
        def read(self, size):
            if file.tell() > 150_000:
                raise fault
            return file.read(size)

    with pytest.raises((KeyboardInterrupt, TonemoodError)) as caught:
        read_mono(Failing())
    assert caught.type is fault or "Input/output error" in str(caught.value)
