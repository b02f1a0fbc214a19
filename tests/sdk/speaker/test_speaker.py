"""The rules of learning, on made-up readings whose truth is known."""

import json
import pickle
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from tonemood import Mood, Profile, Speaker, TonemoodError
from tonemood.features import FrontEnd
from tonemood.metadata import Adaptation, Calibration, Identity, Metadata
from tonemood.reading import Reading, unit
from tonemood.speaker.enrolment import enrol
from tonemood.speaker.lessons import MOST_LESSONS
from tonemood.speaker.voices import MOST_VOICES

LABELS = ("angry", "happy", "neutral", "sad")
SIZE = 24
HEAD = 2 * np.eye(4, SIZE) * [[1], [1], [0], [1]]
LEAN = np.array([0, 0, 2.0, 0])
METADATA = Metadata(
    "toy",
    "toy",
    LABELS,
    {"features": FrontEnd("logmel")},
    8.0,
    Calibration(neutral_logits=(-0.5, -0.5, 1.5, -0.5), profile_weight=0.7, short_s=1.5),
    fingerprint="toy",
    adaptation=Adaptation("space", tuple(map(tuple, HEAD)), tuple(LEAN)),
    identity=Identity(other=0.3, same=0.6),
    sizes=(4, SIZE, SIZE),
)


class Person:
    """Their usual voice is too bright for the model to hear sadness in it alone."""

    def __init__(self, number, sadness=-2.5):
        self.rng = np.random.default_rng(number)
        self.usual, self.identity = sadness * np.eye(SIZE)[3], np.eye(SIZE)[number]

    def says(self, label="neutral", seconds=3.0):
        axis = {"angry": 0, "happy": 1, "neutral": 2, "sad": 3, "sulky": 5}[label]
        tone = self.usual + 2.5 * (label != "neutral") * np.eye(SIZE)[axis] + self.rng.normal(0, 0.15, SIZE)
        return Reading("toy", seconds, HEAD @ tone + LEAN, tone, unit(self.identity + self.rng.normal(0, 0.05, SIZE)))


def hears(speaker, person, label="neutral", count=1, learn=True):
    return [speaker.judge(person.says(label), learn=learn).label for _ in range(count)]


def knowing(person):
    speaker = Speaker(METADATA, "Anna")
    hears(speaker, person, count=10)
    return speaker


@pytest.fixture
def anna():
    return Person(1)


def test_listening_reveals_a_mood_that_one_clip_hides(anna):
    speaker = Speaker(METADATA)
    assert hears(speaker, anna, "sad", learn=False) == ["neutral"]
    assert (speaker.heard, speaker.familiarity) == (0, 0)
    assert hears(speaker, anna, count=10) == ["neutral"] * 10
    assert (speaker.heard, speaker.familiarity) == (10, 1)
    assert hears(speaker, anna, "sad") == ["sad"]
    speaker.forget()
    assert hears(speaker, anna, "sad") == ["neutral"]


def test_a_lasting_mood_is_not_absorbed(anna):
    assert hears(knowing(anna), anna, "sad", 200) == ["sad"] * 200


def test_someone_angry_from_the_first_word_stays_angry(anna):
    assert hears(Speaker(METADATA), anna, "angry", 40) == ["angry"] * 40


def test_a_guest_is_judged_alone_and_learnt_apart(anna):
    speaker, guest, probe = knowing(anna), Person(2, sadness=0), anna.says("sad")
    before, first = speaker.judge(probe, learn=False), guest.says()
    assert speaker.judge(first, learn=True).scores == Speaker(METADATA).judge(first, learn=False).scores
    assert hears(speaker, guest, count=50) == ["neutral"] * 50
    assert speaker.judge(probe, learn=False) == before


def test_a_steady_voice_asks_more_of_an_utterance_than_a_varied_one(anna):
    steady, varied, reading = knowing(anna), Speaker(METADATA), anna.says()
    for number in range(2, 12):
        varied.judge(replace(reading, identity=unit(anna.identity + 0.8 * np.eye(SIZE)[number])), learn=True, own=True)
    doubtful = replace(reading, identity=unit(anna.identity + np.eye(SIZE)[20]))
    assert (steady.recognises(reading), steady.recognises(doubtful), varied.recognises(doubtful)) == (True, False, True)


def test_a_doubtful_utterance_is_recognised_if_it_is_far_less_like_the_others(anna):
    speaker, doubtful = knowing(anna), replace(anna.says(), identity=unit(anna.identity + 0.9 * np.eye(SIZE)[20]))
    assert [speaker.recognises(doubtful, rivals) for rivals in (None, 0.6, 0.0)] == [False, False, True]


def test_a_voice_that_always_varies_must_change_more_to_leave_neutral(anna):
    metadata = replace(METADATA, adaptation=replace(METADATA.adaptation, spread=0.25))
    even, lively = Speaker(metadata), Speaker(metadata)

    def says(cheer):
        tone = anna.usual + cheer * np.eye(SIZE)[1]
        return Reading("toy", 3.0, HEAD @ anna.usual + LEAN, tone, anna.identity)

    for sign in (1, -1) * 10:
        even.judge(says(0.1 * sign), learn=True)
        lively.judge(says(0.6 * sign), learn=True)
    again = Speaker(metadata, profile=lively.profile())
    assert [each.judge(says(1.2), learn=False).label for each in (even, lively, again)] == ["happy", *["neutral"] * 2]
    assert lively.judge(says(4), learn=False).label == "happy"


def test_a_crowd_neither_grows_the_memory_nor_pushes_out_the_known_voice(anna):
    speaker = knowing(anna)
    for number in [*range(2, SIZE)] * 3:
        assert hears(speaker, Person(number, sadness=0)) == ["neutral"]
    assert len(speaker.profile().voices) == MOST_VOICES
    assert hears(speaker, anna, "sad") == ["sad"]


def test_people_who_share_a_microphone_are_not_judged_against_their_mean():
    speaker = Speaker(replace(METADATA, identity=Identity(other=0.3, same=0.5, change=0.85)))
    crowd = [Person(number, sadness=-2.5 * (number > 2)) for number in range(2, 12)]
    for person in crowd:
        person.identity = person.identity + 1.3 * np.eye(SIZE)[0]
    for person in (*crowd[1:], Person(20)):
        hears(speaker, person)
    assert speaker.heard == len(crowd) - 1
    assert hears(speaker, crowd[0]) == ["neutral"]


def test_a_correction_carries_to_like_speech_and_to_no_other(anna):
    speaker = knowing(anna)
    mood = speaker.judge(anna.says("sulky"), learn=True)
    assert mood.label == "neutral"
    speaker.teach(mood, " Sad")
    assert hears(speaker, anna, "sulky", 5, learn=False) == ["sad"] * 5
    assert hears(speaker, anna, count=20) == ["neutral"] * 20
    speaker.teach(mood, "angry")
    assert (speaker.lessons, hears(speaker, anna, "sulky")) == (1, ["angry"])


def test_a_mood_that_was_taken_for_the_usual_voice_is_taken_out_by_its_lesson(anna):
    speaker = Speaker(METADATA)
    for mood in [speaker.judge(anna.says("sad"), learn=True) for _ in range(5)]:
        speaker.teach(mood, "sad")
    assert speaker.familiarity == 0
    hears(speaker, anna, count=5)
    assert hears(speaker, anna, "sad") + hears(speaker, anna) == ["sad", "neutral"]


def test_the_newest_lessons_are_kept(anna):
    speaker = knowing(anna)
    for label in ["happy", *["sad"] * MOST_LESSONS]:
        speaker.teach(speaker.judge(anna.says(label), learn=False), label)
    assert [lesson.label for lesson in speaker.profile().lessons] == ["sad"] * MOST_LESSONS


def test_what_cannot_be_taught_is_explained(anna):
    speaker = knowing(anna)
    mood = speaker.judge(anna.says(), learn=False)
    for wrong, label, message in [
        (mood, "furious", "no label 'furious'.*angry, happy"),
        (Mood.from_scores(mood.scores, threshold=0.5), "sad", "rebuilt"),
        (None, "sad", "takes a Mood"),
        (replace(mood, reading=replace(mood.reading, fingerprint="other")), "sad", "another model"),
    ]:
        with pytest.raises(TonemoodError, match=message):
            speaker.teach(wrong, label)
    assert speaker.lessons == 0


def test_a_model_without_an_embedding_adapts_and_is_taught_on_its_logits(anna):
    speaker = Speaker(replace(METADATA, adaptation=None, sizes=(4, 0, 0)))

    def says(label):
        return speaker.judge(replace(anna.says(label), embedding=None, identity=None), learn=True)

    assert [says("neutral").embedding for _ in range(10)] == [None] * 10
    assert says("sad").label == "sad"
    speaker.teach(says("happy"), "angry")
    assert says("happy").label == "angry"


def test_little_speech_is_less_sure_of_the_same_label(anna):
    reading = anna.says("angry")
    long, short = (Speaker(METADATA).judge(replace(reading, seconds=s), learn=False) for s in (3, 0.3))
    assert (long.label, long.uncertain, short.label) == ("angry", False, "angry")
    assert short.confidence < long.confidence - 0.2


def test_the_embedding_is_read_only_and_no_part_of_the_value(anna):
    mood = Speaker(METADATA).judge(anna.says(), learn=False)
    for copy in (mood, pickle.loads(pickle.dumps(mood))):
        with pytest.raises(ValueError, match="read-only"):
            copy.embedding[0] = 1
    assert mood == replace(mood, reading=None)
    assert mood.to_dict().keys() == {"label", "confidence", "scores", "uncertain", "valence", "arousal"}


def test_a_saved_or_pickled_speaker_goes_on_exactly_as_it_would_have(anna, tmp_path):
    speaker = knowing(anna)
    speaker.teach(speaker.judge(anna.says("sulky"), learn=True), "sad")
    hears(speaker, anna, count=5)
    speaker.save(tmp_path / "anna.json")
    assert stat.S_IMODE((tmp_path / "anna.json").stat().st_mode) == 0o600
    assert json.loads((tmp_path / "anna.json").read_text())["name"] == "Anna"
    twins = Speaker(METADATA, "Anna", Profile.load(tmp_path / "anna.json")), pickle.loads(pickle.dumps(speaker))
    for reading in map(anna.says, ["sulky", "neutral", "sad", "neutral"]):
        assert [twin.judge(reading, learn=True) for twin in twins] == [speaker.judge(reading, learn=True)] * 2


def test_a_profile_serves_another_model_of_its_space_and_no_other(anna):
    profile = knowing(anna).profile()
    assert hears(Speaker(replace(METADATA, fingerprint="later"), profile=profile), anna, "sad") == ["sad"]
    with pytest.raises(TonemoodError, match="made for the model"):
        Speaker(replace(METADATA, fingerprint="other", adaptation=None), profile=profile)


def test_threads_may_share_a_speaker(anna):
    speaker, readings = Speaker(METADATA), [anna.says() for _ in range(400)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda reading: speaker.teach(speaker.judge(reading, learn=True), "neutral"), readings))
    assert (speaker.heard, speaker.lessons) == (400, MOST_LESSONS)


def test_enrolling_on_anger_is_refused_and_a_little_of_it_does_no_harm(anna):
    with pytest.raises(TonemoodError, match="sound angry"):
        enrol(METADATA, [anna.says("angry") for _ in range(5)])
    profile = enrol(METADATA, [anna.says(label) for label in ["neutral"] * 4 + ["angry"]])
    assert hears(Speaker(METADATA, profile=profile), anna, "angry", 5, learn=False) == ["angry"] * 5
