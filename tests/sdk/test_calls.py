"""Turns, channels, echoes, the near voice, and who is speaking."""

import numpy as np
import pytest

from support.audio import RATE, run_stream, save, silence, spans
from support.voices import bright, dull, hearing_brightness, take_turns
from tonemood import TonemoodError


@pytest.fixture(scope="module")
def by_voice(tmp_path_factory):
    return hearing_brightness(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def by_mood(tmp_path_factory):
    return hearing_brightness(tmp_path_factory.mktemp("model"), identity=False, anger=True)


@pytest.fixture(scope="module")
def deaf(tmp_path_factory):
    return hearing_brightness(tmp_path_factory.mktemp("model"), identity=False)


@pytest.fixture(scope="module")
def call(speech):
    return take_turns(*[dull(speech), bright(speech)] * 4)


def test_an_utterance_ends_where_the_voice_changes(by_voice, call, tmp_path):
    sides, turns = call
    found = list(by_voice.analyze(save(tmp_path / "call.wav", sides.sum(axis=1))))
    np.testing.assert_allclose(spans(found), turns, atol=0.25)


def test_two_sentences_part_if_the_voice_or_the_mood_changes_and_not_otherwise(by_voice, by_mood, speech):
    def heard(recognizer, second):
        audio = take_turns(dull(speech), second)[0].sum(axis=1)
        return [each.mood.label for each in run_stream(recognizer.stream(RATE, silence_ms=700), [audio])]

    assert heard(by_voice, bright(speech)) == ["neutral", "neutral"]
    assert heard(by_mood, bright(speech)) == ["neutral", "angry"]
    assert heard(by_voice, dull(speech)) == heard(by_mood, dull(speech)) == ["neutral"]


def test_one_person_who_talks_on_is_not_cut_at_each_pause(by_voice, speech):
    audio = take_turns(*[bright(speech)] * 4)[0].sum(axis=1)
    assert len(run_stream(by_voice.stream(RATE, silence_ms=700), [audio])) == 1


def test_a_hesitant_sentence_stays_whole_and_gets_the_mood_of_classify(nano, speech):
    audio = np.insert(bright(speech), 22_000, silence(0.4))
    (utterance,) = run_stream(nano.stream(RATE, silence_ms=700), [audio])
    assert utterance.mood == nano.classify(audio, RATE)


@pytest.mark.parametrize("gains", [(1, 1), (1, 0.18)])
def test_two_channels_need_no_flag_even_with_one_voice_on_both(deaf, speech, gains):
    sides, turns = take_turns(*[bright(speech)] * 3)
    whole, chunked = (
        run_stream(deaf.stream(RATE, silence_ms=700), np.array_split(sides * gains, count)) for count in (1, 333)
    )
    np.testing.assert_allclose(spans(whole), turns, atol=0.25)
    assert chunked == whole


def test_a_turn_that_is_talked_over_at_both_ends_keeps_its_side(deaf, speech):
    words, overlap = speech[12_000:44_000], round(0.5 * RATE)
    sides = np.zeros((3 * len(words), 2), np.float32)
    for turn in range(3):
        sides[turn * (len(words) - overlap) :, turn % 2][: len(words)] += words
    found = run_stream(deaf.stream(RATE, silence_ms=700), [sides])
    np.testing.assert_allclose(spans(found), [(0, 1.75), (1.75, 3.25), (3.25, 5)], atol=0.35)


@pytest.mark.parametrize(("echo_db", "delay_s", "quiet_db"), [(-20, 0, 0), (-20, 0.3, 0), (-30, 0.1, -15)])
def test_an_echo_is_no_speech_of_the_other_channel(deaf, call, tmp_path, echo_db, delay_s, quiet_db):
    sides, turns = call
    sides = sides * [1, 10 ** (quiet_db / 20)]
    path = save(tmp_path / "call.wav", sides + np.roll(sides[:, ::-1], round(delay_s * RATE), 0) * 10 ** (echo_db / 20))
    found = list(deaf.analyze(path, by_channel=True))
    assert [each.channel for each in found] == [0, 1] * 4
    np.testing.assert_allclose(spans(found), turns, atol=0.3)


def test_a_quiet_side_that_talks_under_the_other_is_no_echo(deaf, speech, tmp_path):
    loud = np.tile(speech[10_000:68_000], 2)
    quiet = np.pad(0.15 * bright(speech), (RATE, len(loud)))[: len(loud)]
    found = list(deaf.analyze(save(tmp_path / "call.wav", np.stack([loud, quiet], axis=1)), by_channel=True))
    np.testing.assert_allclose(spans([each for each in found if each.channel == 1]), [(1, 3.76)], atol=0.3)


@pytest.mark.parametrize("pause_s", [0, 1])
def test_the_near_voice_decides_and_not_a_television(by_mood, speech, pause_s):
    television, pause = np.tile(bright(speech), 2), silence(pause_s)

    def label(gain):
        audio = np.concatenate([gain * television, pause, dull(speech), pause, gain * television])
        turn = by_mood.turn(RATE)
        for chunk in np.array_split(audio, 50):
            turn.feed(chunk)
        mood = by_mood.classify(audio, RATE)
        assert turn.end() == mood
        return mood.label

    assert (label(0.1), label(0.5)) == ("neutral", "angry")


def test_the_near_voice_counts_where_it_drops_and_another_does_not(by_voice, speech):
    def seconds(quiet):
        return by_voice.classify(np.concatenate([bright(speech), silence(1), 0.1 * quiet]), RATE).reading.seconds

    assert (seconds(bright(speech)), seconds(dull(speech))) == pytest.approx((5.8, 2.9), abs=0.3)


def test_speakers_are_numbered_in_order_of_appearance(by_voice, speech, tmp_path):
    order = [0, 0, 1, 0, 1, 1] * 8  # Long enough to go on from the first minute.
    voices = [np.append(voice(speech)[:24_000], silence(0.9)) for voice in (bright, dull)]
    audio = np.concatenate([voices[index] for index in order])
    stream, expected = by_voice.stream(RATE, speakers=2, interim=True), [str(index + 1) for index in order]
    assert [each.mood.speaker for each in run_stream(stream, [audio]) if each.final] == expected
    assert [(speaker.name, speaker.heard) for speaker in stream.speakers] == [("1", 24), ("2", 24)]

    read_s = []
    found = by_voice.analyze(save(tmp_path / "a.wav", audio), speakers=2, progress=lambda done, _: read_s.append(done))
    assert next(found).mood.speaker == "1" and read_s[-1] < 70
    assert [each.mood.speaker for each in found] == expected[1:]


def test_a_number_larger_than_the_voices_leaves_some_unused(by_voice, call, tmp_path):
    found = by_voice.analyze(save(tmp_path / "call.wav", call[0].sum(axis=1)), speakers=4)
    assert [each.mood.speaker for each in found] == ["1", "2"] * 4


def test_the_sides_of_a_call_tell_its_speakers_apart(by_voice, speech, tmp_path):
    path = save(tmp_path / "call.wav", take_turns(*[bright(speech)] * 4)[0])
    assert [each.mood.speaker for each in by_voice.analyze(path, speakers=2)] == ["1", "2"] * 2


def test_known_people_are_named_and_others_are_not(by_voice, speech):
    anna, ben = by_voice.speaker("Anna"), by_voice.speaker("Ben")
    by_voice.classify(bright(speech), RATE, speaker=anna)
    assert by_voice.classify(dull(speech), RATE, speakers=[anna]).speaker is None
    by_voice.classify(dull(speech), RATE, speaker=ben)
    turn = by_voice.turn(RATE)
    turn.feed(dull(speech))
    turn.speakers = [anna, ben]
    assert (turn.peek().speaker, ben.heard) == ("Ben", 1)
    assert (turn.end().speaker, anna.heard, ben.heard, turn.speaker) == ("Ben", 1, 2, None)


def test_a_model_without_identity_says_so_at_once(deaf):
    with pytest.raises(TonemoodError, match="cannot tell speakers apart"):
        deaf.analyze("never-opened.wav", speakers=2)
