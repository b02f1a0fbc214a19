from dataclasses import replace

import numpy as np
import pytest
import torch

from support.audio import RATE, save
from support.corpus import voiced
from support.whisper import random_whisper
from tonemood import Recognizer, TonemoodError
from tonemood_trainer.augment.surroundings import Surroundings
from tonemood_trainer.corpora import read_corpus
from tonemood_trainer.dataset.groups import BLOCK, make_groups
from tonemood_trainer.dataset.speech import find_speech
from tonemood_trainer.recipe import recipe_from_table
from tonemood_trainer.training import pipeline
from tonemood_trainer.training.adaptive import train_on_groups
from tonemood_trainer.training.adaptive_heads import Heads, following, tone_space
from tonemood_trainer.training.adaptive_teachers import teachers_of
from tonemood_trainer.training.network import inferred

PITCHES = (0.75, 0.85, 0.95, 1.05, 1.15)
RAISED = 1.25


def recipe(steps=40, **changes):
    learner = {"classifier": "mobilenet", "dimension": 24, "blocks": 2, "channels": 8, "halve_before": [1]}
    augmentation = {"only": True, "noise": 0.2}
    table = {"adaptive": True, "window_s": 1, "examples": 120, "augmentation": augmentation, "head_penalty": 0.05}
    return recipe_from_table(table | {"learner": learner | {"schedule": {"steps": steps, "batch": 4}}} | changes)


@pytest.fixture(scope="module")
def clips(tmp_path_factory, speech):
    """One person's raised voice is another's usual one, so only the change tells the label."""
    folder = tmp_path_factory.mktemp("people")
    for person, pitch in enumerate(PITCHES):
        for label, change in (("neutral", 1), ("raised", RAISED)):
            for number, start in enumerate((10_000, 36_000, 90_000, 155_000)):
                save(folder / label / str(person) / f"{number}.wav", voiced(speech[start:][:18_000], pitch * change))
    return read_corpus(folder)


def test_a_group_is_one_person_with_two_neutral_clips(clips, tmp_path):
    speech = find_speech(clips)
    data = make_groups(speech, ("neutral", "raised"), recipe(examples=24), Surroundings(), tmp_path)
    assert data.store.targets.tolist() == [0, 0, 1, 1, 1, 1] * 4
    for block in data.store.clip_indices.reshape(-1, BLOCK):
        assert len({speech[index].clip.speaker for index in block}) == 1
        assert block[0] != block[1]
    with pytest.raises(TonemoodError, match="neutral"):
        make_groups(speech, ("calm", "raised"), recipe(), Surroundings(), tmp_path)


def test_rough_examples_are_the_same_speech_in_more_noise(clips, tmp_path):
    data = make_groups(
        find_speech(clips), ("neutral", "raised"), recipe(examples=48, rough_share=0.5), Surroundings(), tmp_path
    )
    assert data.rough.lengths.tolist() == data.store.lengths[:24].tolist()
    assert data.rough.targets.tolist() == data.store.targets[:24].tolist()
    mild, rough = data.store.padded(np.arange(48)), data.roughened(np.arange(48))
    assert rough[:24].mean(dtype=float) > mild[:24].mean(dtype=float) + 0.02
    assert (rough[24:] == mild[24:]).all()


def test_a_pruned_whisper_starts_as_its_first_teacher_and_keeps_its_states(clips, tmp_path):
    whole = {"classifier": "whisper", "source": str(random_whisper(tmp_path, heads=2)), "halve_before": [0]}
    teacher = whole | {"schedule": {"steps": 15, "batch": 2, "pretrained_rate": 3e-3}}
    student = whole | {"units": 192, "schedule": {"steps": 15, "batch": 2, "imitation": 5, "distillation": 0}}
    speech, labels = find_speech(clips), ("neutral", "raised")
    taught = recipe(examples=60, learner=student, teachers=[teacher, teacher])
    data = make_groups(speech, labels, taught, Surroundings(), tmp_path)
    first, other = teachers = teachers_of(taught, data, speech, labels)
    states = inferred(train_on_groups(data, 2, 0, taught, teachers).embed, data.store, np.arange(60)).numpy()
    assert np.abs(states - first.embeddings).mean() < np.abs(states - other.embeddings).mean() / 2
    assert other.weights is None


def test_a_network_learns_to_judge_the_change_and_its_follower_shares_its_profiles(clips, speech, tmp_path):
    pipeline.train(clips, recipe(), out=tmp_path / "first.onnx", work=tmp_path)
    pipeline.train(clips, recipe(follows=str(tmp_path / "first.onnx")), out=tmp_path / "second.onnx", work=tmp_path)
    first, second = Recognizer(tmp_path / "first.onnx"), Recognizer(tmp_path / "second.onnx")
    assert str(tmp_path).encode() not in (tmp_path / "second.onnx").read_bytes()

    def raised(recognizer, usual):
        profile = first.enroll([voiced(speech[start:][:18_000], usual) for start in (10_000, 36_000, 155_000)], RATE)
        speaker, said = recognizer.speaker(profile=profile), voiced(speech[90_000:108_000], 1.05)
        reading = recognizer.classify(said, RATE).reading
        return speaker.judge(replace(reading, identity=None), learn=False)  # The pitch is all of the identity here.

    for recognizer in (first, second):
        assert (raised(recognizer, 1.05).label, raised(recognizer, 1.05 / RAISED).label) == ("neutral", "raised")
    said = [voiced(speech[90_000:108_000], pitch) for pitch in PITCHES[::2]]
    led, following = ([each.classify(words, RATE).reading.identity for words in said] for each in (first, second))
    likenesses = np.inner(following, led)
    assert likenesses.argmax(axis=1).tolist() == [0, 1, 2]
    assert likenesses.diagonal().min() > 0.7, likenesses


def test_a_new_build_takes_over_the_identity_branch_as_it_is(clips, speech, tmp_path):
    old, new = tmp_path / "old.onnx", tmp_path / "new.onnx"
    pipeline.train(clips, recipe(steps=2), out=old, work=tmp_path)
    pipeline.train(clips, recipe(steps=3), out=new, work=tmp_path, succeeds=str(old))
    before, after = (Recognizer(path).classify(speech, RATE).reading.identity for path in (old, new))
    assert after == pytest.approx(before, abs=1e-5)


def test_a_change_is_measured_from_the_others_of_the_group(clips, tmp_path):
    labels, small = ("neutral", "raised"), recipe(examples=12)
    heads = Heads(make_groups(find_speech(clips), labels, small, Surroundings(), tmp_path), labels, small)
    found = heads.changes(torch.tensor([1.0, 3, 8, 8, 8, 8, *[100] * BLOCK])[:, None])
    expected = [1 - 9.4 / 1.8, 3 - 7.4 / 1.8, *[8 - 8.8 / 2.6] * 4, *[0] * BLOCK]
    assert found.ravel().tolist() == pytest.approx(expected, abs=1e-4)


def test_the_embedding_keeps_what_the_head_needs_and_can_be_followed():
    torch.manual_seed(0)
    states, head = torch.randn(2000, 120) * torch.linspace(3, 1, 120), torch.eye(120)[-2:]
    tone = tone_space(states, torch.ones(2000, dtype=torch.bool), head)
    assert np.allclose(head @ torch.linalg.pinv(tone) @ tone, head, atol=1e-3)
    assert np.allclose((states @ tone.T).std(dim=0), 1, atol=0.05)
    assert np.allclose(following(states, states @ tone.T), tone, atol=0.02)
