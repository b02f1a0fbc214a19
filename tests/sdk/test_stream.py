from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from support.audio import RATE, SENTENCES, assert_finds_the_sentences, pcm, run_stream, silence, spans
from support.models import make_model
from tonemood import Recognizer, TonemoodError


@pytest.fixture(scope="module")
def heard_whole(nano, speech):
    @cache
    def hear(rate, channels):
        audio = soxr.resample(speech, RATE, rate)[:, None] * [0.8, -0.5, 0.1][:channels]
        audio = pcm(audio + np.random.default_rng(0).normal(0, 0.002, audio.shape))
        return audio, run_stream(nano.stream(rate, channels=channels, interim=True), [audio])

    return hear


@settings(max_examples=15)
@given(
    rate=st.sampled_from([8_000, 16_000, 44_100]),
    channels=st.integers(1, 3),
    sizes=st.lists(st.integers(0, 5) | st.integers(0, 3_000) | st.integers(0, 200_000), max_size=12),
    usual=st.integers(301, 9_000),
)
def test_chunking_does_not_matter_even_inside_a_sample(nano, heard_whole, rate, channels, sizes, usual):
    audio, expected = heard_whole(rate, channels)
    edges = np.cumsum([0, *np.resize([*sizes, usual], len(audio) // 20)])
    chunks = [audio[start:end] for start, end in pairwise([*edges[edges < len(audio)], len(audio)])]
    found = run_stream(nano.stream(rate, channels=channels, interim=True), chunks)
    assert sum(utterance.final for utterance in expected) >= 3
    assert found == expected


@pytest.mark.parametrize("gain", [1, 0.001])
def test_finds_each_sentence_at_any_level(nano, speech, gain):
    assert_finds_the_sentences(run_stream(nano.stream(RATE), [speech * gain]))


def test_finds_each_sentence_beside_a_fan(nano, speech):
    audio = np.concatenate([silence(5), speech])
    audio += np.convolve(np.random.default_rng(0).normal(0, 0.008, len(audio)), np.ones(8), "same")
    assert_finds_the_sentences(run_stream(nano.stream(RATE), [audio]), offset_s=5)


def test_an_utterance_arrives_within_half_a_second_of_its_end(nano, speech):
    stream = nano.stream(RATE)
    arrivals = [stream.time_s for chunk in speech[:220_800].reshape(-1, 320) if stream.feed(chunk)]
    assert np.subtract(arrivals, [end for _, end in SENTENCES]) == pytest.approx([0.32] * 3, abs=0.12)


def test_a_longer_silence_joins_sentences(nano, speech):
    (utterance,) = run_stream(nano.stream(RATE, silence_ms=2_000), [speech])
    assert (utterance.start, utterance.end) == pytest.approx((SENTENCES[0][0], SENTENCES[2][1]), abs=0.3)


def test_long_speech_is_cut_at_its_quietest_point(nano, speech):
    words = speech[12_000:60_000]
    audio = np.concatenate([np.tile(words, 4), silence(0.2), np.tile(words, 3)])
    first, second = run_stream(nano.stream(RATE), [audio])
    assert 12.0 <= first.end == second.start <= 12.2
    assert second.end == pytest.approx(21.2)


def test_interim_moods_come_before_each_final_one(nano, speech):
    found = run_stream(nano.stream(RATE, interim=True), [speech])
    finals = [utterance for utterance in found if utterance.final]
    assert finals == run_stream(nano.stream(RATE), [speech])
    for final in finals:
        updates = [utterance for utterance in found[: found.index(final)] if utterance.start == final.start]
        assert len(updates) >= 4
        assert all(utterance.end <= final.end for utterance in updates)


def test_paused_audio_is_not_heard_and_times_stay_right(nano, speech):
    stream = nano.stream(RATE)
    found = stream.feed(speech[:72_000])
    stream.pause()
    found += stream.feed(speech[72_000:144_000])
    stream.resume()
    found += run_stream(stream, [speech[144_000:]])
    np.testing.assert_allclose(spans(found), [SENTENCES[0], SENTENCES[2]], atol=0.3)


def test_reset_forgets_the_speech_and_keeps_the_clock(nano, speech):
    stream = nano.stream(RATE)
    assert len(stream.feed(speech[:136_000])) == 1
    stream.reset()
    assert stream.mood is None
    np.testing.assert_allclose(spans(run_stream(stream, [speech[136_000:]])), [SENTENCES[2]], atol=0.3)


def test_a_stream_goes_on_after_a_flush(nano, speech):
    audio = soxr.resample(speech, RATE, 44_100)
    stream = nano.stream(44_100)
    assert run_stream(stream, [audio[:100_000]])[-1].end == pytest.approx(100_000 / 44_100, abs=1e-3)
    assert_finds_the_sentences(run_stream(stream, [audio]), offset_s=100_000 / 44_100)


def test_a_refused_chunk_loses_nothing(nano, speech):
    stream = nano.stream(RATE)
    stream.feed(speech[:40_000])
    with pytest.raises(TonemoodError, match="NaN"):
        stream.feed(np.append(speech, np.nan))
    assert run_stream(stream, [speech[40_000:]]) == run_stream(nano.stream(RATE), [speech])


def test_the_running_mood_fades_to_neutral_and_then_to_none(tmp_path, sentence):
    stream = Recognizer(make_model(tmp_path / "m.onnx", {"angry": 4, "neutral": 0})).stream(RATE)
    assert stream.mood is None
    (utterance,) = run_stream(stream, [sentence])
    assert stream.mood.label == "angry"
    stream.feed(silence(16 - (stream.time_s - utterance.end)))
    assert stream.mood.label == "neutral"
    assert stream.mood.scores["angry"] == pytest.approx(utterance.mood.confidence / 4, abs=1e-3)
    stream.feed(silence(17))
    assert stream.mood is None


@pytest.mark.parametrize("options", [{"sensitivity": 2}, {"silence_ms": 0.5}, {"channels": 2, "channel": 2}])
def test_bad_options_are_refused_at_once(nano, options):
    with pytest.raises(TonemoodError, match=list(options)[-1]):
        nano.stream(RATE, **options)
